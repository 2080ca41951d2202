package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.lock.Grant;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.RowLock;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.ForeignKeyStatements;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.NeededLocks;
import io.lakegate.worker.upkeep.OpenTransactions;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What a transaction holds of whole tables, against other transactions and against upkeep, until it ends. */
public final class TransactionLocks {
    private final SessionConnection engine;
    private final TransactionState state;
    private final TransactionSnapshot snapshot;
    private final LockOwner owner;
    private final OpenTransactions openTransactions;

    public TransactionLocks(
            SessionConnection engine,
            TransactionState state,
            TransactionSnapshot snapshot,
            LockOwner owner,
            OpenTransactions openTransactions) {
        this.engine = engine;
        this.state = state;
        this.snapshot = snapshot;
        this.owner = owner;
        this.openTransactions = openTransactions;
    }

    public LockOwner owner() {
        return owner;
    }

    /** Keeps CHECKPOINT from expiring what the transaction may read. Call it before it first touches the lake. */
    void keepSnapshots() {
        openTransactions.began(this);
    }

    /** Whether other transactions can see it. */
    public static boolean isShared(Relation relation) {
        return relation.origin() == Relation.Origin.LAKE && !Oids.isOfSession(relation.oid());
    }

    /** The relations of the lake that a name may stand for. */
    public List<Relation> meant(RelationName name) {
        return name.in(engine.catalog().refresh(state.hasStarted()))
                .filter(TransactionLocks::isShared)
                .toList();
    }

    /**
     * Locks the relations that a statement writes. See {@link #lockTable} for the result.
     *
     * @param unseen whether DuckDB writes rows whose keys are checked only afterwards, in the whole table
     */
    boolean lockTables(Analysis analysis, boolean unseen) {
        boolean moved = false;
        for (RowLock rows : analysis.rowLocks()) {
            moved |= lockTable(rows.table(), LockMode.ROW_SHARE);
        }
        for (Write write : analysis.writes()) {
            for (Relation table : write.mode() == Write.Mode.CREATE ? List.<Relation>of() : meant(write.relation())) {
                boolean hasKeys = table.constraints().stream()
                        .anyMatch(key ->
                                key.kind() == Constraint.Kind.PRIMARY_KEY || key.kind() == Constraint.Kind.UNIQUE);
                moved |= lockTable(
                        table,
                        switch (write.mode()) {
                            case APPEND, CHANGE, ADD_FILES ->
                                hasKeys && (unseen || write.mode() == Write.Mode.ADD_FILES)
                                        ? LockMode.SHARE_ROW_EXCLUSIVE
                                        : LockMode.ROW_EXCLUSIVE;
                            case CREATE, REPLACE, ALTER, DROP -> LockMode.ACCESS_EXCLUSIVE;
                        });
            }
        }
        return moved;
    }

    /** Returns true if the snapshot may have moved, and then names must be looked up again. */
    public boolean lockTable(Relation table, LockMode mode) {
        Grant grant = isShared(table)
                ? owner.lock(List.of(new Lock(Space.RELATION, table.oid(), mode, Ranges.ALL)))
                : Grant.HELD_ALREADY;
        // An insert that needs no snapshot has its table compared when it commits.
        boolean looksAgain = grant == Grant.GRANTED_AFTER_WAIT || (grant == Grant.GRANTED && state.hasStarted());
        if (looksAgain && !snapshot.catchUpIfUnused() && mode.conflictsWith(LockMode.SHARE)) {
            requireSameForeignKeys(table);
        }
        return looksAgain;
    }

    /** A writer that stays on an old snapshot would not know of a foreign key that has been added or enabled since. */
    private void requireSameForeignKeys(Relation table) {
        Set<Long> newest = foreignKeys(engine.catalog().newest(), table.oid());
        if (!newest.isEmpty()
                && !foreignKeys(engine.catalog().at(snapshot.id()), table.oid()).containsAll(newest)) {
            throw Conflicts.concurrentUpdate(table.name());
        }
    }

    private static Set<Long> foreignKeys(Catalog catalog, long table) {
        return catalog.relation(table).stream()
                .flatMap(found -> TableRules.enabledForeignKeys(found, catalog.constraints()).stream())
                .map(end -> end.key().constraint().oid())
                .collect(Collectors.toSet());
    }

    /** Locks rows FOR KEY SHARE. The ids are those of {@link ForeignKeyStatements#id}. */
    public Grant keepRows(Relation table, Ranges ids) {
        Ranges rows = ids.contains(ForeignKeyStatements.ALL_ROWS)
                ? Ranges.ALL
                : ids.intersect(Ranges.between(0, Long.MAX_VALUE));
        return isShared(table)
                ? owner.lock(List.of(new Lock(
                        Space.ROWS, table.oid(), LockMode.FOR_KEY_SHARE, rows.coarsened(NeededLocks.MOST_RANGES))))
                : Grant.HELD_ALREADY;
    }

    /** Whether DuckDB may remove the table's rows at once. */
    public boolean hasAllRows(Relation table) {
        return !isShared(table) || owner.holds(GroupCommit.filesOf(table.oid()));
    }

    /** What DuckDB has deleted is bound to files, so until the commit nobody else may delete from those or merge them. */
    void lockAllRows(Relation table, LockMode mode) {
        if (!isShared(table)) {
            return;
        }
        owner.lock(List.of(new Lock(Space.ROWS, table.oid(), mode, Ranges.ALL)));
        if (lockFiles(table)
                && !snapshot.catchUp()
                && snapshot.moving()
                        .later()
                        .had(table, ConcurrentCommits.Effect.DELETED, ConcurrentCommits.Effect.MOVED)) {
            throw Conflicts.concurrentUpdate(table.name());
        }
    }

    /** Returns whether it is new. */
    boolean lockFiles(Relation table) {
        return owner.lock(List.of(GroupCommit.filesOf(table.oid()))) != Grant.HELD_ALREADY;
    }

    void release() {
        openTransactions.ended(this);
        owner.releaseAll();
    }
}
