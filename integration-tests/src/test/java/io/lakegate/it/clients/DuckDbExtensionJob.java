package io.lakegate.it.clients;

import io.lakegate.config.Installation;
import io.lakegate.config.SqlText;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DuckDbExtensionJob {
    @Test
    void attachedDatabaseIsReadAndWritten() {
        Trial.of("DuckDB's postgres extension", Installation.DUCKDB_VERSION)
                .run(server -> Unchecked.get(() -> job(Shop.loadInto(server))));
    }

    private static String job(Endpoint server) throws SQLException {
        try (Connection duckdb = PlainDuckDb.open();
                Statement statement = duckdb.createStatement()) {
            statement.execute("ATTACH %s AS pg (TYPE postgres)".formatted(SqlText.literal(server.connectionString())));
            return Tools.read(Tools.SCRIPTS.resolve("duckdb/job.txt"))
                    .lines()
                    .map(line -> line.startsWith("==") ? line : answer(duckdb, line))
                    .collect(Collectors.joining("\n"));
        }
    }

    private static String answer(Connection duckdb, String sql) {
        try (Statement statement = duckdb.createStatement()) {
            if (!statement.execute(sql)) {
                return "changed " + statement.getUpdateCount();
            }
            return String.join("\n", Jdbc.lines(statement.getResultSet()));
        } catch (SQLException e) {
            return sql + " failed: " + e.getMessage();
        }
    }
}
