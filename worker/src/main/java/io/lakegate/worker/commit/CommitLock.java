package io.lakegate.worker.commit;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.ServerTransaction;
import io.lakegate.worker.lock.Turn;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * The lake's commit lock, which holds between workers too. Every commit claims the next snapshot id, so racing commits
 * mostly retry, and taking turns is faster. What is checked under the lock is also still true at the commit.
 */
public final class CommitLock {
    private static final ScopedValue<CommitLock> HELD = ScopedValue.newInstance();

    private final Lake lake;
    private final Turn inWorker = new Turn();

    private final AtomicLong retries = new AtomicLong();

    public CommitLock(Lake lake) {
        this.lake = lake;
    }

    /** How many statements have lost a conflict and been run again. */
    public long retries() {
        return retries.get();
    }

    public void countRetry() {
        retries.incrementAndGet();
    }

    /** Whether this thread is inside {@link #exclusively}. */
    boolean isHeld() {
        return HELD.isBound();
    }

    /** Runs the work while no other thread or worker can commit. */
    public <T> T exclusively(Connection waiter, Supplier<T> work) {
        return exclusively(waiter, waiter::checkInterrupt, work);
    }

    /** @param check ends the wait by throwing */
    <T> T exclusively(Connection waiter, Runnable check, Supplier<T> work) {
        if (isHeld()) {
            return work.get();
        }
        lake.commits().prepare(waiter);
        // A worker's sessions queue among themselves, and only the first of them asks the catalog server.
        inWorker.take(check);
        try (var _ = lake.catalogServer()
                .map(server -> ServerTransaction.holding(server, server.advisoryKey("commit"), Sql.empty(), check))
                .orElse(null)) {
            return ScopedValue.where(HELD, this).call(work::get);
        } finally {
            inWorker.release();
        }
    }

    public void runExclusively(Connection waiter, Runnable work) {
        exclusively(waiter, () -> {
            work.run();
            return true;
        });
    }

    public void commit(Connection connection) {
        runExclusively(
                connection, () -> lake.head().committing(() -> lake.commits().commit(connection)));
    }

    /** For a transaction that has written files. It needs no lock. */
    public void rollBack(Connection connection) {
        lake.commits().rollBack(connection);
    }
}
