package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.remedy.FloatFilters;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Scales;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** Comparisons stay plain, so that DuckDB can prune files and join by them. */
final class Comparisons {
    private Comparisons() {}

    static void addTo(RuleBook rules) {
        for (String symbol : List.of("=", "<>", "<", "<=", ">", ">=")) {
            rules.add(symbol + "(*)", call -> {
                List<Value> sides = Scales.compared(call.argument(0), symbol, call.argument(1));
                return compare(operand(call, sides.getFirst()), symbol, operand(call, sides.getLast()));
            });
        }
        rules.add("num_nulls(*)", call -> count(call, "IS NULL"));
        rules.add("num_nonnulls(*)", call -> count(call, "IS NOT NULL"));
        rules.sql("gen_random_uuid()", "gen_random_uuid()");
    }

    /** DuckDB joins two bounds of one value into a BETWEEN, which it cannot run on a list or a struct. */
    private static Value compare(Value left, String symbol, Value right) {
        Value test = FloatFilters.compare(left, symbol, right);
        boolean nested = left.type().isArray() || left.type().is(BaseType.RECORD);
        return nested && !symbol.equals("=") && !symbol.equals("<>") ? Barriers.hidden(test) : test;
    }

    private static Value operand(Invocation call, Value value) {
        // The padding of a char(n) does not count.
        Value unpadded = value.type().is(BaseType.BPCHAR) ? call.cast(value, SqlType.TEXT) : value;
        return call.typing().keyFor(call.name(), unpadded);
    }

    private static Value count(Invocation call, String test) {
        return call.returning(Sql.join(
                " + ", call.arguments(), argument -> Sql.of("CAST($1 $2 AS INTEGER)", argument, Sql.word(test))));
    }
}
