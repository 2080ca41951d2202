package io.lakegate.worker.remedy;

import io.lakegate.protocol.link.LakePlan;
import io.lakegate.worker.engine.AllocationHooks;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.Invalidation;
import java.io.IOException;

/** Has a statement fail alone that would take its worker with it, by an INTERNAL error or by memory that is not counted. */
public final class Containment {
    /** As in PostgreSQL. */
    private static final long LARGEST_VALUE = 1L << 30;

    private Containment() {}

    /** Once in a process. The ceiling on memory is the default of workers.max_resident. */
    public static void install(Database database, LakePlan.Limits limits) throws IOException {
        Invalidation.defer(database);
        long budget =
                limits.memory() + limits.rowBuffers() + Runtime.getRuntime().maxMemory();
        AllocationHooks.install(Math.max(limits.memory(), LARGEST_VALUE), budget / 4 * 5 + (512L << 20));
    }
}
