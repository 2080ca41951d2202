package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.transaction.SharedLake;
import io.lakegate.worker.transaction.WriteBuffer;
import java.util.HashMap;
import java.util.Map;

/** Finds the conflicts that DuckLake misses. */
public final class Conflicts {
    private final SharedLake shared;
    private final ReadWriteSet readWriteSet;
    private final Map<Long, String> guarded = new HashMap<>();

    public Conflicts(SharedLake shared, ReadWriteSet readWriteSet) {
        this.shared = shared;
        this.readWriteSet = readWriteSet;
    }

    /** For a table that has been copied or checked as a whole. It goes by id, as it may be renamed on the way. */
    public void guard(long table, String name) {
        guarded.put(table, name);
    }

    public void clear() {
        guarded.clear();
    }

    /** Runs the commit unless it would undo another's. */
    public void commit(Connection connection, WriteBuffer writeBuffer, Runnable commit) {
        long snapshot = ConcurrentCommits.snapshotOf(connection, shared.lake().alias());
        connection.note(new CommitChecks.Writes(snapshot));
        boolean removesRows = readWriteSet.removesRows();
        if (!removesRows && guarded.isEmpty() && !writeBuffer.hasKeys()) {
            commit.run();
            return;
        }
        boolean overtaken = shared.commitLock().exclusively(connection, () -> {
            ConcurrentCommits others = new ConcurrentCommits(shared.snapshots(), snapshot, Long.MAX_VALUE);
            others.conflictWith(readWriteSet)
                    .or(() -> guarded.keySet().stream()
                            .filter(others::changed)
                            .map(guarded::get)
                            .findFirst())
                    .ifPresent(name -> {
                        throw concurrentUpdate(name);
                    });
            writeBuffer.requireKeysFree(others);
            commit.run();
            return !others.isEmpty();
        });
        if (removesRows) {
            shared.checkpoint().deletes().afterCommit(snapshot, overtaken);
        }
    }

    public static SqlException concurrentUpdate(String table) {
        return CommitChecks.tryAgain("Another transaction has changed \"%s\".".formatted(table));
    }
}
