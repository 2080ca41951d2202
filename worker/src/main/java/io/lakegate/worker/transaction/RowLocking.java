package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.ConcurrentCommits.Effect;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.lock.Grant;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.NeededLocks;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.staging.StagedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Locks the rows and keys that one statement has chosen. It chose them before it had the locks, so another transaction
 * may have changed them in between. Then a READ COMMITTED statement runs again, and any other fails.
 */
public final class RowLocking {
    private final SessionConnection engine;
    private final TransactionState state;
    private final TransactionSnapshot snapshot;
    private final LockOwner owner;
    private final RowBuffers buffers;
    private final int mark;

    /** Of all the attempts. PostgreSQL too keeps a row locked that no longer qualifies. */
    private final List<Lock> rows = new ArrayList<>();

    private boolean hasRunAgain;
    private long readAt;

    RowLocking(
            SessionConnection engine,
            TransactionState state,
            TransactionSnapshot snapshot,
            LockOwner owner,
            RowBuffers buffers) {
        this.engine = engine;
        this.state = state;
        this.snapshot = snapshot;
        this.owner = owner;
        this.buffers = buffers;
        mark = owner.mark();
    }

    /** Call it when an attempt has read its rows. False if the statement must run again, which it then can. */
    public boolean lock(List<StagedRows> all) {
        List<StagedRows> shared = all.stream()
                .filter(staged -> staged.rows().size() > 0
                        && TransactionLocks.isShared(staged.target().table()))
                .toList();
        List<Lock> locks = shared.stream()
                .flatMap(staged -> new NeededLocks(engine.claim(), buffers, staged).all().stream())
                .toList();
        locks.stream().filter(lock -> lock.space() == Space.ROWS).forEach(rows::add);
        if (owner.lock(locks) != Grant.HELD_ALREADY && state.hasStarted()) {
            readAt = snapshot.id();
            boolean isNewest = snapshot.catchUp();
            if (shared.stream()
                    .anyMatch(staged -> isOutdated(staged, snapshot.moving().since(readAt)))) {
                hasRunAgain = true;
                return false;
            }
            if (!isNewest) {
                ConcurrentCommits later = snapshot.moving().later();
                shared.forEach(staged -> requireCurrent(staged, later));
            }
        }
        if (hasRunAgain) {
            owner.releaseSince(
                    mark, Stream.concat(rows.stream(), locks.stream()).toList());
        }
        return true;
    }

    /** Whether the table's rows have the same ids as when the last attempt read them. */
    public boolean hasKeptIds(StagedRows staged) {
        return !staged.changes(RowKind.PLACED)
                && !snapshot.moving().since(readAt).had(staged.target().table(), Effect.DEFINED);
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
        boolean rowsInDoubt = !staged.change().onlyInserts() && later.had(table, Effect.DELETED);
        boolean keysInDoubt = !staged.target().keys().isEmpty() && later.had(table, Effect.INSERTED);
        if (!rowsInDoubt && !keysInDoubt) {
            return;
        }
        if (Locator.namesOf(table).contains("snapshot_id") || later.had(table, Effect.DEFINED)) {
            throw Conflicts.concurrentUpdate(table.name());
        }
        Sql seen = Sql.number(snapshot.id());
        Sql newest = Sql.of("$1 AS $2", staged.target().sql(), ChangedTable.ROW);
        engine.asideWithFunctions(other -> {
            if (rowsInDoubt) {
                long chosen = LongStream.of(staged.ids())
                        .filter(id -> RowKind.of(id).isShared())
                        .distinct()
                        .count();
                Sql same = Sql.of(
                        "SELECT count(*) FROM $1 WHERE snapshot_id <= $2 AND $3 IN (SELECT $4 FROM ($5))",
                        newest,
                        seen,
                        Locator.of(table, ChangedTable.ROW).id(),
                        Locator.ID,
                        staged.rows().query());
                if (other.count(same) != chosen) {
                    throw Conflicts.concurrentUpdate(table.name());
                }
            }
            if (keysInDoubt) {
                new KeyChecks(other, staged)
                        .firstAmong(Sql.of("(SELECT * FROM $1 WHERE snapshot_id > $2)", newest, seen))
                        .ifPresent(violation -> {
                            throw staged.change().settled().isEmpty()
                                    ? violation.error()
                                    : Conflicts.concurrentUpdate(table.name());
                        });
            }
            return true;
        });
    }
}
