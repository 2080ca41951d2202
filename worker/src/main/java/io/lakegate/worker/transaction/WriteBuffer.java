package io.lakegate.worker.transaction;

import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.commit.GroupWrite;
import io.lakegate.worker.engine.MemoryWait;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.RecentKeyCache;
import io.lakegate.worker.staging.StagedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/**
 * A transaction's staged writes.
 *
 * <p>Inserted values stay in memory until another statement needs the engine, so that a run of INSERTs makes one file. If
 * that is all the transaction did, they go into a group commit. Rows that have been written are kept for as long as
 * their keys may have to be compared with a rival's, or a savepoint may have them written again.
 */
public final class WriteBuffer {
    private static final long DEFERRED_BYTES = 16L << 20;
    private static final long KEPT_BYTES = 64L << 20;

    private final SessionConnection engine;
    private final Transaction transaction;
    private final EndActions endActions;
    private final GroupCommit groupCommit;
    private final SharedCatalog catalog;
    private final List<StagedRows> deferred = new ArrayList<>();
    private final List<StagedRows> written = new ArrayList<>();

    /** Of the tables with deferred rows. Whatever else could change those tables has the rows written first. */
    private final RecentKeyCache recentKeys = new RecentKeyCache();

    private long keptBytes;

    /** Whether the keys of the deferred rows have yet to be checked. */
    private boolean unchecked;

    /** The snapshot in which the first keys of the deferred rows were found to be free. */
    private long checkedAt = GroupCommit.UNCHECKED;

    WriteBuffer(
            SessionConnection engine,
            Transaction transaction,
            EndActions endActions,
            GroupCommit groupCommit,
            SharedCatalog catalog) {
        this.engine = engine;
        this.transaction = transaction;
        this.endActions = endActions;
        this.groupCommit = groupCommit;
        this.catalog = catalog;
    }

    boolean hasRows() {
        return !deferred.isEmpty();
    }

    /** Checks keys against the transaction's view of the table. */
    public Optional<KeyChecks.Violation> firstViolation(StagedRows staged) {
        return firstViolation(staged, staged.change().uncheckedKeys());
    }

    private Optional<KeyChecks.Violation> firstViolation(StagedRows staged, List<UniqueKey> keys) {
        if (staged.rows().size() == 0 || keys.isEmpty()) {
            return Optional.empty();
        }
        List<StagedRows> earlier =
                deferred.stream().filter(staged::hasSameTable).toList();
        return new KeyChecks(engine.claim(), staged).first(keys, earlier);
    }

    private void requireNoViolation(StagedRows staged, List<UniqueKey> keys) {
        firstViolation(staged, keys).ifPresent(violation -> {
            throw violation.error();
        });
    }

    /** @param deferrable whether the statement only inserts rows into the lake, and has read no table */
    public void add(StagedRows staged, boolean deferrable) {
        if (staged.rows().size() == 0) {
            return;
        }
        boolean waits =
                deferrable && !staged.rows().hasSpilled() && staged.rows().bytes() < DEFERRED_BYTES;
        // An autocommit statement's keys are checked once for its whole group commit.
        if (waits && transaction.isAutocommit()) {
            unchecked = true;
        } else {
            requireNoViolation(
                    staged, waits ? doubtfulKeys(staged) : staged.change().uncheckedKeys());
        }
        if (!waits) {
            write(staged);
            return;
        }
        Optional<StagedRows> earlier =
                deferred.stream().filter(staged::canAppend).findFirst();
        if (earlier.isPresent()) {
            earlier.get().rows().addAll(staged.rows());
        } else {
            deferred.add(new StagedRows(staged.change(), staged.rows().share()));
        }
        if (deferred.stream().mapToLong(each -> each.rows().bytes()).sum() >= DEFERRED_BYTES) {
            flush();
        }
    }

    private List<UniqueKey> doubtfulKeys(StagedRows staged) {
        if (checkedAt == GroupCommit.UNCHECKED && !staged.target().keys().isEmpty()) {
            checkedAt = engine.transactionSnapshot();
        }
        return recentKeys.add(engine.claim(), staged);
    }

    private void forgetChecks() {
        recentKeys.clear();
        checkedAt = GroupCommit.UNCHECKED;
    }

    /** Writes the deferred rows. */
    void flush() {
        forgetChecks();
        if (hasRows()) {
            List<StagedRows> all = List.copyOf(deferred);
            deferred.clear();
            try {
                for (StagedRows staged : all) {
                    if (unchecked) {
                        requireNoViolation(staged, staged.change().uncheckedKeys());
                    }
                    write(staged);
                }
            } finally {
                unchecked = false;
                all.forEach(staged -> staged.rows().close());
            }
        }
    }

    void discard() {
        forgetChecks();
        unchecked = false;
        deferred.forEach(staged -> staged.rows().close());
        deferred.clear();
    }

    private void write(StagedRows staged) {
        recentKeys.clear();
        apply(staged, false);
        ChangedTable target = staged.target();
        if (transaction.redoLog().isRecording() || target.hasSharedKeys()) {
            if (keptBytes + staged.rows().bytes() > KEPT_BYTES || staged.rows().isMemoryScarce()) {
                staged.rows().spill();
            }
            keptBytes += staged.rows().share().bytes();
            written.add(staged);
            endActions.releaseAtEnd(() -> {
                keptBytes -= written.removeLast().rows().bytes();
                staged.rows().close();
            });
        }
        transaction.redoLog().exact("a write to " + target.table().name(), () -> apply(staged, true));
    }

    private void apply(StagedRows staged, boolean rebuilt) {
        ChangedTable target = staged.target();
        staged.apply(transaction.prepareToWrite(StatementKind.INSERT), rebuilt);
        RelationName table = RelationName.of(target.table());
        transaction.record(Analysis.ofWrite(
                StatementKind.INSERT, table, staged.change().onlyInserts() ? Write.Mode.APPEND : Write.Mode.CHANGE));
        if (!target.keys().isEmpty()) {
            // The keys were free in the table as this transaction saw it.
            transaction.record(Analysis.ofRead(table));
        }
    }

    boolean hasKeys() {
        return written.stream().map(StagedRows::target).anyMatch(ChangedTable::hasSharedKeys);
    }

    /** DuckLake sees no conflict between two inserts. The caller holds the commit lock. */
    void requireKeysFree(ConcurrentCommits others) {
        for (StagedRows staged : written) {
            Relation table = staged.target().table();
            if (!staged.target().keys().isEmpty() && others.changed(Oids.lakeId(table.oid())) && isTaken(staged)) {
                throw Conflicts.concurrentUpdate(table.name());
            }
        }
    }

    /** A table that has been altered meanwhile, here or there, counts as a conflict. */
    private boolean isTaken(StagedRows staged) {
        return engine.asideWithFunctions(other -> {
            other.execute("BEGIN");
            return !GroupWrite.isUnaltered(staged.target().table(), catalog.seenBy(other))
                    || new KeyChecks(other, staged).anyTaken();
        });
    }

    /** Commits the deferred rows, for a transaction that has none of DuckDB's open. */
    void commitInGroup(boolean holdsTurn) {
        long freeAt = unchecked ? GroupCommit.UNCHECKED : checkedAt;
        IntConsumer commit = attempt -> {
            if (attempt > 1) {
                engine.connection().checkInterrupt();
            }
            groupCommit.commit(engine.claim(), engine.user(), deferred, freeAt, holdsTurn);
        };
        MemoryWait.STATEMENT.run(commit, EngineErrors::isShortage);
    }
}
