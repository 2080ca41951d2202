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

/** A TPC benchmark's tables at one scale, made by DuckDB's extension and cached as a DuckDB file and CSV files. */
record TpcData(String extension, String generator, double scale) {
    static TpcData tpch(double scale) {
        return new TpcData("tpch", "dbgen", scale);
    }

    /** Its generator never ends at a scale of 0.001. */
    static TpcData tpcds(double scale) {
        return new TpcData("tpcds", "dsdgen", Math.max(scale, 0.01));
    }
    /** Embedded DuckDB, on the generated tables. */
    Connection open() throws IOException, SQLException {
        Path database = directory().resolve(extension + ".duckdb");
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

    List<String> tables() throws IOException, SQLException {
        try (Connection duck = open()) {
            return Jdbc.lines(duck, "SHOW TABLES");
        }
    }

    List<String> queries() throws IOException, SQLException {
        try (Connection duck = PlainDuckDb.open()) {
            Jdbc.execute(duck, "LOAD " + quoted(library()));
            return Jdbc.lines(duck, "SELECT query FROM " + extension + "_queries() ORDER BY query_nr");
        }
    }

    String value(String query) throws IOException, SQLException {
        try (Connection duck = open()) {
            return Jdbc.lines(duck, query).getFirst();
        }
    }

    private void generate(Path database) throws IOException, SQLException {
        System.err.println("Generating " + extension + " at scale " + scale + " in " + database.getParent());
        Path partial = partial(database);
        try (Connection duck = PlainDuckDb.open(partial.toString(), new Properties())) {
            Jdbc.execute(duck, "LOAD " + quoted(library()), "CALL " + generator + "(sf = " + scale + ")", "CHECKPOINT");
        }
        Files.move(partial, database);
    }

    private Path library() throws IOException {
        Path library = directory().resolve(extension + ".duckdb_extension");
        if (!Files.exists(library)) {
            // The wheel holds DuckDB's own signed binary, and LOAD checks the signature.
            Path wheel = Scratch.directory();
            Command.of("python3", "-m", "pip", "install", "--quiet", "--no-deps", "--target", wheel.toString())
                    .arguments("duckdb-extension-" + extension + "==" + Installation.DUCKDB_VERSION)
                    .run()
                    .succeeded();
            Path folder = wheel.resolve(
                    "duckdb_extension_%s/extensions/v%s".formatted(extension, Installation.DUCKDB_VERSION));
            Files.move(Files.copy(folder.resolve(library.getFileName()), partial(library)), library);
        }
        return library;
    }

    private Path directory() throws IOException {
        return Files.createDirectories(Installation.cacheDirectory()
                .resolve("bench/" + extension + "-" + Installation.DUCKDB_VERSION + "-sf" + scale));
    }

    private static Path partial(Path file) {
        return file.resolveSibling("partial-" + ProcessHandle.current().pid() + "-" + file.getFileName());
    }

    private static String quoted(Path path) {
        return SqlText.literal(path.toString());
    }
}
