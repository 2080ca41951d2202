package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import io.lakegate.config.JdbcLogin;
import io.lakegate.config.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** One transaction on a PostgreSQL catalog. Closing it ends the transaction, and with it any lock. */
public final class PostgresCatalog implements AutoCloseable {
    private static final int WAIT_SECONDS = 30;

    /** The first half of the advisory lock's key: "LKGC". Every release must use the same one. */
    private static final int CREATION_LOCK = 0x4C4B4743;

    /** Lakes with the same login differ in their schema, and one connection can speak for them all. */
    public record Login(
            String host, int port, String database, String user, Map<String, String> options, boolean viaPgBouncer) {
        public static Login of(Catalog.Postgres server) {
            return new Login(
                    server.host(),
                    server.port(),
                    server.database(),
                    server.user(),
                    server.options(),
                    server.viaPgBouncer());
        }
    }

    private final Connection connection;
    private final String schema;

    private PostgresCatalog(Connection connection, String schema) {
        this.connection = connection;
        this.schema = schema;
    }

    public static PostgresCatalog connect(Catalog.Postgres catalog) throws SQLException {
        Properties properties = new Properties();
        PGProperty.SOCKET_TIMEOUT.set(properties, WAIT_SECONDS + 5);
        Connection connection = Objects.requireNonNull(
                new Driver().connect(JdbcLogin.url(catalog).reveal(), properties));
        try {
            connection.setAutoCommit(false);
            try (Statement statement = connection.createStatement()) {
                // After waiting for the lock, the transaction must see the lake that its holder made.
                statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
                        + " SET LOCAL idle_in_transaction_session_timeout = 0;"
                        + " SET LOCAL statement_timeout = " + WAIT_SECONDS * 1000);
            }
            return new PostgresCatalog(connection, catalog.schema());
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    public Connection connection() {
        return connection;
    }

    /** The specification version of the lake in the configured schema, or nothing if there is no lake. */
    public Optional<String> version() throws SQLException {
        // Not information_schema: it hides a table that the user may not read, and the lake would seem absent.
        try (PreparedStatement find = connection.prepareStatement(
                "SELECT 1 FROM pg_catalog.pg_tables WHERE schemaname = ? AND tablename = 'ducklake_metadata'")) {
            find.setString(1, schema);
            try (ResultSet found = find.executeQuery()) {
                if (!found.next()) {
                    return Optional.empty();
                }
            }
        }
        String read = "SELECT coalesce(min(value), '') FROM %s.ducklake_metadata WHERE key = 'version'";
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(read.formatted(SqlText.identifier(schema)))) {
            row.next();
            return Optional.of(row.getString(1));
        }
    }

    /** Waits until no other gateway is creating this lake. A session-level lock would not hold through PgBouncer. */
    public void lockCreation() throws SQLException {
        try (PreparedStatement lock = connection.prepareStatement("SELECT pg_catalog.pg_advisory_xact_lock(?, ?)")) {
            lock.setInt(1, CREATION_LOCK);
            lock.setInt(2, schema.hashCode());
            lock.execute();
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
