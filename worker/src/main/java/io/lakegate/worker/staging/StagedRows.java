package io.lakegate.worker.staging;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.fragment.Sql;

/** A change with its rows. */
public record StagedRows(RowChange change, RowBuffer rows) {
    public KeyChecks keyChecks(Connection connection) {
        return new KeyChecks(connection, change.target(), rows.query(), !change.onlyInserts());
    }

    /** @param rebuilt whether the rows were read by an earlier transaction of DuckDB's, whose files had other names */
    public void apply(Connection connection, boolean rebuilt) {
        if (change.onlyInserts()) {
            insert(connection, change.target(), rows.query());
            return;
        }
        ChangedTable target = change.target();
        Locator locator = Locator.of(target.table(), Sql.of(ChangedTable.ROW));
        for (RowChange.Action action : change.actions()) {
            Sql read =
                    Sql.of("($1) WHERE $2 = $3", Sql.unchecked(rows.query()), Sql.of(RowChange.ACTION), action.sql());
            Sql chosen = rebuilt && action != RowChange.Action.INSERT
                    ? Sql.of(
                            "($1)",
                            locator.relocated(
                                    Sql.of("FROM $1", read),
                                    Sql.of("$1 AS $2", target.sql(), Sql.of(ChangedTable.ROW))))
                    : read;
            long expected = change.actions().size() == 1
                    ? rows.size()
                    : run(connection, Sql.of("SELECT count(*) FROM $1", read));
            long done = expected == 0
                    ? 0
                    : switch (action) {
                        case INSERT ->
                            insert(
                                    connection,
                                    target,
                                    Sql.of("SELECT * FROM $1", chosen).text());
                        case DELETE ->
                            run(
                                    connection,
                                    Sql.of(
                                            "DELETE FROM $1 AS $2 USING (SELECT DISTINCT $3 FROM $4) AS _held WHERE $5",
                                            target.sql(),
                                            Sql.of(ChangedTable.ROW),
                                            Sql.of(Locator.NAMES),
                                            chosen,
                                            locator.matches("_held")));
                        case UPDATE ->
                            run(
                                    connection,
                                    Sql.of(
                                            "UPDATE $1 AS $2 SET $3 FROM (SELECT * FROM $4) AS _held WHERE $5",
                                            target.sql(),
                                            Sql.of(ChangedTable.ROW),
                                            Sql.list(change.assigned().stream()
                                                    .map(name -> Sql.of("$1 = _held.$1", Sql.name(name)))
                                                    .toList()),
                                            chosen,
                                            locator.matches("_held")));
                    };
            if (done != expected) {
                throw new SqlException(
                                SqlState.FEATURE_NOT_SUPPORTED,
                                "changing a row of \"%s\" twice in one statement is not supported"
                                        .formatted(target.table().name()))
                        .withDetail(
                                "The statement chose %d rows, and then found %d of them.".formatted(expected, done));
            }
        }
    }

    public static long insert(Connection connection, ChangedTable target, String rows) {
        return run(
                connection,
                Sql.of(
                        "INSERT INTO $1 ($2) SELECT $2 FROM ($3)",
                        target.sql(),
                        Sql.list(target.columns()),
                        Sql.unchecked(rows)));
    }

    private static long run(Connection connection, Sql statement) {
        try (Prepared prepared = connection.prepare(statement.text());
                Result result = prepared.start()) {
            return result.count();
        }
    }
}
