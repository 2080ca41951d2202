package io.lakegate.gateway.control;

import io.lakegate.config.Catalog;
import io.lakegate.config.JdbcLogin;
import io.lakegate.config.SqlText;
import io.lakegate.gateway.secret.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/**
 * The connection to the control database, and its format. Nothing is created until the first write. Each call blocks, and
 * any thread may make it.
 *
 * <p>The table control_state has the format's number, and for each subject a revision that every write of it
 * replaces. So one small query tells a gateway whether it must read a subject again.
 */
public final class ControlDatabase implements AutoCloseable {
    private static final long FORMAT = 1;
    private static final int WAIT_SECONDS = 5;

    /** The first half of the advisory lock's key: "LKGD". */
    private static final int CREATION_LOCK = 0x4C4B4744;

    /** It runs in a transaction, and may be run twice. */
    @FunctionalInterface
    interface Work {
        void run() throws SQLException;
    }

    @FunctionalInterface
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Supplier<Catalog> configured;
    private Catalog location;
    private @Nullable Connection connection;
    private boolean exists;

    public ControlDatabase(Supplier<Catalog> configured) {
        this.configured = configured;
        this.location = configured.get();
    }

    /** Runs the work, unless the subject still has the known revision, and returns its revision. Zero means no table yet. */
    synchronized long read(String subject, long known, Work work) throws SQLException {
        long[] revision = {0};
        transact(false, () -> {
            revision[0] = exists() ? revisions().getOrDefault(subject, 0L) : 0;
            if (revision[0] != 0 && revision[0] != known) {
                work.run();
            }
        });
        return revision[0];
    }

    /**
     * The writers of a subject take turns.
     *
     * @param columns of the subject's table, which is created if there is none
     */
    synchronized void write(String subject, String columns, Work work) throws SQLException {
        transact(true, () -> {
            if (!exists() || !revisions().containsKey(subject)) {
                create(subject, columns);
            }
            // Random, because a count would repeat itself after a restore of the database.
            update(
                    "UPDATE " + table("state") + " SET value = ? WHERE name = ?",
                    ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE),
                    subject);
            work.run();
        });
    }

    private void create(String subject, String columns) throws SQLException {
        if (location instanceof Catalog.Postgres server) {
            query("SELECT pg_catalog.pg_advisory_xact_lock(?, 0)", _ -> true, CREATION_LOCK);
            // IF NOT EXISTS would need the right to create schemas even if this one is there.
            if (query("SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = ?", _ -> true, server.schema())
                    .isEmpty()) {
                update("CREATE SCHEMA " + SqlText.identifier(server.schema()));
            }
        }
        update("CREATE TABLE IF NOT EXISTS " + table("state") + " (name text PRIMARY KEY, value bigint NOT NULL)");
        update("CREATE TABLE IF NOT EXISTS " + table(subject) + " (" + columns + ")");
        update(
                "INSERT INTO " + table("state") + " VALUES ('format', ?), (?, 0) ON CONFLICT DO NOTHING",
                FORMAT,
                subject);
    }

    private boolean exists() throws SQLException {
        if (!exists && connection != null) {
            List<Boolean> found = location instanceof Catalog.Postgres server
                    ? query(
                            "SELECT 1 FROM pg_catalog.pg_tables WHERE schemaname = ? AND tablename = 'control_state'",
                            _ -> true,
                            server.schema())
                    : query("SELECT 1 FROM sqlite_schema WHERE name = 'control_state'", _ -> true);
            exists = !found.isEmpty();
        }
        return exists;
    }

    private Map<String, Long> revisions() throws SQLException {
        Map<String, Long> values = new HashMap<>();
        query("SELECT name, value FROM " + table("state"), row -> Map.entry(row.getString(1), row.getLong(2)))
                .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        long format = values.getOrDefault("format", FORMAT);
        if (format > FORMAT) {
            throw new SQLException("it has format %d, and this Lakegate knows formats up to %d; upgrade Lakegate"
                    .formatted(format, FORMAT));
        }
        return values;
    }

    @SuppressWarnings("ReferenceEquality") // A reload makes a new one, and comparing them would read a secret's file.
    private void transact(boolean creates, Work work) throws SQLException {
        Catalog wanted = configured.get();
        if (wanted != location) {
            close();
            location = wanted;
        }
        boolean mayBeStale = connection != null;
        try {
            if (connection == null) {
                connection = connect(creates);
            }
            work.run();
            if (connection != null) {
                connection.commit();
            }
        } catch (SQLException e) {
            close();
            if (!mayBeStale) {
                throw e;
            }
            transact(creates, work);
        } catch (RuntimeException e) {
            close();
            throw new SQLException(e.toString(), e);
        }
    }

    /** Null if there is no file, and none is to be created. */
    private @Nullable Connection connect(boolean creates) throws SQLException {
        Connection made;
        if (location instanceof Catalog.Postgres server) {
            Properties properties = new Properties();
            PGProperty.SOCKET_TIMEOUT.set(properties, WAIT_SECONDS);
            PGProperty.LOGIN_TIMEOUT.set(properties, WAIT_SECONDS);
            // The server's details can quote a row, and with it a verifier.
            PGProperty.LOG_SERVER_ERROR_DETAIL.set(properties, false);
            made = Objects.requireNonNull(
                    new org.postgresql.Driver().connect(JdbcLogin.url(server).reveal(), properties));
        } else {
            Path file = ((Catalog.File) location).path();
            if (Files.notExists(file)) {
                if (!creates) {
                    return null;
                }
                createPrivately(file);
            }
            SQLiteConfig settings = new SQLiteConfig();
            settings.resetOpenMode(SQLiteOpenMode.CREATE);
            settings.setBusyTimeout(WAIT_SECONDS * 1000);
            settings.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
            // The commit is the removal of the journal, which only this level syncs.
            settings.setPragma(SQLiteConfig.Pragma.SYNCHRONOUS, "EXTRA");
            made = settings.createConnection("jdbc:sqlite:" + file.toUri().toASCIIString());
        }
        made.setAutoCommit(false);
        return made;
    }

    private static void createPrivately(Path file) throws SQLException {
        try {
            PrivateFiles.write(file, "");
        } catch (IOException e) {
            throw new SQLException(e.toString(), e);
        }
    }

    /** A subject's table, as SQL names it. The prefix is not lakegate_, since a lake's backup takes those tables. */
    String table(String subject) {
        return (location instanceof Catalog.Postgres server ? SqlText.identifier(server.schema()) + "." : "")
                + "control_" + subject;
    }

    /** Only within a {@link Work}. */
    void update(String sql, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = Objects.requireNonNull(connection).prepareStatement(sql)) {
            bind(statement, values);
            statement.executeUpdate();
        }
    }

    /** Only within a {@link Work}. */
    <T> List<T> query(String sql, RowReader<T> reader, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = Objects.requireNonNull(connection).prepareStatement(sql)) {
            bind(statement, values);
            List<T> rows = new ArrayList<>();
            try (ResultSet row = statement.executeQuery()) {
                while (row.next()) {
                    rows.add(reader.read(row));
                }
            }
            return rows;
        }
    }

    private static void bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
    }

    /** The next call connects again. */
    @Override
    public synchronized void close() {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException broken) {
            // Its transaction ends with it in any case.
        } finally {
            connection = null;
            exists = false;
        }
    }
}
