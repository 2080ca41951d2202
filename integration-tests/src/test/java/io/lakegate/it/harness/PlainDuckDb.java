package io.lakegate.it.harness;

import io.lakegate.config.Installation;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** DuckDB through its own JDBC driver, with nothing of Lakegate's but the cached extensions. */
public final class PlainDuckDb {
    private PlainDuckDb() {}

    /** An empty in-memory database that loads cached extensions as needed and downloads none. */
    public static Connection open() throws SQLException {
        return open("", new Properties());
    }

    /** A database file, or memory if the path is empty, with further driver properties. */
    public static Connection open(String path, Properties properties) throws SQLException {
        Product.installExtensions();
        properties.put("extension_directory", extensionDirectory().toString());
        properties.put("autoinstall_known_extensions", "false");
        return DriverManager.getConnection("jdbc:duckdb:" + path, properties);
    }

    /** The lake with this catalog file as the default database. No worker may have the file open. */
    public static Connection openLake(Path catalogFile) throws SQLException {
        return attach(catalogFile.toString(), "");
    }

    /** The lake whose catalog is in this PostgreSQL database. */
    public static Connection openLake(Endpoint catalog) throws SQLException {
        return attach(target(catalog), "");
    }

    /** What follows {@code ducklake:} for a catalog in this PostgreSQL database. */
    public static String target(Endpoint catalog) {
        return "postgres:" + catalog.connectionString();
    }

    /** Runs {@code ATTACH 'ducklake:target' AS lake (options)} and {@code USE lake}. */
    public static Connection attach(String target, String options) throws SQLException {
        Connection connection = open();
        try (Statement statement = connection.createStatement()) {
            statement.execute("LOAD ducklake");
            statement.execute("ATTACH 'ducklake:%s' AS lake %s"
                    .formatted(target.replace("'", "''"), options.isEmpty() ? "" : "(" + options + ")"));
            statement.execute("USE lake");
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    public static Path extensionDirectory() {
        return Installation.extensionDirectory();
    }
}
