package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.syntax.Statement.MergeAction;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** INSERT, UPDATE, DELETE and MERGE. Their rows are those of RETURNING. */
final class Writes {
    private final Context context;
    private final Typing typing;
    private final Scope outer;
    private final Scope scope;
    private final Expressions expressions;
    private final Sql with;
    private final FromClauses.Item target;
    private final From.Table table;

    private Writes(Context context, Query.With common, From.Table table, @Nullable Scope around) {
        this.context = context;
        this.table = table;
        typing = context.typing();
        requireNotSystem(table.name());
        target = context.at(table.at(), () -> new FromClauses(context, new Scope(null), new Scope(null)).table(table));
        Queries queries = new Queries(context, around);
        with = queries.with(common);
        outer = queries.scope();
        scope = new Scope(outer).add(target.ranges(), target.columns());
        expressions = new Expressions(context, scope);
    }

    private void requireNotSystem(List<String> name) {
        boolean mayBe = name.getLast().startsWith("pg_") || name.contains("information_schema");
        if (mayBe
                && typing.environment()
                        .catalog()
                        .relation(name)
                        .filter(relation -> relation.origin() == Relation.Origin.SYSTEM)
                        .isPresent()) {
            throw new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for table " + name.getLast());
        }
    }

    static Rows translate(Context context, Statement statement, @Nullable Scope outer) {
        return switch (statement) {
            case Query query -> Queries.translate(context, query, outer);
            case Statement.Insert insert -> new Writes(context, insert.with(), insert.target(), outer).insert(insert);
            case Statement.Update update -> new Writes(context, update.with(), update.target(), outer).update(update);
            case Statement.Delete delete -> new Writes(context, delete.with(), delete.target(), outer).delete(delete);
            case Statement.Merge merge -> new Writes(context, merge.with(), merge.target(), outer).merge(merge);
        };
    }

    private Rows insert(Statement.Insert insert) {
        Query source = insert.source();
        Sql rows;
        if (source == null) {
            rows = Sql.raw("DEFAULT VALUES");
        } else if (source.body() instanceof Query.Values values && source.isOnlyBody()) {
            rows = valueRows(insert.columns(), values.rows(), new Expressions(context, outer));
        } else {
            rows = queryRows(insert.columns(), Queries.translate(context, source, outer));
        }
        return returning(
                Sql.of("$1INSERT INTO $2 $3$4", with, target.sql(), rows, context.clause(insert.conflict())),
                insert.returning());
    }

    private Sql valueRows(List<Expression.Name> named, List<List<Expression>> rows, Expressions source) {
        List<SqlType.Field> columns =
                columns(named, rows.getFirst().size(), rows.getFirst().getLast().at());
        List<Sql> lists = new ArrayList<>();
        for (List<Expression> row : rows) {
            if (row.size() != columns.size()) {
                throw context.error(
                        SqlState.SYNTAX_ERROR,
                        "VALUES lists must all be the same length",
                        row.getFirst().at());
            }
            List<Sql> cells = new ArrayList<>();
            for (int i = 0; i < row.size(); i++) {
                cells.add(assigned(row.get(i), columns.get(i), source));
            }
            lists.add(Sql.of("($1)", cells));
        }
        return Sql.of("($1) VALUES $2", names(columns), lists);
    }

    private Sql queryRows(List<Expression.Name> named, Rows rows) {
        if (rows.isOpen()) {
            Sql list = named.isEmpty()
                    ? Sql.empty()
                    : Sql.of("($1) ", names(named.stream().map(this::column).toList()));
            return Sql.of("$1$2", list, rows.sql(typing));
        }
        List<SqlType.Field> columns = columns(named, rows.outputs().size(), table.at());
        List<Value> values = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            values.add(stored(rows.outputs().get(i).value(), columns.get(i)));
        }
        return Sql.of("($1) $2", names(columns), rows.sql(values));
    }

    /** The named columns, or else as many of the table's first columns as there are values. */
    private List<SqlType.Field> columns(List<Expression.Name> named, int count, int at) {
        List<SqlType.Field> columns = named.isEmpty()
                ? target.columns().stream().limit(count).map(Output::field).toList()
                : named.stream().map(this::column).toList();
        if (count != columns.size()) {
            throw context.error(
                    SqlState.SYNTAX_ERROR,
                    count > columns.size()
                            ? "INSERT has more expressions than target columns"
                            : "INSERT has more target columns than expressions",
                    at);
        }
        if (columns.stream().distinct().count() < columns.size()) {
            throw context.error(
                    SqlState.DUPLICATE_COLUMN,
                    "a column is specified more than once",
                    named.getLast().at());
        }
        return columns;
    }

    private SqlType.Field column(Expression.Name written) {
        String name = written.parts().getFirst();
        Value column = Scope.column(target.ranges().getFirst(), name)
                .orElseThrow(() -> context.error(
                        SqlState.UNDEFINED_COLUMN,
                        "column \"%s\" of relation \"%s\" does not exist"
                                .formatted(name, table.name().getLast()),
                        written.at()));
        return new SqlType.Field(name, column.type());
    }

    private static List<Sql> names(List<SqlType.Field> columns) {
        return columns.stream().map(column -> Sql.name(column.name())).toList();
    }

    private Sql assigned(Expression written, SqlType.Field column, Expressions source) {
        return written instanceof Expression.Default
                ? Sql.raw("DEFAULT")
                : context.at(written.at(), () -> stored(source.value(written), column))
                        .sql();
    }

    private Value stored(Value value, SqlType.Field column) {
        Value assigned = typing.assign(value, column);
        Value persisted = typing.persisted(assigned);
        return persisted.equals(assigned) || isTemporary() ? assigned : persisted;
    }

    private boolean isTemporary() {
        return typing.environment()
                .catalog()
                .relation(table.name())
                .filter(relation -> relation.origin() == Relation.Origin.TEMPORARY)
                .isPresent();
    }

    private Rows update(Statement.Update update) {
        Sql from = Sql.clause("FROM", new FromClauses(context, outer, scope).addAll(update.from()));
        Sql where = expressions.condition("WHERE", update.where());
        return returning(
                Sql.of("$1UPDATE $2 SET $3$4$5", with, target.sql(), assignments(update.assignments()), from, where),
                update.returning());
    }

    private List<Sql> assignments(List<Statement.Assignment> assignments) {
        List<Sql> translated = new ArrayList<>();
        for (Statement.Assignment assignment : assignments) {
            List<SqlType.Field> columns =
                    assignment.columns().stream().map(this::column).toList();
            List<Sql> values = assignedValues(assignment.value(), columns);
            for (int i = 0; i < columns.size(); i++) {
                translated.add(Sql.of("$1 = $2", Sql.name(columns.get(i).name()), values.get(i)));
            }
        }
        return translated;
    }

    private List<Sql> assignedValues(Expression written, List<SqlType.Field> columns) {
        if (columns.size() == 1) {
            return List.of(assigned(written, columns.getFirst(), expressions));
        }
        List<Value> fields = written instanceof Expression.Row ? List.of() : expressions.members(written);
        int count = written instanceof Expression.Row row ? row.fields().size() : fields.size();
        if (count != columns.size()) {
            throw context.error(
                    SqlState.SYNTAX_ERROR, "number of columns does not match number of values", written.at());
        }
        List<Sql> values = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            values.add(
                    written instanceof Expression.Row row
                            ? assigned(row.fields().get(i), columns.get(i), expressions)
                            : stored(fields.get(i), columns.get(i)).sql());
        }
        return values;
    }

    private Rows delete(Statement.Delete delete) {
        Sql using = Sql.clause("USING", new FromClauses(context, outer, scope).addAll(delete.using()));
        return returning(
                Sql.of(
                        "$1DELETE FROM $2$3$4",
                        with,
                        target.sql(),
                        using,
                        expressions.condition("WHERE", delete.where())),
                delete.returning());
    }

    private Rows merge(Statement.Merge merge) {
        // A row that has no match has only the source's columns.
        Scope sourceOnly = new Scope(outer);
        Sql source = new FromClauses(context, outer, sourceOnly)
                .addAll(List.of(merge.source()))
                .getFirst();
        scope.add(sourceOnly.ranges(), sourceOnly.columns());
        List<Sql> clauses = new ArrayList<>(List.of(expressions.condition("ON", merge.on())));
        for (Statement.MergeWhen when : merge.actions()) {
            Expressions visible =
                    when.action() instanceof MergeAction.Add ? new Expressions(context, sourceOnly) : expressions;
            Sql action = switch (when.action()) {
                case MergeAction.Plain plain -> context.copy(plain.words());
                case MergeAction.Change change -> Sql.of("UPDATE SET $1", assignments(change.assignments()));
                case MergeAction.Add add ->
                    Sql.of("INSERT $1", valueRows(add.columns(), List.of(add.values()), visible));
            };
            clauses.add(Sql.of(
                    "WHEN $1$2 THEN $3",
                    context.copy(when.match()),
                    visible.condition("AND", when.condition()),
                    action));
        }
        return returning(
                Sql.of("$1MERGE INTO $2 USING $3$4", with, target.sql(), source, Sql.join(" ", clauses)), List.of());
    }

    private Rows returning(Sql statement, List<Query.Item> items) {
        List<Output> outputs = new SelectList(context, expressions, items).outputs();
        return new Rows(
                outputs,
                values -> items.isEmpty()
                        ? statement
                        : Sql.of("$1 RETURNING $2", statement, Rows.selectList(outputs, values)));
    }
}
