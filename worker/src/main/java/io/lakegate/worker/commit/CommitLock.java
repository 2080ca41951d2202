package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.DurableCommits;
import io.lakegate.worker.lock.LakeLocks;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * The lake's commit lock, which holds between workers too. Every commit claims the next snapshot id, so racing commits
 * mostly retry, and taking turns is faster. What is checked under the lock is also still true at the commit.
 */
public final class CommitLock {
    private static final ScopedValue<CommitLock> HELD = ScopedValue.newInstance();

    private final LakeLocks locks;
    private final DurableCommits durable;
    private final AtomicLong count = new AtomicLong();
    private final AtomicLong retries = new AtomicLong();

    public CommitLock(LakeLocks locks, DurableCommits durable) {
        this.durable = durable;
        this.locks = locks;
    }

    /** How many commits this worker has made. */
    public long count() {
        return count.get();
    }

    /** How many statements have lost a conflict and been run again. */
    public long retries() {
        return retries.get();
    }

    public void countRetry() {
        retries.incrementAndGet();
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
        durable.prepare(waiter);
        try (var _ = locks.take("commit", waiter)) {
            return ScopedValue.where(HELD, this).call(work::get);
        }
    }

    public void commit(Connection connection) {
        exclusively(connection, () -> {
            durable.commit(connection);
            return count.incrementAndGet();
        });
    }

    /** For a transaction that has written files. It needs no lock. */
    public void rollBack(Connection connection) {
        durable.rollBack(connection);
    }

    /** Nothing may repeat a transaction that has ended in this. */
    public static SqlException unknownOutcome(String reason, Throwable cause) {
        return new SqlException(
                        SqlState.TRANSACTION_RESOLUTION_UNKNOWN,
                        "the catalog did not confirm the commit, which may or may not have happened",
                        cause)
                .withDetail(reason)
                .withHint("Check whether the changes are there before you repeat them.");
    }
}
