package io.lakegate.worker.staging;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A change with its rows. */
public record StagedRows(RowChange change, RowBuffer rows) {
    public static final long MOST_CHANGED = 250_000;

    private static final Sql CHOSEN = Sql.name("_chosen");

    public ChangedTable target() {
        return change.target();
    }

    public boolean hasSameTable(StagedRows other) {
        return target().table().oid() == other.target().table().oid();
    }

    /** Whether the others' rows can be added to these. */
    public boolean canAppend(StagedRows other) {
        return hasSameTable(other) && rows.columns().equals(other.rows().columns());
    }

    /** Whether they are too many for a write set. */
    public boolean isLarge() {
        return rows.hasSpilled()
                || rows.bytes() > TableChanges.MOST_BYTES
                || (!change.onlyInserts() && rows.size() > MOST_CHANGED);
    }

    /** Whether the rows that it replaces can be changed without a lock on all of the table's. */
    public boolean suitsWriteSet() {
        return !isLarge()
                && !changes(RowKind.UNKNOWN)
                && !(changes(RowKind.WRITTEN) && changes(RowKind.NUMBERED, RowKind.PENDING, RowKind.PLACED));
    }

    /** For all the changes of one statement. Those that DuckDB is given at once are counted there. */
    public static void requireEachRowOnce(List<StagedRows> all) {
        for (StagedRows staged : all) {
            long[] ids = all.stream()
                    .filter(other -> staged.hasSameTable(other) && !other.isLarge())
                    .flatMapToLong(other -> LongStream.of(other.ids()))
                    .filter(id -> RowKind.of(id) != RowKind.WRITTEN && RowKind.of(id) != RowKind.UNKNOWN)
                    .sorted()
                    .toArray();
            if (IntStream.range(1, ids.length).anyMatch(i -> ids[i] == ids[i - 1])) {
                throw staged.changedTwice();
            }
        }
    }

    private SqlException changedTwice() {
        return SqlException.unsupported("changing a row of \"%s\" twice in one statement"
                .formatted(target().table().name()));
    }

    /** Those of the rows that it updates or deletes. It must not be {@linkplain #isLarge large}. */
    public long[] ids() {
        return change.onlyInserts() ? new long[0] : rows.integers(rows.indexOf(Locator.ID_NAME));
    }

    /** Whether it updates or deletes a row of one of these kinds. */
    public boolean changes(RowKind... kinds) {
        List<RowKind> wanted = List.of(kinds);
        return LongStream.of(ids()).anyMatch(id -> wanted.contains(RowKind.of(id)));
    }

    /** @param rebuilt whether the rows were read by an earlier transaction of DuckDB's, whose files had other names */
    public void apply(Connection connection, boolean rebuilt) {
        if (change.onlyInserts()) {
            connection.count(insertion(rows.query()));
            return;
        }
        for (RowChange.Action action : change.actions()) {
            Sql chosen = Sql.of("SELECT * FROM ($1) WHERE $2 = $3", rows.query(), RowChange.ACTION, action);
            long expected = change.actions().size() == 1
                    ? rows.size()
                    : connection.count(Sql.of("SELECT count(*) FROM ($1)", chosen));
            long done = expected == 0 ? 0 : connection.count(statement(action, chosen, rebuilt));
            if (done != expected) {
                throw changedTwice()
                        .withDetail(
                                "The statement chose %d rows, and then found %d of them.".formatted(expected, done));
            }
        }
    }

    private Sql statement(RowChange.Action action, Sql chosen, boolean rebuilt) {
        Locator locator = Locator.of(target().table(), ChangedTable.ROW);
        Sql table = Sql.of("$1 AS $2", target().sql(), ChangedTable.ROW);
        Sql located = rebuilt ? locator.relocated(chosen, table) : chosen;
        Sql where = Sql.of("AS $1 WHERE $2", CHOSEN, locator.matches(CHOSEN));
        return switch (action) {
            case INSERT -> insertion(chosen);
            case DELETE ->
                Sql.of("DELETE FROM $1 USING (SELECT DISTINCT $2 FROM ($3)) $4", table, Locator.NAMES, located, where);
            case UPDATE -> {
                Sql values = Sql.list(change.assigned(), name -> Sql.of("$1 = $2.$1", Sql.name(name), CHOSEN));
                yield Sql.of("UPDATE $1 SET $2 FROM ($3) $4", table, values, located, where);
            }
        };
    }

    Sql insertion(Sql query) {
        Sql columns = Sql.names(target().table().columnNames());
        return Sql.of("INSERT INTO $1 ($2) SELECT $2 FROM ($3)", target().sql(), columns, query);
    }
}
