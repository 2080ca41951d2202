package io.lakegate.gateway.pool;

import io.lakegate.protocol.link.WorkerStatus;
import java.time.Duration;
import java.time.Instant;

/** What a pool knows about one of its workers. The pool's lock guards it. */
final class PooledWorker {
    /** How long a drain may keep sessions from the only worker that a tenant can have, and how soon it tries again. */
    private static final Duration DRAIN_ATTEMPT = Duration.ofSeconds(1);

    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(5);

    private final WorkerProcess process;
    private final Instant started = Instant.now();
    private boolean draining;
    private long nextDrainStep = System.nanoTime();
    private WorkerStatus counted = WorkerStatus.UNKNOWN;
    private int sessions;
    private int jobs;
    private long lastUsed = System.nanoTime();
    private boolean stopping;

    PooledWorker(WorkerProcess process) {
        this.process = process;
    }

    WorkerProcess process() {
        return process;
    }

    int sessions() {
        return sessions;
    }

    void sessionBegan() {
        sessions++;
    }

    void sessionEnded() {
        sessions--;
        lastUsed = System.nanoTime();
    }

    void jobBegan() {
        jobs++;
    }

    /** Unlike a session, a job does not put off the worker's retirement once it is over. */
    void jobEnded() {
        jobs--;
    }

    boolean isIdleFor(Duration time) {
        return sessions == 0 && jobs == 0 && System.nanoTime() - lastUsed >= time.toNanos();
    }

    boolean isOlderThan(Duration age) {
        return !age.isZero() && started.plus(age).isBefore(Instant.now());
    }

    /** Takes the next step for a worker that should go. Returns true if a drain begins now. */
    boolean drain(boolean hasStandIn) {
        long now = System.nanoTime();
        if (draining
                ? hasStandIn || sessions == 0 || now - nextDrainStep < 0
                : !hasStandIn && sessions > 0 && now - nextDrainStep < 0) {
            return false;
        }
        draining = !draining;
        nextDrainStep = now + (draining ? DRAIN_ATTEMPT : BETWEEN_ATTEMPTS).toNanos();
        return draining;
    }

    boolean saysItIsWorn() {
        return counted.isWorn();
    }

    boolean isDraining() {
        return draining;
    }

    boolean hasJobs() {
        return jobs > 0;
    }

    void count(WorkerStatus status, PoolMetrics metrics) {
        metrics.commits.increment((double) Math.max(0, status.commits() - counted.commits()));
        metrics.retries.increment((double) Math.max(0, status.retries() - counted.retries()));
        metrics.cacheHits.increment((double) Math.max(0, status.cacheHits() - counted.cacheHits()));
        metrics.cacheMisses.increment((double) Math.max(0, status.cacheMisses() - counted.cacheMisses()));
        metrics.copyHits.increment(
                (double) Math.max(0, status.copies().hits() - counted.copies().hits()));
        metrics.copyMisses.increment(
                (double) Math.max(0, status.copies().misses() - counted.copies().misses()));
        counted = status;
    }

    long copiedBytes() {
        return counted.copies().bytes();
    }

    WorkerView view(String pool) {
        return new WorkerView(
                process, pool, !isServing() ? "stopping" : draining ? "draining" : "serving", sessions, started);
    }

    boolean isServing() {
        return !stopping && process.isLinked();
    }

    /** Whether its exit is one that the pool asked for. */
    boolean isStopping() {
        return stopping;
    }

    void stop() {
        stopping = true;
        process.stop();
    }
}
