package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;

/**
 * A call that merges or rewrites one table's files.
 *
 * @param name the table's, for the log
 * @param options the function's further arguments, each after a comma
 */
record Compaction(long tableId, String name, String function, Sql options) {
    static final String MERGE = "merge_adjacent_files";
    static final String REWRITE = "rewrite_data_files";

    /** DuckLake heeds auto_compact too, but as it was at the attach, and another worker may have set it since. */
    private static final String TABLES = """
            SELECT table_id, schema_name || '.' || table_name AS name FROM {table} t JOIN {schema} s USING (schema_id)
            WHERE t.end_snapshot IS NULL AND s.end_snapshot IS NULL AND 'true' = coalesce((
              SELECT arg_max(value, coalesce(scope, '')) FROM {metadata} WHERE key = 'auto_compact'
                AND (scope IS NULL OR (scope = 'schema' AND scope_id = s.schema_id)
                  OR (scope = 'table' AND scope_id = t.table_id))), 'true')""";

    /** DuckLake joins only files that have the same partition and version of the table's columns. */
    private static final String FILES = """
            SELECT table_id, data_file_id, record_count, file_size_bytes AS bytes, partition_id,
              (SELECT list(partition_value ORDER BY partition_key_index) FROM {file_partition_value} p
               WHERE p.table_id IN ($1) AND p.data_file_id = f.data_file_id) AS part,
              (SELECT max(v.begin_snapshot) FROM {schema_versions} v
               WHERE v.table_id = f.table_id AND v.begin_snapshot <= f.begin_snapshot) AS version
            FROM {data_file} f WHERE table_id IN ($1) AND end_snapshot IS NULL""";

    /** A query for the present files of these tables. */
    static Sql files(LakeConnection lake, Sql tableIds) {
        return lake.sql(FILES, tableIds);
    }

    /** A query for the table_id and name of each table that may be compacted. */
    static Sql tables(LakeConnection lake) {
        return lake.sql(TABLES);
    }

    /** Returns how many files it has replaced. The table is locked by now, and may have been renamed or dropped. */
    long run(LakeConnection lake) {
        Rows names = lake.query("""
                SELECT table_name, schema_name FROM {table} t JOIN {schema} s USING (schema_id)
                WHERE table_id = $1 AND t.end_snapshot IS NULL AND s.end_snapshot IS NULL""", number(tableId));
        if (names.isEmpty()) {
            return 0;
        }
        Row now = names.getFirst();
        Sql table = Sql.of("$1, $2, schema => $3", lake.alias(), literal(now.text(0)), literal(now.text(1)));
        return lake.query("SELECT sum(files_processed) FROM ducklake_$1($2$3)", Sql.word(function), table, options)
                .number()
                .orElse(0L);
    }
}
