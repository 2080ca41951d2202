package io.lakegate.worker.lock;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.CatalogServer;
import io.lakegate.worker.lake.ServerTransaction;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log as a table of a PostgreSQL catalog. Rows are only added at its end and read from there, by its index, so dead
 * rows that VACUUM may not remove yet slow nothing. A lease is an advisory lock on the worker's id.
 */
final class ServerLockLog implements LockLog {
    private static final Logger LOG = LoggerFactory.getLogger(ServerLockLog.class);

    /** The name carries the version. */
    private static final String NAME = "lakegate_locks_v1";

    /** No lock outlasts a crash of the server, so no write need wait for its disk. */
    private static final String CREATE = """
            CREATE UNLOGGED TABLE IF NOT EXISTS $1 (position bigint PRIMARY KEY, worker bigint NOT NULL, bulletin text)""";

    private static final String APPEND = """
            INSERT INTO $1 SELECT coalesce((SELECT max(position) FROM $1), 0) + 1, $2, $3 WHERE $4; """;

    private static final String REMOVE_OLDER = """
            DELETE FROM $1 WHERE position >= $2 AND position < (SELECT max(position) FROM $1) AND $3; """;

    private static final String READ = """
            SELECT position, worker, CASE WHEN worker <> $2 THEN bulletin END FROM $1 WHERE position > $3
            UNION ALL SELECT 0, id, CASE WHEN NOT $4 THEN 'gone'
                WHEN pg_catalog.pg_try_advisory_xact_lock_shared(id) THEN 'lapsed' END
            FROM (VALUES $5) AS known (id, latest) ORDER BY 1""";

    private final CatalogServer server;
    private final Sql table;
    private final Sql takeTurn;

    /** The position of each worker's latest bulletin, this one's included. */
    private final Map<Long, Long> latest = new HashMap<>();

    private long self = newId();
    private long read;

    /** This worker has no row before this position. */
    private long oldest;

    private @Nullable ServerTransaction lease;

    ServerLockLog(CatalogServer server) {
        this.server = server;
        table = server.table(NAME);
        takeTurn = lock(NAME);
    }

    private static long newId() {
        return (UUID.randomUUID().getLeastSignificantBits() & Long.MAX_VALUE) | 1;
    }

    private Sql lock(String name) {
        return Sql.of("SELECT pg_catalog.pg_advisory_xact_lock($1); ", number(server.advisoryKey(name)));
    }

    @Override
    public void lease() {
        endLease();
        Sql isMissing = Sql.of("SELECT 1 WHERE to_regclass($1) IS NULL", literal(table.text()));
        lease = ServerTransaction.holding(server, self, isMissing, () -> {
            throw CatalogServer.unreachable("The server still has this worker's last connection.", null);
        });
        if (!lease.firstRows().isEmpty()) {
            server.transact(Sql.concat(takeTurn, Sql.of(CREATE, table)));
        }
    }

    @Override
    public News exchange(@Nullable Bulletin bulletin) {
        Map<Long, Long> known = new HashMap<>(latest);
        known.putIfAbsent(self, read);
        Sql query = Sql.of(
                READ,
                table,
                number(self),
                number(read),
                hasRowSince(Sql.of("id"), Sql.of("latest")),
                Sql.list(
                        known.entrySet(),
                        one -> Sql.of("($1::int8, $2::int8)", number(one.getKey()), number(one.getValue()))));
        List<Posted> bulletins = new ArrayList<>();
        Set<Long> gone = new HashSet<>();
        Set<Long> lapsed = new HashSet<>();
        for (Row row : run(Sql.concat(bulletin == null ? Sql.empty() : post(bulletin), query))) {
            long worker = row.number(1);
            if (worker == 0) {
                read = row.number(0);
                gone.add(worker);
            } else if (row.number(0) > 0) {
                read = row.number(0);
                latest.put(worker, read);
                if (worker != self) {
                    bulletins.add(new Posted(worker, Bulletin.decode(row.text(2))));
                }
            } else if (!row.isNull(2)) {
                (row.text(2).equals("gone") ? gone : lapsed).add(worker);
            }
        }
        if (bulletin != null && bulletin.isWhole()) {
            oldest = latest.getOrDefault(self, oldest);
        }
        latest.keySet().removeAll(gone);
        Standing standing =
                gone.remove(self) ? Standing.EVICTED : lapsed.remove(self) ? Standing.LAPSED : Standing.LEASED;
        return new News(bulletins, gone, lapsed, standing);
    }

    /** An evicted worker adds nothing, and so finds that it is gone. */
    private Sql post(Bulletin bulletin) {
        Long last = latest.get(self);
        Sql isMember = last == null ? Sql.bool(true) : hasRowSince(number(self), number(last));
        Sql older = Sql.of("worker = $1", number(self));
        return Sql.concat(
                takeTurn,
                Sql.of(APPEND, table, number(self), literal(bulletin.encode()), isMember),
                bulletin.isWhole() ? Sql.of(REMOVE_OLDER, table, number(oldest), older) : Sql.empty());
    }

    private Sql hasRowSince(Sql worker, Sql position) {
        return Sql.of("EXISTS (SELECT FROM $1 WHERE position >= $2 AND worker = $3)", table, position, worker);
    }

    /** The table's statistics are always out of date. */
    private List<Row> run(Sql statements) {
        return server.transact(Sql.of("SET LOCAL enable_seqscan = off; $1", statements));
    }

    @Override
    public void evict(long worker) {
        Sql isDead = Sql.of(
                "NOT $1 AND (SELECT pg_catalog.pg_try_advisory_xact_lock_shared($2))",
                hasRowSince(number(worker), number(read + 1)),
                number(worker));
        try {
            run(Sql.concat(Sql.of("SET LOCAL lock_timeout = 200; "), lock("commit"), remove(worker, 0, isDead)));
        } catch (SqlException e) {
            if (e.state() != SqlState.LOCK_NOT_AVAILABLE) {
                throw e;
            }
        }
    }

    /** A row of no worker stays at the end, so that no position is used twice. */
    private Sql remove(long worker, long from, Sql condition) {
        Sql rows = Sql.of("worker IN (0, $1) AND $2", number(worker), condition);
        return Sql.concat(
                takeTurn,
                Sql.of(APPEND, table, number(0), Sql.of("NULL"), Sql.bool(true)),
                Sql.of(REMOVE_OLDER, table, number(from), rows));
    }

    @Override
    public void leave() {
        try {
            if (latest.containsKey(self)) {
                run(remove(self, 0, Sql.bool(true)));
            }
        } catch (SqlException e) {
            LOG.debug("Another worker will have to remove this one's locks from the catalog", e);
        }
        endLease();
        latest.clear();
        self = newId();
        read = 0;
        oldest = 0;
    }

    private void endLease() {
        if (lease != null) {
            lease.close();
            lease = null;
        }
    }
}
