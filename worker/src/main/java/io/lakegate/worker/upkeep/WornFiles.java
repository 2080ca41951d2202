package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.Collection;
import java.util.List;

/**
 * Finds the files with deletes that are worth a rewrite. A merge leaves them alone, so under a stream of updates they
 * would pile up, each with its delete file.
 *
 * <p>DuckLake rewrites every file of a table whose share of deleted rows reaches a threshold, into one for each partition.
 * The threshold is put as low as pays: each file that goes buys the copying of a few more rows, and so do deleted rows.
 */
final class WornFiles {
    private static final int FILES_WORTH_A_REWRITE = 16;
    private static final long BYTES_FOR_A_FILE = 64 << 10;

    private static final String DUE = """
            WITH files AS (
              SELECT f.table_id, bytes, d.delete_count::DOUBLE / f.record_count AS share,
                row_number() OVER (PARTITION BY f.table_id, partition_id, part, version ORDER BY share DESC) > 1 AS goes
              FROM ($1) f JOIN {delete_file} d USING (data_file_id)
              WHERE d.table_id IN ($2) AND d.end_snapshot IS NULL AND f.record_count > 0),
            sums AS (
              SELECT table_id, share, sum(goes::INT) OVER worse AS gone, sum(bytes * (1 - 2 * share)) OVER worse AS cost
              FROM files WINDOW worse AS (PARTITION BY table_id ORDER BY share DESC))
            SELECT table_id, name, min(share) * 0.999999 FROM sums JOIN ($3) USING (table_id)
            WHERE gone >= $4 AND cost <= gone * $5 GROUP BY table_id, name""";

    private WornFiles() {}

    static List<Compaction> due(LakeConnection lake, Collection<Long> tableIds) {
        Sql ids = Sql.list(tableIds, Sql::number);
        return lake.query(
                        DUE,
                        Compaction.files(lake, ids),
                        ids,
                        Compaction.tables(lake),
                        number(FILES_WORTH_A_REWRITE),
                        number(BYTES_FOR_A_FILE))
                .map(row -> new Compaction(
                        row.number(0),
                        row.text(1),
                        Compaction.REWRITE,
                        Sql.of(", delete_threshold => $1::DOUBLE", literal(row.text(2)))));
    }
}
