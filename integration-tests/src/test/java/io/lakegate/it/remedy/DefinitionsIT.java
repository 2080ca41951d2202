package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The changes of type and of partitioning that DuckLake gets wrong in place. */
class DefinitionsIT {
    private record History(String query, String answer, String... statements) {}

    private static final List<History> HISTORIES = List.of(
            new History(
                    "SELECT count(*) FROM bucketed WHERE id = 23",
                    "1",
                    "CREATE TABLE bucketed AS SELECT unnest(ARRAY[1, 23, 40]) AS id",
                    "ALTER TABLE bucketed SET PARTITIONED BY (bucket(3, id))"),
            new History(
                    "SELECT count(*) FROM rehashed WHERE id = 23",
                    "1",
                    "CREATE TABLE rehashed (id int)",
                    "ALTER TABLE rehashed SET PARTITIONED BY (bucket(64, id))",
                    "INSERT INTO rehashed VALUES (1), (23), (40)",
                    "ALTER TABLE rehashed ALTER id TYPE numeric(14,2)"),
            new History(
                    "SELECT count(*) FROM finer WHERE n > 4.7",
                    "1",
                    "CREATE TABLE finer AS SELECT unnest(ARRAY[1, 5]) AS n",
                    "ALTER TABLE finer ALTER n TYPE numeric(14,2)"),
            new History(
                    "SELECT count(d) FROM filled",
                    "1",
                    "CREATE TABLE filled AS SELECT 1 AS id",
                    "ALTER TABLE filled ADD d int DEFAULT 6",
                    "BEGIN; ALTER TABLE filled ALTER d TYPE bigint; UPDATE filled SET id = 2; COMMIT"),
            new History(
                    "SELECT count(DISTINCT filename) FROM split",
                    "2",
                    "CREATE TABLE split PARTITIONED BY (k) AS SELECT k FROM generate_series(1, 2) s(k)"));

    private static Connection plainLake() throws SQLException {
        return PlainDuckDb.attach(Scratch.directory().resolve("lake.db").toString(), "DATA_INLINING_ROW_LIMIT 0");
    }

    @Test
    void aPlainDuckDbGetsThemWrong() throws SQLException {
        try (Connection duck = plainLake()) {
            for (History history : HISTORIES) {
                Jdbc.execute(duck, history.statements());
                assertThat(Jdbc.lines(duck, history.query()))
                        .as(history.query())
                        .doesNotContain(history.answer());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "duckdb"})
    void lakegateGetsThemRight(String dialect) {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("SET lakegate.dialect = " + dialect).succeeded();
            for (History history : HISTORIES) {
                List.of(history.statements()).forEach(sql -> client.query(sql).succeeded());
                assertThat(client.query(history.query()).value())
                        .as(history.query())
                        .isEqualTo(history.answer());
            }
        }
    }

    /** It runs in a process of its own, which DuckDB aborts. */
    static final class WriteAfterReset {
        private WriteAfterReset() {}

        static void main(String[] catalog) throws SQLException {
            try (Connection duck = PlainDuckDb.attach(catalog[0], "DATA_INLINING_ROW_LIMIT 0")) {
                Jdbc.execute(duck, "CREATE TABLE t (k int)", "ALTER TABLE t SET PARTITIONED BY (k)");
                Jdbc.execute(duck, "BEGIN", "ALTER TABLE t RESET PARTITIONED BY", "INSERT INTO t VALUES (1)");
            }
        }
    }

    @Test
    void aPlainDuckDbCrashesAtAWriteAfterResettingThePartitions() {
        Output crash = Command.of(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "-Dlakegate.checkout=" + Product.CHECKOUT,
                        WriteAfterReset.class.getName(),
                        Scratch.directory().resolve("lake.db").toString())
                .run();

        assertThat(crash.err()).contains("Attempted to access index 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "duckdb"})
    void writesMayFollowAnyChangeOfPartitionsInATransaction(String dialect) {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute(
                "SET lakegate.dialect = " + dialect,
                "CREATE TABLE t (k int, v int) PARTITIONED BY (k) SORTED BY (v)",
                "INSERT INTO t VALUES (1, 10), (2, 20)",
                "BEGIN; ALTER TABLE t RESET PARTITIONED BY; ALTER TABLE t RESET SORTED BY",
                "INSERT INTO t VALUES (3, 30); UPDATE t SET v = 11 WHERE k = 1",
                "ALTER TABLE t SET PARTITIONED BY (bucket(2, k)); INSERT INTO t VALUES (4, 40)",
                "ALTER TABLE t SET PARTITIONED BY (bucket(5, v)); DELETE FROM t WHERE v = 20",
                "COMMIT");

        assertThat(lake.lines("SELECT * FROM t WHERE v IN (11, 20, 30, 40) ORDER BY k"))
                .containsExactly("1|11", "3|30", "4|40");
        assertThat(lake.lines("SELECT DISTINCT filename LIKE '%/bucket=%' FROM t"))
                .containsExactly("t");
    }

    @Test
    void equalIntervalsCannotFallIntoDifferentBuckets() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            assertThat(client.query("CREATE TABLE t (i interval) PARTITIONED BY (bucket(4, i))")
                            .error()
                            .sqlState())
                    .isEqualTo("0A000");
        }
    }
}
