package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.Collection;
import java.util.List;

/**
 * A table's files within one range of sizes. Only files of like size are merged, and only many at a time, so a row is
 * written again a few times in all, however large the table grows.
 *
 * @param level 0 for the smallest files. The bound of each level is eight times that of the one before
 * @param tableFiles how many files the table has to merge, in all its tiers
 */
record SizeTier(long tableId, String schema, String table, int level, long tableFiles) {
    /** A table with fewer files to merge is left as it was written. */
    static final int FILES_WORTH_A_MERGE = 64;

    private static final long FIRST_BOUND = 64 << 10;
    private static final int GROWTH = 8;

    /**
     * DuckLake joins only files that have no deletes, and have the same partition and version of the table's columns.
     * It heeds auto_compact too, but as it was at the attach, and another worker may have set it since.
     */
    private static final String DUE = """
            WITH files AS (
                SELECT table_id, partition_id,
                    (file_size_bytes >= $2)::INT + (file_size_bytes >= $3)::INT AS level,
                    (SELECT list(partition_value ORDER BY partition_key_index) FROM {file_partition_value} p
                        WHERE p.table_id IN ($1) AND p.data_file_id = f.data_file_id) AS part,
                    (SELECT max(v.begin_snapshot) FROM {schema_versions} v
                        WHERE v.table_id = f.table_id AND v.begin_snapshot <= f.begin_snapshot) AS version
                FROM {data_file} f
                WHERE table_id IN ($1) AND end_snapshot IS NULL AND file_size_bytes < $4
                    AND data_file_id NOT IN (SELECT data_file_id FROM {delete_file} WHERE table_id IN ($1))),
            alike AS (
                SELECT table_id, level, count(*) AS files FROM files
                GROUP BY table_id, level, partition_id, part, version HAVING count(*) >= $5)
            SELECT table_id, schema_name, table_name, level, sum(sum(files)) OVER (PARTITION BY table_id) AS total
            FROM alike JOIN {table} t USING (table_id) JOIN {schema} s USING (schema_id)
            WHERE t.end_snapshot IS NULL AND s.end_snapshot IS NULL AND 'true' = coalesce((
                SELECT arg_max(value, coalesce(scope, '')) FROM {metadata}
                WHERE key = 'auto_compact' AND (scope IS NULL OR (scope = 'schema' AND scope_id = s.schema_id)
                    OR (scope = 'table' AND scope_id = t.table_id))), 'true')
            GROUP BY table_id, schema_name, table_name, level
            QUALIFY total >= $6
            ORDER BY table_id, level""";

    /** The tiers of these tables that should be merged now. */
    static List<SizeTier> due(LakeConnection lake, Collection<Long> tableIds) {
        Sql ids = Sql.list(tableIds, Sql::number);
        return lake.query(DUE, ids, bound(0), bound(1), bound(2), number(GROWTH), number(FILES_WORTH_A_MERGE))
                .map(row -> new SizeTier(row.number(0), row.text(1), row.text(2), row.integer(3), row.number(4)));
    }

    private static Sql bound(int level) {
        return number(level < 0 ? 0 : FIRST_BOUND * Math.powExact(GROWTH, level));
    }

    void merge(LakeConnection lake) {
        Sql target = Sql.of("$1, $2, schema => $3", lake.alias(), literal(table), literal(schema));
        Sql sizes = Sql.of("min_file_size => $1, max_file_size => $2", bound(level - 1), bound(level));
        lake.query("FROM ducklake_merge_adjacent_files($1, $2)", target, sizes);
    }
}
