package io.lakegate.worker.upkeep;

import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.remedy.WidenedColumns;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files whose rows a plain DuckDB's filters miss, whatever their bounds. They are older than a {@linkplain
 * WidenedColumns wider type}, or than their table's buckets (duckdb/ducklake#1414). Lakegate never misreads them, and
 * writes their rows again for the others. It does the same for files that cannot be merged, because a sort key has
 * another position in them. A table of inlined rows counts as a file of its name.
 */
record StaleFiles(LakeConnection lake) {
    private static final Logger LOG = LoggerFactory.getLogger(StaleFiles.class);

    private static final long REWRITTEN_ON_OPENING = 256L << 20;

    private static final String FIND = """
            WITH folders AS ($3),
            lives AS (SELECT table_id, column_id, min(begin_snapshot) AS born,
                if(bool_or(end_snapshot IS NULL), NULL, max(end_snapshot)) AS dropped
              FROM {column} WHERE $2 AND parent_column IS NULL GROUP BY ALL),
            files AS (SELECT *, false AS is_inlined FROM {data_file} WHERE $2 UNION ALL BY NAME
              SELECT table_id, table_name AS path, true AS is_inlined, 0 AS file_size_bytes,
                (SELECT min(begin_snapshot) + 1 FROM {schema_versions} v WHERE v.schema_version = i.schema_version) AS begin_snapshot
              FROM {inlined_data_tables} i WHERE $2)
            SELECT schema_name, table_name,
              (SELECT first(column_name) FROM {column} c
               WHERE c.table_id = d.table_id AND c.end_snapshot IS NULL AND parent_column IS NULL),
              sum(file_size_bytes),
              string_agg('''' || replace(if(path_is_relative::BOOLEAN, folder, '') || path, '''', '''''') || '''', ', ')
            FROM files d JOIN folders USING (table_id)
            WHERE is_live AND d.end_snapshot IS NULL AND (
              EXISTS (FROM ($1) w JOIN {column} c ON c.table_id = w.table_id AND c.column_id = w.column_id
                WHERE c.table_id = d.table_id AND c.end_snapshot IS NULL AND d.begin_snapshot <= changed)
              OR NOT is_inlined AND EXISTS (FROM {partition_info} i JOIN {partition_column} k USING (table_id, partition_id)
                WHERE i.table_id = d.table_id AND i.end_snapshot IS NULL AND starts_with(transform, 'bucket')
                  AND d.partition_id IS DISTINCT FROM i.partition_id)
              OR NOT is_inlined AND EXISTS (FROM {sort_info} s JOIN {sort_expression} k USING (table_id, sort_id)
                JOIN {column} c USING (table_id) JOIN lives other USING (table_id)
                WHERE s.table_id = d.table_id AND s.end_snapshot IS NULL AND c.end_snapshot IS NULL
                  AND c.parent_column IS NULL AND list_contains(
                    regexp_extract_all(lower(expression), '[^"(), ]+') || [lower(trim(expression, '"'))], lower(c.column_name))
                  AND d.begin_snapshot < CASE WHEN other.column_id = c.column_id THEN born
                    WHEN other.column_id < c.column_id AND born <= d.begin_snapshot THEN dropped END))
            GROUP BY d.table_id, schema_name, table_name ORDER BY sum(file_size_bytes)""";

    /** @param rows a condition that the rows of those files meet */
    record OfTable(String name, Sql sql, Sql anyColumn, long bytes, Sql rows) {}

    /** Of the tables whose {@code table_id} meets a condition, the smallest first. */
    List<OfTable> find(Sql tables) {
        return candidates(tables).stream().filter(this::isKnownToHaveRows).toList();
    }

    /** A session waits for this, so large tables are left. Says whether none was. */
    boolean rewriteSmall(Sql tables, CommitLock commitLock) {
        boolean isDone = true;
        long bytes = 0;
        for (OfTable table : candidates(tables)) {
            bytes += table.bytes();
            if (bytes > REWRITTEN_ON_OPENING) {
                LOG.warn("{} has stale files. Run CALL lakegate.repair_bounds()", table.name());
            }
            isDone &= bytes <= REWRITTEN_ON_OPENING
                    && lake.attempt("write the older rows of " + table.name() + " again", () -> {
                        if (hasRows(table)) {
                            rewrite(table, commitLock);
                        }
                    });
        }
        return isDone;
    }

    private List<OfTable> candidates(Sql tables) {
        return lake.query(FIND, WidenedColumns.query(lake.sql("{column}"), tables), tables, lake.tablesWithFolders())
                .map(row -> new OfTable(
                        row.text(0) + "." + row.text(1),
                        lake.table(row.text(0), row.text(1)),
                        Sql.name(row.text(2)),
                        row.number(3),
                        // The query has quoted each path.
                        Sql.of("filename IN ($1)", Sql.verbatim(row.text(4)))));
    }

    /** A file stays in the catalog if its rows were deleted inline. */
    private boolean hasRows(OfTable table) {
        return lake.query("SELECT 1 FROM $1 WHERE $2 LIMIT 1", table.sql(), table.rows())
                .exists();
    }

    private boolean isKnownToHaveRows(OfTable table) {
        try {
            return hasRows(table);
        } catch (EngineException unreadable) {
            lake.connection().checkInterrupt();
            LOG.warn("Cannot read the older files of {}: {}", table.name(), unreadable.getMessage());
            return false;
        }
    }

    /** Each table's rows are updated to what they are, in a commit of their own. */
    void rewrite(OfTable table, CommitLock commitLock) {
        lake.transact(() -> {
            lake.execute("UPDATE $1 SET $2 = $2 WHERE $3", table.sql(), table.anyColumn(), table.rows());
            commitLock.commit(lake.connection());
        });
        LOG.warn("Wrote the rows of stale files of {} again", table.name());
    }
}
