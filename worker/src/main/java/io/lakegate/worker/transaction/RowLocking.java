package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.ConcurrentCommits.Effect;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.lock.Grant;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Locking;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.NeededLocks;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.staging.StagedRows;
import io.lakegate.worker.transaction.ChosenRows.Chosen;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Locks the rows and keys that one statement has chosen. It chose them before it had the locks, so another transaction
 * may have changed them in between. Then a READ COMMITTED statement runs again, and any other fails.
 */
public final class RowLocking {
    /** After these, a statement that keeps finding its rows changed locks them all. */
    private static final int MOST_ATTEMPTS = 8;

    /** Only a lock on all of a table's rows has this id. */
    private static final Ranges NO_ROW = Ranges.of(-1);

    private final SessionConnection engine;
    private final TransactionState state;
    private final TransactionSnapshot snapshot;
    private final LockOwner owner;
    private final RowBuffers buffers;
    private final ChosenRows chosenRows;

    /** The rows that any attempt would have written. PostgreSQL too keeps a row locked that no longer qualifies. */
    private final List<Lock> written = new ArrayList<>();

    private int mark;
    private int attempts;
    private boolean skips;

    /** Whether it has locks that were granted after the rows were read. */
    private boolean isUnchecked;

    private long readAt = -1;

    RowLocking(
            SessionConnection engine,
            TransactionState state,
            TransactionSnapshot snapshot,
            LockOwner owner,
            RowBuffers buffers,
            ChosenRows chosenRows) {
        this.engine = engine;
        this.state = state;
        this.snapshot = snapshot;
        this.owner = owner;
        this.buffers = buffers;
        this.chosenRows = chosenRows;
        mark = owner.mark();
    }

    /** Says that the locks so far stay, whichever rows a later attempt chooses. */
    public void keepLocks() {
        mark = owner.mark();
    }

    /** Whether the next attempt should lock all the rows first. One that skips rows must not wait for any. */
    public boolean isStarving() {
        return attempts >= MOST_ATTEMPTS && !skips;
    }

    /** Call it when an attempt has read its rows. False if the statement must run again, which it then can. */
    public boolean lock(List<StagedRows> all) {
        attempts++;
        List<Chosen> chosen = chosenRows.take();
        List<StagedRows> shared = all.stream()
                .filter(staged -> staged.rows().size() > 0
                        && TransactionLocks.isShared(staged.target().table()))
                .toList();
        List<Lock> locks = new ArrayList<>();
        shared.forEach(staged -> locks.addAll(new NeededLocks(engine.claim(), buffers, staged).all()));
        locks.stream().filter(lock -> lock.space() == Space.ROWS).forEach(written::add);
        chosen.forEach(rows -> locks.add(rows.lock()));
        if (!chosen.stream().allMatch(this::lockAtOnce)) {
            snapshot.catchUp();
            return false;
        }
        if (attempts > 1
                && attempts < MOST_ATTEMPTS
                && !skips
                && !locks.stream().allMatch(owner::holds)) {
            // To wait with the rows of an earlier attempt could be a deadlock that the client's order of locking rules
            // out.
            isUnchecked = true;
            if (!owner.tryLock(locks).isEmpty()) {
                owner.releaseSince(mark);
            }
        }
        isUnchecked |= owner.lock(locks) != Grant.HELD_ALREADY;
        if (isUnchecked && state.hasStarted() && !areCurrent(shared, chosen, locks)) {
            return false;
        }
        if (attempts > 1) {
            owner.releaseSince(
                    mark, Stream.concat(written.stream(), locks.stream()).toList());
        }
        return true;
    }

    /** For a clause that does not wait. False if another transaction has taken a row that it should have skipped. */
    private boolean lockAtOnce(Chosen rows) {
        Locking.Waiting waiting = rows.asked().clause().waiting();
        skips |= waiting != Locking.Waiting.WAIT;
        if (waiting == Locking.Waiting.WAIT || owner.holds(rows.lock())) {
            return true;
        }
        isUnchecked = true;
        boolean hasAll = owner.tryLock(List.of(rows.lock())).isEmpty();
        if (!hasAll && waiting == Locking.Waiting.NOWAIT) {
            throw SqlState.LOCK_NOT_AVAILABLE.error(
                    "could not obtain lock on row in relation \"%s\"",
                    rows.asked().table().name());
        }
        return hasAll;
    }

    private boolean areCurrent(List<StagedRows> shared, List<Chosen> chosen, List<Lock> locks) {
        isUnchecked = false;
        List<Lock> guards = new ArrayList<>(locks);
        Stream.concat(
                        shared.stream().map(staged -> staged.target().table()),
                        chosen.stream().map(rows -> rows.asked().table()))
                .forEach(table -> guards.addAll(List.of(
                        new Lock(Space.RELATION, table.oid(), LockMode.ROW_EXCLUSIVE, Ranges.ALL),
                        new Lock(Space.ROWS, table.oid(), LockMode.FOR_UPDATE, NO_ROW))));
        if (!snapshot.mayPredateHolderOf(guards) && locks.stream().noneMatch(RowLocking::hasPlacedRows)) {
            return true;
        }
        readAt = snapshot.id();
        boolean isNewest = snapshot.catchUp();
        ConcurrentCommits passed = snapshot.since(readAt);
        if (shared.stream().anyMatch(staged -> isOutdated(staged, passed))
                || chosen.stream().anyMatch(rows -> mayHaveChanged(rows.asked().table(), rows.lock(), passed))) {
            return false;
        }
        if (!isNewest) {
            ConcurrentCommits later = snapshot.later();
            shared.forEach(staged -> requireCurrent(staged, later));
            for (Chosen rows : chosen) {
                Relation table = rows.asked().table();
                if (rows.isExact()) {
                    requireUnchanged(table, rows.ids(), later);
                } else if (later.had(table, Effect.DELETED, Effect.DEFINED)) {
                    throw Conflicts.concurrentUpdate(table.name());
                }
            }
        }
        return true;
    }

    private static boolean hasPlacedRows(Lock lock) {
        return lock.space() == Space.ROWS
                && lock.ranges().overlaps(Ranges.between(RowKind.PLACED.first(), Long.MAX_VALUE));
    }

    private static boolean mayHaveChanged(Relation table, Lock rows, ConcurrentCommits others) {
        return others.had(table, Effect.DELETED, Effect.DEFINED)
                || (hasPlacedRows(rows) && others.had(table, Effect.MOVED));
    }

    /** Whether the table's rows have the same ids as when the last attempt read them, and that attempt had its locks. */
    public boolean hasKeptIds(StagedRows staged) {
        return !staged.changes(RowKind.PLACED)
                && !isUnchecked
                && !snapshot.since(readAt).had(staged.target().table(), Effect.DEFINED);
    }

    private static boolean isOutdated(StagedRows staged, ConcurrentCommits others) {
        RowChange change = staged.change();
        Relation table = staged.target().table();
        return (!change.onlyInserts() && others.had(table, Effect.DELETED))
                || (!change.settled().isEmpty() && others.had(table, Effect.INSERTED))
                || (staged.changes(RowKind.PLACED) && others.had(table, Effect.MOVED));
    }

    /** For a transaction that stays on its snapshot. */
    private void requireCurrent(StagedRows staged, ConcurrentCommits later) {
        Relation table = staged.target().table();
        requireUnchanged(
                table,
                Ranges.of(LongStream.of(staged.ids())
                        .filter(id -> RowKind.of(id).isShared())
                        .toArray()),
                later);
        if (!staged.target().keys().isEmpty() && later.had(table, Effect.INSERTED)) {
            Sql added =
                    Sql.of("(SELECT * FROM $1 WHERE $2)", newest(table, later), later.wroteRow(table, nameOf(table)));
            engine.asideWithFunctions(other -> new KeyChecks(other, staged).firstAmong(added))
                    .ifPresent(violation -> {
                        throw staged.change().settled().isEmpty()
                                ? violation.error()
                                : Conflicts.concurrentUpdate(table.name());
                    });
        }
    }

    private void requireUnchanged(Relation table, Ranges ids, ConcurrentCommits later) {
        if (ids.isEmpty() || !later.had(table, Effect.DELETED)) {
            return;
        }
        Sql same = Sql.of(
                "SELECT count(*) FROM $1 WHERE NOT $2 AND $3 IN (SELECT unnest(CAST($4 AS BIGINT[])))",
                newest(table, later),
                later.wroteRow(table, nameOf(table)),
                Locator.of(table, ChangedTable.ROW).id(),
                Sql.literal(Arrays.toString(ids.values().toArray())));
        if (engine.aside(other -> other.count(same)) != ids.values().count()) {
            throw Conflicts.concurrentUpdate(table.name());
        }
    }

    /** The table for another connection, if its rows tell there which commit they are from. */
    private Sql newest(Relation table, ConcurrentCommits later) {
        if (Locator.namesOf(table).contains("snapshot_id") || later.had(table, Effect.DEFINED)) {
            throw Conflicts.concurrentUpdate(table.name());
        }
        return later.after(nameOf(table), ChangedTable.ROW);
    }

    private Sql nameOf(Relation table) {
        return RelationName.of(table).sql(snapshot.alias());
    }
}
