package io.lakegate.gateway.upkeep;

import io.lakegate.config.Catalog;
import io.lakegate.config.SpecVersion;
import io.lakegate.config.SqlText;
import io.lakegate.gateway.migration.PostgresCatalog;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A table of one row beside DuckLake's, which all the lake's gateways share. */
record PostgresLogbook(Catalog.Postgres server, SpecVersion served) implements Logbook {
    private static final int FORMAT = 1;

    @Override
    public Optional<LastCheckpoint> update(UnaryOperator<LastCheckpoint> change) throws SQLException {
        try (PostgresCatalog catalog = PostgresCatalog.connect(server)) {
            Connection connection = catalog.connection();
            // A lake of another version is left exactly as it is.
            if (catalog.version()
                    .flatMap(SpecVersion::parse)
                    .filter(found -> found.compareTo(served) == 0)
                    .isEmpty()) {
                return Optional.empty();
            }
            boolean isOurs = AdvisoryLock.CHECKPOINT.tryTake(connection, server.schema());
            Optional<LastCheckpoint> stored = read(connection);
            if (!isOurs) {
                return stored;
            }
            AdvisoryLock.dropSnapshot(connection);
            LastCheckpoint next = stored.map(change).orElseGet(() -> LastCheckpoint.firstSeen(Instant.now()));
            if (!stored.equals(Optional.of(next))) {
                write(connection, next, stored.isEmpty());
            }
            connection.commit();
            return Optional.of(next);
        }
    }

    private Optional<LastCheckpoint> read(Connection connection) throws SQLException {
        try (PreparedStatement find = connection.prepareStatement(
                "SELECT FROM pg_catalog.pg_tables WHERE schemaname = ? AND tablename = 'lakegate_checkpoint'")) {
            find.setString(1, server.schema());
            if (!find.executeQuery().next()) {
                return Optional.empty();
            }
        }
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT * FROM " + table())) {
            if (!row.next()) {
                return Optional.empty();
            }
            if (row.getInt("format") != FORMAT) {
                throw new SQLException("%s has format %d, and this Lakegate reads %d; upgrade it"
                        .formatted(table(), row.getInt("format"), FORMAT));
            }
            Timestamp succeeded = row.getTimestamp("succeeded");
            return Optional.of(new LastCheckpoint(
                    row.getTimestamp("attempted").toInstant(),
                    succeeded == null ? null : succeeded.toInstant(),
                    row.getInt("failures"),
                    row.getString("error")));
        }
    }

    private void write(Connection connection, LastCheckpoint last, boolean isFirst) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            if (isFirst) {
                statement.execute("""
                        CREATE TABLE IF NOT EXISTS %s (format integer PRIMARY KEY, attempted timestamptz NOT NULL,
                          succeeded timestamptz, failures integer NOT NULL, error text NOT NULL)""".formatted(table()));
            }
            statement.execute("DELETE FROM " + table());
        }
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO " + table() + " VALUES (?, ?, ?, ?, ?)")) {
            Instant succeeded = last.succeeded();
            insert.setInt(1, FORMAT);
            insert.setTimestamp(2, Timestamp.from(last.attempted()));
            insert.setTimestamp(3, succeeded == null ? null : Timestamp.from(succeeded));
            insert.setInt(4, last.failures());
            insert.setString(5, last.error());
            insert.execute();
        }
    }

    private String table() {
        return SqlText.identifier(server.schema()) + ".lakegate_checkpoint";
    }

    @Override
    public Duration lookInterval() {
        return Duration.ofMinutes(5);
    }
}
