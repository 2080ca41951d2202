package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.result.RowSource;
import java.util.List;
import java.util.function.LongFunction;

/** What running a plan gave. */
public sealed interface Outcome {
    record Done(String tag, long rows, List<SqlException> notices) implements Outcome {
        public Done(String tag, long rows) {
            this(tag, rows, List.of());
        }

        public Done(String tag) {
            this(tag, 0);
        }
    }

    /** The tag depends on how many rows were sent. */
    record Rows(RowSource source, LongFunction<String> tag) implements Outcome {}

    record EmptyQuery() implements Outcome {}
}
