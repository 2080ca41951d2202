package io.lakegate.gateway.pool;

import static java.util.Objects.requireNonNullElse;

import com.sun.management.OperatingSystemMXBean;
import io.lakegate.config.TenantConfig;
import java.lang.management.ManagementFactory;

/**
 * What one worker may use, in bytes. The workers that a gateway may run share three quarters of its machine or
 * container evenly, and the rest is for the gateway, for what DuckDB does not count, and for the system's file cache.
 *
 * @param engine DuckDB's memory limit
 * @param heap Java's
 * @param rowBuffers for rows that are buffered outside both
 */
public record WorkerBudget(long engine, long heap, long rowBuffers, int threads) {
    private static final long MEGABYTE = 1L << 20;

    /** With many tenants, most have no worker at any one time, and an even share would serve none of them. */
    private static final long SMALLEST_SHARE = 1024 * MEGABYTE;

    /** DuckDB's guide asks for 125 MB a thread. With less, a query fails that fewer threads would finish. */
    private static final long THREAD_MEMORY = 125 * MEGABYTE;

    public static WorkerBudget of(TenantConfig.Workers workers) {
        return of(
                workers,
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
                Runtime.getRuntime().availableProcessors());
    }

    static WorkerBudget of(TenantConfig.Workers workers, long memory, int processors) {
        long forAll = memory / 4 * 3;
        long share = Math.max(forAll / workers.onMachine(), Math.min(SMALLEST_SHARE, forAll));
        long engine = requireNonNullElse(workers.memoryLimit(), share / 10 * 7);
        long tenth = Math.max(share / 10, Math.min(engine, forAll) / 7);
        return new WorkerBudget(
                engine,
                Math.max(2 * tenth, 128 * MEGABYTE),
                Math.max(Math.min(tenth, engine), 32 * MEGABYTE),
                requireNonNullElse(workers.threads(), Math.clamp(engine / THREAD_MEMORY, 1, processors)));
    }

    /** A worker past this size has leaked: it is a quarter over its limits, with room for the JVM and DuckDB's code. */
    public static long maxResident(TenantConfig.Workers workers) {
        WorkerBudget budget = of(workers);
        return requireNonNullElse(
                workers.maxResident(), (budget.engine + budget.heap + budget.rowBuffers) / 4 * 5 + 512 * MEGABYTE);
    }
}
