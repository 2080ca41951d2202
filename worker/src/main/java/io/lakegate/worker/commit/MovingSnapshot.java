package io.lakegate.worker.commit;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.SnapshotHooks;
import io.lakegate.worker.engine.SnapshotHooks.Snapshot;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot of one of DuckDB's transactions. When it moves, DuckLake no longer looks for conflicts with the commits
 * that it has passed, so whoever moves it must.
 */
public final class MovingSnapshot {
    private final Lake lake;
    private final Connection connection;

    /** How many of this worker's commits had ended before it was taken, or -1 if it is known to be old. */
    private long commits;

    private @Nullable ConcurrentCommits lastPassed;

    /** Make it before the connection's transaction first looks at the lake. */
    public MovingSnapshot(Lake lake, Connection connection) {
        this.lake = lake;
        this.connection = connection;
        commits = lake.head().commitsEnded();
    }

    public long id() {
        return lake.snapshotOf(connection);
    }

    /** For {@link #returnTo}. Empty if none has been taken, or this system cannot move it. It runs no statement. */
    public Optional<Snapshot> position() {
        return lake.snapshotHooks().flatMap(hooks -> hooks.of(connection));
    }

    /** It may say no when in doubt. */
    public boolean isNewest() {
        return lake.isOnlyProcess()
                ? commits == lake.head().commitsBegun()
                : lake.hasCatalogServer() && lake.head().look().id() == id();
    }

    /** Moves to the newest snapshot, unless the commits on the way fail the test. Returns whether it is there. */
    public boolean catchUp(Predicate<ConcurrentCommits> mayPass) {
        SnapshotHooks hooks = lake.snapshotHooks().orElse(null);
        if (hooks == null) {
            return isNewest() || later().isEmpty();
        }
        Snapshot before = position().orElse(null);
        if (before == null || isNewest()) {
            return true;
        }
        long ended = lake.head().commitsEnded();
        boolean passed = false;
        try {
            hooks.renew(connection, this::id);
            passed = mayPass.test(since(before.id()));
        } finally {
            if (!passed) {
                hooks.set(connection, before);
            }
        }
        commits = passed ? ended : -1;
        return passed;
    }

    /** The commits after that snapshot, up to this one. */
    public ConcurrentCommits since(long earlier) {
        long now = id();
        ConcurrentCommits passed = lastPassed;
        if (passed == null || !passed.spans(earlier, now)) {
            passed = new ConcurrentCommits(lake.metadata(), earlier, now);
            lastPassed = passed;
        }
        return passed;
    }

    /** The commits after this snapshot. */
    public ConcurrentCommits later() {
        return new ConcurrentCommits(lake.metadata(), id(), isNewest() ? id() : Long.MAX_VALUE);
    }

    /** Goes to a snapshot that an earlier transaction had. False if that has expired. */
    public boolean returnTo(Snapshot snapshot) {
        if (id() == snapshot.id()) {
            return true;
        }
        if (lake.metadata()
                .query("SELECT 1 FROM {snapshot} WHERE snapshot_id = $1", Sql.number(snapshot.id()))
                .isEmpty()) {
            return false;
        }
        lake.snapshotHooks().orElseThrow().set(connection, snapshot);
        commits = -1;
        return true;
    }
}
