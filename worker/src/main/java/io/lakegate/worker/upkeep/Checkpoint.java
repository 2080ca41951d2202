package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.SchemaBarrier;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.lock.Turn;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The six steps of DuckLake's CHECKPOINT, in its order, made safe beside running queries and writes.
 *
 * <p>DuckLake's own goes by age alone. It deletes files under a reader or an uncommitted write that is older than
 * {@code delete_older_than}, and expires the snapshots that an open transaction's commit must check for conflicts.
 * Here both stop at the {@link RetentionHorizon}. Only flushing and expiry drop cached schemas, so only they delay DDL.
 */
public final class Checkpoint {
    private static final Logger LOG = LoggerFactory.getLogger(Checkpoint.class);
    private static final String DUCKLAKE_DELETE_AGE = "2 days";

    /** DuckDB reads a file's modification time in whole seconds. */
    private static final Duration FILE_TIME_PRECISION = Duration.ofSeconds(2);

    /** A store has its own clock, and a commit that retries in another worker shows as a new transaction. */
    private static final Duration REMOTE_ORPHAN_MARGIN = Duration.ofHours(1);

    private final Metadata metadata;
    private final UpkeepPlan plan;
    private final SchemaBarrier barrier;
    private final CommitLock commitLock;
    private final DeleteRepairs deletes;
    private final OpenTransactions open = new OpenTransactions();
    private final Turn running = new Turn();

    public Checkpoint(Lake lake, SchemaBarrier barrier, CommitLock commitLock) {
        this.metadata = lake.metadata();
        this.plan = lake.upkeepPlan();
        this.deletes = new DeleteRepairs(lake.database(), metadata, lake.dataPath(), commitLock);
        this.barrier = barrier;
        this.commitLock = commitLock;
    }

    public DeleteRepairs deletes() {
        return deletes;
    }

    /** Where sessions announce their transactions. */
    public OpenTransactions openTransactions() {
        return open;
    }

    /**
     * Runs every step on a connection that has no transaction open, and stops if that is interrupted. One broken table
     * must not keep the others from upkeep, so the first failure is thrown only at the end.
     *
     * @return a warning, if files were left because they may be another catalog's
     */
    public Optional<SqlException> run(Connection connection, String author) {
        return excluding(connection, () -> new Run(new LakeConnection(connection, metadata), author).all());
    }

    /** Also for other compaction, which would conflict with a run, and whose new files are no orphans. */
    <T> T excluding(Connection connection, Supplier<T> work) {
        running.take(connection);
        try {
            return work.get();
        } finally {
            running.release();
        }
    }

    private final class Run {
        private final LakeConnection lake;
        private final Connection connection;
        private final Maintenance maintenance;
        private final RetentionHorizon horizon;
        private final String author;
        private final List<RuntimeException> failures = new ArrayList<>();
        private @Nullable SqlException warning;

        Run(LakeConnection lake, String author) {
            this.author = author;
            this.lake = lake;
            this.connection = lake.connection();
            this.maintenance = new Maintenance(lake, commitLock);
            this.horizon = new RetentionHorizon(lake, plan, open);
        }

        Optional<SqlException> all() {
            step("flush inlined rows", this::flush);
            step("repair delete files", () -> deletes.all(lake));
            step("expire snapshots", this::expire);
            compact("merge_adjacent_files");
            compact("rewrite_data_files");
            step("delete files", this::deleteFiles);
            if (!failures.isEmpty()) {
                throw failures.getFirst();
            }
            return Optional.ofNullable(warning);
        }

        private void step(String name, Runnable work) {
            try {
                work.run();
            } catch (EngineException | SqlException e) {
                connection.checkInterrupt();
                if (Maintenance.gaveWay(e)) {
                    LOG.info("CHECKPOINT gave way to a write, and leaves this to its next run: {}", name);
                } else {
                    LOG.warn("CHECKPOINT cannot {}: {}", name, e.getMessage());
                    failures.add(e);
                }
            }
        }

        /** Commits wait for a flush, so each table has its own. */
        private void flush() {
            for (InlinedTable table : InlinedTable.due(lake)) {
                step("flush " + table.table(), () -> flush(table));
            }
        }

        private void flush(InlinedTable table) {
            Runnable work = () -> signed("flush_inlined_data", table.arguments());
            try {
                barrier.maintain(connection, () -> {
                    maintenance.flush(List.of(table), work, () -> commitLock.commit(connection));
                    return true;
                });
            } catch (SqlException e) {
                if (e.state() != SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE) {
                    throw e;
                }
                LOG.warn("CHECKPOINT {}, and leaves them in the catalog", e.getMessage());
            }
        }

        private void expire() {
            Duration retention = plan.retention();
            Optional<Instant> tooOld = retention == null
                    ? lake.option("expire_older_than").map(lake::ago)
                    : Optional.of(Instant.now().minus(retention));
            if (tooOld.isEmpty() || !hasSnapshotBefore(tooOld.get())) {
                return;
            }
            // The newest snapshot before the horizon may be an open transaction's own. Stamps are not in id order.
            Optional<Instant> limit = lake.query("""
                            SELECT epoch_us(min(snapshot_time::TIMESTAMPTZ)) FROM {snapshot} WHERE snapshot_id >=
                              (SELECT max(snapshot_id) FROM {snapshot} WHERE snapshot_time::TIMESTAMPTZ < $1)""", LakeConnection.timestamp(horizon.find()))
                    .number()
                    .map(needed -> RetentionHorizon.earlier(LakeConnection.instant(needed), tooOld.get()));
            if (limit.isPresent() && hasSnapshotBefore(limit.get())) {
                barrier.maintain(connection, () -> call("expire_snapshots", olderThan(limit.get())));
            }
        }

        private boolean hasSnapshotBefore(Instant limit) {
            return count("expire_snapshots", Sql.of("$1, dry_run => true", olderThan(limit))) > 0;
        }

        /** One call for the whole lake is much faster, but it commits nothing if a single table fails. */
        private void compact(String function) {
            try {
                call(function, Sql.empty());
            } catch (EngineException | SqlException whole) {
                connection.checkInterrupt();
                LOG.info("CHECKPOINT runs {} table by table, after: {}", function, whole.getMessage());
                step("list the tables", () -> compactEachTable(function));
            }
        }

        private void compactEachTable(String function) {
            for (Row table : lake.query(
                    "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = $1", lake.alias())) {
                Sql arguments = Sql.of(", $1, schema => $2", literal(table.text(1)), literal(table.text(0)));
                String name = "run %s on %s.%s".formatted(function, table.text(0), table.text(1));
                step(name, () -> call(function, arguments));
            }
        }

        private boolean mayDelete(boolean orphans) {
            try {
                new Ownership(lake, plan).requireMayDelete(orphans);
                return true;
            } catch (SqlException refusal) {
                LOG.warn("CHECKPOINT: {}", refusal.getMessage());
                warning = refusal;
                return false;
            }
        }

        private void deleteFiles() {
            if (!mayDelete(false)) {
                return;
            }
            Instant oldEnough = lake.ago(lake.option("delete_older_than").orElse(DUCKLAKE_DELETE_AGE));
            Instant unused = horizon.find();
            boolean allLocal = !lake.isInPostgres() && !lake.dataPath().contains("://");
            Instant unwritten = unused.minus(allLocal ? FILE_TIME_PRECISION : REMOTE_ORPHAN_MARGIN);
            maintenance.spareNamedFiles();
            long replaced = call("cleanup_old_files", olderThan(RetentionHorizon.earlier(oldEnough, unused)));
            long orphans = mayDelete(true)
                    ? call("delete_orphaned_files", olderThan(RetentionHorizon.earlier(oldEnough, unwritten)))
                    : 0;
            if (replaced + orphans > 0) {
                LOG.info("CHECKPOINT deleted {} replaced files and {} orphans", replaced, orphans);
            }
        }

        private Sql olderThan(Instant limit) {
            return Sql.of(", older_than => $1", LakeConnection.timestamp(limit));
        }

        /** Calls one of DuckLake's functions in a transaction of its own, and gives the number of rows it reported. */
        private long call(String function, Sql arguments) {
            AtomicLong rows = new AtomicLong();
            maintenance.transact(() -> rows.set(signed(function, arguments)), () -> commitLock.commit(connection));
            return rows.get();
        }

        private long signed(String function, Sql arguments) {
            connection.execute("CALL ducklake_set_commit_message($1, $2, 'CHECKPOINT')", lake.alias(), literal(author));
            return count(function, arguments);
        }

        private long count(String function, Sql arguments) {
            Sql call = Sql.of("ducklake_$1($2$3)", Sql.word(function), lake.alias(), arguments);
            return lake.query("SELECT count(*) FROM $1", call).getFirst().number(0);
        }
    }
}
