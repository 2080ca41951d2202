package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Barrier;
import io.lakegate.worker.sql.query.BatchRows;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.FromClauses;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.Queries;
import io.lakegate.worker.sql.query.QueryRows;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.query.SelectList;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The table that a statement writes, and the names that the statement's expressions can see. */
final class WriteTarget {
    private final Context context;
    private final RuleTranslator translator;
    private final FromClauses.Item item;
    private final Sql with;
    private final Scope outer;
    private final @Nullable ViewTarget view;
    private final String visibleName;
    private final WriteGuard guard;
    private Sql sql;
    private @Nullable Barrier barrier;

    /**
     * @param actions what it does to rows
     * @param reads false if it only appends, and so looks at none of the rows that are there
     */
    WriteTarget(
            Context context,
            Query.With common,
            From.Table name,
            @Nullable Scope around,
            Set<RowChange.Action> actions,
            boolean reads) {
        this.context = context;
        Optional<Relation> found = context.typing().environment().table(name.name());
        view = found.filter(named -> named.kind() == Relation.Kind.VIEW
                        && named.origin() != Relation.Origin.SYSTEM
                        && named.origin() != Relation.Origin.DELTA)
                .map(named -> ViewTarget.of(context, named))
                .orElse(null);
        if (view != null) {
            found = Optional.of(view.shape().table());
            // Only a staged write tells the transaction which table it changes.
            context.changes().share();
        }
        found.ifPresent(WriteTarget::requireTable);
        From.Table table = view == null ? name : view.table(name);
        Clearance clearance = context.typing().clearance();
        if (name.version() != null || !name.sample().isEmpty()) {
            throw context.error(SqlState.SYNTAX_ERROR, "a write's table takes no AT or TABLESAMPLE clause", name.at());
        }
        // A write has a guard of its own.
        item = context.at(
                name.at(),
                () -> clearance.in(
                        Clearance.Mode.TRUSTED,
                        () -> new FromClauses(context, new Scope(null), new Scope(null)).table(table, reads)));
        sql = item.sql();
        visibleName = name.alias().name().isEmpty()
                ? name.name().getLast()
                : name.alias().name();
        RuleTranslator plain = new RuleTranslator(
                context,
                found.orElseThrow(() -> SqlState.FEATURE_NOT_SUPPORTED.error(
                        "only the lake's tables and temporary ones can be changed")));
        guard = new WriteGuard(context, plain.table(), view);
        Set<RowChange.Action> adding = new TreeSet<>(actions);
        adding.remove(RowChange.Action.DELETE);
        translator = new RuleTranslator(context, plain.table(), guard.rules(plain, adding));
        for (RowChange.Action action : new TreeSet<>(actions)) {
            Write.Mode mode = action == RowChange.Action.INSERT ? Write.Mode.APPEND : Write.Mode.CHANGE;
            context.typing().findings().write(new Write(RelationName.of(table()), mode));
            context.typing().findings().write(new Write(RelationName.of(named()), mode));
        }
        Queries queries = new Queries(context, around);
        with = queries.with(common);
        outer = queries.scope();
    }

    private static void requireTable(Relation relation) {
        if (relation.origin() == Relation.Origin.SYSTEM || relation.origin() == Relation.Origin.DELTA) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied for table " + relation.name());
        }
        if (relation.kind() != Relation.Kind.TABLE) {
            throw SqlState.WRONG_OBJECT_TYPE.error(
                    "cannot change %s \"%s\"", relation.kind().noun(), relation.name());
        }
    }

    Context context() {
        return context;
    }

    WriteGuard guard() {
        return guard;
    }

    /** For an UPDATE or a DELETE. An update's privileges go by its assignments. */
    void finding(RowChange.Action action) {
        Privilege command = Privilege.valueOf(action.name());
        guard.require(command, List.of());
        hideRows(command);
    }

    /** From now on, {@link #sql} has only the rows that this command may find. */
    void hideRows(Privilege command) {
        RangeVariable row = translator.range(table().name(), table().name());
        guard.filter(command, row).ifPresent(condition -> {
            barrier = new Barrier(Sql.of("$1 AS $2", translator.sql(), Sql.name(row.name())), row, condition);
            sql = Sql.of("$1 AS $2", barrier.sql(Optional.of(table())), Sql.name(range().name()));
            // DuckDB writes only to a table.
            context.changes().share();
        });
    }

    RuleTranslator translator() {
        return translator;
    }

    TableRules rules() {
        return translator.rules();
    }

    Relation table() {
        return translator.table();
    }

    /** Whether other transactions can see the table, and a write set can tell its rows apart and hold them. */
    boolean suitsWriteSet() {
        Relation table = table();
        boolean isPlain =
                table.columns().stream().noneMatch(column -> column.type().isOpaque());
        return Locator.hasIds(table)
                && !Oids.isOfSession(table.oid())
                && (isPlain
                        || context.typing().environment().engineColumns(Sql.of("FROM $1", translator.sql())).stream()
                                .noneMatch(column -> column.type().contains("VARIANT")
                                        || column.type().contains("GEOMETRY")));
    }

    /** The table with its alias. */
    Sql sql() {
        return sql;
    }

    RangeVariable range() {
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
        RangeVariable visible = visible(range());
        return new Scope(outer).add(List.of(visible), visible.columns());
    }

    /** What the statement names: the table, or a view of it. */
    Relation named() {
        return view == null ? table() : view.view();
    }

    /** A row of the table, as the statement's expressions see it. */
    RangeVariable visible(RangeVariable row) {
        if (view == null) {
            return guard.readable(row);
        }
        String name = row.name().equals(range().name()) ? visibleName : row.name();
        return guard.readable(
                new RangeVariable(name, view.see(row.columns()).columns(), List.of(), RangeVariable.Knowledge.EXACT));
    }

    /** The WHERE clause after a space, or nothing. It leaves out the rows that a view does not show. */
    Sql where(Scope scope, @Nullable Expression condition) {
        Expressions expressions = new Expressions(context, scope);
        List<Sql> tests = new ArrayList<>();
        if (view != null) {
            view.see(range().columns()).conditions().forEach(each -> tests.add(each.sql()));
        } else if (barrier != null) {
            barrier.admit(context, scope, scope.ranges().getFirst(), condition);
        }
        if (tests.isEmpty()) {
            return expressions.condition("WHERE", condition);
        }
        if (condition != null) {
            tests.add(expressions.as(SqlType.BOOL, condition, "WHERE").sql());
        }
        return Sql.of(" WHERE ($1)", Sql.join(") AND (", tests));
    }

    /** The table's columns that so many values go to, if the statement names none. */
    List<Attribute> firstColumns(int count) {
        return named().columns().stream()
                .limit(count)
                .map(column -> view == null ? column : view.column(column.name()))
                .toList();
    }

    Attribute column(Expression.Name written) {
        String name = written.parts().getFirst();
        return context.at(written.at(), () -> view == null ? table().requireColumn(name) : view.column(name));
    }

    Sql assigned(Expression written, Attribute column, Expressions source) {
        return written instanceof Expression.Default
                ? translator.defaultValue(column).sql()
                : context.at(written.at(), () -> translator.stored(source.value(written), column))
                        .sql();
    }

    /** The new values by the names of their columns. They are translated where their row has been found. */
    Map<String, Sql> assignments(List<Statement.Assignment> assignments, Scope scope) {
        if (!assignments.isEmpty()) {
            guard.require(
                    Privilege.UPDATE,
                    assignments.stream()
                            .flatMap(each -> each.columns().stream())
                            .map(this::column)
                            .toList());
        }
        Expressions source = new Expressions(context, scope);
        Map<String, Sql> newValues = new LinkedHashMap<>();
        Map<String, Value> inParts = new HashMap<>();
        for (Statement.Assignment assignment : assignments) {
            if (!assignment.subscripts().isEmpty()) {
                assignPart(assignment, source, inParts, newValues);
                continue;
            }
            List<Attribute> columns =
                    assignment.columns().stream().map(this::column).toList();
            List<Sql> values = values(assignment.value(), columns, source);
            for (int i = 0; i < columns.size(); i++) {
                if (newValues.put(columns.get(i).name(), values.get(i)) != null) {
                    throw assignedTwice(columns.get(i));
                }
            }
        }
        return newValues;
    }

    /** Each assignment to a part of a column builds on those before it. */
    private void assignPart(
            Statement.Assignment assignment,
            Expressions source,
            Map<String, Value> inParts,
            Map<String, Sql> newValues) {
        Expression.Name name = assignment.columns().getFirst();
        Attribute column = column(name);
        if (newValues.containsKey(column.name()) && !inParts.containsKey(column.name())) {
            throw assignedTwice(column);
        }
        Expression whole = new Expression.Name(List.of(visibleName, name.parts().getFirst()), name.at());
        Value before = inParts.computeIfAbsent(column.name(), _ -> source.value(whole));
        SubscriptAssignments parts = new SubscriptAssignments(
                context.typing(), source, new Declarations.Name(table().schema(), table().name()));
        Value after = context.at(
                name.at(), () -> parts.assigned(column.name(), before, assignment.subscripts(), assignment.value()));
        inParts.put(column.name(), after);
        newValues.put(column.name(), translator.stored(after, column).sql());
    }

    private static SqlException assignedTwice(Attribute column) {
        return SqlState.SYNTAX_ERROR.error("multiple assignments to same column \"%s\"", column.name());
    }

    private List<Sql> values(Expression written, List<Attribute> columns, Expressions source) {
        List<Expression> given = written instanceof Expression.Row row
                        && (columns.size() > 1 || row.fields().size() == 1)
                ? row.fields()
                : columns.size() == 1 ? List.of(written) : List.of();
        List<Value> members = given.isEmpty() ? source.members(written) : List.of();
        if (given.size() + members.size() != columns.size()) {
            throw context.error(
                    SqlState.SYNTAX_ERROR, "number of columns does not match number of values", written.at());
        }
        List<Sql> values = new ArrayList<>();
        for (Attribute column : columns) {
            int i = values.size();
            if ((column.identity() == Identity.ALWAYS || column.generated())
                    && (given.isEmpty() || !(given.get(i) instanceof Expression.Default))) {
                throw generatedAlways("column \"%s\" can only be updated to DEFAULT", column);
            }
            values.add(
                    given.isEmpty()
                            ? translator.stored(members.get(i), column).sql()
                            : assigned(given.get(i), column, source));
        }
        return values;
    }

    /** The error for a value that is given to a column which always computes its own. */
    static SqlException generatedAlways(String message, Attribute column) {
        String kind = column.generated() ? "a generated column" : "an identity column defined as GENERATED ALWAYS";
        return SqlState.GENERATED_ALWAYS
                .error(message.formatted(column.name()))
                .withDetail("Column \"%s\" is %s.".formatted(column.name(), kind));
    }

    /** A statement that DuckDB runs as it is. */
    QueryRows direct(Sql statement) {
        return new QueryRows(List.of(), _ -> Sql.of("$1$2", with, statement));
    }

    /** In a batch, a comma and the column that tells which statement a row belongs to. Otherwise nothing. */
    Sql statementNumber() {
        return context.changes().batch().isPresent() ? Sql.of(", $1", BatchRows.STATEMENT) : Sql.empty();
    }

    /** Adds the change, and gives RETURNING over its rows. Other ranges are there if they were carried along. */
    QueryRows returning(RowChange change, List<Query.Item> items, CarriedColumns others) {
        context.changes().add(change);
        RangeVariable row = visible(translator.range(range().name(), change.subplan()));
        Scope scope = others.addTo(new Scope(outer).add(List.of(row), row.columns()), change.subplan());
        List<Output> outputs =
                new ArrayList<>(new SelectList(context, new Expressions(context, scope), items).outputs());
        boolean numbered = context.changes().batch().isPresent();
        if (numbered) {
            outputs.add(new Output("@number", Value.of(BatchRows.STATEMENT, SqlType.INT4)));
        }
        Sql rows = numbered
                ? Sql.of("$1 ORDER BY $2", Sql.name(change.subplan()), BatchRows.STATEMENT)
                : Sql.name(change.subplan());
        return new QueryRows(
                outputs, values -> Sql.of("$1SELECT $2 FROM $3", with, QueryRows.selectList(outputs, values), rows));
    }
}
