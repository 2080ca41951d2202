package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table that a statement writes, and the names that the statement's expressions can see. */
final class Written {
    /** The new value of a column. It is translated where its row has been found. */
    record Setting(Attribute column, Sql value) {}

    private final Context context;
    private final TableRules rules;
    private final FromClauses.Item item;
    private final Sql with;
    private final Scope outer;

    Written(Context context, Query.With common, From.Table name, @Nullable Scope around) {
        this.context = context;
        Optional<Relation> found = context.typing().environment().table(name.name());
        found.ifPresent(Written::requireTable);
        item = context.at(name.at(), () -> new FromClauses(context, new Scope(null), new Scope(null)).table(name));
        rules = new TableRules(
                context,
                found.orElseThrow(() -> new SqlException(
                        SqlState.FEATURE_NOT_SUPPORTED, "only the lake's tables and temporary ones can be changed")));
        Queries queries = new Queries(context, around);
        with = queries.with(common);
        outer = queries.scope();
    }

    static void requireTable(Relation relation) {
        if (relation.origin() == Relation.Origin.SYSTEM || relation.origin() == Relation.Origin.DELTA) {
            throw new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for table " + relation.name());
        }
        if (relation.kind() == Relation.Kind.VIEW) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "changing rows through a view is not supported");
        }
        if (relation.kind() != Relation.Kind.TABLE) {
            throw new SqlException(
                    SqlState.WRONG_OBJECT_TYPE,
                    "cannot change %s \"%s\"".formatted(relation.kind().noun(), relation.name()));
        }
    }

    Context context() {
        return context;
    }

    TableRules rules() {
        return rules;
    }

    Relation table() {
        return rules.table();
    }

    /** The table with its alias. */
    Sql sql() {
        return item.sql();
    }

    Range range() {
        return item.ranges().getFirst();
    }

    /** Empty, or the WITH clause and a space. */
    Sql with() {
        return with;
    }

    /** It has the common tables, and not the table itself. */
    Scope outer() {
        return outer;
    }

    Scope scope() {
        return new Scope(outer).add(item.ranges(), item.columns());
    }

    Attribute column(Expression.Name written) {
        return context.at(
                written.at(), () -> Targets.column(table(), written.parts().getFirst()));
    }

    Sql assigned(Expression written, Attribute column, Expressions source) {
        return written instanceof Expression.Default
                ? rules.fallback(column).sql()
                : context.at(written.at(), () -> rules.stored(source.value(written), column))
                        .sql();
    }

    List<Setting> settings(List<Statement.Assignment> assignments, Scope scope) {
        Expressions source = new Expressions(context, scope);
        Map<String, Setting> settings = new LinkedHashMap<>();
        for (Statement.Assignment assignment : assignments) {
            List<Attribute> columns =
                    assignment.columns().stream().map(this::column).toList();
            List<Sql> values = values(assignment.value(), columns, source);
            for (int i = 0; i < columns.size(); i++) {
                Attribute column = columns.get(i);
                if (settings.put(column.name(), new Setting(column, values.get(i))) != null) {
                    throw new SqlException(
                            SqlState.SYNTAX_ERROR,
                            "multiple assignments to same column \"%s\"".formatted(column.name()));
                }
            }
        }
        return List.copyOf(settings.values());
    }

    private List<Sql> values(Expression written, List<Attribute> columns, Expressions source) {
        List<Expression> cells = written instanceof Expression.Row row
                        && (columns.size() > 1 || row.fields().size() == 1)
                ? row.fields()
                : columns.size() == 1 ? List.of(written) : List.of();
        List<Value> members = cells.isEmpty() ? source.members(written) : List.of();
        if (cells.size() + members.size() != columns.size()) {
            throw context.error(
                    SqlState.SYNTAX_ERROR, "number of columns does not match number of values", written.at());
        }
        List<Sql> values = new ArrayList<>();
        for (Attribute column : columns) {
            int i = values.size();
            if ((column.identity() == Identity.ALWAYS || column.generated())
                    && (cells.isEmpty() || !(cells.get(i) instanceof Expression.Default))) {
                String message = "column \"%s\" can only be updated to DEFAULT";
                throw column.generated() ? GeneratedColumns.refusal(message, column) : generated(message, column);
            }
            values.add(
                    cells.isEmpty()
                            ? rules.stored(members.get(i), column).sql()
                            : assigned(cells.get(i), column, source));
        }
        return values;
    }

    static SqlException generated(String message, Attribute column) {
        return new SqlException(SqlState.GENERATED_ALWAYS, message.formatted(column.name()))
                .withDetail(
                        "Column \"%s\" is an identity column defined as GENERATED ALWAYS.".formatted(column.name()));
    }

    /** A statement that DuckDB runs as it is. */
    Rows direct(Sql statement) {
        return new Rows(List.of(), _ -> Sql.of("$1$2", with, statement));
    }

    /** Adds the change, and gives RETURNING over its rows. Other ranges are there if they were carried along. */
    Rows returning(RowChange change, List<Query.Item> items, Carried others) {
        context.stages().add(change);
        Range row = rules.range(range().name(), change.stage());
        Scope scope = others.addTo(new Scope(outer).add(List.of(row), row.columns()), change.stage());
        List<Output> outputs = new SelectList(context, new Expressions(context, scope), items).outputs();
        return new Rows(
                outputs,
                values -> Sql.of(
                        "$1SELECT $2 FROM $3", with, Rows.selectList(outputs, values), Sql.name(change.stage())));
    }
}
