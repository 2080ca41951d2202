package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * What DuckLake needs before and after it moves one table's inlined rows and deletes to files.
 *
 * @param inlined the catalog's tables that hold its rows, the newest last
 * @param hasDeletes whether deletes from its files are inlined
 */
record InlinedTable(
        LakeConnection lake, long id, String schema, String table, List<String> inlined, boolean hasDeletes) {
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
              WHERE table_id = $1 AND data_file_id IN (SELECT file_id FROM $2))""";

    /** The tables that have something inlined. */
    static List<InlinedTable> due(LakeConnection lake) {
        List<InlinedTable> due = new ArrayList<>();
        for (Row row : lake.query(TABLES)) {
            List<String> inlined =
                    row.isNull(3) ? List.of() : List.of(row.text(3).split(","));
            boolean hasDeletes = hasRows(lake, deletesOf(row.number(0)));
            if (hasDeletes || inlined.size() > 1 || inlined.stream().anyMatch(name -> hasRows(lake, name))) {
                due.add(new InlinedTable(lake, row.number(0), row.text(1), row.text(2), inlined, hasDeletes));
            }
        }
        return due;
    }

    private static String deletesOf(long table) {
        return "ducklake_inlined_delete_" + table;
    }

    /** No list names the tables of inlined deletes. */
    private static boolean hasRows(LakeConnection lake, String name) {
        Sql anyRow = Sql.of("SELECT 1 FROM $1 LIMIT 1", lake.metadata().table(name));
        try {
            return lake.query(anyRow).exists();
        } catch (EngineException e) {
            e.rethrowUnless(ErrorKind.CATALOG);
            return false;
        }
    }

    /** The further arguments of {@code ducklake_flush_inlined_data}. */
    Sql arguments() {
        return Sql.of(", schema_name => $1, table_name => $2", literal(schema), literal(table));
    }

    /** Before the flush's transaction. Deleted rows that no snapshot has can then no longer fail {@link #check}. */
    void prepare() {
        if (hasDeletes) {
            lake.change(lake.sql(REOPEN, number(id), lake.metadata().table(deletesOf(id))));
        }
        for (String name : inlined) {
            lake.execute("""
                    DELETE FROM $1 i WHERE end_snapshot IS NOT NULL AND NOT EXISTS (
                      FROM {snapshot} s WHERE s.snapshot_id >= i.begin_snapshot AND s.snapshot_id < i.end_snapshot)""", lake.metadata().table(name));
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
        Sql name = lake.table(schema, table);
        Rows columns = lake.query("DESCRIBE $1", name);
        List<Sql> tables = inlined.stream().map(lake.metadata()::table).toList();
        Sql rows = Sql.join(" UNION ALL ", tables, each -> Sql.of("SELECT begin_snapshot FROM $1", each));
        List<Long> snapshots = inlined.isEmpty()
                ? List.of()
                : lake.query("SELECT DISTINCT begin_snapshot FROM ($1)", rows).numbers();
        if (snapshots.isEmpty()) {
            return () -> {};
        }
        if (columns.stream().anyMatch(column -> column.text(1).contains("TIME_NS"))) {
            throw refusal("DuckDB stops when it writes a time_ns to a file.");
        }
        // Other files need not be read, unless a column of the table's own hides the one that tells them.
        Sql first = number(Collections.min(snapshots));
        Sql own = columns.texts().stream().anyMatch("snapshot_id"::equalsIgnoreCase)
                ? Sql.bool(true)
                : Sql.of("snapshot_id >= $1 AND snapshot_id IN ($2)", first, Sql.list(snapshots, Sql::number));
        Sql checksum = Sql.of("SELECT concat(count(*), ' ', sum(hash(*COLUMNS(*)))) FROM $1 WHERE $2", name, own);
        Rows before = lake.query(checksum);
        return () -> {
            if (!lake.query(checksum).equals(before)) {
                throw refusal("DuckLake would change a value, or put other rows in the place of the deleted ones.");
            }
        };
    }

    private SqlException refusal(String reason) {
        return SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                .error("cannot flush the inlined rows of \"%s\"", table)
                .withDetail(reason)
                .withHint("The rows are safe in the catalog. Deleted ones are no obstacle once they have expired.");
    }

    /**
     * After the commit, takes the emptied tables of earlier versions off DuckLake's list. They are not dropped, since
     * other processes go on reading them (duckdb/ducklake#1305), and only their owner may.
     */
    void finish() {
        for (String name : inlined.subList(0, Math.max(0, inlined.size() - 1))) {
            if (!hasRows(lake, name)) {
                lake.execute("DELETE FROM {inlined_data_tables} WHERE table_name = $1", literal(name));
            }
        }
    }
}
