package io.lakegate.worker.staging;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks for held rows whose keys are taken. Each search is a join, so DuckLake skips the files that cannot match. */
public final class KeyChecks {
    /** @param row its place among the held rows, from 0 */
    public record Violation(long row, SqlException error) {}

    private final Connection connection;
    private final ChangedTable target;
    private final String rows;
    private final boolean mixed;

    /**
     * @param rows a query with the table's columns
     * @param mixed whether they are not all inserted, and so have an action and a locator too
     */
    public KeyChecks(Connection connection, ChangedTable target, String rows, boolean mixed) {
        this.connection = connection;
        this.target = target;
        this.rows = "(SELECT *, row_number() OVER () - 1 AS \"@row\" FROM (%s))".formatted(rows);
        this.mixed = mixed;
    }

    /**
     * The first row whose key the table has, or one of the earlier rows, or a row before it.
     *
     * @param earlier queries for rows that are on their way to the table
     * @param several false if there is only one row
     */
    public Optional<Violation> first(List<UniqueKey> keys, List<String> earlier, boolean several) {
        Violation first = null;
        for (UniqueKey key : keys) {
            List<Sql> searches = new ArrayList<>(List.of(inTable(key, mixed)));
            earlier.forEach(query -> searches.add(Sql.of(
                    "SELECT \"@row\" FROM $1 JOIN (SELECT $2 FROM ($3) AS $4 WHERE $5) AS _old ON $6",
                    fresh(key),
                    key.selectList(),
                    Sql.unchecked(query),
                    Sql.of(ChangedTable.ROW),
                    key.applies(),
                    key.equal("_new", "_old"))));
            if (several) {
                searches.add(Sql.of(
                        "SELECT \"@row\" FROM $1 JOIN (SELECT $2, min(\"@row\") AS _first FROM $1 GROUP BY $2"
                                + " HAVING count(*) > 1) AS _old ON $3 WHERE \"@row\" > _first",
                        fresh(key),
                        key.names(),
                        key.equal("_new", "_old")));
            }
            String row = cell(Sql.of("SELECT min(\"@row\")::VARCHAR FROM ($1)", Sql.join(" UNION ALL ", searches)));
            if (row != null && (first == null || Long.parseLong(row) < first.row())) {
                first = new Violation(Long.parseLong(row), error(key, Long.parseLong(row)));
            }
        }
        return Optional.ofNullable(first);
    }

    /** Whether the table has any of the rows' keys, in whatever row. */
    public boolean anyTaken() {
        return target.keys().stream()
                .anyMatch(key -> cell(Sql.of("SELECT min(\"@row\")::VARCHAR FROM ($1)", inTable(key, false))) != null);
    }

    private Sql fresh(UniqueKey key) {
        Sql kept =
                mixed ? Sql.of(" AND $1 <> $2", Sql.of(RowChange.ACTION), RowChange.Action.DELETE.sql()) : Sql.empty();
        return Sql.of(
                "(SELECT \"@row\", $1 FROM $2 AS $3 WHERE $4$5) AS _new",
                key.selectList(),
                Sql.unchecked(rows),
                Sql.of(ChangedTable.ROW),
                key.applies(),
                kept);
    }

    private Sql inTable(UniqueKey key, boolean butReplaced) {
        String join = "SELECT \"@row\" FROM $1 JOIN (SELECT $2$3 FROM $4 AS $5 WHERE $6) AS _old ON $7$8";
        Sql located = butReplaced
                ? Sql.of(
                        ", $1",
                        Locator.of(target.table(), Sql.of(ChangedTable.ROW)).selectList())
                : Sql.empty();
        Sql replaced = butReplaced
                ? Sql.of(
                        " ANTI JOIN (SELECT $1 FROM $2) AS _gone USING ($1)",
                        Sql.unchecked(Locator.of(target.table(), Sql.of(ChangedTable.ROW))
                                .identity()),
                        Sql.unchecked(rows))
                : Sql.empty();
        return Sql.of(
                join,
                fresh(key),
                key.selectList(),
                located,
                target.sql(),
                Sql.of(ChangedTable.ROW),
                key.applies(),
                key.equal("_new", "_old"),
                replaced);
    }

    private SqlException error(UniqueKey key, long row) {
        return new SqlException(
                        SqlState.UNIQUE_VIOLATION,
                        "duplicate key value violates unique constraint \"%s\"".formatted(key.name()))
                .withDetail("Key (%s)=(%s) already exists."
                        .formatted(key.label(), text(key.text().get(), row)))
                .with(SqlException.Field.SCHEMA, target.table().schema())
                .with(SqlException.Field.TABLE, target.table().name())
                .with(SqlException.Field.CONSTRAINT, key.name());
    }

    /** A text that is computed from one of the rows. */
    public String text(Sql text, long row) {
        return requireNonNull(cell(Sql.of(
                "SELECT $1 FROM $2 AS $3 WHERE \"@row\" = $4",
                text,
                Sql.unchecked(rows),
                Sql.of(ChangedTable.ROW),
                Sql.number(row))));
    }

    private @Nullable String cell(Sql query) {
        return connection.rows(query.text()).getFirst().getFirst();
    }
}
