package io.lakegate.worker.lock;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.UUID;

/**
 * A transaction of our own in a PostgreSQL catalog. It has one server connection throughout, also through PgBouncer, and
 * its locks end if the worker dies.
 */
public record ServerTransaction(Connection connection, Metadata metadata) implements AutoCloseable {
    /** READ COMMITTED keeps no snapshot, which would hold VACUUM back. */
    private static final String MODES = """
            SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0; \
            SET LOCAL statement_timeout = 0;""";

    public static ServerTransaction begin(Lake lake) {
        return begin(lake, Sql.empty());
    }

    private static ServerTransaction begin(Lake lake, Sql first) {
        ServerTransaction transaction = new ServerTransaction(lake.database().connect(), lake.metadata());
        try {
            transaction.connection.execute("BEGIN");
            transaction.run(Sql.of(MODES + "$1", first));
            return transaction;
        } catch (EngineException e) {
            transaction.close();
            throw e;
        }
    }

    /** Lakes that share a database differ in their schema. Every release must work a key out in the same way. */
    static long key(Lake lake, String name) {
        return UUID.nameUUIDFromBytes((lake.upkeepPlan().metadataSchema() + '\0' + name).getBytes(UTF_8))
                .getLeastSignificantBits();
    }

    public void run(Sql statements) {
        connection.execute("CALL postgres_execute($1, $2)", literal(metadata.database()), literal(statements.text()));
    }

    /** The query's columns need names of their own. */
    public Rows ask(Sql query) {
        return connection.query(metadata.inServer(query));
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
