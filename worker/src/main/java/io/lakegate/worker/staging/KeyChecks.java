package io.lakegate.worker.staging;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Looks for buffered rows whose keys are taken. Each search is a join, so DuckLake skips the files that cannot match.
 *
 * @param staged rows with the table's columns
 */
public record KeyChecks(Connection connection, StagedRows staged) {
    private static final Sql NUMBER = Sql.name("@row");

    /** @param row its place among the buffered rows, from 0 */
    public record Violation(long row, SqlException error) {}

    /**
     * The first row whose key is in one of these places, or in a row before it.
     *
     * @param places tables or subqueries that together have the table's rows. Unless the buffered rows are all inserted,
     *     they also have the columns that a {@link Locator} reads
     */
    public Optional<Violation> first(List<UniqueKey> keys, List<Sql> places) {
        return first(keys, key -> {
            List<Sql> searches = new ArrayList<>();
            places.forEach(place -> searches.add(remaining(key, place)));
            if (staged.rows().size() > 1) {
                Sql firsts = Sql.of("SELECT $1, min($2) AS _first FROM ($3)", key.names(), NUMBER, newKeys(key));
                Sql repeated = Sql.of("$1 GROUP BY $2 HAVING count(*) > 1", firsts, key.names());
                searches.add(matching(key, repeated, Sql.of("WHERE $1 > _first", NUMBER)));
            }
            return Sql.join(" UNION ALL ", searches);
        });
    }

    /** The first row whose key one of these others has. */
    public Optional<Violation> firstAmong(Sql others) {
        return first(staged.target().keys(), key -> among(key, others));
    }

    /** For rows that have been written: the first whose key the table now has twice. */
    public Optional<Violation> firstRepeated() {
        return first(staged.target().keys(), key -> {
            Sql found = Sql.of(
                    "($1) AS _old SEMI JOIN ($2) AS _new ON $3",
                    key.of(staged.target().sql()),
                    newKeys(key),
                    key.matches());
            return matching(
                    key, Sql.of("SELECT $1 FROM $2 GROUP BY ALL HAVING count(*) > 1", key.names(), found), Sql.empty());
        });
    }

    private Optional<Violation> first(List<UniqueKey> keys, Function<UniqueKey, Sql> search) {
        Violation first = null;
        for (UniqueKey key : keys) {
            long row = connection
                    .query("SELECT min($1) FROM ($2)", NUMBER, search.apply(key))
                    .number()
                    .orElse(Long.MAX_VALUE);
            if (row < (first == null ? Long.MAX_VALUE : first.row())) {
                first = new Violation(row, error(key, row));
            }
        }
        return Optional.ofNullable(first);
    }

    private Sql among(UniqueKey key, Sql rows) {
        return matching(key, key.of(rows), Sql.empty());
    }

    /** The numbers of the rows whose keys are among these others. */
    private Sql matching(UniqueKey key, Sql others, Sql rest) {
        Sql joined = Sql.of("($1) AS _new JOIN ($2) AS _old ON $3", newKeys(key), others, key.matches());
        return Sql.of("SELECT $1 FROM $2 $3", NUMBER, joined, rest);
    }

    private Sql newKeys(UniqueKey key) {
        Sql keys = key.of(numbered(staged.rows()), NUMBER);
        return staged.change().onlyInserts()
                ? keys
                : Sql.of("$1 AND $2 <> $3", keys, RowChange.ACTION, RowChange.Action.DELETE);
    }

    /** A row of the table that the statement updates or deletes gives up its key. */
    private Sql remaining(UniqueKey key, Sql place) {
        ChangedTable target = staged.target();
        if (staged.change().onlyInserts()) {
            return among(key, place);
        }
        Locator locator = Locator.of(target.table(), ChangedTable.ROW);
        Sql gone =
                Sql.of("SELECT $1 FROM ($2)", locator.identity(), staged.rows().query());
        Sql remaining = Sql.of("ANTI JOIN ($1) AS _gone USING ($2)", gone, locator.identity());
        return matching(key, key.of(place, locator.selectList()), remaining);
    }

    private static Sql numbered(RowBuffer rows) {
        return Sql.of("(SELECT *, row_number() OVER () - 1 AS $1 FROM ($2))", NUMBER, rows.query());
    }

    private SqlException error(UniqueKey key, long row) {
        String values = text(connection, staged.rows(), row, key.text().get());
        return UniqueKey.violation(staged.target().table(), key.name(), key.label(), values);
    }

    /** Computes a text for a message from one of the rows. */
    public static String text(Connection connection, RowBuffer rows, long row, Sql text) {
        Sql from = Sql.of("$1 AS $2 WHERE $3 = $4", numbered(rows), ChangedTable.ROW, NUMBER, Sql.number(row));
        return connection.query("SELECT $1 FROM $2", text, from).text().orElseThrow();
    }
}
