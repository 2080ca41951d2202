package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The comparisons that DuckDB would answer otherwise, or without pruning files. */
final class TimeComparisons {
    private static final int LONGEST_COLUMN = 400;

    private TimeComparisons() {}

    static void addTo(RuleBook rules) {
        for (String symbol : List.of("=", "<>", "<", "<=", ">", ">=")) {
            // DuckDB does not carry between parts of unlike sign: to it, '1 day -1 hour' is more than '23 hours'.
            rules.sql(symbol + "(interval,interval)", "epoch_us($1) $3 epoch_us($2)", Sql.word(symbol));
            String mirrored = Map.of("<", ">", "<=", ">=", ">", "<", ">=", "<=").getOrDefault(symbol, symbol);
            for (String type : List.of("timestamp", "timestamptz")) {
                rules.add(symbol + "(date," + type + ")", call -> compare(call.argument(0), symbol, call.argument(1)));
                rules.add(
                        symbol + "(" + type + ",date)", call -> compare(call.argument(1), mirrored, call.argument(0)));
            }
        }
        rules.add("order(interval)", call -> Value.of(SqlType.INT8, "epoch_us($1)", call.argument(0)));
        // DuckDB goes by the local time in min, max, greatest, lists and the order of an aggregate.
        rules.add("order(timetz)", call -> Value.of(SqlType.OPAQUE, "timetz_byte_comparable($1)", call.argument(0)));
        rules.add("overlaps(*)", TimeComparisons::overlaps);
        rules.sql("isfinite(date) isfinite(timestamp) isfinite(timestamptz)", "isfinite($1)");
        rules.sql("isfinite(interval)", "CASE WHEN $1 IS NOT NULL THEN true END");
    }

    /** DuckDB would cast a date column to a timestamp, and then prune nothing. So the bound is made a date instead. */
    private static Value compare(Value date, String symbol, Value moment) {
        boolean prunes = isColumn(date) && !isColumn(moment);
        Sql bound = switch (symbol) {
            case "<", ">=" -> Sql.of("(CAST($1 - to_microseconds(1) AS DATE) + 1)", moment);
            case "<=", ">" -> Sql.of("CAST($1 AS DATE)", moment);
            default -> moment.sql();
        };
        return Value.test("($1 $2 $3)", date, Sql.word(symbol), prunes ? bound : moment);
    }

    /** Only a guess is needed, because both forms of a comparison give the same answer. */
    private static boolean isColumn(Value value) {
        Sql sql = value.sql();
        return value.parameter().isEmpty()
                && sql.isShorterThan(LONGEST_COLUMN)
                && !sql.text().endsWith(")");
    }

    /** A period may be given from either end. If one end is NULL, the other is its start. */
    private static Value overlaps(Invocation call) {
        List<Sql> bounds = new ArrayList<>();
        for (int at = 0; at < 4; at += 2) {
            Value one = call.argument(at);
            Value given = call.argument(at + 1);
            Value other = given.type().is(BaseType.INTERVAL) ? call.call("+", one, given) : given;
            bounds.add(Sql.of("least($1, $2)", one, other));
            bounds.add(Sql.of("CASE WHEN $1 > $2 THEN $1 WHEN $1 <= $2 THEN $2 END", one, other));
        }
        return call.returning("""
                CASE WHEN $1 > $3 THEN $1 < $4 OR $2 < $4 WHEN $1 < $3 THEN $3 < $2 OR $4 < $2 \
                WHEN $2 IS NOT NULL AND $4 IS NOT NULL THEN true END""", bounds.toArray(Sql[]::new));
    }
}
