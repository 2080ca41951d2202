package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The current time. DuckDB's now() is the start of the transaction, as PostgreSQL's is. */
final class Clocks {
    private Clocks() {}

    static void addTo(RuleBook rules) {
        rules.sql("now() transaction_timestamp()", "now()");
        JavaFunction clock = _ -> Instant.now().truncatedTo(ChronoUnit.MICROS).toString();
        rules.add("clock_timestamp()", rules.define(JavaCall.eachTime("clock_timestamp", clock))::apply);
        // DuckDB evaluates a call on now() once, as it plans each execution.
        JavaCall statement = rules.define("statement_timestamp", a -> {
            long start = Moments.of(LocalDateTime.ofInstant(a.backend().statementStart(), ZoneOffset.UTC));
            // DuckDB's transaction begins a little after its first statement.
            return new Datum.Timestamp(Math.max(start, Moments.micros(a.get(0))));
        });
        rules.add("statement_timestamp()", call -> statement.of(call.result(), call.call("now")));
        Value template = Constants.text("Dy Mon DD HH24:MI:SS.US YYYY TZ");
        rules.add("timeofday()", call -> call.call("to_char", call.call("clock_timestamp"), template));
    }
}
