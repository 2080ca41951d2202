package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.NetChanges;
import io.lakegate.worker.staging.StagedRows;
import io.lakegate.worker.staging.TableChanges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Checks one of DuckDB's transactions against the commits of others, whenever its snapshot moves and when it commits.
 * Locks keep Lakegate's own writers apart, so this mostly finds the writers outside it.
 */
public final class Conflicts {
    /** Told of a commit that removed rows: the snapshots at which it did so, and whether others came before it. */
    public interface Removals {
        void committed(long first, long last, boolean overtaken);
    }

    /** Rows that DuckDB has been given, whose keys were free in this snapshot. */
    private record Keyed(StagedRows rows, long checkedAt) {}

    private final CommitLock commitLock;
    private final Removals removals;
    private final ReadWriteSet readWriteSet;
    private final Map<Long, String> guarded = new HashMap<>();
    private final List<Keyed> keyed = new ArrayList<>();
    private LongSummaryStatistics removedAt = new LongSummaryStatistics();

    public Conflicts(CommitLock commitLock, Removals removals, ReadWriteSet readWriteSet) {
        this.commitLock = commitLock;
        this.removals = removals;
        this.readWriteSet = readWriteSet;
    }

    /**
     * For a table that has been copied, emptied or checked as a whole. It goes by id, as it may be renamed on the way.
     *
     * @return what takes this back
     */
    public Runnable guard(long table, String name) {
        boolean isNew = guarded.put(table, name) == null;
        return isNew ? () -> guarded.remove(table) : () -> {};
    }

    /**
     * Gives DuckDB one statement's rows, whose keys are free in this snapshot. They must stay open until {@link #clear}
     * or {@link #forgetKeys}.
     *
     * @param removes whether they replace rows that others can see
     */
    public void apply(Connection connection, StagedRows rows, boolean rebuilt, boolean removes, long snapshot) {
        wrote(rows, removes, snapshot);
        rows.apply(connection, rebuilt);
        if (rows.target().hasSharedKeys()) {
            keyed.add(new Keyed(rows, snapshot));
        }
    }

    /** The same for write sets. */
    public void apply(Connection connection, NetChanges changes, long snapshot) {
        wrote(changes.rows(), changes.removesRows(), snapshot);
        changes.apply(connection);
        if (changes.takesKeys()) {
            keyed.add(new Keyed(changes.rows(), changes.checkedAt()));
        }
    }

    private void wrote(StagedRows rows, boolean removes, long snapshot) {
        readWriteSet.addWrite(rows.target().table(), removes);
        if (removes) {
            removedAt(snapshot);
        }
    }

    @SuppressWarnings("ReferenceEquality") // These very rows.
    public void forgetKeys(StagedRows rows) {
        keyed.removeIf(each -> each.rows() == rows);
    }

    /** Says that DuckDB has deleted or updated rows at this snapshot. */
    public void removedAt(long snapshot) {
        removedAt.accept(snapshot);
    }

    public void clear() {
        guarded.clear();
        keyed.clear();
        removedAt = new LongSummaryStatistics();
    }

    /** Moves to the newest snapshot, unless the transaction may conflict with a commit on the way. Returns whether it did. */
    public boolean catchUp(MovingSnapshot snapshot) {
        return snapshot.catchUp(others ->
                others.leaveAlone(readWriteSet) && guarded.keySet().stream().noneMatch(others::changed));
    }

    /** Looks for the keys that a load or a writer outside Lakegate has taken too, up to the transaction's snapshot. */
    public void requireKeysFree(Connection connection, MovingSnapshot snapshot) {
        keyed.replaceAll(each -> {
            Relation table = each.rows().target().table();
            if (each.checkedAt() == TableChanges.UNCHECKED
                    || snapshot.since(each.checkedAt()).had(table, ConcurrentCommits.Effect.INSERTED)) {
                new KeyChecks(connection, each.rows()).firstRepeated().ifPresent(violation -> {
                    // ON CONFLICT would have done something else with such a row.
                    throw each.rows().change().settled().isEmpty() ? violation.error() : concurrentUpdate(table.name());
                });
            }
            return new Keyed(each.rows(), snapshot.id());
        });
    }

    /**
     * Runs the commit unless it would undo another's.
     *
     * @param check ends the wait for the commit lock by throwing
     */
    public void commit(Connection connection, MovingSnapshot snapshot, Runnable check, Runnable commit) {
        boolean overtaken = commitLock.exclusively(connection, check, () -> {
            boolean isNewest = catchUp(snapshot);
            connection.note(new CommitChecks.Writes(snapshot.id()));
            if (isNewest) {
                connection.note(new CommitChecks.Unrivalled());
            } else {
                requireNoConflict(snapshot.later());
            }
            requireKeysFree(connection, snapshot);
            boolean moved = !isNewest || snapshot.id() != removedAt.getMin();
            commit.run();
            return moved;
        });
        if (removedAt.getCount() > 0) {
            removals.committed(removedAt.getMin(), removedAt.getMax(), overtaken);
        }
    }

    /** DuckLake finds the other conflicts with these. */
    private void requireNoConflict(ConcurrentCommits others) {
        Stream<String> copied =
                guarded.keySet().stream().filter(others::changed).map(guarded::get);
        Stream<String> inserted = keyed.stream()
                .map(each -> each.rows().target().table())
                .filter(table -> others.had(table, ConcurrentCommits.Effect.INSERTED))
                .map(Relation::name);
        others.conflictWith(readWriteSet)
                .or(() -> Stream.concat(copied, inserted).findFirst())
                .ifPresent(name -> {
                    throw concurrentUpdate(name);
                });
    }

    public static SqlException concurrentUpdate(String table) {
        return CommitChecks.tryAgain("Another transaction has changed \"%s\".".formatted(table));
    }
}
