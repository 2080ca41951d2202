package io.lakegate.worker.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The worker's own connections to a PostgreSQL catalog, beside DuckDB's. Nothing outlasts a transaction on them, so
 * they work through PgBouncer's transaction pooling. A failure is an SqlException with the server's SQLSTATE.
 */
public final class CatalogServer implements AutoCloseable {
    /** The server ends a transaction of ours after it has heard nothing for this long. */
    public static final Duration LEASE = Duration.ofSeconds(20);

    private static final Duration LONGEST_IDLE = Duration.ofSeconds(30);
    private static final int MOST_QUERIES = 4;

    private record Idle(ServerConnection connection, long since) {}

    record Answer(ServerConnection connection, List<Row> rows) {}

    private final String url;
    private final String schema;
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
    private final Semaphore queries = new Semaphore(MOST_QUERIES, true);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("catalog-timer").daemon().factory());

    CatalogServer(String url, String schema) {
        this.url = url;
        this.schema = schema;
        Future<?> _ = every(LONGEST_IDLE.dividedBy(3), () -> closeIdle(LONGEST_IDLE));
    }

    /** Loading the driver and logging in take a while, which can pass while DuckDB attaches the lake. */
    void connectAhead() {
        Future<?> _ = timer.submit(() -> giveBack(new ServerConnection(url)));
    }

    public static SqlException unreachable(String detail, @Nullable Throwable cause) {
        return new SqlException(SqlState.CONNECTION_FAILURE, "the lake's catalog database cannot be reached", cause)
                .withDetail(detail)
                .withHint("The session can go on once the catalog is back.");
    }

    /** A table of the lake's metadata schema, in PostgreSQL's SQL. */
    public Sql table(String name) {
        return Sql.name(List.of(schema, name));
    }

    /** Lakes that share a database differ in their schema. Every release must work a key out in the same way. */
    public long advisoryKey(String name) {
        return UUID.nameUUIDFromBytes((schema + '\0' + name).getBytes(UTF_8)).getLeastSignificantBits();
    }

    /** One round trip, which gives the rows of the last query as texts. The statements may be run twice. */
    public List<Row> query(Sql statements) {
        return query(_ -> statements);
    }

    /** As {@link #query(Sql)}, for statements that take locks. They commit together. */
    public List<Row> transact(Sql statements) {
        return query(connection -> Sql.of("$1$2", connection.transactionModes(LEASE.toMillis()), statements));
    }

    private List<Row> query(Function<ServerConnection, Sql> statements) {
        queries.acquireUninterruptibly();
        try {
            Answer answer = borrowWith(statements);
            giveBack(answer.connection());
            return answer.rows();
        } finally {
            queries.release();
        }
    }

    /** Only its first use shows that an idle connection has outlived its server. Then a new one is tried. */
    Answer borrowWith(Function<ServerConnection, Sql> statements) {
        Idle rested = idle.pollFirst();
        if (rested != null) {
            try {
                return ask(rested.connection(), statements);
            } catch (SqlException e) {
                if (e.state() != SqlState.CONNECTION_FAILURE) {
                    throw e;
                }
                closeIdle(Duration.ZERO);
            }
        }
        return ask(new ServerConnection(url), statements);
    }

    private Answer ask(ServerConnection connection, Function<ServerConnection, Sql> statements) {
        try {
            return new Answer(connection, connection.ask(statements.apply(connection)));
        } catch (SqlException e) {
            if (e.state() == SqlState.LOCK_NOT_AVAILABLE) {
                rollBack(connection);
            } else {
                connection.close();
            }
            throw e;
        }
    }

    /** It never fails: a connection that is closed has rolled back too. */
    void rollBack(ServerConnection connection) {
        try {
            connection.ask(Sql.of("ROLLBACK"));
            giveBack(connection);
        } catch (SqlException e) {
            connection.close();
        }
    }

    void giveBack(ServerConnection connection) {
        idle.addFirst(new Idle(connection, System.nanoTime()));
    }

    private void closeIdle(Duration longerThan) {
        for (Idle rested : List.copyOf(idle)) {
            if (System.nanoTime() - rested.since() >= longerThan.toNanos() && idle.remove(rested)) {
                rested.connection().close();
            }
        }
    }

    /** Each run has a thread of its own, since it may wait for a server that has gone silent. */
    Future<?> every(Duration interval, Runnable work) {
        long millis = interval.toMillis();
        return timer.scheduleWithFixedDelay(
                () -> Thread.ofPlatform().daemon().start(work), millis, millis, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        closeIdle(Duration.ZERO);
    }
}
