package io.lakegate.worker.staging;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.fragment.Sql;

/** A change with its rows. */
public record StagedRows(RowChange change, RowBuffer rows) {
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
                throw SqlException.unsupported("changing a row of \"%s\" twice in one statement"
                                .formatted(target().table().name()))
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

    private Sql insertion(Sql query) {
        Sql columns = Sql.names(target().table().columnNames());
        return Sql.of("INSERT INTO $1 ($2) SELECT $2 FROM ($3)", target().sql(), columns, query);
    }
}
