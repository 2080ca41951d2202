package io.lakegate.worker.write;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lock.LakeLocks;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * The lake's commit lock, which holds between workers too. Every commit claims the next snapshot id, so racing commits
 * mostly retry, and taking turns is faster. What is checked under the lock is also still true at the commit.
 */
public final class CommitTurns {
    private static final ScopedValue<CommitTurns> HELD = ScopedValue.newInstance();

    private final LakeLocks locks;
    private final AtomicLong count = new AtomicLong();

    public CommitTurns(LakeLocks locks) {
        this.locks = locks;
    }

    /** How many commits this worker has made. */
    public long count() {
        return count.get();
    }

    /** Whether this thread is inside {@link #exclusively}. */
    public boolean isHeld() {
        return HELD.isBound();
    }

    /** Runs the work while no other thread or worker can commit. */
    public <T> T exclusively(Connection waiter, Supplier<T> work) {
        if (isHeld()) {
            return work.get();
        }
        try (var _ = locks.take("commit", waiter)) {
            return ScopedValue.where(HELD, this).call(work::get);
        }
    }

    public void commit(Connection connection) {
        exclusively(connection, () -> {
            connection.execute("COMMIT");
            return count.incrementAndGet();
        });
    }
}
