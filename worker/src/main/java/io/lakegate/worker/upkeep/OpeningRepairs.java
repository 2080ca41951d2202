package io.lakegate.worker.upkeep;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.remedy.WidenedColumns;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Repairs what other writers have spoilt, before a worker's first session. Nothing is repaired for a job, so that the
 * doctor sees a lake as it is.
 */
public final class OpeningRepairs {
    /** The catalog keeps under each key how far its repair has come. One that does more takes a new key. */
    private static final String BOUNDS = "'lakegate_bounds_checked_1'";

    private static final String FILES = WidenedColumns.REWRITTEN_UNTIL;

    /** A flushed or merged file is dated by its rows, and only its id shows that it is new. */
    private static final String CHANGES = """
            WITH c AS (SELECT coalesce(min(TRY_CAST(value AS BIGINT)), -1) AS checked FROM {metadata} WHERE key = %s)
            SELECT (FROM c) AS checked, (SELECT max(snapshot_id) FROM {snapshot}) AS newest, string_agg(DISTINCT table_id, ', ')
            FROM (SELECT table_id, (FROM c) + 1 AS changed FROM {data_file} WHERE greatest(begin_snapshot, partial_max) > (FROM c)
                OR data_file_id >= (SELECT coalesce(max(next_file_id), 0) FROM {snapshot} WHERE snapshot_id <= (FROM c))
              UNION ALL SELECT table_id, greatest(begin_snapshot, end_snapshot) FROM {column}
              UNION ALL SELECT table_id, begin_snapshot FROM {partition_info}
              UNION ALL SELECT table_id, begin_snapshot FROM {sort_info}) WHERE changed > (FROM c)""";

    private final Lake lake;
    private final CommitLock commitLock;
    private final DeleteRepairs deletes;
    private boolean hasRun;

    public OpeningRepairs(Lake lake, CommitLock commitLock, DeleteRepairs deletes) {
        this.lake = lake;
        this.commitLock = commitLock;
        this.deletes = deletes;
    }

    /** Throws if the session could get wrong rows, and then the next one tries again. Later callers wait. */
    public synchronized void beforeSession() {
        if (hasRun) {
            return;
        }
        try (Connection connection = lake.database().connect()) {
            LakeConnection metadata = LakeConnection.of(lake, connection);
            sinceLastCheck(metadata, BOUNDS, (tables, checked) -> {
                LostDefaults.restore(metadata, commitLock, tables);
                return new BoundsRepair(metadata, commitLock).since(checked, tables, lake.isOnlyProcess());
            });
            deletes.joinOverlapping(metadata);
            sinceLastCheck(metadata, FILES, (tables, _) -> new StaleFiles(metadata).rewriteSmall(tables, commitLock));
            hasRun = true;
        } catch (EngineException | SqlException e) {
            throw new SqlException(
                            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                            "the lake may give wrong rows until it is repaired, and the repair failed: "
                                    + e.getMessage(),
                            e)
                    .withHint("The next connection tries again. A read-only lake must be opened for writing once.");
        }
    }

    /** The repair is given a condition on the tables that have changed, and says whether it has left nothing undone. */
    private void sinceLastCheck(LakeConnection metadata, String key, BiPredicate<String, String> repair) {
        List<String> found =
                metadata.rows(metadata.withTables(CHANGES.formatted(key))).getFirst();
        if (!found.getLast().isEmpty() && repair.test("table_id IN (" + found.getLast() + ")", found.getFirst())) {
            metadata.attempt(
                    "record the check of the lake",
                    () -> metadata.change(
                            commitLock,
                            "DELETE FROM {metadata} WHERE key = " + key,
                            "INSERT INTO {metadata} (key, value) SELECT %s, '%s'".formatted(key, found.get(1))));
        }
    }

    /** On demand, for every table. It reads every file's footer. */
    public void all(Connection connection) {
        LakeConnection metadata = LakeConnection.of(lake, connection);
        new BoundsRepair(metadata, commitLock).all();
        StaleFiles stale = new StaleFiles(metadata);
        stale.find("true").forEach(table -> stale.rewrite(table, commitLock));
        sinceLastCheck(metadata, FILES, (tables, _) -> stale.rewriteSmall(tables, commitLock));
    }
}
