package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.it.harness.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;

/** What a plain DuckDB does with the memory that its connections share. {@code MemoryIT} has Lakegate's answers. */
class SharedMemoryIT {
    private static long cached(Connection duck) throws SQLException {
        return Long.parseLong(
                Jdbc.lines(duck, "SELECT memory_usage_bytes FROM duckdb_memory() WHERE tag = 'OBJECT_CACHE'")
                        .getFirst());
    }

    @Test
    void aPlainDuckDbKeepsACopyOfTheSchemaForEachDefinition() throws SQLException {
        try (Connection duck = SharedLakes.alone(0)) {
            String columns =
                    IntStream.range(0, 200).mapToObj(i -> "c" + i + " int").collect(Collectors.joining(", "));
            Jdbc.execute(duck, "CREATE TABLE wide (" + columns + ")", "FROM wide");
            long once = cached(duck);
            for (int i = 0; i < 10; i++) {
                Jdbc.execute(duck, "CREATE TABLE narrow" + i + " (i int)", "FROM wide");
            }
            assertThat(cached(duck)).isGreaterThan(8 * once);
        }
    }

    @Test
    void aPlainDuckDbFailsACommitWhileAnotherConnectionHasTheMemory() throws SQLException {
        try (Connection duck = SharedLakes.alone(0);
                Connection other = duck.unwrap(DuckDBConnection.class).duplicate()) {
            Jdbc.execute(duck, "SET temp_directory = ''", "SET memory_limit = '48MB'");
            Jdbc.execute(duck, "CREATE TABLE t (i int)", "BEGIN", "INSERT INTO t VALUES (1)");
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 5000; i++) {
                            Jdbc.execute(other, "CREATE TEMP TABLE filler" + i + " AS FROM range(20000)");
                        }
                    })
                    .hasMessageContaining("Out of Memory");
            assertThatThrownBy(() -> Jdbc.execute(duck, "COMMIT")).hasMessageContaining("allocate");
        }
    }
}
