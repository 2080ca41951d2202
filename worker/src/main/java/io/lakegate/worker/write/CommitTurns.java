package io.lakegate.worker.write;

import io.lakegate.worker.engine.Connection;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Every commit to a lake claims the next snapshot id, so racing commits mostly retry. Taking turns is faster. */
public final class CommitTurns {
    private final Lock turn = new ReentrantLock(true);
    private final AtomicLong count = new AtomicLong();

    /** How many commits this worker has made. */
    public long count() {
        return count.get();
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
