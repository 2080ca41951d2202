package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.lock.Turn;
import io.lakegate.worker.sql.fragment.Sql;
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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges the files of small commits in the background. It looks at the catalog only after this worker has committed,
 * and only at the tables that have gained files since its last look.
 *
 * <p>Merging drops no cached schema, so it needs no schema barrier. If two workers merge one table, DuckLake fails the
 * later commit, and that worker finds nothing left at its next look.
 */
public final class SmallFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SmallFiles.class);
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    /** With this many files, a table's readers lose more than an overtaken transaction does. */
    private static final int URGENT_FILES = 16 * SizeTier.FILES_WORTH_A_MERGE;

    /**
     * A table to look at.
     *
     * @param overtaken an insert has committed since this moment. An older transaction cannot delete from the table
     *     anyway, so a merge need not wait for it
     * @param pause how long to leave the table alone if the next attempt fails too
     */
    private record Pending(long overtaken, long notBefore, Duration pause) {
        boolean hasFailed() {
            return !pause.equals(LOOK_INTERVAL);
        }

        Pending postponed() {
            Duration longer = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
            return new Pending(overtaken, System.nanoTime() + pause.toNanos(), longer);
        }
    }

    private final Database database;
    private final Metadata metadata;
    private final CommitLock commitLock;
    private final Optional<Turn> writing;
    private final Checkpoint checkpoint;
    private final OpenWriters writers = new OpenWriters();
    private final Map<Long, Pending> pending = new HashMap<>();
    private final Instant started = Instant.now();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("small-files").daemon().factory());
    private volatile @Nullable Connection running;
    private long seenCommits;
    private long seenSnapshot = -1;
    private long lastLook = System.nanoTime();

    /** @param writing the turn of whole transactions, on a catalog that admits one writer */
    public SmallFiles(Lake lake, CommitLock commitLock, Turn writing, Checkpoint checkpoint) {
        database = lake.database();
        metadata = lake.metadata();
        this.commitLock = commitLock;
        this.writing = Optional.of(writing).filter(_ -> lake.admitsOneWriter());
        this.checkpoint = checkpoint;
        long millis = LOOK_INTERVAL.toMillis();
        Future<?> _ = thread.scheduleWithFixedDelay(this::pass, millis, millis, TimeUnit.MILLISECONDS);
    }

    /** Call it before a transaction that may write begins, and run what it returns when that has ended. */
    public Runnable admit() {
        return writers.admit();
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
        long previousLook = lastLook;
        lastLook = System.nanoTime();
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
            Pending old = pending.getOrDefault(row.number(0), new Pending(previousLook, lastLook, LOOK_INTERVAL));
            pending.put(row.number(0), new Pending(previousLook, old.notBefore(), old.pause()));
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
            if (table != null && !failed.contains(tier.tableId()) && !attempt(lake, tier, table)) {
                failed.add(tier.tableId());
                pending.put(tier.tableId(), table.postponed());
            }
        }
        pending.keySet().removeIf(id -> ready.containsKey(id) && !failed.contains(id));
    }

    private boolean attempt(LakeConnection lake, SizeTier tier, Pending table) {
        Connection connection = lake.connection();
        try {
            return checkpoint.excluding(connection, () -> {
                writing.ifPresent(turn -> turn.take(connection));
                try {
                    BooleanSupplier merge = () -> merge(lake, tier, table.overtaken());
                    // A merge loses to any delete that commits meanwhile, so a second try runs wholly in a gap.
                    return (table.hasFailed() && writers.inGap(table.overtaken(), merge)) || merge.getAsBoolean();
                } finally {
                    writing.ifPresent(Turn::release);
                }
            });
        } catch (EngineException | SqlException e) {
            report(tier.schema() + "." + tier.table(), e);
            return false;
        }
    }

    private boolean merge(LakeConnection lake, SizeTier tier, long overtaken) {
        Connection connection = lake.connection();
        AtomicBoolean committed = new AtomicBoolean();
        Runnable merge = () -> {
            lake.execute("CALL ducklake_set_commit_message($1, 'lakegate', 'merge small files')", lake.alias());
            tier.merge(lake);
        };
        new Maintenance(lake, commitLock).transact(merge, () -> {
            committed.set(writers.inGap(overtaken, () -> commit(connection))
                    || (tier.tableFiles() >= URGENT_FILES && commit(connection)));
            if (!committed.get()) {
                connection.execute("ROLLBACK");
            }
        });
        return committed.get();
    }

    private boolean commit(Connection connection) {
        commitLock.commit(connection);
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
