package io.lakegate.worker.sql.builtin;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Aggregation;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Scales;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Direction;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** Window functions, and the aggregates that say where a row would rank. */
final class WindowFunctions {
    private WindowFunctions() {}

    static void addTo(RuleBook rules) {
        Rule numbering = call -> call.returning(windowed(call, call.arguments()));
        rules.add("row_number() rank() dense_rank() percent_rank() cume_dist() ntile(int4)", numbering);
        rules.add("first_value(*) last_value(*) nth_value(*) lag(*) lead(*)", call -> {
            List<Value> arguments = call.arguments();
            if (arguments.size() == 3) {
                List<Value> alike = call.typing().unify(List.of(call.argument(0), call.argument(2)), call.name());
                arguments = List.of(alike.getFirst(), call.argument(1), alike.getLast());
            }
            SqlType type = arguments.getFirst().type().withoutModifier();
            return Value.of(windowed(call, arguments), type);
        });
        rules.add("rank(any)", call -> call.returning("$1 + 1", countBefore(call, false)));
        rules.add("dense_rank(any)", WindowFunctions::denseRank);
        rules.add("percent_rank(any)", call -> share(call, "CAST($1 AS DOUBLE) / greatest($2, 1)", false));
        rules.add("cume_dist(any)", call -> share(call, "CAST($1 + 1 AS DOUBLE) / ($2 + 1)", true));
    }

    /** The template takes the number of rows before the hypothetical one, and that of all rows. */
    private static Value share(Invocation call, @CompileTimeConstant String template, boolean orEqual) {
        return call.returning(template, countBefore(call, orEqual), count(call, Sql.of("1"), false));
    }

    private static Sql windowed(Invocation call, List<Value> arguments) {
        if (call.aggregation().over().equals(Sql.empty())) {
            throw SqlState.WRONG_OBJECT_TYPE.error("window function %s requires an OVER clause", call.name());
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
        Sql filter = call.aggregation().filter();
        return new Aggregation(distinct, List.of(), Sql.empty(), filter, Sql.empty()).call("count", List.of(counted));
    }

    /** Whether a row sorts before the hypothetical one, whose values are the first arguments. */
    private static Sql sortsBefore(Invocation call, boolean orEqual) {
        List<Aggregation.Key> keys = call.aggregation().order();
        if (call.arguments().size() != 2 * keys.size()) {
            throw SqlState.UNDEFINED_FUNCTION.error("%s needs one argument for each key of WITHIN GROUP", call.name());
        }
        Sql rest = Sql.bool(orEqual);
        for (int i = keys.size() - 1; i >= 0; i--) {
            Value key = keys.get(i).value();
            Value given = call.constantText(i).map(Value::untyped).orElse(call.argument(i));
            List<Value> pair = Scales.packedAlike(call.typing().operands("<", List.of(key, given))).stream()
                    .map(call.typing()::sortKey)
                    .toList();
            Direction direction = keys.get(i).direction();
            final String first =
                    "CASE WHEN $1 IS NOT DISTINCT FROM $2 THEN $3 WHEN $1 IS NULL THEN $4 WHEN $2 IS NULL THEN NOT $4 ELSE $1 $5 $2 END";
            Sql symbol = Sql.of(direction.descending() ? ">" : "<");
            rest = Sql.of(first, pair.getFirst(), pair.getLast(), rest, Sql.bool(direction.nullsFirst()), symbol);
        }
        return rest;
    }
}
