package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The one connection on which this process holds the serving locks of all its lakes in a database. With one for each,
 * a thousand idle tenants would take a thousand of the server's.
 *
 * <p>The locks are the session's, so that each can be released alone. Through PgBouncer the connection stays in one
 * transaction, which keeps the server's session ours. PgBouncer closes a session that is left in a transaction.
 */
final class ServingConnection {
    private static final int ANSWER_SECONDS = 10;
    private static final Map<PostgresCatalog.Login, ServingConnection> ALL = new ConcurrentHashMap<>();

    private @Nullable PostgresCatalog open;
    private int locks;
    private volatile @Nullable SQLException lastFailure;

    private ServingConnection() {}

    static Optional<CatalogLock> tryTake(Catalog.Postgres server, int key) throws SQLException {
        ServingConnection shared = ALL.computeIfAbsent(PostgresCatalog.Login.of(server), _ -> new ServingConnection());
        return shared.take(server, key + ", " + server.schema().hashCode(), shared.lastFailure);
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized Optional<CatalogLock> take(Catalog.Postgres server, String key, @Nullable SQLException known)
            throws SQLException {
        // Tenants that queued behind an attempt share its failure, or each would wait out a timeout in turn.
        SQLException failure = lastFailure;
        if (open == null && failure != null && failure != known) {
            throw failure;
        }
        try {
            PostgresCatalog catalog = open;
            if (catalog == null || !holds(catalog)) {
                catalog = PostgresCatalog.connect(server);
                open = catalog;
                catalog.connection().setAutoCommit(!server.viaPgBouncer());
            }
            if (call(catalog.connection(), "pg_try_advisory_lock_shared", key)) {
                locks++;
                return Optional.of(new CatalogLock.Serving(this, catalog, key));
            }
            if (locks == 0) {
                drop();
            }
            return Optional.empty();
        } catch (SQLException e) {
            lastFailure = e;
            drop();
            throw e;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    synchronized boolean holds(PostgresCatalog takenOn) throws SQLException {
        if (takenOn == open && !takenOn.connection().isValid(ANSWER_SECONDS)) {
            drop();
        }
        return takenOn == open;
    }

    synchronized void release(PostgresCatalog takenOn, String key) throws SQLException {
        if (holds(takenOn)) {
            try {
                boolean _ = call(takenOn.connection(), "pg_advisory_unlock_shared", key);
            } catch (SQLException e) {
                drop();
                throw e;
            }
            if (--locks == 0) {
                drop();
            }
        }
    }

    private static boolean call(Connection connection, String function, String key) throws SQLException {
        boolean result = Queries.column(connection, "SELECT pg_catalog.%s(%s)".formatted(function, key))
                .contains("t");
        if (!connection.getAutoCommit()) {
            // Until the next statement the query keeps its snapshot, which would hold up VACUUM and index builds.
            Queries.execute(connection, "SET LOCAL statement_timeout = 0");
        }
        return result;
    }

    private void drop() throws SQLException {
        try (PostgresCatalog _ = open) {
            open = null;
            locks = 0;
        }
    }
}
