package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.remedy.WidenedColumns;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.function.BiPredicate;

/**
 * Repairs what other writers have spoilt, before a worker's first session. Nothing is repaired for a job, so that the
 * doctor sees a lake as it is.
 */
public final class OpeningRepairs {
    /** The catalog keeps under each key how far its repair has come. One that does more takes a new key. */
    private static final Sql BOUNDS = literal("lakegate_bounds_checked_1");

    private static final Sql FILES = WidenedColumns.REWRITTEN_UNTIL;

    /** A flushed or merged file is dated by its rows, and only its id shows that it is new. */
    private static final String CHANGES = """
            WITH c AS (SELECT coalesce(min(TRY_CAST(value AS BIGINT)), -1) AS checked FROM {metadata} WHERE key = $1)
            SELECT DISTINCT table_id, (FROM c) AS checked, (SELECT max(snapshot_id) FROM {snapshot}) AS newest
            FROM (SELECT table_id, (FROM c) + 1 AS changed FROM {data_file} WHERE greatest(begin_snapshot, partial_max) > (FROM c)
                OR data_file_id >= (SELECT coalesce(max(next_file_id), 0) FROM {snapshot} WHERE snapshot_id <= (FROM c))
              UNION ALL SELECT table_id, greatest(begin_snapshot, end_snapshot) FROM {column}
              UNION ALL SELECT table_id, begin_snapshot FROM {partition_info}
              UNION ALL SELECT table_id, begin_snapshot FROM {sort_info}) WHERE changed > (FROM c)""";

    private final Database database;
    private final Metadata metadata;
    private final boolean isCatalogFile;
    private final CommitLock commitLock;
    private final DeleteRepairs deletes;
    private boolean hasRun;

    public OpeningRepairs(Lake lake, CommitLock commitLock, DeleteRepairs deletes) {
        database = lake.database();
        metadata = lake.metadata();
        isCatalogFile = lake.isOnlyProcess();
        this.commitLock = commitLock;
        this.deletes = deletes;
    }

    /** Throws if the session could get wrong rows, and then the next one tries again. Later callers wait. */
    public synchronized void beforeSession() {
        if (hasRun) {
            return;
        }
        try (Connection connection = database.connect()) {
            LakeConnection lake = new LakeConnection(connection, metadata);
            sinceLastCheck(lake, BOUNDS, (tables, checked) -> {
                restoreDefaults(lake, tables);
                return new BoundsRepair(lake, commitLock).since(checked, tables, isCatalogFile);
            });
            deletes.joinOverlapping(lake);
            sinceLastCheck(lake, FILES, (tables, _) -> new StaleFiles(lake).rewriteSmall(tables, commitLock));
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

    /** Puts back the defaults that a widening has lost. It must come before DuckLake reads the schema, which it keeps. */
    private void restoreDefaults(LakeConnection lake, Sql tables) {
        for (Row row : lake.query(WidenedColumns.lostDefaults(lake.sql("(FROM {column} WHERE $1)", tables)))) {
            Sql column = Sql.of("table_id = $1 AND column_id = $2", number(row.number(1)), number(row.number(2)));
            Sql version = Sql.of("$1 AND begin_snapshot = $2", column, number(row.number(3)));
            Sql restore = lake.sql("UPDATE {column} SET initial_default = $1 WHERE $2", literal(row.text(0)), version);
            lake.change(commitLock, restore);
        }
    }

    /**
     * The repair is given a condition on the tables that have changed, and the snapshot of the last check. It says
     * whether it has left nothing undone.
     */
    private void sinceLastCheck(LakeConnection lake, Sql key, BiPredicate<Sql, Long> repair) {
        Rows changed = lake.query(CHANGES, key);
        Sql tables = Sql.of("table_id IN ($1)", Sql.list(changed.numbers(), Sql::number));
        if (changed.exists() && repair.test(tables, changed.getFirst().number(1))) {
            Sql forget = lake.sql("DELETE FROM {metadata} WHERE key = $1", key);
            Sql newest = literal(changed.getFirst().text(2));
            Sql record = lake.sql("INSERT INTO {metadata} (key, value) SELECT $1, $2", key, newest);
            lake.attempt("record the check of the lake", () -> lake.change(commitLock, forget, record));
        }
    }

    /** On demand, for every table. It reads every file's footer. */
    public void all(Connection connection) {
        LakeConnection lake = new LakeConnection(connection, metadata);
        new BoundsRepair(lake, commitLock).all();
        StaleFiles stale = new StaleFiles(lake);
        stale.find(Sql.bool(true)).forEach(table -> stale.rewrite(table, commitLock));
        sinceLastCheck(lake, FILES, (tables, _) -> stale.rewriteSmall(tables, commitLock));
    }
}
