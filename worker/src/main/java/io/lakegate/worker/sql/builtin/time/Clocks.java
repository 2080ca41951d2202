package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.rules.VectorFunction;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The current time. DuckDB's now() is the start of the transaction, as PostgreSQL's is. */
final class Clocks {
    /** So many rows take less than the microsecond that a timestamp can show. */
    private static final int ROWS_PER_READING = 32;

    private Clocks() {}

    static void addTo(RuleBook rules) {
        rules.sql("now() transaction_timestamp()", "now()");
        JavaFunction clock = _ -> Instant.now().truncatedTo(ChronoUnit.MICROS).toString();
        // Only stored views call it.
        rules.define(JavaCall.eachTime("clock_timestamp", clock));
        JavaCall micros = rules.define(new JavaCall("clock_micros", (VectorFunction) Clocks::read, false, true));
        rules.add("clock_timestamp()", call -> call.typed("make_timestamptz($1)", micros.of(SqlType.INT8)));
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

    private static void read(Vectors vectors) {
        byte[] digits = {};
        for (int row = 0; row < vectors.size(); row++) {
            if (row % ROWS_PER_READING == 0) {
                digits = Long.toString(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()))
                        .getBytes(StandardCharsets.US_ASCII);
            }
            vectors.result().setBytes(row, digits, 0, digits.length);
        }
    }
}
