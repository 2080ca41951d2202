package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The current time. DuckDB's now() is the start of the transaction, as PostgreSQL's is. */
final class Clocks {
    private Clocks() {}

    static void addTo(RuleBook rules) {
        rules.sql("now() transaction_timestamp()", "now()");
        JavaCall clock = rules.define(new JavaCall(
                "clock_timestamp",
                _ -> Instant.now().truncatedTo(ChronoUnit.MICROS).toString(),
                true,
                true));
        rules.add("clock_timestamp()", clock::apply);
        // DuckDB evaluates a call on now() once, as it plans each execution.
        JavaCall statement = rules.define("statement_timestamp", _ -> new Datum.Timestamp(now()));
        rules.add("statement_timestamp()", call -> statement.of(call.result(), call.call("now")));
        rules.add(
                "timeofday()",
                call -> call.call(
                        "to_char", call.call("clock_timestamp"), Constants.text("Dy Mon DD HH24:MI:SS.US YYYY TZ")));
    }

    static long now() {
        return Moments.of(LocalDateTime.now(ZoneOffset.UTC));
    }
}
