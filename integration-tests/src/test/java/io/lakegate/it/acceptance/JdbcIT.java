package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.SharedGateway;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.copy.CopyManager;

class JdbcIT {
    /** Minutes of work: far more than any test waits, but it ends even if cancelling is broken. */
    private static final String LONG_QUERY = "SELECT max(hash(n)) FROM range(100000000000) t(n)";

    private Endpoint lake;
    private Connection connection;

    private void connect(Catalog catalog) throws SQLException {
        lake = SharedGateway.freshSchema(catalog);
        connection = lake.jdbc();
    }

    @AfterEach
    void disconnect() throws SQLException {
        connection.close();
    }

    // From the fifth run, pgjdbc names the statement and asks for binary results.
    @ParameterizedTest
    @EnumSource
    void preparedStatementsGiveTheSameValuesPastTheFifthRun(Catalog catalog) throws SQLException {
        connect(catalog);
        Jdbc.execute(connection, """
                CREATE TABLE t (id int, big bigint, ratio double precision, price numeric(12,3), name text, flag boolean,
                                day date, moment timestamptz, key uuid)""");
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?,?,?,?,?,?,?,?,?)");
                PreparedStatement select = connection.prepareStatement("SELECT * FROM t WHERE id = ?")) {
            for (int run = 1; run <= 8; run++) {
                List<Object> row = List.of(
                        run,
                        Long.MIN_VALUE + run,
                        run / 7.0,
                        BigDecimal.valueOf(-10_001L * run, 3),
                        "it's № " + run,
                        run % 2 == 0,
                        LocalDate.of(1995 + run, 2, 28),
                        OffsetDateTime.parse("1999-12-31T23:59:55.123456Z").plusSeconds(run),
                        new UUID(-run, run));
                for (int column = 0; column < row.size(); column++) {
                    insert.setObject(column + 1, row.get(column));
                }
                assertThat(insert.executeUpdate()).isEqualTo(1);

                select.setInt(1, run);
                try (ResultSet result = select.executeQuery()) {
                    assertThat(result.next()).isTrue();
                    for (int column = 0; column < row.size(); column++) {
                        assertThat(result.getObject(column + 1, row.get(column).getClass()))
                                .isEqualTo(row.get(column));
                    }
                    assertThat(result.next()).isFalse();
                }
            }
            assertThat(select.unwrap(PGStatement.class).isUseServerPrepare()).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void batchIsSeenByOthersOnlyAfterCommit(Catalog catalog) throws SQLException {
        connect(catalog);
        Jdbc.execute(connection, "CREATE TABLE t (n int, note text)");
        connection.setAutoCommit(false);
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, ?)")) {
            for (int n = 1; n <= 40; n++) {
                insert.setInt(1, n);
                insert.setObject(2, n % 4 == 0 ? null : "note", Types.VARCHAR);
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).hasSize(40).containsOnly(1);
        }

        assertThat(lake.lines("SELECT count(*) FROM t")).containsExactly("0");
        connection.commit();
        assertThat(lake.lines("SELECT count(*), count(note), sum(n) FROM t")).containsExactly("40|30|820");
    }

    @ParameterizedTest
    @EnumSource
    void failedBatchLeavesNothingBehind(Catalog catalog) throws SQLException {
        connect(catalog);
        Jdbc.execute(connection, "CREATE TABLE t (n int NOT NULL)");
        try (Statement batch = connection.createStatement()) {
            for (String value : List.of("1", "NULL", "3")) {
                batch.addBatch("INSERT INTO t VALUES (" + value + ")");
            }
            assertFails("23502", batch::executeBatch);
        }

        assertThat(Jdbc.lines(connection, "SELECT count(*) FROM t")).containsExactly("0");
    }

    @ParameterizedTest
    @EnumSource
    void fetchSizeKeepsItsPlaceAndSnapshotWhileOtherStatementsRun(Catalog catalog) throws SQLException {
        connect(catalog);
        Jdbc.execute(connection, "CREATE TABLE t AS SELECT n FROM range(10000) r(n)");
        connection.setAutoCommit(false);
        int seen = 0;
        try (Statement cursor = connection.createStatement()) {
            cursor.setFetchSize(700);
            ResultSet rows = cursor.executeQuery("SELECT n FROM t ORDER BY n");
            while (rows.next()) {
                assertThat(rows.getInt(1)).isEqualTo(seen);
                if (seen++ % 2500 == 0) {
                    Jdbc.execute(connection, "INSERT INTO t VALUES (20000)");
                    assertThat(Jdbc.lines(connection, "SELECT max(n) FROM t")).containsExactly("20000");
                }
            }
        }
        connection.commit();

        assertThat(seen).isEqualTo(10_000);
        assertThat(lake.lines("SELECT count(*) FROM t")).containsExactly("10004");
    }

    @ParameterizedTest
    @EnumSource
    void cancelStopsAQueryAndKeepsTheConnection(Catalog catalog) throws SQLException {
        connect(catalog);
        try (Statement statement = connection.createStatement()) {
            var query = new FutureTask<Void>(() -> {
                assertFails("57014", () -> statement.execute(LONG_QUERY));
                return null;
            });
            Thread.ofPlatform().daemon().start(query);
            // A cancel that arrives before its query does nothing, and Statement.cancel sends only one.
            await().until(() -> {
                connection.unwrap(PGConnection.class).cancelQuery();
                return query.isDone();
            });
            assertThat(query).succeedsWithin(Duration.ZERO);
        }

        assertThat(Jdbc.lines(connection, "SELECT 1")).containsExactly("1");
    }

    @ParameterizedTest
    @EnumSource
    void queryTimeoutFailsTheTransactionUntilRollback(Catalog catalog) throws SQLException {
        connect(catalog);
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertFails("57014", () -> statement.execute(LONG_QUERY));
        }

        assertFails("25P02", () -> Jdbc.execute(connection, "SELECT 1"));
        connection.rollback();
        assertThat(Jdbc.lines(connection, "SELECT 1")).containsExactly("1");
    }

    @ParameterizedTest
    @EnumSource
    void copyGivesBackWhatItTook(Catalog catalog) throws SQLException, IOException {
        connect(catalog);
        Jdbc.execute(connection, "CREATE TABLE t (n int, note text)");
        var text = new StringBuilder();
        for (int n = 0; n < 20_000; n++) {
            text.append(n).append(n % 3 == 0 ? "\t\\N\n" : "\ttab\\there é\n");
        }
        CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
        var copied = new StringWriter();

        assertThat(copy.copyIn("COPY t FROM STDIN", new StringReader(text.toString())))
                .isEqualTo(20_000);
        assertThat(copy.copyOut("COPY (SELECT * FROM t ORDER BY n) TO STDOUT", copied))
                .isEqualTo(20_000);
        assertThat(copied.toString()).isEqualTo(text.toString());
    }

    @ParameterizedTest
    @EnumSource
    void driverSettingsForPoolsWork(Catalog catalog) throws SQLException {
        connect(catalog);
        assertThat(connection.isValid(30)).isTrue();
        assertThat(connection.getMetaData().getDatabaseMajorVersion()).isEqualTo(15);
        assertThat(connection.getSchema()).isEqualTo(lake.schema());
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_REPEATABLE_READ);

        connection.setReadOnly(true);
        connection.setAutoCommit(false);
        assertFails("25006", () -> Jdbc.execute(connection, "CREATE TABLE t (n int)"));
    }

    @Test
    void callableStatementGivesAFunctionsResult() throws SQLException {
        connect(Catalog.DUCKDB);
        try (CallableStatement call = connection.prepareCall("{? = call upper(?)}")) {
            call.registerOutParameter(1, Types.VARCHAR);
            call.setString(2, "abc");
            call.execute();
            assertThat(call.getString(1)).isEqualTo("ABC");
        }
    }

    private static void assertFails(String sqlState, ThrowingCallable action) {
        assertThatExceptionOfType(SQLException.class)
                .isThrownBy(action)
                .satisfies(
                        error -> assertThat(error.getSQLState()).as("%s", error).isEqualTo(sqlState));
    }
}
