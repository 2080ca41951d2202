package io.lakegate.worker.commit;

import io.lakegate.worker.engine.Connection;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * Of two blocks that update one table at once, the later is sure to fail. So a block that starts with an update first
 * waits for the ones ahead of it, and takes its snapshot after their commits.
 *
 * <p>This only spares conflicts, and nothing relies on it. The block at the head may be waiting for the client of the
 * next, which PostgreSQL would allow if their rows differ, so it loses its place when it stalls or takes long.
 */
public final class UpdateQueues {
    private static final long STALL = Duration.ofSeconds(1).toNanos();
    private static final long LONGEST = Duration.ofSeconds(5).toNanos();
    private static final long CANCEL_CHECK = Duration.ofMillis(20).toNanos();

    private final Map<String, Deque<Place>> queues = new HashMap<>();

    /** A block's place in the queue of a table. */
    public final class Place {
        private final String table;
        private final Thread thread = Thread.currentThread();
        private long firstSince;
        private volatile long lastProgress;

        private Place(String table) {
            this.table = table;
        }

        /** Throws if the statement is cancelled. The place must be left either way. */
        public void await(Connection waiter, Runnable whenWaiting) {
            if (!isFirst(this)) {
                whenWaiting.run();
            }
            while (!isFirst(this)) {
                LockSupport.parkNanos(CANCEL_CHECK);
                waiter.checkInterrupt();
            }
        }

        public void progress() {
            lastProgress = System.nanoTime();
        }

        private void lead() {
            progress();
            firstSince = lastProgress;
        }
    }

    public synchronized Place join(String table) {
        Place place = new Place(table);
        place.lead();
        queues.computeIfAbsent(table, _ -> new ArrayDeque<>()).add(place);
        return place;
    }

    private synchronized boolean isFirst(Place place) {
        Deque<Place> queue = queues.get(place.table);
        if (queue == null || !queue.contains(place) || queue.getFirst().equals(place)) {
            return true;
        }
        Place first = queue.getFirst();
        long now = System.nanoTime();
        if (now - first.lastProgress > STALL || now - first.firstSince > LONGEST) {
            leave(first);
        }
        return queue.getFirst().equals(place);
    }

    public synchronized void leave(Place place) {
        Deque<Place> queue = queues.get(place.table);
        if (queue == null) {
            return;
        }
        boolean wasFirst = queue.getFirst().equals(place);
        queue.remove(place);
        if (queue.isEmpty()) {
            queues.remove(place.table);
        } else if (wasFirst) {
            queue.getFirst().lead();
            LockSupport.unpark(queue.getFirst().thread);
        }
    }
}
