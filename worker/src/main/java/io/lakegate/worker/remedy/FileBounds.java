package io.lakegate.worker.remedy;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Keeps the upper bound of a float out of the catalog if its file may hold NaN, for a plain DuckDB. That prunes
 * {@code x <> 2} and {@code ORDER BY x DESC LIMIT 1} by a bound which leaves NaN out (duckdb/ducklake#1264). The Parquet
 * writer also says whether a file has NaN from its last row group alone.
 */
public final class FileBounds {

    private static final String FILES = "{METADATA_CATALOG}.ducklake_file_column_stats";

    /** The table says that it has no NaN, though a file does not. */
    private static final String TOO_SURE = "table_id = $1 AND NOT CAST(contains_nan AS BOOLEAN) AND column_id IN"
            + " (SELECT column_id FROM " + FILES + " WHERE table_id = $1 AND contains_nan IS NULL)";

    private final Set<Long> withFloats = ConcurrentHashMap.newKeySet();

    /** Must be told before a session writes to the table. Inserts into other tables then cost nothing. */
    public void noteFloats(long table) {
        withFloats.add(table);
    }

    /** As {@link TableBounds#guard}. */
    Sql guard(ChangeList changes) {
        boolean defines = Stream.of("created_table:", "altered_table:").anyMatch(changes.statement()::contains);
        List<Long> tables = new ArrayList<>(changes.tables("inserted_into_table"));
        tables.removeIf(table -> !defines && !withFloats.contains(table));
        tables.addAll(changes.tables("merge_adjacent", "rewrite_delete", "inline_flush"));
        Sql options = Sql.of("{METADATA_CATALOG}.ducklake_metadata");
        return Sql.join("", tables, table -> {
            Sql ofFiles = forget(Sql.of(FILES), options, Sql.of("table_id = $1", number(table)));
            return Sql.concat(ofFiles, TableBounds.retire(Sql.of(TOO_SURE, number(table))));
        });
    }

    /**
     * Takes the catalog's tables of files' statistics and of options. DuckDB starts a second row group only past half the
     * size of one.
     */
    public static Sql forget(Sql statistics, Sql options, Sql condition) {
        return Sql.of("""
                UPDATE $1 SET max_value = NULL, contains_nan = CASE WHEN CAST(contains_nan AS BOOLEAN) THEN contains_nan END
                WHERE $3 AND contains_nan IS NOT NULL AND CASE WHEN CAST(contains_nan AS BOOLEAN) THEN max_value IS NOT NULL
                  ELSE value_count + null_count > (SELECT CASE WHEN count(*) = 0 THEN 61440 ELSE 1024 END
                    FROM $2 WHERE key LIKE 'parquet_row_group_size%') END;""", statistics, options, condition);
    }
}
