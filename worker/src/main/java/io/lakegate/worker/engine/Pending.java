package io.lakegate.worker.engine;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Does a planned statement's tasks beside DuckDB's own threads, until its first rows are ready.
 *
 * <p>DuckDB's loop for this spins whenever the other threads have all the tasks. That takes a core from other sessions,
 * and each turn takes the locks that those threads need. This one sleeps, for a small part of the time that it has
 * been idle.
 */
final class Pending {
    private static final CFunction EXECUTE_TASK = new CFunction("duckdb_pending_execute_task");
    private static final CFunction ERROR = new CFunction("duckdb_pending_error");

    // duckdb_pending_state
    private static final int READY = 0;
    private static final int FAILED = 2;
    private static final int NO_TASKS = 3;

    /** About the shortest sleep that Linux gives. */
    private static final long SPIN_NANOS = 60_000;

    private static final long LONGEST_SLEEP_NANOS = Duration.ofMillis(1).toNanos();

    private Pending() {}

    static void runUntilReady(long pending) {
        long idleSince = 0;
        for (int state = EXECUTE_TASK.callInt(pending); state != READY; state = EXECUTE_TASK.callInt(pending)) {
            if (state == FAILED) {
                throw error(pending);
            }
            if (state != NO_TASKS) {
                idleSince = 0;
            } else if (idleSince == 0) {
                idleSince = System.nanoTime();
            } else {
                long idle = System.nanoTime() - idleSince;
                if (idle > SPIN_NANOS) {
                    LockSupport.parkNanos(Math.min(idle / 32, LONGEST_SLEEP_NANOS));
                }
            }
        }
    }

    static EngineException error(long pending) {
        return EngineException.ofStatement(Memory.string(ERROR.call(pending)));
    }
}
