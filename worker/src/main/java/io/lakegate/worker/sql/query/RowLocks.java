package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RowLock;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RowChoice;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Locking;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The locking clauses that bear on one SELECT: its own, and those of the queries that have it in their FROM clauses.
 * The id of each row is passed up to the query that has the clause. What that gives is told to {@link RowChoice}, and is
 * locked when the statement has run.
 */
final class RowLocks {
    /** @param item the name of the FROM item that it comes from */
    private record Row(Locking clause, int lock, String item, Sql id) {}

    private final Context context;
    private final List<Locking> own;
    private final List<Locking> inherited;
    private final List<Row> rows = new ArrayList<>();
    private final List<Sql> tests = new ArrayList<>();

    RowLocks(Context context, List<Locking> own, List<Locking> inherited) {
        this.context = context;
        this.own = new ArrayList<>(own);
        this.inherited = inherited;
    }

    static RowLocks none(Context context) {
        return new RowLocks(context, List.of(), List.of());
    }

    boolean isEmpty() {
        return own.isEmpty() && inherited.isEmpty();
    }

    /** As in PostgreSQL, the clauses after a query in parentheses count as that query's. */
    Query merged(Query outer, Query inner) {
        own.addAll(inner.locking());
        return new Query(
                inner.with(),
                inner.body(),
                outer.order().isEmpty() ? inner.order() : outer.order(),
                outer.limit().equals(Query.Limit.NONE) ? inner.limit() : outer.limit(),
                own);
    }

    private List<Locking> clausesFor(String item) {
        return Stream.concat(
                        inherited.stream(),
                        own.stream().filter(clause -> clause.tables().isEmpty() || names(clause, item)))
                .toList();
    }

    private static boolean names(Locking clause, String item) {
        return clause.tables().stream().anyMatch(table -> table.parts().equals(List.of(item)));
    }

    /** For the query that this item is. */
    RowLocks inside(String item, Context its, Query query) {
        return new RowLocks(its, query.locking(), clausesFor(item));
    }

    /** For an item that has no rows to lock. It is an error to name it. */
    void passOver(String item, String what) {
        own.stream().filter(clause -> names(clause, item)).forEach(clause -> {
            throw refusal(clause, "cannot be applied to " + what);
        });
    }

    /** Gives the item as it is, or, for a view, with its query in its place. */
    FromClauses.Item relation(From.Table written, Relation relation, FromClauses.Item item) {
        String name = written.rangeName();
        List<Locking> clauses = clausesFor(name);
        if (clauses.isEmpty() || !relation.origin().isWritable()) {
            return item;
        }
        if (written.version() != null) {
            throw refusal(clauses.getFirst(), "cannot be applied to a table at another snapshot");
        }
        RelationGuard guard = new RelationGuard(context);
        guard.require(relation, Privilege.UPDATE);
        if (relation.kind() == Relation.Kind.VIEW) {
            if (guard.isBarrier(relation)) {
                throw refusal(clauses.getFirst(), "cannot be applied to a security barrier view");
            }
            return guard.under(relation, () -> view(relation, item));
        }
        if (relation.kind() != Relation.Kind.TABLE) {
            throw SqlState.WRONG_OBJECT_TYPE.error(
                    "cannot lock rows in %s \"%s\"", relation.kind().noun(), relation.name());
        }
        if (relation.origin() == Relation.Origin.LAKE && !Oids.isOfSession(relation.oid())) {
            Sql id = Locator.hasIds(relation)
                    ? Locator.of(relation, Sql.name(name)).id()
                    : RowKind.UNKNOWN.sql();
            clauses.forEach(clause -> add(relation, clause, name, id));
        }
        return item;
    }

    /** Whether the rows of the range of this name are to be locked. */
    boolean covers(String range) {
        return !isEmpty() && !clausesFor(range).isEmpty();
    }

    private void add(Relation table, Locking clause, String item, Sql id) {
        Row row = new Row(clause, context.typing().findings().lockRows(new RowLock(table, clause)), item, id);
        rows.add(row);
        // Only a staged write can run again.
        context.changes().share();
        if (clause.waiting() == Locking.Waiting.SKIP_LOCKED) {
            context.typing().findings().note(Analysis.Trait.UNREPEATABLE);
            tests.add(call(RowChoice.IS_FREE, row, id));
        }
    }

    private static Sql call(JavaCall function, Row row, Sql id) {
        return function.of(SqlType.BOOL, Value.of(Sql.number(row.lock()), SqlType.INT4), Value.of(id, SqlType.INT8))
                .sql();
    }

    private FromClauses.Item view(Relation view, FromClauses.Item item) {
        RangeVariable range = item.ranges().getFirst();
        Source source = Lexer.statement(view.viewSql().orElse("SELECT"));
        Query query = Optional.ofNullable(view.declared().query())
                .flatMap(_ -> Parsing.storedQuery(source))
                .orElseThrow(() -> SqlException.unsupported("locking rows through a view that DuckDB has created"));
        Context its = ViewDependencies.contextOf(view, source, context.typing());
        RowLocks inner = inside(range.name(), its, query);
        QueryRows shown = new Queries(its, null).query(query, inner).settled(context.typing());
        List<Value> values = new ArrayList<>();
        for (Value value : shown.values()) {
            boolean packed =
                    !shown.isOpen() && range.columns().get(values.size()).type().isPacked();
            values.add(packed ? value.packed() : value.stored());
        }
        Sql sql = Queries.joinable(shown, query).sql(values);
        return FromClauses.Item.of(Sql.of("($1)$2", sql.detached(), takeOver(inner, range)), range);
    }

    /** For a join that has a name. Its items' ids are passed on as those of a subquery are. */
    RowLocks splitOff(List<RangeVariable> joined) {
        Predicate<Row> isJoined =
                row -> joined.stream().anyMatch(range -> range.name().equals(row.item()));
        RowLocks inner = none(context);
        rows.stream().filter(isJoined).forEach(inner.rows::add);
        rows.removeIf(isJoined);
        if (inner.rows.stream().anyMatch(row -> row.clause().waiting() == Locking.Waiting.SKIP_LOCKED)) {
            throw SqlException.unsupported("SKIP LOCKED on a join that has an alias");
        }
        return inner;
    }

    /** Takes the ids that a subquery passes up, and gives the alias for its range. */
    Sql takeOver(RowLocks inner, RangeVariable range) {
        List<Output> columns = new ArrayList<>(range.columns());
        for (Row row : inner.rows) {
            if (!inner.owns(row)) {
                if (range.knowledge() != RangeVariable.Knowledge.EXACT) {
                    throw refusal(row.clause(), "cannot be applied to a subquery whose columns only DuckDB knows");
                }
                Sql id = Sql.of("$1.$2", Sql.name(range.name()), Sql.name(column(row)));
                rows.add(new Row(row.clause(), row.lock(), range.name(), id));
                columns.add(new Output(column(row), Value.NULL));
            }
        }
        return new RangeVariable(range.name(), columns, List.of(), range.knowledge()).alias();
    }

    @SuppressWarnings("ReferenceEquality") // An outer query may have an equal clause.
    private boolean owns(Row row) {
        return own.stream().anyMatch(clause -> clause == row.clause());
    }

    private static String column(Row row) {
        return "@lock" + row.lock();
    }

    void requireNoneIn(List<RangeVariable> nullable) {
        for (Row row : rows) {
            if (nullable.stream().anyMatch(range -> range.name().equals(row.item()))) {
                throw refusal(row.clause(), "cannot be applied to the nullable side of an outer join");
            }
        }
    }

    /** As in PostgreSQL, each row of the result must stand for rows of tables. */
    void requireLockable(Query.Select select, Scope scope) {
        if (isEmpty()) {
            return;
        }
        refuseIf(select.distinct(), "DISTINCT clause");
        refuseIf(!select.groupBy().isEmpty(), "GROUP BY clause");
        refuseIf(select.having() != null, "HAVING clause");
        refuseIf(scope.hasAggregates(), "aggregate functions");
        List<Expression> shown = select.items().stream()
                .flatMap(item -> item.value().nodes().stream())
                .toList();
        refuseIf(
                shown.stream().anyMatch(node -> node instanceof Expression.Call call && call.over() != null),
                "window functions");
        refuseIf(shown.stream().anyMatch(Calls::returnsSet), "set-returning functions in the target list");
        refuseIf(!rows.isEmpty() && !scope.knowsAllColumns(), "a FROM item whose columns only DuckDB knows");
        for (Locking clause : own) {
            clause.tables().forEach(table -> requireItem(clause, table, scope));
        }
    }

    private void requireItem(Locking clause, Expression.Name table, Scope scope) {
        String name = table.parts().getFirst();
        if (table.parts().size() > 1) {
            throw context.syntaxError(clause.words() + " must specify unqualified relation names", table.at());
        }
        if (scope.ranges().stream().noneMatch(range -> range.name().equals(name))) {
            String message = "relation \"%s\" in %s clause not found in FROM clause".formatted(name, clause.words());
            throw context.error(SqlState.UNDEFINED_TABLE, message, table.at());
        }
    }

    /** For a query that is no SELECT. */
    void requireNone(Query.Body body) {
        refuseIf(body instanceof Query.SetOperation, "UNION/INTERSECT/EXCEPT");
        if (!own.isEmpty()) {
            throw refusal(
                    own.getFirst(), "cannot be applied to " + (body instanceof Query.Values ? "VALUES" : "this query"));
        }
        refuseIf(!(body instanceof Query.Values), "PIVOT, UNPIVOT or DESCRIBE");
    }

    private void refuseIf(boolean isThere, String obstacle) {
        if (isThere && !isEmpty()) {
            throw refusal((own.isEmpty() ? inherited : own).getFirst(), "is not allowed with " + obstacle);
        }
    }

    private static SqlException refusal(Locking clause, String reason) {
        return SqlState.FEATURE_NOT_SUPPORTED.error("%s %s", clause.words(), reason);
    }

    /** The WHERE clause after a space, or nothing. It leaves out what SKIP LOCKED skips. */
    Sql where(Expressions expressions, @Nullable Expression condition) {
        if (tests.isEmpty()) {
            return expressions.condition("WHERE", condition);
        }
        Sql asked = condition == null ? Sql.bool(true) : expressions.test("WHERE", condition);
        return Sql.of(" WHERE ($1) AND $2", asked, Sql.join(" AND ", tests));
    }

    /** What follows the select list. */
    Sql ids() {
        return Sql.join("", rows, row -> Sql.of(", $1 AS $2", row.id(), Sql.name(column(row))));
    }

    /** The filter reads a volatile column, so that DuckDB moves it nowhere, and still pushes others down past it. */
    Sql choosing(Sql query) {
        List<Row> chosen = rows.stream().filter(this::owns).toList();
        if (chosen.isEmpty()) {
            return query;
        }
        return Sql.of(
                "SELECT * EXCLUDE ($1, $2) FROM (SELECT *, $3 AS $2 FROM ($4)) WHERE $2",
                Sql.list(chosen, row -> Sql.name(column(row))),
                Sql.name("@chosen"),
                Sql.join(" AND ", chosen, row -> call(RowChoice.CHOOSE, row, Sql.name(column(row)))),
                query);
    }
}
