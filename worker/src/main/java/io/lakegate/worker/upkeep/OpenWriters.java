package io.lakegate.worker.upkeep;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * The open transactions of this worker that may write, and the gaps between them.
 *
 * <p>DuckLake fails a transaction that deletes or updates rows of a table which was merged after the transaction began.
 * A client that is alone on its table must never see that, so a merge commits in a gap. A steady stream of transactions
 * has none, and then new ones are delayed for a moment to make one.
 */
final class OpenWriters {
    private static final Duration PATIENCE = Duration.ofMillis(300);
    private static final Duration LONGEST_DRAIN = Duration.ofMillis(200);

    /** A merge may be slow, or wait for another worker's commit, and a client must not wait long for that. */
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(2);

    private final Map<Object, Long> starts = new HashMap<>();
    private boolean closed;

    /** Returns what ends the transaction. */
    synchronized Runnable admit() {
        await(() -> !closed, LONGEST_DELAY);
        Object transaction = new Object();
        starts.put(transaction, System.nanoTime());
        return () -> leave(transaction);
    }

    private synchronized void leave(Object transaction) {
        starts.remove(transaction);
        notifyAll();
    }

    /** Does the work while no transaction is open that began after this moment. False also if there was no such gap. */
    boolean inGap(long sinceNanos, BooleanSupplier work) {
        try {
            return close(() -> starts.values().stream().allMatch(start -> start - sinceNanos < 0))
                    && work.getAsBoolean();
        } finally {
            reopen();
        }
    }

    private synchronized boolean close(BooleanSupplier isGap) {
        await(isGap, PATIENCE);
        closed = true;
        return await(isGap, LONGEST_DRAIN);
    }

    private synchronized void reopen() {
        closed = false;
        notifyAll();
    }

    private synchronized boolean await(BooleanSupplier condition, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return false;
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                throw new IllegalStateException("interrupted while waiting for a gap between transactions", e);
            }
        }
        return true;
    }
}
