package io.lakegate.worker.remedy;

import io.lakegate.worker.engine.CommitOutcome;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.MemoryWait;
import io.lakegate.worker.engine.RetryHooks;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Has DuckLake try a commit again when the statements that it sends its catalog fail because another query has used up
 * the memory (see {@link MemoryWait}), but only if the commit has surely not happened.
 */
final class MemoryShortage {
    private final RetryHooks hooks;
    private final Supplier<OptionalLong> newestSnapshot;
    private final boolean isOnlyWriter;

    // Of the commit that is under way, which DuckDB may run on any thread.
    private final AtomicInteger attempts = new AtomicInteger();
    private volatile OptionalLong before = OptionalLong.empty();
    private volatile CommitOutcome outcome = CommitOutcome.NOT_COMMITTED;

    /** Once in a process. */
    MemoryShortage(Path extension, Supplier<OptionalLong> newestSnapshot, boolean isOnlyWriter) {
        this.newestSnapshot = newestSnapshot;
        this.isOnlyWriter = isOnlyWriter;
        hooks = new RetryHooks(extension, this::repeatsCommit);
    }

    static boolean mayPass(RuntimeException failure) {
        return failure instanceof EngineException error && CommitOutcome.isPassingShortage(error.getMessage());
    }

    /**
     * Runs a commit, under the commit lock.
     *
     * @param newest the lake's newest snapshot, if the caller knows it. A catalog server is otherwise asked for it only
     *     while another statement runs
     */
    void outlast(Runnable commit, OptionalLong newest) {
        before = newest.isEmpty() && (isOnlyWriter || Connection.anyIsRunning()) ? newestSnapshot.get() : newest;
        outcome = CommitOutcome.NOT_COMMITTED;
        attempts.set(0);
        try {
            commit.run();
        } catch (EngineException e) {
            if (mayPass(e)) {
                rollBackCatalog();
            }
            if (outcome != CommitOutcome.COMMITTED) {
                throw outcome == CommitOutcome.UNKNOWN
                        ? CommitOutcome.unknown(
                                "memory ran out during the commit, which may or may not have happened", e)
                        : e;
            }
        } finally {
            before = OptionalLong.empty();
        }
    }

    /** With no memory for its ROLLBACK, DuckLake leaves the catalog's transaction open, and later commits conflict. */
    private void rollBackCatalog() {
        try {
            MemoryWait.ROLLBACK.run(_ -> hooks.rollBackUnfinished(), MemoryShortage::mayPass);
        } catch (EngineException wasNotOpen) {
            // The commit's own error is the one to report.
        }
    }

    private boolean repeatsCommit(String message) {
        if (!CommitOutcome.isPassingShortage(message)) {
            return false;
        }
        CommitOutcome found = CommitOutcome.ofShortage(message, before, newestSnapshot, isOnlyWriter);
        if (found != CommitOutcome.NOT_COMMITTED) {
            outcome = found;
            return false;
        }
        return MemoryWait.STATEMENT.await(attempts.incrementAndGet());
    }
}
