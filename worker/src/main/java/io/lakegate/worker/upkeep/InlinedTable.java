package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What DuckLake needs before and after it moves one table's inlined rows and deletes to files.
 *
 * @param inlined the catalog's tables that hold its rows, the newest last
 * @param hasDeletes whether deletes from its files are inlined
 */
record InlinedTable(
        LakeConnection metadata, long id, String schema, String table, List<String> inlined, boolean hasDeletes) {
    private static final String TABLES = """
            SELECT table_id, schema_name, t.table_name, string_agg(i.table_name, ',' ORDER BY i.schema_version) AS inlined
            FROM {table} t JOIN {schema} s USING (schema_id) LEFT JOIN {inlined_data_tables} i USING (table_id)
            WHERE t.end_snapshot IS NULL AND s.end_snapshot IS NULL GROUP BY ALL ORDER BY table_id""";

    /**
     * DuckLake adds a file's inlined deletes only to a delete file that has not ended. After a rewrite it writes a second
     * one, and old snapshots then have the file's rows twice (duckdb/ducklake#1406).
     */
    private static final String REOPEN = """
            UPDATE {delete_file} SET end_snapshot = NULL WHERE end_snapshot IS NOT NULL AND (data_file_id, end_snapshot) IN (
              SELECT data_file_id, end_snapshot FROM {data_file}
              WHERE table_id = %1$d AND data_file_id IN (SELECT file_id FROM {inlined_delete_%1$d}))""";

    /** The condition for the rows of those snapshots that have inlined some. */
    private static final String SNAPSHOTS = """
            SELECT 'snapshot_id >= ' || min(begin_snapshot) || ' AND snapshot_id IN ('
              || string_agg(DISTINCT begin_snapshot, ',') || ')' FROM (%s)""";

    /** The tables that have something inlined. */
    static List<InlinedTable> due(LakeConnection metadata) {
        List<InlinedTable> due = new ArrayList<>();
        for (List<String> row : metadata.rows(metadata.withTables(TABLES))) {
            List<String> inlined =
                    row.get(3).isEmpty() ? List.of() : List.of(row.get(3).split(","));
            boolean hasDeletes = hasRows(metadata, "ducklake_inlined_delete_" + row.get(0));
            if (hasDeletes || inlined.size() > 1 || inlined.stream().anyMatch(name -> hasRows(metadata, name))) {
                due.add(new InlinedTable(
                        metadata, Long.parseLong(row.get(0)), row.get(1), row.get(2), inlined, hasDeletes));
            }
        }
        return due;
    }

    /** No list names the tables of inlined deletes. */
    private static boolean hasRows(LakeConnection metadata, String name) {
        try {
            return metadata.value("SELECT 1 FROM %s LIMIT 1".formatted(metadata.tableNamed(name)))
                    .isPresent();
        } catch (EngineException e) {
            if (e.is(ErrorKind.CATALOG)) {
                return false;
            }
            throw e;
        }
    }

    /** The further arguments of {@code ducklake_flush_inlined_data}. */
    String arguments() {
        return ", schema_name => %s, table_name => %s".formatted(literal(schema), literal(table));
    }

    /** Before the flush's transaction. Deleted rows that no snapshot has can then no longer fail {@link #check}. */
    void prepare() {
        if (hasDeletes) {
            metadata.change(REOPEN.formatted(id));
        }
        for (String name : inlined) {
            metadata.connection().execute("""
                    DELETE FROM %s i WHERE end_snapshot IS NOT NULL AND NOT EXISTS (
                      FROM %s s WHERE s.snapshot_id >= i.begin_snapshot AND s.snapshot_id < i.end_snapshot)""".formatted(metadata.tableNamed(name), metadata.table("snapshot")));
        }
    }

    /**
     * DuckLake works out where a deleted row has gone in the new files by sorting and partitioning the rows again, as the
     * catalog stores them. If that gives another order, it deletes other rows (duckdb/ducklake#1266, #1385). A file also
     * holds some values less exactly than the catalog, such as a hugeint.
     *
     * <p>Call this in the flush's transaction before the flush, and run what it returns afterwards.
     */
    Runnable check() {
        String name = "%s.%s.%s".formatted(identifier(metadata.alias()), identifier(schema), identifier(table));
        List<List<String>> columns = metadata.rows("DESCRIBE " + name);
        Optional<String> query = inlined.stream()
                .map(rows -> "SELECT begin_snapshot FROM " + metadata.tableNamed(rows))
                .reduce((some, more) -> some + " UNION ALL " + more)
                .flatMap(rows -> metadata.value(SNAPSHOTS.formatted(rows)))
                // Other files need not be read, unless a column of the table's own hides the one that tells them.
                .map(own ->
                        columns.stream().anyMatch(column -> column.getFirst().equalsIgnoreCase("snapshot_id"))
                                ? "true"
                                : own)
                .map(own ->
                        "SELECT concat(count(*), ' ', sum(hash(*COLUMNS(*)))) FROM %s WHERE %s".formatted(name, own));
        if (query.isPresent()
                && columns.stream().anyMatch(column -> column.get(1).contains("TIME_NS"))) {
            throw refusal("DuckDB stops when it writes a time_ns to a file.");
        }
        Optional<String> before = query.flatMap(metadata::value);
        return () -> {
            if (!query.flatMap(metadata::value).equals(before)) {
                throw refusal("DuckLake would change a value, or put other rows in the place of the deleted ones.");
            }
        };
    }

    private SqlException refusal(String reason) {
        return new SqlException(
                        SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "cannot flush the inlined rows of \"%s\"".formatted(table))
                .withDetail(reason)
                .withHint("The rows are safe in the catalog. Deleted ones are no obstacle once they have expired.");
    }

    /**
     * After the commit, takes the emptied tables of earlier versions off DuckLake's list. They are not dropped, since
     * other processes go on reading them (duckdb/ducklake#1305), and only their owner may.
     */
    void finish() {
        for (String name : inlined.subList(0, Math.max(0, inlined.size() - 1))) {
            if (!hasRows(metadata, name)) {
                metadata.connection()
                        .execute("DELETE FROM %s WHERE table_name = %s"
                                .formatted(metadata.table("inlined_data_tables"), literal(name)));
            }
        }
    }
}
