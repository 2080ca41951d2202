package io.lakegate.worker.lake;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.sql.fragment.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to a PostgreSQL catalog. Its errors are SqlExceptions, with the server's SQLSTATE. */
final class ServerConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);
    private static final int SILENCE_SECONDS = 30;

    private final Connection connection;
    private final int version;

    ServerConnection(String url) {
        Properties properties = new Properties();
        // Several statements then go as one message, which the server runs only once it has all of it.
        PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
        PGProperty.SOCKET_TIMEOUT.set(properties, SILENCE_SECONDS);
        try {
            connection = Objects.requireNonNull(new Driver().connect(url, properties));
            version = connection.getMetaData().getDatabaseMajorVersion();
        } catch (SQLException e) {
            throw unreachable(e);
        }
    }

    /**
     * Sets aside the catalog's own time limits until the transaction ends, and has the server end it if this worker
     * falls silent. READ COMMITTED sees what a lock's last holder wrote, and keeps no snapshot to hold VACUUM back.
     */
    Sql transactionModes(long leaseMillis) {
        return Sql.of(
                """
                SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = 0; \
                SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = $1; $2$3""",
                Sql.number(leaseMillis),
                version >= 12 ? Sql.of("SET LOCAL tcp_user_timeout = $1; ", Sql.number(leaseMillis)) : Sql.empty(),
                version >= 17 ? Sql.of("SET LOCAL transaction_timeout = 0; ") : Sql.empty());
    }

    /** Runs the statements in one round trip, and gives the rows of the last that is a query. */
    List<Row> ask(Sql statements) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            List<Row> rows = List.of();
            for (boolean isQuery = statement.execute(statements.text());
                    isQuery || statement.getUpdateCount() >= 0;
                    isQuery = statement.getMoreResults()) {
                rows = isQuery ? read(statement.getResultSet()) : rows;
            }
            return rows;
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    private static List<Row> read(ResultSet result) throws SQLException {
        int columns = result.getMetaData().getColumnCount();
        List<Row> rows = new ArrayList<>();
        while (result.next()) {
            List<@Nullable String> values = new ArrayList<>(columns);
            for (int column = 1; column <= columns; column++) {
                values.add(result.getString(column));
            }
            rows.add(new Row(values));
        }
        return rows;
    }

    private static SqlException translate(SQLException error) {
        String code = Objects.requireNonNullElse(error.getSQLState(), "08006");
        if (Stream.of("08", "57P", "25P03", "25P04").anyMatch(code::startsWith)) {
            return unreachable(error);
        }
        SqlState state = Arrays.stream(SqlState.values())
                .filter(known -> known.code().equals(code))
                .findFirst()
                .orElse(SqlState.SYSTEM_ERROR);
        return new SqlException(state, "the lake's catalog database refused a statement", error)
                .withDetail(String.valueOf(error.getMessage()));
    }

    private static SqlException unreachable(SQLException error) {
        return CatalogServer.unreachable(String.valueOf(error.getMessage()), error);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("Cannot close a connection to the catalog", e);
        }
    }
}
