package io.lakegate.worker.lock;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Lake;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Named exclusive locks for Lakegate's own work. A worker's sessions queue among themselves, and only the first of them
 * asks the catalog server, if there is one.
 */
public final class LakeLocks {
    private final Lake lake;
    private final Map<String, Queue> queues = new ConcurrentHashMap<>();

    /** Any thread may close it, once. */
    public interface Held extends AutoCloseable {
        @Override
        void close();
    }

    private record Queue(Turn turn, int members) {}

    public LakeLocks(Lake lake) {
        this.lake = lake;
    }

    /** Waits in turn, until the lock is free or the waiter is interrupted. It is not re-entrant. */
    public Held take(String name, Connection waiter) {
        Turn turn = queues.merge(name, new Queue(new Turn(), 1), (old, _) -> new Queue(old.turn(), old.members() + 1))
                .turn();
        try {
            turn.take(waiter);
        } catch (RuntimeException e) {
            leave(name);
            throw e;
        }
        Held inWorker = () -> {
            turn.release();
            leave(name);
        };
        if (!lake.hasCatalogServer()) {
            return inWorker;
        }
        try {
            ServerTransaction inServer = ServerTransaction.holding(lake, name, waiter::checkInterrupt);
            return () -> {
                inServer.close();
                inWorker.close();
            };
        } catch (RuntimeException e) {
            inWorker.close();
            throw e;
        }
    }

    private void leave(String name) {
        queues.computeIfPresent(name, (_, old) -> old.members() == 1 ? null : new Queue(old.turn(), old.members() - 1));
    }
}
