package io.lakegate.worker.remedy;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps wrong table-wide bounds out of each commit, for a plain DuckDB, which filters by them and takes them for a
 * column's minimum and maximum.
 *
 * <p>DuckLake stores an unknown bound as NULL, and reads that back as "no values yet", so the next insert's bounds
 * become the table's. The only lasting way to say "unknown" is for the column to have no row of statistics, which no
 * later insert adds. So a commit that leaves a row in doubt also retires it. The row is moved to a column id that no
 * column has, and not deleted, because DuckDB 1.5.2 and 1.5.3 cannot read a lake in which a table has none.
 */
public final class TableBounds {

    /** A plain DuckDB would copy a placeholder into its next commit, which would fail. Added files may lack a column. */
    private static final String UNKNOWN = """
            table_id IN ($1) AND (min_value IS NULL OR max_value IS NULL OR min_value LIKE '%{%' OR max_value LIKE '%{%'
            OR table_id IN (SELECT table_id FROM {METADATA_CATALOG}.ducklake_data_file
              WHERE table_id IN ($1) AND begin_snapshot = {SNAPSHOT_ID} AND mapping_id IS NOT NULL))""";

    /** The column has had another type, or some file was written without it. */
    private static final String REDEFINED = """
            table_id = $1 AND (column_id IN (SELECT column_id FROM {METADATA_CATALOG}.ducklake_column
              WHERE table_id = $1 GROUP BY column_id HAVING min(column_type) <> max(column_type))
            OR column_id NOT IN (SELECT column_id FROM {METADATA_CATALOG}.ducklake_file_column_stats
              WHERE table_id = $1 GROUP BY column_id
              HAVING count(*) >= (SELECT count(*) FROM {METADATA_CATALOG}.ducklake_data_file WHERE table_id = $1)))""";

    private TableBounds() {}

    /**
     * The SQL to end a commit with, given its statement that lists its changes. A name that looks like a change can
     * only have more rows retired than need be.
     */
    static Sql guard(ChangeList changes) {
        List<Sql> doubtful = new ArrayList<>();
        List<Long> inserted = changes.tables("inserted_into_table");
        if (!inserted.isEmpty()) {
            doubtful.add(Sql.of(UNKNOWN, Sql.list(inserted, Sql::number)));
        }
        // A rewrite narrows the bounds that old snapshots still need (duckdb/ducklake#1378). Inlined rows leave their
        // bounds behind when their own transaction deletes them.
        changes.tables("rewrite_delete", "inlined_insert")
                .forEach(table -> doubtful.add(Sql.of("table_id = $1", number(table))));
        changes.tables("altered_table").forEach(table -> doubtful.add(Sql.of(REDEFINED, number(table))));
        // A table that is altered in the transaction that creates it is not listed as altered.
        if (changes.statement().contains("created_table:")) {
            inserted.forEach(table -> doubtful.add(Sql.of(REDEFINED, number(table))));
        }
        return Sql.join("", doubtful, TableBounds::retire);
    }

    static Sql retire(Sql condition) {
        return retire(Sql.of("{METADATA_CATALOG}.ducklake_table_column_stats"), condition);
    }

    public static Sql retire(Sql statistics, Sql condition) {
        return Sql.of("""
                UPDATE $1 SET column_id = column_id + 1000000000, contains_null = NULL, contains_nan = NULL,
                min_value = NULL, max_value = NULL, extra_stats = NULL WHERE column_id < 1000000000 AND $2;""", statistics, condition);
    }
}
