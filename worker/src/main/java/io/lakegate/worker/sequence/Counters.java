package io.lakegate.worker.sequence;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.lake.Uploads;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.declared.Sequence.Position;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The counters of a lake's sequences in this worker. */
public final class Counters implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Counters.class);

    /** Longer than a transaction lasts, whose new sequences no snapshot shows yet. */
    private static final Duration UNCOMMITTED_FOR = Duration.ofDays(7);

    private static final String IDS_IN_RECORDS = """
            SELECT DISTINCT unnest(regexp_extract_all(sql, '[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}'))
            FROM {view}""";

    private final ReservationStore store;
    private final Metadata metadata;
    private final boolean shared;
    private final Map<UUID, Counter> counters = new ConcurrentHashMap<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("sequences").daemon().factory());

    public Counters(Lake lake, Uploads uploads) {
        metadata = lake.metadata();
        shared = !lake.isOnlyProcess() && !lake.admitsOneWriter();
        if (lake.hasCatalogServer()) {
            store = new ServerReservations(lake.catalogServer().orElseThrow());
        } else {
            AttachedReservations attached = new AttachedReservations(lake.database(), metadata, uploads);
            store = lake.admitsOneWriter()
                    ? new FileReservations(Path.of(lake.catalogPath().orElseThrow()), attached)
                    : attached;
        }
        Runnable rest = () -> counters.values().forEach(counter -> tidy(counter::restIfIdle));
        long interval = Counter.IDLE.toMillis();
        Future<?> _ = timer.scheduleWithFixedDelay(rest, interval, interval, TimeUnit.MILLISECONDS);
    }

    private Counter of(Sequence sequence) {
        Counter known = counters.get(sequence.series().id());
        return known != null
                ? known
                : counters.computeIfAbsent(sequence.series().id(), _ -> new Counter(store, shared, sequence.series()));
    }

    public long next(Sequence sequence, String name) {
        return of(sequence).next(sequence.options(), name);
    }

    /** With several workers at work, it is the end of the range that was reserved last. */
    public Position position(Sequence sequence) {
        return of(sequence).position();
    }

    /** When it returns, no worker goes on from the old position. */
    public void set(Sequence sequence, Position position) {
        Reservation contested = of(sequence).set(position);
        if (contested != null) {
            long end = System.nanoTime() + Counter.LEASE.toNanos();
            while (end - System.nanoTime() > 0) {
                LockSupport.parkNanos(end - System.nanoTime());
            }
            of(sequence).leasesEnded(contested);
        }
    }

    /** Deletes the reservations of series that no snapshot has any more. */
    public void prune() {
        long before = Instant.now().minus(UNCOMMITTED_FOR).getEpochSecond();
        List<UUID> old = store.all().entrySet().stream()
                .filter(entry -> entry.getValue().changed() < before)
                .map(Map.Entry::getKey)
                .toList();
        Set<UUID> kept = old.isEmpty()
                ? Set.of()
                : Set.copyOf(metadata.query(IDS_IN_RECORDS).map(row -> UUID.fromString(row.text(0))));
        List<UUID> gone = old.stream().filter(series -> !kept.contains(series)).toList();
        if (!gone.isEmpty()) {
            store.forget(gone);
            gone.forEach(counters::remove);
        }
    }

    /** For work whose failure leaves no more than a gap. */
    private static void tidy(Runnable work) {
        try {
            work.run();
        } catch (EngineException | SqlException e) {
            LOG.warn("Cannot record how far a sequence has counted, so it may skip some values");
        }
    }

    /** Call it once the sessions have ended. */
    @Override
    public void close() {
        timer.close();
        counters.values().forEach(counter -> tidy(counter::giveBack));
        tidy(store::close);
    }
}
