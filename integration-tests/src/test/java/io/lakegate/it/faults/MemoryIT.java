package io.lakegate.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * A statement that wants more than its worker has spills, or fails and leaves its session and the others as they were.
 *
 * <p>The cursors go first. A spill may push out a block of the catalog too, and DuckDB cannot shorten its file past that
 * block, so what room there is afterwards varies.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MemoryIT {
    private static final String SORT =
            "SELECT count(n) FROM (SELECT row_number() OVER (ORDER BY md5(i::text)) AS n FROM generate_series(1, %d) i) s";
    private static final String KILOBYTES = "SELECT i, repeat('x', 1000) || i AS t FROM generate_series(1, %d) i";

    private static Gateway gateway;
    private static Endpoint lake;
    private static WireClient bystander;
    private static List<Long> workers;

    private final WireClient client = lake.wire();

    @BeforeAll
    static void start() {
        gateway = Gateway.configured("""
                users:
                  ada: {password: p, tenants: {small: owner}}
                tenants:
                  small: {workers: {memory_limit: 64MB, spill_limit: 150MB}}
                """)
                .env("LAKEGATE_WORKER_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -Xmx96m")
                .start();
        lake = gateway.endpoint("small", "ada", "p");
        bystander = lake.wire();
        bystander.query("CREATE TEMP TABLE mine AS SELECT 1 AS n").succeeded();
        workers = gateway.workerPids();
    }

    @AfterEach
    void everyoneCarriesOn() {
        try (client) {
            assertThat(client.query("ROLLBACK; SELECT 1").value()).isEqualTo("1");
        }
        assertThat(bystander.query("SELECT n FROM mine").value()).isEqualTo("1");
        assertThat(gateway.workerPids()).isEqualTo(workers);
    }

    @AfterAll
    static void stop() {
        bystander.close();
        gateway.close();
    }

    @Test
    @Order(2)
    void aSortSpillsUpToTheLimitWhichCursorsShare() {
        String sort = SORT.formatted(1_200_000);
        try (WireClient other = lake.wire()) {
            other.query("DECLARE c CURSOR WITH HOLD FOR " + KILOBYTES.formatted(68_000))
                    .succeeded();
            Lakes.assertRefused(client, "53400", sort);
            other.query("CLOSE c").succeeded();
        }
        assertThat(client.query(sort).value()).isEqualTo("1200000");
    }

    @Test
    @Order(1)
    void aCursorPastTheSpillLimitFailsAndGivesItsSpaceBack() {
        Lakes.assertRefused(client, "53400", "DECLARE c CURSOR WITH HOLD FOR " + KILOBYTES.formatted(100_000));
        client.query("DECLARE c CURSOR WITH HOLD FOR " + KILOBYTES.formatted(50_000) + "; CLOSE ALL")
                .succeeded();
    }

    @Test
    void aSessionCannotRaiseTheLimits() {
        for (String way : List.of("SET", "SET GLOBAL", "PRAGMA", "EXPLAIN ANALYZE SET")) {
            client.query(way + " max_temp_directory_size = '1TB'").error();
            client.query(way + " memory_limit = '1TB'").error();
        }
        client.query("SELECT set_config('max_temp_directory_size', '1TB', false)")
                .error();
    }

    @Test
    void whatDuckDbCannotSpillFailsAlone() {
        Lakes.assertRefused(
                client,
                "53200",
                "SELECT cardinality(array_agg(t)) FROM (%s) s".formatted(KILOBYTES.formatted(200_000)));
    }

    /** With a catalog in a DuckDB file this load can end the worker, which docs/engine-faults.md lists. */
    @Test
    void smallWritesBesideQueriesThatRunOutOfRoomAllCommitOnce() {
        try (Gateway own = Gateway.start(
                        """
                users: {ada: {password: p, tenants: {small: owner}}}
                tenants: {small: {catalog: %s, workers: {max: 1, memory_limit: 64MB, spill_limit: 150MB}}}
                """.formatted(Postgres.shared().freshDatabase().catalogYaml()));
                WireClient greedy = own.endpoint("small", "ada", "p").wire()) {
            writeBesideGreedyQueries(own.endpoint("small", "ada", "p"), greedy);
        }
    }

    private static void writeBesideGreedyQueries(Endpoint lake, WireClient client) {
        client.query("CREATE TABLE beside (who int, n int, PRIMARY KEY (who, n)); CREATE TABLE tally AS SELECT 0 AS n")
                .succeeded();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Integer> single =
                writing(lake, done, n -> List.of("INSERT INTO beside VALUES (1, " + n + ")"));
        CompletableFuture<Integer> blocks =
                writing(lake, done, n -> List.of("BEGIN", "INSERT INTO beside VALUES (2, " + n + ")", "COMMIT"));
        CompletableFuture<Integer> updates = writing(lake, done, _ -> List.of("UPDATE tally SET n = n + 1"));
        try {
            for (int i = 0; i < 12; i++) {
                client.query("SELECT cardinality(array_agg(t)) FROM (%s) s".formatted(KILOBYTES.formatted(1_000_000)))
                        .error();
            }
            // It runs out of spill space, unless the commits' headroom gets it through.
            client.query("SELECT count(n) FROM (SELECT row_number() OVER (ORDER BY t) AS n FROM (%s) k) s"
                    .formatted(KILOBYTES.formatted(400_000)));
        } finally {
            done.set(true);
        }
        String expected = (single.join() + blocks.join()) + "|" + updates.join();
        assertThat(client.query("SELECT count(*), (SELECT n FROM tally) FROM beside")
                        .lines())
                .containsExactly(expected);
    }

    /** Gives the number of rounds. */
    private static CompletableFuture<Integer> writing(
            Endpoint lake, AtomicBoolean done, IntFunction<List<String>> round) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (WireClient writer = lake.wire()) {
                        int rounds = 0;
                        do {
                            round.apply(rounds++)
                                    .forEach(sql -> writer.query(sql).succeeded());
                        } while (!done.get());
                        return rounds;
                    }
                },
                Thread::startVirtualThread);
    }

    @Test
    void uncommittedDefinitionsOutliveAQueryThatWantsAllTheMemory() {
        try (WireClient definer = lake.wire()) {
            definer.query("BEGIN; CREATE TABLE pending (i int); INSERT INTO pending SELECT 7")
                    .succeeded();
            for (int i = 0; i < 3; i++) {
                client.query("SELECT cardinality(array_agg(t)) FROM (%s) s".formatted(KILOBYTES.formatted(200_000)))
                        .error();
            }
            assertThat(definer.query("COMMIT; SELECT i FROM pending").value()).isEqualTo("7");
        }
    }

    @Test
    void whatDuckDbDoesNotCountFailsAlone() {
        Lakes.assertRefused(
                client,
                "53200",
                "SELECT length(replace(repeat('a', 30000), 'a', repeat('b', 50000 + i))) FROM generate_series(1, 1) i",
                "SELECT max(repeat(chr(65 + i % 20), 2000000)) FROM generate_series(1, 1000) i");
        client.query("SET lakegate.dialect = duckdb").succeeded();
        Lakes.assertRefused(
                client,
                "53200",
                "SELECT len(list_resize([i], 200000000, 1)) FROM range(1) t(i)",
                "SELECT length(printf('%*d', 1500000000, i)) FROM range(1) t(i)",
                "SELECT max(bitstring('1', (2000000000 - i)::int)) FROM range(8) t(i)");
        assertThat(client.query("SELECT length(printf('%*d', 3000000, i)) FROM range(1) t(i)")
                        .value())
                .isEqualTo("3000000");
    }

    @Test
    void whatTheJavaHeapCannotHoldFailsAlone() {
        Lakes.assertRefused(
                client,
                "53200",
                "SELECT x, x, x, x FROM (SELECT repeat('x', 30000000) AS x) s",
                "SELECT length(format('%1$s%1$s%1$s%1$s', repeat('x', 30000000 + i))) FROM generate_series(1, 1) i");
    }

    @Test
    void heldRowsGoToFilesWhenMemoryIsScarce() {
        client.query("CREATE TABLE keyed (i int PRIMARY KEY, t text); BEGIN").succeeded();
        for (int i = 0; i < 12; i++) {
            client.query("INSERT INTO keyed SELECT i + %d, t FROM (%s) s"
                            .formatted(i * 8000, KILOBYTES.formatted(8000)))
                    .succeeded();
        }
        assertThat(client.query("COMMIT; SELECT count(*) FROM keyed").value()).isEqualTo("96000");
    }
}
