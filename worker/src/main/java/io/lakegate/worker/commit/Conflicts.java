package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.remedy.CommitChecks;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the conflicts that DuckLake misses. */
public final class Conflicts {
    private final Metadata metadata;
    private final CommitLock commitLock;
    private final BiConsumer<Long, Boolean> afterRemoval;
    private final ReadWriteSet readWriteSet;
    private final Map<Long, String> guarded = new HashMap<>();

    /** @param afterRemoval is told of a commit that removed rows: its first snapshot, and whether others came between */
    public Conflicts(
            Metadata metadata,
            CommitLock commitLock,
            BiConsumer<Long, Boolean> afterRemoval,
            ReadWriteSet readWriteSet) {
        this.metadata = metadata;
        this.commitLock = commitLock;
        this.afterRemoval = afterRemoval;
        this.readWriteSet = readWriteSet;
    }

    /** For a table that has been copied or checked as a whole. It goes by id, as it may be renamed on the way. */
    public void guard(long table, String name) {
        guarded.put(table, name);
    }

    public void clear() {
        guarded.clear();
    }

    /**
     * Runs the commit unless it would undo another's.
     *
     * @param keyCheck throws if the others have taken a key that this transaction has written. Null if it has none
     */
    public void commit(Connection connection, @Nullable Consumer<ConcurrentCommits> keyCheck, Runnable commit) {
        long snapshot = metadata.snapshotOf(connection);
        connection.note(new CommitChecks.Writes(snapshot));
        boolean removesRows = readWriteSet.removesRows();
        if (!removesRows && guarded.isEmpty() && keyCheck == null) {
            commit.run();
            return;
        }
        boolean overtaken = commitLock.exclusively(connection, () -> {
            ConcurrentCommits others = new ConcurrentCommits(metadata, snapshot, Long.MAX_VALUE);
            others.conflictWith(readWriteSet).ifPresent(name -> {
                throw concurrentUpdate(name);
            });
            guarded.forEach((table, name) -> {
                if (others.changed(table)) {
                    throw concurrentUpdate(name);
                }
            });
            if (keyCheck != null) {
                keyCheck.accept(others);
            }
            if (others.isEmpty()) {
                connection.note(new CommitChecks.Unrivalled());
            }
            commit.run();
            return !others.isEmpty();
        });
        if (removesRows) {
            afterRemoval.accept(snapshot, overtaken);
        }
    }

    public static SqlException concurrentUpdate(String table) {
        return CommitChecks.tryAgain("Another transaction has changed \"%s\".".formatted(table));
    }
}
