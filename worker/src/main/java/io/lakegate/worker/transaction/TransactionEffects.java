package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.ReadWriteSet;
import io.lakegate.worker.history.UncommittedTables;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.StatementKind;

/** What a transaction has read and written so far, in the forms that savepoints, commits and time travel need. */
public record TransactionEffects(
        RedoLog redoLog,
        ReadWriteSet readWriteSet,
        Conflicts conflicts,
        UncommittedTables uncommitted,
        AddedFiles addedFiles) {
    void record(Analysis statement, boolean writesOnlyTemporary) {
        // EXPLAIN names a write and does not run it.
        Analysis analysis = statement.kind() == StatementKind.EXPLAIN ? statement.withoutWrites() : statement;
        addedFiles.ran(analysis);
        if (!writesOnlyTemporary) {
            uncommitted.add(analysis);
        }
        if (!redoLog.isRedoing()) {
            redoLog.ran(analysis);
            readWriteSet.add(analysis);
        }
    }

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
