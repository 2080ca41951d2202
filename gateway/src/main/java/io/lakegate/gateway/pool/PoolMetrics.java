package io.lakegate.gateway.pool;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.function.Supplier;

/** One tenant's pool, as /metrics shows it. */
final class PoolMetrics {
    final Timer starts;
    final Timer queueWaits;
    final Counter startFailures;
    final Counter crashes;
    final Counter retirements;
    final Counter recycles;
    final Counter queueTimeouts;
    final Counter commits;
    final Counter retries;
    final Counter cacheHits;
    final Counter cacheMisses;
    final Counter copyHits;
    final Counter copyMisses;

    private final MeterRegistry registry;
    private final String tenant;

    PoolMetrics(MeterRegistry registry, String tenant) {
        this.registry = registry;
        this.tenant = tenant;
        starts = timer("lakegate.worker.start", "Starting a worker, with the migration check");
        queueWaits = timer("lakegate.queue.wait", "The wait of clients that did not get a session at once");
        startFailures =
                counter("lakegate.worker.start.failures", "Starts that failed, in the migration check or later");
        crashes = counter("lakegate.worker.crashes", "Workers that died or failed a health check");
        retirements = counter("lakegate.worker.retirements", "Workers stopped for being idle");
        recycles = counter("lakegate.worker.recycles", "Workers replaced for their age or size");
        commits = counter("lakegate.commits", "Commits to the lake, where a shared one counts once");
        retries = counter("lakegate.conflict.retries", "Statements that lost a conflict and were run again");
        cacheHits = registry.counter("lakegate.result.cache", "tenant", tenant, "outcome", "hit");
        cacheMisses = registry.counter("lakegate.result.cache", "tenant", tenant, "outcome", "miss");
        copyHits = registry.counter("lakegate.table.cache", "tenant", tenant, "outcome", "hit");
        copyMisses = registry.counter("lakegate.table.cache", "tenant", tenant, "outcome", "miss");
        queueTimeouts = counter("lakegate.queue.timeouts", "Clients refused after limits.queue_timeout");
    }

    void watch(
            Supplier<Number> workers,
            Supplier<Number> sessions,
            Supplier<Number> waiting,
            Supplier<Number> resident,
            Supplier<Number> copies) {
        gauge("lakegate.table.cache.bytes", "The size of the local copies that the tenant's workers have open", copies);
        gauge("lakegate.worker.resident.bytes", "The memory of the tenant's workers", resident);
        gauge("lakegate.workers", "Workers that take sessions", workers);
        gauge("lakegate.worker.sessions", "Sessions on the tenant's workers", sessions);
        gauge("lakegate.queue.length", "Clients waiting for a session", waiting);
    }

    private Timer timer(String name, String description) {
        return Timer.builder(name)
                .description(description)
                .tag("tenant", tenant)
                .serviceLevelObjectives(Buckets.seconds())
                .register(registry);
    }

    private Counter counter(String name, String description) {
        return Counter.builder(name)
                .description(description)
                .tag("tenant", tenant)
                .register(registry);
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value)
                .description(description)
                .tag("tenant", tenant)
                .register(registry);
    }
}
