package io.lakegate.it.bench;

import io.lakegate.config.Installation;
import io.lakegate.config.SqlText;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;

/** The TPC-H tables at one scale, made by DuckDB's tpch extension and cached as a DuckDB file and CSV files. */
record Tpch(double scale) {
    /** Embedded DuckDB, on the generated tables. */
    Connection open() throws IOException, SQLException {
        Path database = directory().resolve("tpch.duckdb");
        if (!Files.exists(database)) {
            generate(database);
        }
        var properties = new Properties();
        properties.put("duckdb.read_only", "true");
        return PlainDuckDb.open(database.toString(), properties);
    }

    Path csv(String table) throws IOException, SQLException {
        return csv(table, table);
    }

    Path csvOfFirst(int rows, String table) throws IOException, SQLException {
        return csv(table + "-" + rows, "(FROM %s LIMIT %d)".formatted(table, rows));
    }

    private Path csv(String name, String rows) throws IOException, SQLException {
        Path file = directory().resolve(name + ".csv");
        if (!Files.exists(file)) {
            Path partial = partial(file);
            try (Connection duck = open()) {
                Jdbc.execute(duck, "COPY %s TO %s (FORMAT csv, HEADER false)".formatted(rows, quoted(partial)));
            }
            Files.move(partial, file);
        }
        return file;
    }

    /** The table's column definitions, in words that DuckDB and PostgreSQL share. */
    String columns(String table) throws IOException, SQLException {
        return value("SELECT string_agg(column_name || ' ' || column_type, ', ') FROM (DESCRIBE " + table + ")");
    }

    long rows(String table) throws IOException, SQLException {
        return Long.parseLong(value("SELECT count(*) FROM " + table));
    }

    List<String> queries() throws SQLException {
        try (Connection duck = PlainDuckDb.open()) {
            Jdbc.execute(duck, "LOAD " + quoted(extension()));
            return Jdbc.lines(duck, "SELECT query FROM tpch_queries() ORDER BY query_nr");
        }
    }

    String value(String query) throws IOException, SQLException {
        try (Connection duck = open()) {
            return Jdbc.lines(duck, query).getFirst();
        }
    }

    private void generate(Path database) throws IOException, SQLException {
        System.err.println("Generating TPC-H at scale " + scale + " in " + database.getParent());
        Path partial = partial(database);
        try (Connection duck = PlainDuckDb.open(partial.toString(), new Properties())) {
            Jdbc.execute(duck, "LOAD " + quoted(extension()), "CALL dbgen(sf = " + scale + ")", "CHECKPOINT");
        }
        Files.move(partial, database);
    }

    private static Path extension() {
        // The wheel holds DuckDB's own signed binary, and LOAD checks the signature.
        Path wheel = Scratch.directory();
        Command.of("python3", "-m", "pip", "install", "--quiet", "--no-deps", "--target", wheel.toString())
                .arguments("duckdb-extension-tpch==" + Installation.DUCKDB_VERSION)
                .run()
                .succeeded();
        return wheel.resolve(
                "duckdb_extension_tpch/extensions/v%s/tpch.duckdb_extension".formatted(Installation.DUCKDB_VERSION));
    }

    private Path directory() throws IOException {
        return Files.createDirectories(
                Installation.cacheDirectory().resolve("bench/tpch-" + Installation.DUCKDB_VERSION + "-sf" + scale));
    }

    private static Path partial(Path file) {
        return file.resolveSibling("partial-" + ProcessHandle.current().pid() + "-" + file.getFileName());
    }

    private static String quoted(Path path) {
        return SqlText.literal(path.toString());
    }
}
