package io.lakegate.worker.statement;

import io.lakegate.worker.errors.EngineErrors;

/**
 * Whether a statement runs straight after it is described. DuckDB plans a scan of the lake again for each run, so such
 * a query is planned only then, and once.
 */
public sealed interface DescribeMode {
    DescribeMode NO = new No();

    record No() implements DescribeMode {}

    /** @param retract unsays what the client was to hear since, so that an error in planning comes in its usual place */
    record Yes(Runnable retract) implements DescribeMode {
        /** After a shortage of memory the statement may be run again, and its description must then stand. */
        void planningFailed(RuntimeException error) {
            if (!EngineErrors.isShortage(error)) {
                retract.run();
            }
        }
    }
}
