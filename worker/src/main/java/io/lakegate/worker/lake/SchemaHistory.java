package io.lakegate.worker.lake;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.fragment.Sql;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * DuckDB 1.5.0 and 1.5.1, in migrating a lake to 0.4, dated every schema version of a table to the table's creation.
 * Compaction then reads files with the wrong version's schema, and fails or loses columns (ducklake#1108).
 *
 * <p>This gives such a table a row for each change of its own, as DuckLake writes them. Where that snapshot has
 * expired, its version is counted on from the last one known, by the changes since.
 */
public final class SchemaHistory {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaHistory.class);
    private static final String MISDATED = """
            SELECT 'some' FROM {schema_versions}
            GROUP BY table_id, begin_snapshot HAVING count(DISTINCT schema_version) > 1 LIMIT 1""";

    private static final String REDATED = """
            CREATE TEMPORARY TABLE redated AS
            WITH kept AS (
                SELECT table_id, begin_snapshot, min(schema_version) AS schema_version,
                    count(DISTINCT schema_version) > 1 AS is_misdated
                FROM {schema_versions} GROUP BY ALL),
            known AS (
                SELECT snapshot, min(version) AS version FROM (
                    SELECT snapshot_id AS snapshot, schema_version AS version FROM {snapshot}
                    UNION ALL SELECT begin_snapshot, schema_version FROM kept)
                GROUP BY ALL),
            changes AS (
                SELECT table_id, unnest([begin_snapshot, end_snapshot]) AS snapshot FROM {column}
                UNION SELECT table_id, unnest([begin_snapshot, end_snapshot]) FROM {partition_info}
                UNION SELECT table_id, min(snapshot) FROM {inlined_data_tables}
                    JOIN known ON version = schema_version GROUP BY table_id, version),
            dated AS (
                SELECT c.snapshot, k.version + count(*) FILTER (c.snapshot > k.snapshot)
                    OVER (PARTITION BY k.snapshot ORDER BY c.snapshot) AS version
                FROM (SELECT DISTINCT snapshot FROM changes) c ASOF JOIN known k ON c.snapshot >= k.snapshot)
            SELECT table_id, begin_snapshot, min(schema_version) AS schema_version FROM (
                SELECT table_id, begin_snapshot, schema_version FROM kept
                UNION ALL SELECT table_id, snapshot, version FROM changes JOIN dated USING (snapshot))
            WHERE table_id IN (SELECT table_id FROM kept WHERE is_misdated) GROUP BY ALL""";

    private static final String REPLACE = """
            BEGIN;
            DELETE FROM {schema_versions} WHERE table_id IN (SELECT table_id FROM redated);
            INSERT INTO {schema_versions} BY NAME FROM redated;
            COMMIT""";

    private static final String READ_ONLY = "SELECT 1 FROM duckdb_databases() WHERE database_name = $1 AND readonly";

    private SchemaHistory() {}

    /** It must run before anything reads the lake, because DuckLake caches the schema that it finds for a version. */
    public static void repair(Connection connection, String alias, String metadataSchema) {
        Metadata metadata = new Metadata(alias, metadataSchema, connection::query);
        if (metadata.query(MISDATED).exists()
                && connection.query(READ_ONLY, Sql.literal(alias)).isEmpty()) {
            connection.execute(metadata.sql(REDATED));
            connection.execute(metadata.sql(REPLACE));
            LOG.info("Repaired the schema history that an earlier migration had misdated");
        }
    }
}
