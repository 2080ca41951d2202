package io.lakegate.worker.staging;

import static java.util.Objects.requireNonNull;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowChange.Action;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/** Works out which rows and keys a staged write must lock before its changes count. */
public record NeededLocks(Connection connection, RowBuffers buffers, StagedRows staged) {
    /** Beyond this, a lock also covers the smallest gaps between its values. */
    public static final int MOST_RANGES = 100_000;

    /** An insert of more rows is a load. */
    private static final int MOST_INSERTED = 10_000;

    /** Of the rows with these ids, the ones that others can see. */
    public static Lock ofRows(Relation table, LockMode mode, long... ids) {
        long[] shared =
                LongStream.of(ids).filter(id -> RowKind.of(id).isShared()).toArray();
        return new Lock(Space.ROWS, table.oid(), mode, Ranges.of(shared).coarsened(MOST_RANGES));
    }

    /** For a large change, the caller has locked all the rows. */
    public List<Lock> all() {
        RowChange change = staged.change();
        List<UniqueKey> keys = staged.target().keys();
        boolean isLoad = change.onlyInserts() && staged.rows().size() > MOST_INSERTED;
        if (staged.isLarge() || (isLoad && change.settled().isEmpty())) {
            // Loads must be able to run side by side, so theirs are compared at the commit. ON CONFLICT may not fail
            // there.
            return keys.stream()
                    .filter(key -> change.settled().contains(key.name()))
                    .map(key -> ofKey(key, Ranges.ALL))
                    .toList();
        }
        List<Lock> locks = new ArrayList<>();
        boolean onlyDeletes = change.actions().equals(Set.of(Action.DELETE));
        if (!change.onlyInserts()) {
            locks.add(ofRows(table(), onlyDeletes ? LockMode.FOR_UPDATE : LockMode.FOR_NO_KEY_UPDATE, staged.ids()));
        }
        boolean keepsKeys =
                change.uncheckedKeys().isEmpty() && !change.actions().contains(Action.DELETE);
        if ((change.onlyInserts() || onlyDeletes || keepsKeys)
                && keys.stream().allMatch(key -> key.isInteger() && !key.nullsEqual())) {
            RowBuffer rows = staged.rows();
            keys.forEach(key ->
                    locks.add(ofKey(key, Ranges.of(rows.integers(rows.indexOf(requireNonNull(key.column())))))));
        } else {
            try (RowBuffer found = buffers.fill(connection, keyChanges(keys))) {
                locks.add(ofRows(table(), LockMode.FOR_UPDATE, found.integers(0)));
                for (int i = 0; i < keys.size(); i++) {
                    locks.add(ofKey(
                            keys.get(i),
                            Ranges.of(found.integers(2 * i + 1)).union(Ranges.of(found.integers(2 * i + 2)))));
                }
            }
        }
        return locks;
    }

    private Relation table() {
        return staged.target().table();
    }

    private Lock ofKey(UniqueKey key, Ranges points) {
        long object = table().oid() << Integer.SIZE
                | Integer.toUnsignedLong(key.name().hashCode());
        return new Lock(Space.KEYS, object, LockMode.EXCLUSIVE, points.coarsened(MOST_RANGES));
    }

    /** The id of each row that goes or changes a key, and for each key the value that it takes and the one it gives up. */
    private Sql keyChanges(List<UniqueKey> keys) {
        RowChange change = staged.change();
        Sql rows = staged.rows().query();
        if (change.onlyInserts()) {
            Sql points = Sql.list(keys, key -> Sql.of("$1, CAST(NULL AS BIGINT)", key.lockPoint()));
            return Sql.of("SELECT CAST(NULL AS BIGINT), $1 FROM ($2) AS $3", points, rows, ChangedTable.ROW);
        }
        List<Sql> taken = new ArrayList<>(List.of(Sql.of("*")));
        List<Sql> given = new ArrayList<>(taken);
        List<Sql> differing = new ArrayList<>(List.of(Locator.ID));
        List<Sql> tests = new ArrayList<>(List.of(Sql.of("$1 = $2", RowChange.ACTION, Action.DELETE)));
        for (UniqueKey key : keys) {
            Sql after = Sql.name("@after" + taken.size());
            Sql before = Sql.name("@before" + taken.size());
            taken.add(Sql.of(
                    "CASE WHEN $1 <> $2 THEN $3 END AS $4", RowChange.ACTION, Action.DELETE, key.lockPoint(), after));
            given.add(Sql.of(
                    "CASE WHEN $1 <> $2 THEN $3 END AS $4", RowChange.ACTION, Action.INSERT, key.lockPoint(), before));
            tests.add(Sql.of("$1 IS DISTINCT FROM $2", after, before));
            differing.add(Sql.of("CASE WHEN $1 THEN $2 END, CASE WHEN $1 THEN $3 END", tests.getLast(), after, before));
        }
        rows = Sql.of("SELECT $1 FROM ($2) AS $3", Sql.list(taken), rows, ChangedTable.ROW);
        if (!change.assigned().isEmpty()) {
            Sql olds =
                    Sql.list(change.assigned(), column -> Sql.of("$1 AS $2", RowChange.old(column), Sql.name(column)));
            rows = Sql.of("SELECT * REPLACE ($1) FROM ($2)", olds, rows);
        }
        rows = Sql.of("SELECT $1 FROM ($2) AS $3", Sql.list(given), rows, ChangedTable.ROW);
        return Sql.of("SELECT $1 FROM ($2) WHERE $3", Sql.list(differing), rows, Sql.join(" OR ", tests));
    }
}
