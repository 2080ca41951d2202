package io.lakegate.worker.statement;

import io.lakegate.worker.errors.EngineErrors;
import org.jspecify.annotations.Nullable;

/**
 * Whether a statement runs straight after it is described. DuckDB plans a scan of the lake again for each run, so such
 * a query is planned only then, and once.
 *
 * @param retract null unless it runs next. It takes back the replies that have been written since, so that an error in
 *     planning comes in its usual place
 */
public record DescribeMode(@Nullable Runnable retract) {
    public static final DescribeMode RUNS_LATER = new DescribeMode(null);

    /** After a shortage of memory the statement may be run again, and its description must then stand. */
    void planningFailed(RuntimeException error) {
        if (retract != null && !EngineErrors.isShortage(error)) {
            retract.run();
        }
    }
}
