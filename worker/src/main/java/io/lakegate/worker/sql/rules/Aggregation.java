package io.lakegate.worker.sql.rules;

import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.syntax.Direction;
import java.util.List;

/**
 * The translated clauses of a call of an aggregate or window function. Each is empty, or starts with a space.
 *
 * @param order the ORDER BY inside the parentheses, or that of WITHIN GROUP
 */
public record Aggregation(boolean distinct, List<Key> order, Sql nulls, Sql filter, Sql over) {
    static final Aggregation NONE = new Aggregation(false, List.of(), Sql.empty(), Sql.empty(), Sql.empty());

    /** Over the elements _v of the list _l, in place of rows. */
    static final Aggregation OF_LIST = new Aggregation(false, List.of(), Sql.empty(), Sql.empty(), Sql.of(" _l"));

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
        // PostgreSQL finds the distinct values by sorting them, and people rely on the order that this gives.
        boolean sortsItself = distinct
                && order.isEmpty()
                && !(arguments.getFirst() instanceof Value first && first.constant() != null)
                && (function.equals("list") || function.equals("string_agg"));
        Sql sorted = Sql.clause("ORDER BY", sortsItself ? arguments.subList(0, 1) : order);
        Sql inside = Sql.concat(Sql.of(distinct ? "DISTINCT " : ""), Sql.list(arguments), sorted, nulls);
        return Sql.of("$1($2)$3$4", Sql.function(function), inside, filter, over);
    }
}
