package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Finds a moment such that everyone who uses the lake has seen all that DuckLake stamped before it.
 *
 * <p>The start of the oldest open transaction is not that moment. DuckLake stamps a snapshot, and a file that it
 * schedules for deletion, with the start of the transaction that does it, so a reader that began during a compaction
 * needs files whose stamp is older than the reader. But once all the transactions that were open at one instant have
 * ended, whatever is stamped before the oldest of them was committed before any that is open now began.
 *
 * <p>A transaction that outlasts a short wait moves the horizon to a day before its start, which is taken to be longer
 * than any compaction. The store's copy of a synced catalog counts as a transaction that began when it was made.
 */
final class RetentionHorizon {
    private static final Duration LONGEST_WRITE = Duration.ofDays(1);
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);

    /**
     * A lake transaction keeps a PostgreSQL transaction open, with locks on the tables that it has read. Locks tell
     * this lake's users from the database's others, and show for every role; the start of another role's does not.
     */
    private static final String SERVER_TRANSACTIONS = """
            SELECT DISTINCT l.virtualtransaction AS id, (extract(epoch FROM a.xact_start) * 1e6)::int8 AS start
            FROM pg_catalog.pg_locks l
            JOIN pg_catalog.pg_database d ON d.oid = l.database AND d.datname = current_database()
            JOIN pg_catalog.pg_class c ON c.oid = l.relation AND c.relname = 'ducklake_snapshot'
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace AND n.nspname = $1
            LEFT JOIN pg_catalog.pg_stat_activity a ON a.pid = l.pid
            WHERE l.pid <> pg_backend_pid() AND l.mode <> 'ShareUpdateExclusiveLock'""";

    private final LakeConnection lake;
    private final UpkeepPlan plan;
    private final OpenTransactions local;
    private final Supplier<Optional<Instant>> announced;
    private final boolean inPostgres;

    /** @param announced gives the oldest of the {@link StartLocks} */
    RetentionHorizon(
            LakeConnection lake, UpkeepPlan plan, OpenTransactions local, Supplier<Optional<Instant>> announced) {
        this.announced = announced;
        this.lake = lake;
        this.plan = plan;
        this.local = local;
        this.inPostgres = lake.isInPostgres();
    }

    Instant find() {
        Instant began = Instant.now();
        Instant clock = inPostgres ? earlier(began, serverClock()) : began;
        Map<Object, Instant> open = open();
        Instant oldest = open.values().stream()
                .map(start -> start.equals(Instant.MAX) ? clock.minus(LONGEST_WRITE) : start)
                .reduce(clock, RetentionHorizon::earlier);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Instant allBegunBy = Instant.now();
        while ((!open.isEmpty() || uploadedUntil().isBefore(allBegunBy)) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(LOOK_INTERVAL.toNanos());
            lake.connection().checkInterrupt();
            // A session's next transaction has the same key, and another start.
            open.entrySet().retainAll(open().entrySet());
        }
        Instant uploaded = uploadedUntil();
        if (open.isEmpty() && !uploaded.isBefore(allBegunBy) && !plan.hasUnseenReaders()) {
            return oldest;
        }
        return earlier(oldest, uploaded).minus(LONGEST_WRITE);
    }

    /** The start of the oldest transaction that is open now, or else the present. */
    Instant oldestStart() {
        Instant now = Instant.now();
        return open().values().stream().reduce(now, RetentionHorizon::earlier);
    }

    /** A start that is not known is given as {@link Instant#MAX}. */
    private Map<Object, Instant> open() {
        Map<Object, Instant> open = local.starts();
        if (inPostgres) {
            Sql query = Sql.of(SERVER_TRANSACTIONS, literal(lake.metadata().schema()));
            for (Row row : lake.query(lake.metadata().inServer(query))) {
                open.put(row.text(0), row.isNull(1) ? Instant.MAX : LakeConnection.instant(row.number(1)));
            }
            announced.get().ifPresent(start -> open.put(start, start));
        }
        return open;
    }

    private Instant serverClock() {
        Sql query = Sql.of("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::int8 AS micros");
        Rows clock = lake.query(lake.metadata().inServer(query));
        return LakeConnection.instant(clock.getFirst().number(0));
    }

    /** Before the first upload there is no marker, which reads as 1970. */
    private Instant uploadedUntil() {
        String marker = plan.uploadMarker();
        return marker == null ? Instant.MAX : Instant.ofEpochMilli(new File(marker).lastModified());
    }

    static Instant earlier(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }
}
