package io.lakegate.worker.lock;

import static io.lakegate.config.SqlText.literal;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import java.util.UUID;

/**
 * An advisory lock in a PostgreSQL catalog, held by a transaction of its own. Unlike a session's lock, that holds
 * through PgBouncer. The server frees it when the worker dies.
 */
final class ServerLock implements AutoCloseable {
    /**
     * READ COMMITTED keeps no snapshot, which would hold VACUUM back. DuckDB cannot cancel a wait in the server, so each
     * is short.
     */
    private static final String WAIT = """
            SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0; \
            SET LOCAL lock_timeout = 500; SELECT pg_catalog.pg_advisory_xact_lock(%d)""";

    private final Connection connection;

    private ServerLock(Connection connection) {
        this.connection = connection;
    }

    static ServerLock take(Lake lake, String name, Runnable checkInterrupt) {
        String wait = "BEGIN; CALL postgres_execute(%s, %s)"
                .formatted(literal(lake.metadataDatabase()), literal(WAIT.formatted(key(lake, name))));
        while (true) {
            Connection connection = lake.database().connect();
            try {
                connection.execute(wait);
                return new ServerLock(connection);
            } catch (EngineException e) {
                connection.close();
                if (!e.getMessage().contains("due to lock timeout")) {
                    throw e;
                }
            }
            checkInterrupt.run();
        }
    }

    /** Lakes that share a database differ in their schema. Every release must work a key out in the same way. */
    private static long key(Lake lake, String name) {
        return UUID.nameUUIDFromBytes((lake.upkeepPlan().metadataSchema() + '\0' + name).getBytes(UTF_8))
                .getMostSignificantBits();
    }

    @Override
    public void close() {
        connection.close();
    }
}
