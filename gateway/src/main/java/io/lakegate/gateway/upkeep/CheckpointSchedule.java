package io.lakegate.gateway.upkeep;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.TenantHook;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a tenant's CHECKPOINT when its record says that one is due, so that no restart sets the clock back. */
public final class CheckpointSchedule implements TenantHook {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointSchedule.class);

    /** While another gateway is at work the run stays due, and the record is looked at this often. */
    private static final Duration BUSY_PAUSE = Duration.ofSeconds(5);

    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);
    private static final AtomicLong LAST_TURN = new AtomicLong(Long.MIN_VALUE);

    private final Tenant tenant;
    private final Duration interval;
    private final Logbook logbook;
    private final Counter successes;
    private final Counter failures;
    private final Semaphore lakeOpened = new Semaphore(0);
    private final Lock running = new ReentrantLock();
    private final Thread thread;
    private volatile @Nullable LastCheckpoint last;
    private volatile boolean wasOpened;
    private volatile boolean stopping;

    public CheckpointSchedule(Tenant tenant, MeterRegistry registry) {
        this.tenant = tenant;
        interval = tenant.config().lake().checkpointInterval();
        logbook = switch (tenant.config().catalog()) {
            case Catalog.File file -> new FileLogbook(recordBeside(file.path()), () -> Files.exists(file.path()));
            case Catalog.Postgres server ->
                new PostgresLogbook(server, tenant.config().lake().specVersion());
            case Catalog.MotherDuck _ -> {
                Path record = recordBeside(tenant.dataFolder().resolve("tenants/" + tenant.name() + "/motherduck"));
                yield new FileLogbook(record, () -> wasOpened || Files.exists(record));
            }
        };
        thread = Thread.ofVirtual().name("checkpoint-" + tenant.name()).unstarted(this::keepTime);
        successes = registry.counter("lakegate.checkpoints", "tenant", tenant.name(), "outcome", "succeeded");
        failures = registry.counter("lakegate.checkpoints", "tenant", tenant.name(), "outcome", "failed");
        Gauge.builder(
                        "lakegate.checkpoint.last.success.timestamp.seconds",
                        () -> last().map(LastCheckpoint::succeeded)
                                .map(Instant::getEpochSecond)
                                .orElse(0L))
                .tag("tenant", tenant.name())
                .register(registry);
        Gauge.builder(
                        "lakegate.checkpoint.consecutive.failures",
                        () -> last().map(LastCheckpoint::failures).orElse(0))
                .tag("tenant", tenant.name())
                .register(registry);
    }

    /** Where the record of a catalog file's last run is kept. */
    public static Path recordBeside(Path catalogFile) {
        return Path.of(catalogFile + ".upkeep");
    }

    /** The last run by any gateway, as of the last look. Nothing while there is no lake, or the schedule is off. */
    public Optional<LastCheckpoint> last() {
        return Optional.ofNullable(last);
    }

    @Override
    public void started() {
        if (!interval.isZero()) {
            thread.start();
        }
    }

    @Override
    public void opened(WorkerProcess worker) {
        if (!wasOpened) {
            wasOpened = true;
            lakeOpened.release();
        }
    }

    @Override
    public void stopping() {
        stopping = true;
        thread.interrupt();
    }

    /** Runs one whether or not it is due, and records it. It throws if the run fails, or another is under way. */
    public void runNow() {
        AtomicBoolean ran = new AtomicBoolean();
        // Without this, a tenant that has no lake would only seem to be busy.
        tenant.open(_ -> {});
        running.lock();
        try {
            last = logbook.update(before -> {
                        ran.set(true);
                        return run(before, "requested");
                    })
                    .orElse(null);
        } catch (IOException | SQLException e) {
            throw new SqlException(SqlState.SYSTEM_ERROR, "cannot record the CHECKPOINT: " + e.getMessage(), e);
        } finally {
            running.unlock();
        }
        if (!ran.get()) {
            throw new SqlException(SqlState.OBJECT_IN_USE, "another gateway is running this tenant's CHECKPOINT");
        }
        last().filter(outcome -> outcome.failures() > 0).ifPresent(outcome -> {
            throw new SqlException(SqlState.SYSTEM_ERROR, "CHECKPOINT failed: " + outcome.error());
        });
    }

    private void keepTime() {
        try {
            while (!stopping) {
                if (logbook instanceof PostgresLogbook) {
                    awaitTurn();
                }
                Duration pause = Collections.min(List.of(look(), interval, logbook.lookInterval()));
                boolean _ = lakeOpened.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Each look takes a connection, and a thousand tenants that start together would use up the server's. */
    private static void awaitTurn() throws InterruptedException {
        long now = System.nanoTime();
        TimeUnit.NANOSECONDS.sleep(LAST_TURN.updateAndGet(turn -> Math.max(turn + BETWEEN_LOOKS.toNanos(), now)) - now);
    }

    /** Gives the time until the next run. */
    private Duration look() {
        running.lock();
        try {
            last = logbook.update(this::runIfDue).orElse(null);
        } catch (IOException | SQLException | ConfigException e) {
            last = failed(last().orElseGet(() -> LastCheckpoint.firstSeen(Instant.now())), e);
        } catch (RuntimeException e) {
            LOG.error("tenant {}: the CHECKPOINT schedule failed unexpectedly", tenant.name(), e);
            last = failed(last().orElseGet(() -> LastCheckpoint.firstSeen(Instant.now())), e);
        } finally {
            running.unlock();
        }
        return last().map(known -> known.remaining(interval, Instant.now()))
                .map(left -> left.isZero() ? BUSY_PAUSE : left.plusMillis(1))
                .orElse(interval);
    }

    private LastCheckpoint runIfDue(LastCheckpoint before) {
        last = before;
        return before.remaining(interval, Instant.now()).isZero() ? run(before, "scheduled") : before;
    }

    private LastCheckpoint run(LastCheckpoint before, String kind) {
        Instant began = Instant.now();
        try {
            tenant.run("checkpoint", List.of(), _ -> {});
        } catch (SqlException e) {
            return failed(before, e);
        }
        successes.increment();
        LOG.info(
                "tenant {}: {} CHECKPOINT took {} ms",
                tenant.name(),
                kind,
                Duration.between(began, Instant.now()).toMillis());
        return LastCheckpoint.success(Instant.now());
    }

    /** A run that a shutdown cuts off is no failure, and stays due. */
    private LastCheckpoint failed(LastCheckpoint before, Exception cause) {
        if (stopping) {
            return before;
        }
        LastCheckpoint after = before.failure(Instant.now(), String.valueOf(cause.getMessage()));
        failures.increment();
        LOG.warn(
                "tenant {}: scheduled CHECKPOINT failed, and is tried again in {} s: {}",
                tenant.name(),
                after.remaining(interval, after.attempted()).toSeconds(),
                after.error());
        return after;
    }
}
