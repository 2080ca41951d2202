package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Oids;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges the files of small commits in the background. It looks at the catalog only after this worker has committed,
 * and only at the tables that have gained files since its last look.
 *
 * <p>Merging drops no cached schema, so it needs no schema barrier. It holds the lock on the table's files, so a commit
 * that removes rows waits for it and then finds them in the new file. A table whose files are locked is left for later.
 */
public final class SmallFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SmallFiles.class);
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    /**
     * A table to look at.
     *
     * @param pause how long to leave the table alone if the next attempt fails too
     */
    private record Pending(long notBefore, Duration pause) {
        Pending postponed() {
            Duration longer = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
            return new Pending(System.nanoTime() + pause.toNanos(), longer);
        }
    }

    private final Database database;
    private final Metadata metadata;
    private final CommitLock commitLock;
    private final Locks locks;
    private final boolean admitsOneWriter;
    private final Checkpoint checkpoint;

    private final Map<Long, Pending> pending = new HashMap<>();
    private final Instant started = Instant.now();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("small-files").daemon().factory());
    private volatile @Nullable Connection running;
    private long seenCommits;
    private long seenSnapshot = -1;

    public SmallFiles(Lake lake, CommitLock commitLock, Locks locks, Checkpoint checkpoint) {
        database = lake.database();
        metadata = lake.metadata();
        this.commitLock = commitLock;
        this.locks = locks;
        admitsOneWriter = lake.admitsOneWriter();
        this.checkpoint = checkpoint;
        long millis = LOOK_INTERVAL.toMillis();
        Future<?> _ = thread.scheduleWithFixedDelay(this::pass, millis, millis, TimeUnit.MILLISECONDS);
    }

    private void pass() {
        long commits = commitLock.count();
        if (commits == seenCommits && ready().isEmpty()) {
            return;
        }
        seenCommits = commits;
        try (Connection connection = database.connect()) {
            running = connection;
            LakeConnection lake = new LakeConnection(connection, metadata);
            if (!thread.isShutdown() && !lake.isReadOnly()) {
                findTouchedTables(lake);
                mergeReadyTables(lake);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            pending.replaceAll((_, table) -> table.postponed());
            report("any table", e);
        } finally {
            running = null;
        }
    }

    private void findTouchedTables(LakeConnection lake) {

        if (seenSnapshot < 0) {
            Sql earlier = Sql.of("snapshot_time::TIMESTAMPTZ < $1", LakeConnection.timestamp(started));
            seenSnapshot = lake.query("SELECT max(snapshot_id) FROM {snapshot} WHERE $1", earlier)
                    .number()
                    .orElse(0L);
        }
        for (Row row : lake.query(
                "SELECT table_id, max(begin_snapshot) FROM {data_file} WHERE begin_snapshot > $1 GROUP BY table_id",
                number(seenSnapshot))) {
            seenSnapshot = Math.max(seenSnapshot, row.number(1));
            pending.putIfAbsent(row.number(0), new Pending(System.nanoTime(), LOOK_INTERVAL));
        }
    }

    private Map<Long, Pending> ready() {
        Map<Long, Pending> ready = new HashMap<>(pending);
        ready.values().removeIf(table -> System.nanoTime() - table.notBefore() < 0);
        return ready;
    }

    private void mergeReadyTables(LakeConnection lake) {
        Map<Long, Pending> ready = ready();
        if (ready.isEmpty()) {
            return;
        }
        Set<Long> failed = new HashSet<>();
        for (SizeTier tier : SizeTier.due(lake, ready.keySet())) {
            Pending table = ready.get(tier.tableId());
            if (table != null && !failed.contains(tier.tableId()) && !attempt(lake, tier)) {
                failed.add(tier.tableId());
                pending.put(tier.tableId(), table.postponed());
            }
        }
        pending.keySet().removeIf(id -> ready.containsKey(id) && !failed.contains(id));
    }

    private boolean attempt(LakeConnection lake, SizeTier tier) {
        Connection connection = lake.connection();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        LockOwner owner = locks.internalOwner(() -> {
            connection.checkInterrupt();
            if (System.nanoTime() - deadline > 0) {
                throw CommitChecks.tryAgain("The table's files are in use.");
            }
        });
        try {
            return checkpoint.excluding(connection, () -> {
                long table = Oids.ofLake(tier.tableId());
                owner.lock(List.of(
                        new Lock(Space.RELATION, table, LockMode.ACCESS_SHARE, Ranges.ALL),
                        GroupCommit.filesOf(table)));
                // SQLite cannot commit a transaction that another commit has overtaken.
                return admitsOneWriter
                        ? commitLock.exclusively(connection, () -> merge(lake, tier))
                        : merge(lake, tier);
            });
        } catch (EngineException | SqlException e) {
            report(tier.schema() + "." + tier.table(), e);
            return false;
        } finally {
            owner.releaseAll();
        }
    }

    private boolean merge(LakeConnection lake, SizeTier tier) {
        Runnable merge = () -> {
            lake.execute("CALL ducklake_set_commit_message($1, 'lakegate', 'merge small files')", lake.alias());
            tier.merge(lake);
        };
        new Maintenance(lake, commitLock).transact(merge, () -> commitLock.commit(lake.connection()));
        return true;
    }

    private void report(String table, Throwable failure) {
        if (thread.isShutdown() || Maintenance.gaveWay(failure)) {
            LOG.debug("A merge of {} gave way", table, failure);
        } else {
            LOG.warn("cannot merge the small files of {}: {}", table, failure.getMessage());
        }
    }

    @Override
    public void close() {
        thread.shutdown();
        Optional.ofNullable(running).ifPresent(Connection::interrupt);
        thread.close();
    }
}
