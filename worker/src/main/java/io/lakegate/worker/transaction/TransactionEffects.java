package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.ReadWriteSet;
import io.lakegate.worker.history.UncommittedTables;

/** What a transaction has read and written so far, in the forms that savepoints, commits and time travel need. */
public record TransactionEffects(
        RedoLog redoLog,
        ReadWriteSet readWriteSet,
        Conflicts conflicts,
        UncommittedTables uncommitted,
        AddedFiles addedFiles) {
    /** DuckDB's transaction is gone. The rest outlasts that, because a savepoint may have the writes done again. */
    void forgetWrites() {
        uncommitted.clear();
        addedFiles.clear();
    }

    void clear() {
        redoLog.rewind(0);
        readWriteSet.clear();
        conflicts.clear();
    }
}
