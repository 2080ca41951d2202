package io.lakegate.gateway.migration;

import io.lakegate.config.SqlText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/** A SQLite catalog, read through SQLite itself. DuckDB's view of one loses its keys, defaults and exact values. */
public final class SqliteCatalog implements AutoCloseable {
    private static final int BUSY_MILLIS = 30_000;

    private final Connection connection;

    SqliteCatalog(Path file) throws SQLException {
        // Not read-only, because a killed writer's journal must be rolled back before anything can be read.
        SQLiteConfig settings = new SQLiteConfig();
        settings.resetOpenMode(SQLiteOpenMode.CREATE);
        settings.setBusyTimeout(BUSY_MILLIS);
        connection = settings.createConnection("jdbc:sqlite:" + file.toUri().toASCIIString());
    }

    /** The specification version of the lake in this file, or nothing if there is no lake. */
    public static Optional<String> versionIn(Path file) throws SQLException {
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try (SqliteCatalog catalog = new SqliteCatalog(file)) {
            return catalog.tables().contains("ducklake_metadata")
                    ? Optional.of(catalog.column(LakeFacts.QUERIES.getFirst()).getFirst())
                    : Optional.empty();
        }
    }

    List<String> tables() throws SQLException {
        return column("SELECT name FROM sqlite_schema WHERE type = 'table'");
    }

    List<String> column(String query) throws SQLException {
        return Queries.column(connection, query);
    }

    /** In one read transaction, which in WAL mode holds up no writer. */
    void copyTo(Path target) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("VACUUM INTO " + SqlText.literal(target.toString()));
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
