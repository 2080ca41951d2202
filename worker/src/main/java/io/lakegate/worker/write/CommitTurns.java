package io.lakegate.worker.write;

import io.lakegate.worker.engine.Connection;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Every commit to a lake claims the next snapshot id, so racing commits mostly retry. Taking turns is faster. */
public final class CommitTurns {
    private final Lock turn = new ReentrantLock(true);
    private final AtomicLong count = new AtomicLong();

    /** How many commits this worker has made. */
    public long count() {
        return count.get();
    }

    /** Runs the work while no other thread can commit. */
    public <T> T exclusively(Connection waiter, Supplier<T> work) {
        turn.lock();
        try {
            waiter.checkInterrupt();
            return work.get();
        } finally {
            turn.unlock();
        }
    }

    public void commit(Connection connection) {
        turn.lock();
        try {
            connection.execute("COMMIT");
            count.incrementAndGet();
        } finally {
            turn.unlock();
        }
    }
}
