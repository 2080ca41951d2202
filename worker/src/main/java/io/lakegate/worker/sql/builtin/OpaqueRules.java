package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;

/** Operators on a value whose type DuckDB has not told, where DuckDB's operator of that name means something else. */
final class OpaqueRules {
    private OpaqueRules() {}

    static void addTo(RuleBook rules) {
        // DuckDB's // drops the remainder of integers, and divides other numbers as its / does.
        Sql byZero = Raise.error(SqlState.DIVISION_BY_ZERO, "division by zero");
        final String quotient = "($1 // CASE WHEN $2 = 0 THEN $3 ELSE $2 END)";
        rules.add("/(opaque)", call -> Value.of(SqlType.OPAQUE, quotient, call.argument(0), call.argument(1), byZero));
        rules.add(
                "~(opaque) ~*(opaque) !~(opaque) !~*(opaque) ~~(opaque) ~~*(opaque) !~~(opaque) !~~*(opaque)",
                call -> call.arguments().size() == 1
                        ? Value.of(SqlType.OPAQUE, "(~ $1)", call.argument(0))
                        : call.call(call.name(), call.asText(0), call.asText(1)));
    }
}
