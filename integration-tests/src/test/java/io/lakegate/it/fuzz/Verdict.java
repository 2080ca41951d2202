package io.lakegate.it.fuzz;

import com.sun.management.ThreadMXBean;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.lang.management.ManagementFactory;

/** What counts as a fault, besides the time and heap that {@link FuzzIT} allows. */
public final class Verdict {
    private static final long MOST_ALLOCATED = 128 << 20;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Verdict() {}

    /** The work must be repeatable, because a first run may also pay for loading classes and tables. */
    public static void on(Runnable work) {
        if (allocatedBy(work) > MOST_ALLOCATED && allocatedBy(work) > MOST_ALLOCATED) {
            throw new AssertionError("a small input made it allocate more than %d bytes".formatted(MOST_ALLOCATED));
        }
    }

    private static long allocatedBy(Runnable work) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        try {
            work.run();
        } catch (SqlException refusal) {
            if (refusal.state() == SqlState.INTERNAL_ERROR) {
                throw refusal;
            }
        }
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }
}
