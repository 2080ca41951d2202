package io.lakegate.worker.upkeep;

import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.schema.Oids;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps upkeep from moving rows to other files under a writer. A write set names its rows by ids that survive the move,
 * so most writers only wait at their commit. Upkeep in turn waits for those whose changes are bound to files.
 *
 * <p>It holds nothing while it waits, so no writer can lose a deadlock to it.
 */
public final class FileLocks {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final LockOwner owner;
    private long deadline;

    /** For a client's call, which waits as its other statements do. */
    public FileLocks(LockOwner session) {
        owner = session;
    }

    /** For work that gives way to a long transaction, with 40001. */
    FileLocks(Locks locks, Connection connection) {
        owner = locks.internalOwner(() -> {
            connection.checkInterrupt();
            if (System.nanoTime() - deadline > 0) {
                throw CommitChecks.tryAgain("The table's files are in use.");
            }
        });
    }

    /** @param tables by DuckLake's ids */
    <T> T holding(List<Long> tables, Supplier<T> work) {
        List<Lock> all =
                tables.stream().map(Oids::ofLake).flatMap(FileLocks::of).toList();
        int mark = owner.mark();
        deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            List<Lock> taken = owner.tryLock(all);
            if (!taken.isEmpty()) {
                // Commits queue behind a wait for files, so whoever may keep it long is first awaited alone.
                owner.releaseSince(mark);
                for (Lock lock : taken) {
                    if (tables.size() > 1 || lock.space() != Space.FILES) {
                        owner.lock(List.of(lock));
                        owner.releaseSince(mark);
                    }
                }
                owner.lock(all);
            }
            return work.get();
        } finally {
            owner.releaseSince(mark);
        }
    }

    /** The id of a {@link RowKind#PLACED} row changes with its file, so nobody may have one locked. */
    private static Stream<Lock> of(long table) {
        Ranges placed = Ranges.between(RowKind.PLACED.first(), Long.MAX_VALUE);
        return Stream.of(
                new Lock(Space.RELATION, table, LockMode.ACCESS_SHARE, Ranges.ALL),
                new Lock(Space.ROWS, table, LockMode.FOR_UPDATE, placed),
                GroupCommit.filesOf(table));
    }

    /** Under the commit lock. */
    void requireHeld() {
        owner.requireHeld();
    }
}
