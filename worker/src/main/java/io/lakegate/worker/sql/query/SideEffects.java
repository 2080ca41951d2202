package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Outputs that move a sequence or take a lock. PostgreSQL computes them after sorting, and even if nothing reads them.
 * DuckDB would do neither.
 */
final class SideEffects {
    /** Functions that are known to be no aggregates. */
    private static final Set<String> OF_NUMBERS =
            Set.of("nextval", "pg_get_serial_sequence", "concat", "format", "lpad", "to_char");

    private SideEffects() {}

    /** @param keys for each key of ORDER BY, the index of the output that it is, or -1 */
    static QueryRows kept(QueryRows rows, Query.Select select, List<Integer> keys) {
        if (rows.isOpen() || select.distinct() || !select.into().isEmpty()) {
            return rows;
        }
        List<Output> outputs = rows.outputs();
        List<Integer> effects = Output.indexes(outputs, output -> hasEffect(output.value()));
        if (effects.isEmpty()) {
            return rows;
        }
        List<Integer> late = effects.stream()
                .filter(i -> !keys.isEmpty() && !keys.contains(i) && readsNoRow(select.items(), i, outputs.size()))
                .toList();
        Sql columns = Sql.list(effects, i -> Sql.of("#$1", Sql.number(i + 1L)));
        // The condition is always true, which DuckDB cannot tell without the columns.
        return (late.isEmpty() ? rows : afterSorting(rows, late))
                .around(query -> Sql.of("SELECT * FROM ($1) WHERE hash($2) + random() >= 0", query, columns));
    }

    static boolean hasEffect(Value value) {
        return value.sql().variance() == Variance.HAS_EFFECT;
    }

    private static QueryRows afterSorting(QueryRows rows, List<Integer> late) {
        return new QueryRows(rows.outputs(), values -> {
            List<Value> inner = new ArrayList<>(values);
            List<Value> outer = new ArrayList<>(values);
            for (int i = 0; i < values.size(); i++) {
                if (late.contains(i)) {
                    inner.set(i, Value.NULL);
                } else {
                    outer.set(i, Value.of(values.get(i).type(), "#$1", Sql.number(i + 1)));
                }
            }
            // Numbering the rows keeps them on one thread.
            Sql sorted = Sql.of("SELECT * FROM ($1) QUALIFY row_number() OVER () > 0", rows.sql(inner));
            return Sql.of("SELECT $1 FROM ($2)", QueryRows.selectList(rows.outputs(), outer), sorted);
        });
    }

    /** An output between two stars is not looked for. */
    private static boolean readsNoRow(List<Query.Item> items, int output, int outputs) {
        int fromEnd = items.size() - (outputs - output);
        if (output < items.size() && items.subList(0, output).stream().noneMatch(SideEffects::expands)) {
            return readsNoRow(items.get(output).value());
        }
        return fromEnd >= 0
                && items.subList(fromEnd, items.size()).stream().noneMatch(SideEffects::expands)
                && readsNoRow(items.get(fromEnd).value());
    }

    private static boolean expands(Query.Item item) {
        return item.value() instanceof Expression.Star || item.value() instanceof Expression.Field;
    }

    private static boolean readsNoRow(Expression expression) {
        return switch (expression) {
            case Expression.Literal _, Expression.Parameter _ -> true;
            case Expression.Cast cast -> readsNoRow(cast.operand());
            case Expression.Operator operator -> operator.operands().stream().allMatch(SideEffects::readsNoRow);
            case Expression.Call call ->
                OF_NUMBERS.contains(call.name().getLast())
                        && call.values().stream().allMatch(SideEffects::readsNoRow);
            default -> false;
        };
    }
}
