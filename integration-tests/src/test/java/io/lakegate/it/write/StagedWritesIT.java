package io.lakegate.it.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class StagedWritesIT {
    @Test
    void concurrentInsertsShareCommitsAndABadRowFailsOnlyItsClient() throws Exception {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t (k int PRIMARY KEY, n int CHECK (n > 0))", "INSERT INTO t VALUES (-1, 1)");
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> runs = new ArrayList<>();
            for (int number = 0; number < 16; number++) {
                int first = number * 100;
                runs.add(threads.submit(() -> insert(lake, first)));
            }
            for (Future<?> run : runs) {
                run.get();
            }
        }
        assertThat(lake.lines("SELECT count(*), count(DISTINCT k), count(DISTINCT snapshot_id) < 100 FROM t"))
                .containsExactly("161|161|t");
    }

    private static void insert(Endpoint lake, int first) {
        try (WireClient client = lake.wire()) {
            for (int k = first; k < first + 10; k++) {
                client.extended("INSERT INTO t VALUES ($1, 1)", "" + k).succeeded();
                if (k % 4 == 0) {
                    assertRefused(client, "23505", "INSERT INTO t VALUES (-1, 1)");
                    assertRefused(client, "23514", "INSERT INTO t VALUES (-2, 0)");
                }
            }
        }
    }

    @Test
    void aRunOfInsertsInATransactionMakesOneFile() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute(
                "CREATE TABLE t (k int PRIMARY KEY)",
                "BEGIN",
                "INSERT INTO t VALUES (1)",
                "INSERT INTO t VALUES (2), (3)",
                "COMMIT");
        assertThat(lake.lines("SELECT count(*), count(DISTINCT filename) FROM t"))
                .containsExactly("3|1");
    }

    @Test
    void rowsThatOutgrowMemoryAreCheckedAndWrittenWhole() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            String insert =
                    "INSERT INTO t SELECT %s, repeat('x', 4000) || n, make_interval(days => n) FROM generate_series(1, 20000) n";
            client.query("CREATE TABLE t (k int PRIMARY KEY, pad text, span interval)")
                    .succeeded();
            assertRefused(client, "23505", insert.formatted("n % 19999"));
            client.query(insert.formatted("n")).succeeded();
            assertThat(client.query(
                                    "SELECT count(*) FROM t WHERE right(pad, -4000)::int = k AND span = make_interval(days => k)")
                            .value())
                    .isEqualTo("20000");
        }
    }

    @Test
    void rowsWithTheSameProvisionalRowidStayApart() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t (k int PRIMARY KEY, n int)");
        for (int k = 1; k <= 2; k++) {
            lake.execute(
                    "BEGIN",
                    "INSERT INTO t VALUES (%d, 0)".formatted(k),
                    "UPDATE t SET n = 1 WHERE k = " + k,
                    "COMMIT");
        }
        assertThat(lake.lines("DELETE FROM t WHERE k = 1 RETURNING k")).containsExactly("1");
        assertThat(lake.lines("SELECT * FROM t")).containsExactly("2|1");
    }

    @Test
    void writesInDuckDbsOwnSyntaxKeepTheRulesToo() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("CREATE TABLE t (k int PRIMARY KEY, v varchar(2) CHECK (v <> 'no'), s STRUCT(a int))")
                    .succeeded();
            assertThat(client.query("INSERT INTO t VALUES (1, 'a', {'a': 5}), (2, 'b', NULL) RETURNING s.a")
                            .lines())
                    .hasSize(2)
                    .startsWith("5");
            assertRefused(client, "23505", "INSERT INTO t BY NAME SELECT 1 AS k");
            client.query("SET lakegate.dialect = duckdb").succeeded();
            assertRefused(client, "23505", "UPDATE T SET k = 1");
            assertRefused(client, "23514", "INSERT INTO t (k, v) VALUES (3, 'no')");
            assertRefused(client, "22001", "INSERT INTO t (k, v) VALUES (3, 'long')");
            client.query("INSERT INTO t (k) VALUES (3)").succeeded();
            assertThat(client.query("SELECT count(*) FROM t").value()).isEqualTo("3");
        }
    }

    @Test
    void aRenameThatWouldCorruptTheCatalogIsRefusedInDuckDbsDialect() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("CREATE TABLE altered (k int); SET lakegate.dialect = duckdb")
                    .succeeded();
            assertRefused(client, "0A000", "ALTER TABLE altered ADD COLUMN v int; ALTER TABLE altered RENAME TO other");
            client.query("ALTER TABLE altered RENAME TO other; RESET ALL").succeeded();
            assertThat(client.query("SHOW lakegate.dialect").value()).isEqualTo("postgres");
        }
    }

    @Test
    void aPreparedInsertMeetsAKeyThatIsAddedLater() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("CREATE TABLE t (k int); PREPARE one AS INSERT INTO t SELECT 1; EXECUTE one")
                    .succeeded();
            client.query("ALTER TABLE t ADD PRIMARY KEY (k)").succeeded();
            assertRefused(client, "23505", "EXECUTE one", "EXPLAIN ANALYZE INSERT INTO t VALUES (1)");
            client.query("EXPLAIN INSERT INTO t VALUES (2); EXPLAIN ANALYZE INSERT INTO t VALUES (3)")
                    .succeeded();
            assertThat(client.query("SELECT k FROM t ORDER BY k").lines()).containsExactly("1", "3");
        }
    }

    private static void assertRefused(WireClient client, String state, String... statements) {
        for (String statement : statements) {
            assertThat(client.query(statement).error().sqlState()).as(statement).isEqualTo(state);
        }
    }
}
