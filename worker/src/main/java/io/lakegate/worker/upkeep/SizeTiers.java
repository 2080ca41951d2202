package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.Collection;
import java.util.List;

/**
 * Finds the files without deletes that are worth a merge. Only files of like size are merged, and only many at a time, so a
 * row is written again a few times in all, however large the table grows. The bound of each tier is eight times that of the
 * one before.
 */
final class SizeTiers {
    /** A table with fewer files to merge is left as it was written. */
    static final int FILES_WORTH_A_MERGE = 64;

    private static final long FIRST_BOUND = 64 << 10;
    private static final int GROWTH = 8;

    private static final String DUE = """
            WITH alike AS (
              SELECT table_id, (bytes >= $4)::INT + (bytes >= $5)::INT AS level, count(*) AS files FROM ($1)
              WHERE bytes < $6 AND data_file_id NOT IN (SELECT data_file_id FROM {delete_file} WHERE table_id IN ($2))
              GROUP BY table_id, level, partition_id, part, version HAVING count(*) >= $7)
            SELECT table_id, name, level FROM alike JOIN ($3) USING (table_id) GROUP BY table_id, name, level
            QUALIFY sum(sum(files)) OVER (PARTITION BY table_id) >= $8 ORDER BY table_id, level""";

    private SizeTiers() {}

    /** One for each tier of these tables that should be merged now. */
    static List<Compaction> due(LakeConnection lake, Collection<Long> tableIds) {
        Sql ids = Sql.list(tableIds, Sql::number);
        return lake.query(
                        DUE,
                        Compaction.files(lake, ids),
                        ids,
                        Compaction.tables(lake),
                        bound(0),
                        bound(1),
                        bound(2),
                        number(GROWTH),
                        number(FILES_WORTH_A_MERGE))
                .map(row -> new Compaction(
                        row.number(0),
                        row.text(1),
                        Compaction.MERGE,
                        Sql.of(
                                ", min_file_size => $1, max_file_size => $2",
                                bound(row.integer(2) - 1),
                                bound(row.integer(2)))));
    }

    private static Sql bound(int level) {
        return number(level < 0 ? 0 : FIRST_BOUND * Math.powExact(GROWTH, level));
    }
}
