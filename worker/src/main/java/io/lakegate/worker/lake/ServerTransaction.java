package io.lakegate.worker.lake;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A transaction of our own in a PostgreSQL catalog, which holds an advisory lock. It has one server connection
 * throughout, also through PgBouncer. The server ends it if the worker dies, or stops renewing its lease.
 */
public final class ServerTransaction implements AutoCloseable {
    private static final Duration RENEWAL = Duration.ofSeconds(2);

    /** Each wait in the server is short, so that the waiter can be cancelled between two. */
    private static final String WAIT = """
            BEGIN; $1SET LOCAL lock_timeout = 300; SELECT pg_catalog.pg_advisory_xact_lock($2); \
            SET LOCAL lock_timeout = 0; $3""";

    private final CatalogServer server;
    private final ServerConnection connection;
    private final List<Row> firstRows;
    private final Future<?> renewals;
    private final ReentrantLock inUse = new ReentrantLock();
    private volatile long renewedAt;
    private volatile boolean ended;

    private ServerTransaction(CatalogServer server, CatalogServer.Answer answer, long began) {
        this.server = server;
        connection = answer.connection();
        firstRows = answer.rows();
        renewedAt = began;
        renewals = server.every(RENEWAL, this::renew);
    }

    /**
     * Begins, takes the lock and runs the first statements, in one round trip if the lock is free.
     *
     * @param check ends the wait by throwing
     */
    public static ServerTransaction holding(CatalogServer server, long key, Sql first, Runnable check) {
        long lease = CatalogServer.LEASE.toMillis();
        while (true) {
            try {
                long began = System.nanoTime();
                return new ServerTransaction(
                        server,
                        server.borrowWith(open -> Sql.of(WAIT, open.transactionModes(lease), Sql.number(key), first)),
                        began);
            } catch (SqlException e) {
                if (e.state() != SqlState.LOCK_NOT_AVAILABLE) {
                    throw e;
                }
            }
            check.run();
        }
    }

    /** The result of the first statements. */
    public List<Row> firstRows() {
        return firstRows;
    }

    public List<Row> ask(Sql statements) {
        inUse.lock();
        try {
            long asked = System.nanoTime();
            List<Row> rows = connection.ask(statements);
            renewedAt = asked;
            return rows;
        } finally {
            inUse.unlock();
        }
    }

    private void renew() {
        if (inUse.tryLock()) {
            try {
                if (!ended) {
                    ask(Sql.of("SELECT 1"));
                }
            } catch (SqlException e) {
                ended = true;
                connection.close();
            } finally {
                inUse.unlock();
            }
        }
    }

    /** Whether the lease still runs, as far as is known without asking the server. */
    public boolean isHeld() {
        return !ended && System.nanoTime() - renewedAt < CatalogServer.LEASE.toNanos();
    }

    /** Runs the last statements and commits, in one round trip. */
    public void commit(Sql last) {
        inUse.lock();
        try {
            ask(Sql.of("$1; COMMIT", last));
            ended = true;
            server.giveBack(connection);
        } finally {
            inUse.unlock();
        }
    }

    /** Rolls back what has not been committed. It never fails. */
    @Override
    public void close() {
        renewals.cancel(false);
        inUse.lock();
        try {
            if (!ended) {
                ended = true;
                server.rollBack(connection);
            }
        } finally {
            inUse.unlock();
        }
    }
}
