package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;

/** Operators on a value whose type DuckDB has not told, where DuckDB's operator of that name means something else. */
final class OpaqueRules {
    private OpaqueRules() {}

    static void addTo(RuleBook rules) {
        // DuckDB's // drops the remainder of integers, and divides other numbers as its / does.
        rules.add(
                "/(opaque)",
                call -> Value.of(
                        SqlType.OPAQUE,
                        "($1 // CASE WHEN $2 = 0 THEN $3 ELSE $2 END)",
                        call.argument(0),
                        call.argument(1),
                        Raise.error(SqlState.DIVISION_BY_ZERO, "division by zero")));
        rules.add(
                "~(opaque) ~*(opaque) !~(opaque) !~*(opaque) ~~(opaque) ~~*(opaque) !~~(opaque) !~~*(opaque)",
                call -> call.arguments().size() == 1
                        ? Value.of(SqlType.OPAQUE, "(~ $1)", call.argument(0))
                        : call.call(
                                call.name(),
                                call.cast(call.argument(0), SqlType.TEXT),
                                call.cast(call.argument(1), SqlType.TEXT)));
    }
}
