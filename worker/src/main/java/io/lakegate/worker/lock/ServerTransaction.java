package io.lakegate.worker.lock;

import static io.lakegate.config.SqlText.literal;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Symptom;
import io.lakegate.worker.lake.Lake;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * A transaction of our own in a PostgreSQL catalog. It has one server connection throughout, also through PgBouncer, and
 * its locks end if the worker dies.
 */
public final class ServerTransaction implements AutoCloseable {
    /** READ COMMITTED keeps no snapshot, which would hold VACUUM back. */
    private static final String MODES = """
            SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0; \
            SET LOCAL statement_timeout = 0;""";

    /** DuckDB cannot cancel a wait in the server, so each is short. */
    private static final String WAIT = """
            SET LOCAL lock_timeout = 500; SELECT pg_catalog.pg_advisory_xact_lock(%d); SET LOCAL lock_timeout = 0""";

    private final Connection connection;
    private final String database;

    private ServerTransaction(Lake lake) {
        connection = lake.database().connect();
        database = literal(lake.metadataDatabase());
    }

    public static ServerTransaction begin(Lake lake) {
        return begin(lake, "");
    }

    private static ServerTransaction begin(Lake lake, String first) {
        ServerTransaction transaction = new ServerTransaction(lake);
        try {
            transaction.connection.execute("BEGIN");
            transaction.run(MODES + first);
            return transaction;
        } catch (EngineException e) {
            transaction.close();
            throw e;
        }
    }

    /** One that holds the lock of this name. The wait goes on until the check throws. */
    public static ServerTransaction holding(Lake lake, String name, Runnable check) {
        while (true) {
            try {
                return begin(lake, WAIT.formatted(key(lake, name)));
            } catch (EngineException e) {
                if (!e.has(Symptom.LOCK_TIMEOUT)) {
                    throw e;
                }
            }
            check.run();
        }
    }

    /** Lakes that share a database differ in their schema. Every release must work a key out in the same way. */
    static long key(Lake lake, String name) {
        return UUID.nameUUIDFromBytes((lake.upkeepPlan().metadataSchema() + '\0' + name).getBytes(UTF_8))
                .getLeastSignificantBits();
    }

    public void run(String statements) {
        connection.execute("CALL postgres_execute(%s, %s)".formatted(database, literal(statements)));
    }

    /** The query's columns need names of their own. NULL becomes the empty text. */
    public List<List<String>> ask(String query) {
        return connection
                .rows("SELECT COLUMNS(*)::VARCHAR FROM postgres_query(%s, %s)".formatted(database, literal(query)))
                .stream()
                .map(row -> row.stream()
                        .map(cell -> Objects.requireNonNullElse(cell, ""))
                        .toList())
                .toList();
    }

    public void commit() {
        connection.execute("COMMIT");
    }

    /** Rolls back what has not been committed. */
    @Override
    public void close() {
        connection.close();
    }
}
