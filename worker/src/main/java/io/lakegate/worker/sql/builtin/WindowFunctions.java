package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Aggregation;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Direction;
import java.util.ArrayList;
import java.util.List;

/** Window functions, and the aggregates that say where a row would rank. */
final class WindowFunctions {
    private WindowFunctions() {}

    static void addTo(RuleBook rules) {
        rules.add(
                "row_number() rank() dense_rank() percent_rank() cume_dist() ntile(int4)",
                call -> call.returning(windowed(call, call.arguments())));
        rules.add("first_value(*) last_value(*) nth_value(*) lag(*) lead(*)", call -> {
            List<Value> arguments = new ArrayList<>(call.arguments());
            if (arguments.size() == 3) {
                List<Value> alike = call.typing().unify(List.of(call.argument(0), call.argument(2)), call.name());
                arguments = List.of(alike.getFirst(), call.argument(1), alike.getLast());
            }
            return Value.of(
                    windowed(call, arguments), arguments.getFirst().type().withoutModifier());
        });
        rules.add("rank(any)", call -> call.returning("$1 + 1", countBefore(call, false)));
        rules.add("dense_rank(any)", WindowFunctions::denseRank);
        rules.add(
                "percent_rank(any)",
                call -> call.returning(
                        "CAST($1 AS DOUBLE) / greatest($2, 1)",
                        countBefore(call, false),
                        count(call, Sql.of("1"), false)));
        rules.add(
                "cume_dist(any)",
                call -> call.returning(
                        "CAST($1 + 1 AS DOUBLE) / ($2 + 1)", countBefore(call, true), count(call, Sql.of("1"), false)));
    }

    private static Sql windowed(Invocation call, List<Value> arguments) {
        if (call.aggregation().over().equals(Sql.empty())) {
            throw new SqlException(
                    SqlState.WRONG_OBJECT_TYPE, "window function %s requires an OVER clause".formatted(call.name()));
        }
        return call.aggregation().call(call.name(), arguments);
    }

    private static Value denseRank(Invocation call) {
        List<Value> keys = call.aggregation().order().stream()
                .map(key -> call.typing().equalityKey(key.value()))
                .toList();
        Sql earlier = Sql.of("CASE WHEN $1 THEN row($2) END", sortsBefore(call, false), Sql.list(keys));
        return call.returning("$1 + 1", count(call, earlier, true));
    }

    private static Sql countBefore(Invocation call, boolean orEqual) {
        return count(call, Sql.of("CASE WHEN $1 THEN 1 END", sortsBefore(call, orEqual)), false);
    }

    private static Sql count(Invocation call, Sql counted, boolean distinct) {
        return new Aggregation(
                        distinct, List.of(), Sql.empty(), call.aggregation().filter(), Sql.empty())
                .call("count", List.of(counted));
    }

    /** Whether a row sorts before the hypothetical one, whose values are the first arguments. */
    private static Sql sortsBefore(Invocation call, boolean orEqual) {
        List<Aggregation.Key> keys = call.aggregation().order();
        if (call.arguments().size() != 2 * keys.size()) {
            throw new SqlException(
                    SqlState.UNDEFINED_FUNCTION,
                    "%s needs one argument for each key of WITHIN GROUP".formatted(call.name()));
        }
        Sql rest = Sql.bool(orEqual);
        for (int i = keys.size() - 1; i >= 0; i--) {
            Value key = keys.get(i).value();
            Value given = call.argument(i).constantText().map(Value::untyped).orElse(call.argument(i));
            List<Value> pair = call.typing().operands("<", List.of(key, given)).stream()
                    .map(call.typing()::sortKey)
                    .toList();
            Direction direction = keys.get(i).direction();
            rest = Sql.of(
                    "CASE WHEN $1 IS NOT DISTINCT FROM $2 THEN $3 WHEN $1 IS NULL THEN $4 WHEN $2 IS NULL THEN NOT $4 ELSE $1 $5 $2 END",
                    pair.getFirst(),
                    pair.getLast(),
                    rest,
                    Sql.bool(direction.nullsFirst()),
                    Sql.of(direction.descending() ? ">" : "<"));
        }
        return rest;
    }
}
