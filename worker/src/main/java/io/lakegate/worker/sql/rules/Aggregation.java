package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.syntax.Direction;
import io.lakegate.worker.sql.types.SqlType;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The translated clauses of a call of an aggregate or window function. Each is empty, or starts with a space.
 *
 * @param order the ORDER BY inside the parentheses, or that of WITHIN GROUP
 */
public record Aggregation(boolean distinct, List<Key> order, Sql nulls, Sql filter, Sql over) {
    static final Aggregation NONE = new Aggregation(false, List.of(), Sql.empty(), Sql.empty(), Sql.empty());

    /** Over the elements _v of the list _l, in place of rows. */
    static final Aggregation OF_LIST = new Aggregation(false, List.of(), Sql.empty(), Sql.empty(), Sql.of(" _l"));

    private static final Set<BaseType> PLAIN_TYPES = EnumSet.of(
            BaseType.BOOL,
            BaseType.INT2,
            BaseType.INT4,
            BaseType.INT8,
            BaseType.NUMERIC,
            BaseType.FLOAT8,
            BaseType.TEXT,
            BaseType.VARCHAR,
            BaseType.DATE,
            BaseType.TIMESTAMP,
            BaseType.TIMESTAMPTZ,
            BaseType.UUID,
            BaseType.JSON,
            BaseType.JSONB);

    public record Key(Value value, Direction direction) implements Fragment {
        @Override
        public Sql sql() {
            return Sql.concat(value, direction);
        }
    }

    public Aggregation orderedBy(List<Key> keys) {
        return new Aggregation(distinct, keys, nulls, filter, over);
    }

    /** With no clause that names a column. */
    public Aggregation bare() {
        return new Aggregation(
                false, List.of(), Sql.empty(), Sql.empty(), Sql.of(over.equals(Sql.empty()) ? "" : " OVER ()"));
    }

    /** A call of one of DuckDB's aggregates with these clauses. */
    public Sql call(String function, List<? extends Fragment> arguments) {
        if (equals(OF_LIST)) {
            Sql each = Sql.list(arguments);
            return Sql.of("list_aggregate(list_transform(_l, lambda _v: $1), $2)", each, Sql.literal(function));
        }
        if (function.equals("list") && sortsAfterwards(arguments.getFirst())) {
            return sortedList(arguments.getFirst());
        }
        if (function.equals("string_agg") && arguments.size() == 2 && sortsAfterwards(arguments.getFirst())) {
            return Sql.of(
                    "list_aggregate($1, 'string_agg', $2)", sortedList(arguments.getFirst()), arguments.getLast());
        }
        // PostgreSQL finds the distinct values by sorting them, and people rely on the order that this gives.
        boolean sortsItself = distinct
                && order.isEmpty()
                && !(arguments.getFirst() instanceof Value first && first.constant() != null)
                && (function.equals("list") || function.equals("string_agg"));
        Sql sorted = Sql.clause("ORDER BY", sortsItself ? arguments.subList(0, 1) : order);
        Sql inside = Sql.concat(Sql.of(distinct ? "DISTINCT " : ""), Sql.list(arguments), sorted, nulls);
        return Sql.of("$1($2)$3$4", Sql.function(function), inside, filter, over);
    }

    /** DuckDB's own ORDER BY in an aggregate costs microseconds for each group, which is more than PostgreSQL's does. */
    private boolean sortsAfterwards(Fragment argument) {
        return !distinct
                && !order.isEmpty()
                && over.size() == 0
                && nulls.size() == 0
                && argument instanceof Value value
                && isPlain(value)
                && order.stream().allMatch(key -> isPlain(key.value()));
    }

    private static boolean isPlain(Value value) {
        SqlType type = value.type();
        return PLAIN_TYPES.contains(type.base())
                && !type.isArray()
                && !value.isFixed()
                && !(type.detail() instanceof SqlType.Detail.Collated)
                && !value.sql().text().contains(" COLLATE ");
    }

    /** Rows with equal keys keep their order, so that two lists with one ORDER BY still match. */
    private Sql sortedList(Fragment value) {
        Sql keys = Sql.list(
                order,
                key -> key.direction().descending() || key.direction().nullsFirst()
                        ? Sql.of(
                                "create_sort_key($1, $2)",
                                key.value(),
                                Sql.literal((key.direction().descending() ? "DESC" : "ASC")
                                        + (key.direction().nullsFirst() ? " NULLS FIRST" : " NULLS LAST")))
                        : key.value().sql());
        Sql numbered = Sql.of(
                "list_transform(list(row(row($1), $2))$3, lambda _pair, _place: row(_pair[1], _place, _pair[2]))",
                keys,
                value,
                filter);
        return Sql.of("list_transform(list_sort($1), lambda _sorted: _sorted[3])", numbered);
    }
}
