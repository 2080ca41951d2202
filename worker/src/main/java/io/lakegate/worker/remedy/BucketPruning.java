package io.lakegate.worker.remedy;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * DuckLake looks for a value only in the files of its bucket (duckdb/ducklake#1414). That is wrong for a file which was
 * written under other partitions, or while the column had a type that hashes otherwise. A plain DuckDB leaves such files.
 * Nor are buckets trusted if {@linkplain BucketHashes DuckLake may have hashed another row}, or equal values differently.
 */
final class BucketPruning {
    private static final Pattern TABLE = Pattern.compile("WHERE table_id = ([0-9]+)");

    private static final String OR_OLDER = """
            ($1 OR data.partition_id IS DISTINCT FROM (
              SELECT max(partition_id) FROM {METADATA_CATALOG}.ducklake_partition_info
              WHERE $2 AND begin_snapshot <= {SNAPSHOT_ID} AND coalesce(end_snapshot > {SNAPSHOT_ID}, true))
            OR data.begin_snapshot <= (SELECT max(changed) FROM ($3))
            OR EXISTS (FROM (FROM {METADATA_CATALOG}.ducklake_partition_column WHERE $2) k
              JOIN (FROM {METADATA_CATALOG}.ducklake_column WHERE $2) c USING (column_id)
              WHERE starts_with(transform, 'bucket')
                AND regexp_matches(column_type, '^(u|int128|interval|list|struct|map|variant|decimal.(19|[23][0-9]))')))""";

    private BucketPruning() {}

    /** Given DuckLake's condition on a file {@code data}, which may be empty, returns one that lets those through. */
    static Sql loosen(String condition) {
        Matcher table = TABLE.matcher(condition);
        if (!table.find()) {
            return Sql.verbatim(condition);
        }
        Sql own = Sql.of("table_id = $1", number(Long.parseLong(table.group(1))));
        Sql widened = WidenedColumns.query(Sql.of("{METADATA_CATALOG}.ducklake_column"), own);
        return Sql.of(OR_OLDER, Sql.verbatim(condition), own, widened);
    }
}
