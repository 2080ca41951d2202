package io.lakegate.gateway.pool;

import java.time.Duration;

/** How long a pool waits before it starts a worker, after failed starts and crashes. Times are System.nanoTime. */
final class Backoff {
    private static final long FIRST = Duration.ofMillis(100).toNanos();
    private static final long LONGEST = Duration.ofSeconds(30).toNanos();

    /** Whoever has just repaired the catalog should not have to wait for long to see it. */
    private static final long LONGEST_FOR_A_CLIENT = Duration.ofSeconds(2).toNanos();

    private long delay;
    private long failedAt;

    void failed(long now) {
        delay = Math.clamp(2 * delay, FIRST, LONGEST);
        failedAt = now;
    }

    void reset() {
        delay = 0;
    }

    long remainingNanos(long now, boolean isClientWaiting) {
        long wait = isClientWaiting ? Math.min(delay, LONGEST_FOR_A_CLIENT) : delay;
        return wait == 0 ? 0 : Math.max(0, wait - (now - failedAt));
    }
}
