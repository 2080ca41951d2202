package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static java.util.stream.Collectors.toSet;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.SchemaBarrier;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.lock.Turn;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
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

    /** Commits that update or delete wait for a merge of their table, so a large one is done in parts of about this long. */
    private static final Duration MERGE_PART = Duration.ofSeconds(1);

    private static final String TO_COMPACT = """
            SELECT table_id, name, count(*), count(*) FILTER (data_file_id NOT IN (SELECT data_file_id FROM {delete_file}))
            FROM {data_file} JOIN ($1) USING (table_id) WHERE end_snapshot IS NULL GROUP BY table_id, name ORDER BY table_id""";

    private final Lake source;
    private final Locks locks;
    private final UpkeepPlan plan;
    private final SchemaBarrier barrier;
    private final CommitLock commitLock;
    private final DeleteRepairs deletes;
    private final OpenTransactions open = new OpenTransactions();
    private final Turn running = new Turn();

    public Checkpoint(Lake lake, SchemaBarrier barrier, CommitLock commitLock, Locks locks) {
        source = lake;
        this.locks = locks;
        this.plan = lake.upkeepPlan();
        this.deletes = new DeleteRepairs(lake, commitLock);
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
        running.take(connection);
        try {
            return new Run(new LakeConnection(connection, source.metadata()), author).all();
        } finally {
            running.release();
        }
    }

    /** For upkeep that no client has called for by name, and that can leave a table for later. */
    Maintenance maintenance(Connection connection) {
        return new Maintenance(connection, source, commitLock, barrier, new FileLocks(locks, connection));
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
            this.maintenance = maintenance(connection);
            LockOwner asker = locks.internalOwner(connection::checkInterrupt);
            this.horizon = new RetentionHorizon(lake, plan, open, () -> StartLocks.oldest(asker));
        }

        Optional<SqlException> all() {
            step("flush inlined rows", this::flush);
            step("repair delete files", () -> deletes.all(lake));
            step("expire snapshots", this::expire);
            step("list the tables", this::compact);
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
                maintenance.withoutDdl(
                        List.of(table.id()), () -> maintenance.flush(List.of(table), work, this::commit));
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
                maintenance.withoutDdl(List.of(), () -> edit("expire_snapshots", olderThan(limit.get())));
            }
        }

        private boolean hasSnapshotBefore(Instant limit) {
            return count("expire_snapshots", Sql.of("$1, dry_run => true", olderThan(limit))) > 0;
        }

        /** Each table has commits of its own, so that it holds up no other's writers. */
        private void compact() {
            Set<Long> withInlined =
                    InlinedTable.due(lake).stream().map(InlinedTable::id).collect(toSet());
            for (Row table : lake.query(TO_COMPACT, Compaction.tables(lake))) {
                long id = table.number(0);
                String name = table.text(1);
                long withoutDeletes = table.number(3);
                step("merge the files of " + name, () -> merge(id, name, withoutDeletes));
                if (withoutDeletes < table.number(2) || withInlined.contains(id)) {
                    Compaction rewrite = new Compaction(id, name, Compaction.REWRITE, Sql.empty());
                    step("rewrite the files of " + name, () -> maintenance.compact(rewrite, this::sign));
                }
            }
        }

        private void merge(long table, String name, long files) {
            long newFiles = 1;
            for (long left = files; left > 1; ) {
                long began = System.nanoTime();
                Sql limit = Sql.of(", max_compacted_files => $1", Sql.number(newFiles));
                long replaced = maintenance.compact(new Compaction(table, name, Compaction.MERGE, limit), this::sign);
                left = replaced == 0 ? 0 : left - replaced;
                newFiles = Math.clamp(newFiles * MERGE_PART.toNanos() / (System.nanoTime() - began), 1, 8 * newFiles);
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
            long replaced = edit("cleanup_old_files", olderThan(RetentionHorizon.earlier(oldEnough, unused)));
            AtomicLong orphans = new AtomicLong();
            if (mayDelete(true)) {
                Sql limit = olderThan(RetentionHorizon.earlier(oldEnough, unwritten));
                maintenance.besideCommits(() -> orphans.set(signed("delete_orphaned_files", limit)));
            }
            if (replaced + orphans.get() > 0) {
                LOG.info("CHECKPOINT deleted {} replaced files and {} orphans", replaced, orphans);
            }
        }

        private Sql olderThan(Instant limit) {
            return Sql.of(", older_than => $1", LakeConnection.timestamp(limit));
        }

        /** Calls one of DuckLake's functions in a transaction of its own, and gives the number of rows it reported. */
        private long edit(String function, Sql arguments) {
            AtomicLong rows = new AtomicLong();
            maintenance.editCatalog(() -> rows.set(signed(function, arguments)), this::commit);
            return rows.get();
        }

        private void commit() {
            commitLock.commit(connection);
        }

        private void sign() {
            connection.execute("CALL ducklake_set_commit_message($1, $2, 'CHECKPOINT')", lake.alias(), literal(author));
        }

        private long signed(String function, Sql arguments) {
            sign();
            return count(function, arguments);
        }

        private long count(String function, Sql arguments) {
            Sql call = Sql.of("ducklake_$1($2$3)", Sql.word(function), lake.alias(), arguments);
            return lake.query("SELECT count(*) FROM $1", call).getFirst().number(0);
        }
    }
}
