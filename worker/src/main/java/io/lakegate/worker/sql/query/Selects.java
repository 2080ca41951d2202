package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.remedy.FloatFilters;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Direction;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SELECT, with the ORDER BY and LIMIT that follow it. */
final class Selects {
    private final Context context;
    private final Typing typing;
    private final Scope outer;
    private final Scope scope;
    private final FromClauses fromClauses;
    private final RowLocks locks;

    /** A key of ORDER BY or DISTINCT ON: a value, which may be the output with this index. */
    private record Key(Value value, int output, Direction direction) implements Fragment {
        @Override
        public Sql sql() {
            return Sql.concat(value, direction);
        }

        boolean is(Value other) {
            return QueryRows.sameSql(List.of(value), List.of(other));
        }
    }

    Selects(Context context, Scope outer) {
        this(context, outer, RowLocks.none(context));
    }

    Selects(Context context, Scope outer, RowLocks locks) {
        this.locks = locks;
        this.context = context;
        this.outer = outer;
        typing = context.typing();
        scope = new Scope(outer);
        fromClauses = new FromClauses(context, outer, scope, locks);
    }

    /** ORDER BY and LIMIT over a query that is no plain SELECT. */
    QueryRows over(QueryRows rows, Query query) {
        QueryRows inner = rows.passedOut(typing);
        RangeVariable range = FromClauses.rangeOf(context, outer, "_rows", List.of(), inner);
        return over(FromClauses.Item.of(Sql.of("($1)$2", inner.sql(typing), range.alias()), range), query);
    }

    QueryRows over(FromClauses.Item item, Query query) {
        scope.add(item.ranges(), item.columns());
        Query.Item star = new Query.Item(new Expression.Star(List.of(), Expression.Modifiers.NONE, 0), null);
        return finish(
                Query.Select.of(List.of(star), List.of(), null, List.of()), Sql.of(" FROM $1", item.sql()), query);
    }

    QueryRows select(Query.Select select, Query query) {
        return finish(select, from(select), query);
    }

    /** Fills the {@link #scope}. */
    Sql from(Query.Select select) {
        if (locks.isEmpty()) {
            fromClauses.allowExpansions();
        }
        List<Sql> items = fromClauses.addAll(select.from());
        fromClauses.admit(select.where());
        return Sql.clause("FROM", items);
    }

    Scope scope() {
        return scope;
    }

    QueryRows finish(Query.Select select, Sql from, Query query) {
        Map<String, Expression.Window> windows = new HashMap<>();
        select.windows().forEach(named -> windows.put(named.name(), Windows.extended(named.window(), windows)));
        Expressions expressions = new Expressions(context, scope, windows);
        SelectList list = new SelectList(context, expressions, select.items());
        Correlations.RowKey rowKey = fromClauses.rowKey();
        // A star that is left to DuckDB would show it.
        if (!list.isOpen()) {
            scope.withRowKey(rowKey::column);
        }
        Sql where = locks.where(expressions, select.where());
        List<Sql> groupKeys = new Groupings(context, expressions, list, select).keys();
        List<Output> outputs = list.outputs();
        outputs.forEach(output -> scope.dependents().mention(output.value(), false));
        boolean keysVary = groupKeys.stream().anyMatch(Barriers::varies);
        Sql having = having(select.having(), expressions, keysVary);
        List<Query.Sort> sorts = query.order().stream()
                .flatMap(sort -> each(sort.key(), list, expressions).map(key -> new Query.Sort(key, sort.direction())))
                .toList();
        List<Key> order = sortKeys(sorts, outputs, expressions);
        locks.requireLockable(select, scope);
        if (!select.distinct() && locks.isEmpty() && wouldDrawTwice(order, outputs)) {
            return sortedAfterwards(select, query, order);
        }
        List<Key> distinctKeys = distinctKeys(select, list, outputs, expressions);
        boolean early = picksBeforeExpanding(select, order, distinctKeys);
        List<Key> distinctOn = early ? List.of() : distinctKeys;
        Sql qualify = early ? firstOfEach(distinctKeys, order) : qualify(select.qualify(), outputs, windows);
        boolean skipsLate = query.limit().offset() != null
                && !select.distinct()
                && outputs.stream().map(Output::value).anyMatch(SideEffects::hasEffect);
        Sql limit = limit(query.limit(), skipsLate);
        Sql lastRank = lastRank(query.limit(), order);
        if (!select.into().isEmpty()) {
            int at = context.source().tokens().get(select.into().from()).start();
            throw context.syntaxError("SELECT ... INTO is not allowed here", at);
        }
        groupKeys.addAll(scope.dependents().used());
        if (!rowKey.item().isEmpty()
                && !groupKeys.isEmpty()
                && select.groupBy().stream().allMatch(Selects::isPlainKey)) {
            groupKeys.add(rowKey.column());
        }
        if (totalsInSubquery(select)) {
            Sql before = select.having() == null ? Sql.of(" HAVING") : Sql.of("$1 AND", having);
            having = Sql.of("$1 (count(*) >= 0 OR true)", before);
        }
        Sql groupBy = Sql.clause("GROUP BY", groupKeys);
        List<Sql> sources = new ArrayList<>(rowKey.item());
        sources.addFirst(Barriers.varies(where) ? fromClauses.closedToFilters(from) : from);
        if (!select.sample().isEmpty()) {
            typing.findings().note(Analysis.Trait.READS_OUTSIDE_SNAPSHOT);
        }
        Sql middle = Sql.concat(Sql.list(sources), where, groupBy, having, qualify, context.clause(select.sample()));

        QueryRows rows = new QueryRows(outputs, values -> {
            Function<Key, Sql> render = key -> keySql(key, values);
            Sql distinct = distinctOn.isEmpty()
                    ? Sql.of(select.distinct() && !early ? "DISTINCT " : "")
                    : Sql.of("DISTINCT ON ($1) ", Sql.list(distinctOn, render));
            Sql head = Sql.of("SELECT $1$2$3", distinct, QueryRows.selectList(outputs, values), locks.ids());
            Sql tail = Sql.concat(
                    middle, Sql.clause("ORDER BY", order.stream().map(render).toList()));
            Sql picked = Sql.concat(
                    lastRank == null ? Sql.concat(head, tail) : withTies(head, tail, order, values, lastRank), limit);
            return keysVary ? Barriers.againstFilters(picked) : locks.choosing(picked);
        });
        boolean plainDistinct = select.distinct() && select.distinctOn().isEmpty();
        order.forEach(key -> requireComparable(key.value()));
        if (plainDistinct && !rows.isOpen()) {
            rows.values().forEach(Selects::requireComparable);
            for (int i = 0; i < order.size(); i++) {
                Expression key = sorts.get(i).key();
                if (order.get(i).output() < 0 && !(key instanceof Expression.All)) {
                    String message = "for SELECT DISTINCT, ORDER BY expressions must appear in select list";
                    throw context.error(SqlState.INVALID_COLUMN_REFERENCE, message, key.at());
                }
            }
        }
        return plainDistinct
                ? rows.sealed(typing)
                : withEffects(rows, select, order, skipsLate ? query.limit().offset() : null);
    }

    /** The rows that OFFSET skips have their effects too, which DuckDB would leave out (duckdb/duckdb#24240). */
    private QueryRows withEffects(QueryRows rows, Query.Select select, List<Key> order, @Nullable Expression offset) {
        QueryRows kept =
                SideEffects.kept(rows, select, order.stream().map(Key::output).toList());
        if (offset == null) {
            return kept;
        }
        Sql skipped = count(offset, "OFFSET");
        return kept.around(query -> Sql.of("SELECT * FROM ($1) OFFSET $2", query, skipped));
    }

    private List<Key> sortKeys(List<Query.Sort> sorts, List<Output> outputs, Expressions expressions) {
        List<Key> keys = new ArrayList<>();
        for (Query.Sort sort : sorts) {
            Direction direction = sort.direction();
            Key key = key(sort.key(), direction, outputs, expressions, "ORDER BY");
            Value value = typing.sortKey(key.value());
            keys.add(new Key(direction.descending() ? FloatFilters.unprunable(value) : value, key.output(), direction));
        }
        return keys;
    }

    /** Whether the keys are all outputs, and a volatile one is sorted in another form than it is shown in. */
    private boolean wouldDrawTwice(List<Key> order, List<Output> outputs) {
        return order.stream().allMatch(key -> key.output() >= 0)
                && order.stream()
                        .filter(key -> key.value().sql().isVolatile())
                        .anyMatch(key -> !key.is(typing.shown(
                                typing.settled(outputs.get(key.output()).value()))));
    }

    private QueryRows sortedAfterwards(Query.Select select, Query query, List<Key> order) {
        List<Query.Sort> positions = order.stream()
                .map(key -> new Query.Sort(number(key.output() + 1, 0), key.direction()))
                .toList();
        QueryRows unsorted = new Selects(context, outer).select(select, Query.of(select));
        Query sorting = new Query(Query.With.NONE, select, positions, query.limit(), List.of());
        return new Selects(context, outer).over(unsorted, sorting);
    }

    private static Expression number(int position, int at) {
        return new Expression.Literal(Expression.LiteralKind.NUMBER, "" + position, at);
    }

    /** Those of DISTINCT ON. A plain DISTINCT has them too if DuckDB would tell equal values of a column apart. */
    private List<Key> distinctKeys(
            Query.Select select, SelectList list, List<Output> outputs, Expressions expressions) {
        Stream<Key> keys = select.distinctOn().stream()
                .flatMap(key -> each(key, list, expressions))
                .map(key -> key(key, Direction.DEFAULT, outputs, expressions, "DISTINCT ON"));
        if (select.distinct()
                && select.distinctOn().isEmpty()
                && !list.isOpen()
                && outputs.stream().map(Output::value).anyMatch(typing::needsEqualityKey)) {
            keys = IntStream.range(0, outputs.size())
                    .mapToObj(i -> new Key(outputs.get(i).value(), i, Direction.DEFAULT));
        }
        return keys.map(key -> new Key(typing.equalityKey(key.value()), key.output(), Direction.DEFAULT))
                .toList();
    }

    /** With ORDER BY, PostgreSQL calls the functions that return sets after DISTINCT ON, unless a key has one. */
    private static boolean picksBeforeExpanding(Query.Select select, List<Key> order, List<Key> distinctOn) {
        return !select.distinctOn().isEmpty()
                && select.qualify() == null
                && !order.isEmpty()
                && select.items().stream()
                        .flatMap(item -> item.value().nodes().stream())
                        .anyMatch(Calls::returnsSet)
                && Stream.concat(order.stream(), distinctOn.stream())
                        .noneMatch(key -> key.value().sql().text().contains("unnest("));
    }

    private static Sql firstOfEach(List<Key> keys, List<Key> order) {
        return Sql.of(" QUALIFY row_number() OVER (PARTITION BY $1 ORDER BY $2) = 1", Sql.list(keys), Sql.list(order));
    }

    /** The keys that ALL or COLUMNS stands for, so that each gets its type's order. */
    private static Stream<Expression> each(Expression key, SelectList list, Expressions expressions) {
        return key instanceof Expression.All && !list.isOpen()
                ? IntStream.rangeClosed(1, list.size()).mapToObj(position -> number(position, key.at()))
                : expressions.stars().repeated(key).stream();
    }

    /** By position where that is the same, so that a volatile expression is computed once. */
    private static Sql keySql(Key key, List<Value> values) {
        return Sql.concat(
                isOutput(key, values) ? Sql.number(key.output() + 1) : notPosition(key.value()), key.direction());
    }

    /** DuckDB would take a bare constant for a position, or refuse it. */
    static Sql notPosition(Value value) {
        return value.constant() == null ? value.sql() : Sql.of("coalesce($1, NULL)", value);
    }

    /**
     * Whether it gives a row even if it finds none. In a correlated subquery DuckDB leaves that row out, unless one of the
     * aggregates is a count. So it is given a count, which its optimizer then drops.
     */
    private boolean totalsInSubquery(Query.Select select) {
        List<Expression> keys = select.groupBy();
        return scope.isInSubquery()
                && keys.stream().noneMatch(key -> isPlainKey(key) || key instanceof Expression.All)
                && (scope.aggregatesInSubquery() || select.having() != null || !keys.isEmpty());
    }

    private static boolean isPlainKey(Expression key) {
        return !(key instanceof Expression.GroupingSet || key instanceof Expression.All)
                && !(key instanceof Expression.Row row && row.fields().isEmpty());
    }

    /** A test that has an aggregate in it is not moved before the grouping, where it would be evaluated for each row. */
    private static Sql having(@Nullable Expression parsed, Expressions expressions, boolean keysVary) {
        Sql having = expressions.condition("HAVING", parsed);
        return parsed != null && (keysVary || Barriers.varies(having)) ? Sql.of("$1 OR count(*) < 0", having) : having;
    }

    /** DuckDB has no WITH TIES. The rows are ranked last, after any DISTINCT, window or function that returns a set. */
    private static Sql withTies(Sql head, Sql tail, List<Key> order, List<Value> values, Sql lastRank) {
        List<Sql> added = new ArrayList<>();
        List<Sql> names = new ArrayList<>();
        List<Sql> keys = new ArrayList<>();
        for (Key key : order) {
            Sql column = Sql.of("#$1", Sql.number(key.output() + 1));
            if (!isOutput(key, values)) {
                column = Sql.name("@key" + keys.size());
                names.add(column);
                added.add(Sql.of(", $1 AS $2", key.value(), column));
            }
            keys.add(Sql.concat(column, key.direction()));
        }
        Sql excluded = names.isEmpty() ? Sql.empty() : Sql.of(" EXCLUDE ($1)", Sql.list(names));
        Sql rows = Sql.of("SELECT *$1 FROM ($2$3$4)", excluded, head, Sql.join("", added), tail);
        return Sql.of("$1 QUALIFY rank() OVER (ORDER BY $2) <= $3 ORDER BY $2", rows, Sql.list(keys), lastRank);
    }

    private static boolean isOutput(Key key, List<Value> values) {
        return key.output() >= 0 && key.is(values.get(key.output()));
    }

    private Key key(Expression key, Direction direction, List<Output> outputs, Expressions expressions, String clause) {
        boolean open = outputs.stream().anyMatch(Output::isStar);
        OptionalInt position = position(context, key, clause);
        if (position.isPresent() && open) {
            return new Key(Value.of(Sql.number(position.getAsInt()), SqlType.OPAQUE), -1, direction);
        }
        int index = position.isPresent()
                ? checked(context, position.getAsInt(), outputs.size(), key, clause)
                : named(key, outputs);
        Value value = index >= 0 ? outputs.get(index).value() : typing.settled(expressions.value(key));
        if (index < 0) {
            String text = Barriers.asWritten(value.sql());
            List<Integer> alike = Output.indexes(
                    outputs, each -> Barriers.asWritten(each.sql()).equals(text));
            index = alike.isEmpty() ? -1 : alike.getFirst();
        }
        // A cast or a collation may leave the SQL as it is, and yet change the order.
        boolean same = index >= 0
                && outputs.get(index).type().name().equals(value.type().name())
                && !(value.type().detail() instanceof SqlType.Detail.Collated);
        return new Key(same ? outputs.get(index).value() : value, open ? -1 : index, direction);
    }

    /** The number of the output that a key of ORDER BY or GROUP BY names. */
    static OptionalInt position(Context context, Expression key, String clause) {
        if (!(key instanceof Expression.Literal literal) || literal.kind() == Expression.LiteralKind.BOOLEAN) {
            return OptionalInt.empty();
        }
        if (literal.kind() != Expression.LiteralKind.NUMBER || !literal.value().matches("-?\\d{1,9}")) {
            throw context.syntaxError("non-integer constant in " + clause, key.at());
        }
        return OptionalInt.of(Integer.parseInt(literal.value()));
    }

    static void requireComparable(Value key) {
        if (key.type().base() == BaseType.JSON) {
            throw SqlState.UNDEFINED_FUNCTION
                    .error("could not identify an equality operator for type json")
                    .withHint("Cast it to jsonb.");
        }
    }

    static int checked(Context context, int position, int count, Expression key, String clause) {
        if (position < 1 || position > count) {
            String message = "%s position %d is not in select list".formatted(clause, position);
            throw context.error(SqlState.INVALID_COLUMN_REFERENCE, message, key.at());
        }
        return position - 1;
    }

    private int named(Expression key, List<Output> outputs) {
        if (!(key instanceof Expression.Name name) || name.parts().size() != 1) {
            return -1;
        }
        String sought = name.parts().getFirst();
        List<Output> found =
                outputs.stream().filter(output -> output.name().equals(sought)).toList();
        if (found.size() > 1
                && found.stream().map(each -> each.sql().text()).distinct().count() > 1) {
            throw context.error(SqlState.AMBIGUOUS_COLUMN, "ORDER BY \"%s\" is ambiguous".formatted(sought), key.at());
        }
        return Output.names(outputs).indexOf(sought);
    }

    /** DuckDB's QUALIFY also sees the outputs' names. */
    private Sql qualify(@Nullable Expression parsed, List<Output> outputs, Map<String, Expression.Window> windows) {
        if (parsed == null) {
            return Sql.empty();
        }
        List<String> inputs = Output.names(scope.columns());
        List<Output> aliases =
                outputs.stream().filter(each -> !inputs.contains(each.name())).toList();
        return new Expressions(context, new Scope(scope).add(List.of(), aliases), windows).condition("QUALIFY", parsed);
    }

    /** Null without WITH TIES. */
    private @Nullable Sql lastRank(Query.Limit limit, List<Key> order) {
        if (!limit.withTies() || limit.count() == null) {
            return null;
        }
        if (order.isEmpty()) {
            throw context.syntaxError(
                    "WITH TIES cannot be specified without ORDER BY clause",
                    limit.count().at());
        }
        Sql skipped = limit.offset() == null ? Sql.of("0") : count(limit.offset(), "OFFSET");
        return Sql.of("$1 + $2", count(limit.count(), "LIMIT"), skipped);
    }

    /** @param skipsLate whether the rows of OFFSET are still to be given */
    private Sql limit(Query.Limit limit, boolean skipsLate) {
        Sql rows = limit.count() == null || limit.withTies() ? null : count(limit.count(), "LIMIT");
        Sql skipped = limit.offset() == null ? null : count(limit.offset(), "OFFSET");
        if (skipsLate && skipped != null) {
            return rows == null ? Sql.empty() : Sql.of(" LIMIT CAST($1 AS BIGINT) + coalesce($2, 0)", rows, skipped);
        }
        return Sql.concat(
                rows == null ? Sql.empty() : Sql.of(" LIMIT $1", rows),
                skipped == null ? Sql.empty() : Sql.of(" OFFSET $1", skipped));
    }

    private Sql count(Expression parsed, String clause) {
        Value count = new Expressions(context, outer).as(SqlType.INT8, parsed, clause);
        OptionalLong constant = count.constantInteger();
        if (constant.orElse(0) < 0) {
            SqlState state = clause.equals("LIMIT")
                    ? SqlState.INVALID_ROW_COUNT_IN_LIMIT_CLAUSE
                    : SqlState.INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE;
            throw context.error(state, clause + " must not be negative", parsed.at());
        }
        return constant.isPresent() ? Sql.number(constant.getAsLong()) : count.sql();
    }
}
