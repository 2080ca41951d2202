package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.LakeHead;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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
 * <p>{@link SizeTiers} and {@link WornFiles} say what is due. A table whose {@link FileLocks} cannot be had is left for later.
 */
public final class SmallFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SmallFiles.class);
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);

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
    private final LakeHead head;

    private final Checkpoint checkpoint;

    private final Map<Long, Pending> pending = new HashMap<>();
    private final Instant started = Instant.now();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("small-files").daemon().factory());
    private volatile @Nullable Connection running;
    private long seenCommits;
    private long seenSnapshot = -1;

    public SmallFiles(Lake lake, Checkpoint checkpoint) {
        database = lake.database();
        metadata = lake.metadata();
        head = lake.head();

        this.checkpoint = checkpoint;
        long millis = LOOK_INTERVAL.toMillis();
        Future<?> _ = thread.scheduleWithFixedDelay(this::pass, millis, millis, TimeUnit.MILLISECONDS);
    }

    private void pass() {
        long commits = head.commitsEnded();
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
        List<Compaction> due = new ArrayList<>(WornFiles.due(lake, ready.keySet()));
        due.addAll(SizeTiers.due(lake, ready.keySet()));
        for (Compaction compaction : due) {
            long id = compaction.tableId();
            Pending table = ready.get(id);
            if (table != null && !attempt(lake, compaction)) {
                failed.add(id);
                pending.put(id, table.postponed());
            }
        }
        pending.keySet().removeIf(id -> ready.containsKey(id) && !failed.contains(id));
    }

    private boolean attempt(LakeConnection lake, Compaction compaction) {
        Runnable sign = () ->
                lake.execute("CALL ducklake_set_commit_message($1, 'lakegate', 'merge small files')", lake.alias());
        // CHECKPOINT must not take the new files for orphans.
        checkpoint.openTransactions().began(this);
        try {
            checkpoint.maintenance(lake.connection()).compact(compaction, sign);
            return true;
        } catch (EngineException | SqlException e) {
            report(compaction.name(), e);
            return false;
        } finally {
            checkpoint.openTransactions().ended(this);
        }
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
