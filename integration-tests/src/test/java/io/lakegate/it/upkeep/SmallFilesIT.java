package io.lakegate.it.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Merging in the background. A merge of one table shows that the worker has looked at those made before it. */
class SmallFilesIT {
    @ParameterizedTest
    @EnumSource(Catalog.class)
    void manySmallFilesAreMergedAgainAndAgainAndThePastStaysReadable(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.execute(
                "CREATE TABLE excluded (n int)",
                "CALL ducklake_set_option('%s', 'auto_compact', false, schema => '%s', table_name => 'excluded')"
                        .formatted(catalog.tenant(), lake.schema()),
                "CREATE TABLE few (n int)",
                "CREATE TABLE t AS SELECT 1 AS n");
        String past =
                lake.lines("SELECT max(snapshot_id) FROM lakegate.snapshots").getFirst();
        lake.execute(smallFiles("excluded", 64), smallFiles("few", 10), smallFiles("t", 63));
        awaitMerge(lake, "t");
        lake.execute(smallFiles("t", 63));
        awaitMerge(lake, "t");

        assertThat(lake.lines("SELECT count(*) FROM t")).containsExactly("127");
        assertThat(lake.lines("SELECT count(*) FROM t AT (VERSION => " + past + ")"))
                .containsExactly("1");
        assertThat(files(lake, "excluded")).isEqualTo(64);
        assertThat(files(lake, "few")).isEqualTo(10);
    }

    @Test
    void clientThatIsAloneOnItsTableNeverLosesToAMerge() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t AS SELECT 0 AS n");
        try (WireClient client = lake.wire()) {
            client.query(smallFiles("t", 64)).succeeded();
            await().atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        client.query("BEGIN; UPDATE t SET n = n - 1 WHERE n <= 0")
                                .succeeded();
                        int files = Integer.parseInt(
                                client.query(countOfFiles(lake, "t")).value());
                        client.query("COMMIT").succeeded();
                        return files < 64;
                    });
        }
    }

    /** Each commit writes two rows, and the client's next replaces one of them. So it leaves a file with a delete. */
    @ParameterizedTest
    @ValueSource(strings = {"on_duckdb", "on_sqlite", "on_postgres"})
    void filesDoNotPileUpUnderAStreamOfUpdatesAndNoneOfThoseFails(String tenant) throws Exception {
        Endpoint lake = UpkeepGateway.lake(UpkeepGateway.get(), tenant).freshSchema();
        lake.execute("CREATE TABLE t (k int PRIMARY KEY, n int)", "INSERT INTO t SELECT range, 0 FROM range(3000)");
        AtomicBoolean done = new AtomicBoolean();
        AtomicInteger commits = new AtomicInteger();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor();
                WireClient owner = lake.wire()) {
            List<Future<?>> writers = IntStream.of(0, 1000, 2000)
                    .<Future<?>>mapToObj(first -> threads.submit(() -> update(lake, first, done, commits)))
                    .toList();
            try {
                UpkeepGateway.soon()
                        .until(() -> writers.stream().anyMatch(Future::isDone)
                                || (commits.get() > 80
                                        && Integer.parseInt(owner.query(countOfFiles(lake, "t"))
                                                        .value())
                                                < 20));
                owner.query("CHECKPOINT").succeeded();
            } finally {
                done.set(true);
            }
            for (Future<?> writer : writers) {
                writer.get();
            }
            assertThat(owner.query("SELECT count(*), sum(n) FROM t").lines())
                    .containsExactly("3000|" + 2 * commits.get());
        }
    }

    private static void update(Endpoint lake, int first, AtomicBoolean done, AtomicInteger commits) {
        String level = first == 0 ? "REPEATABLE READ" : "READ COMMITTED";
        try (WireClient client = lake.wire()) {
            for (int round = 0; !done.get(); round++) {
                int key = first + round % 999;
                client.query("BEGIN ISOLATION LEVEL " + level).succeeded();
                client.query("UPDATE t SET n = n + 1 WHERE k = " + key).succeeded();
                client.query("UPDATE t SET n = n + 1 WHERE k = %d; COMMIT".formatted(key + 1))
                        .succeeded();
                commits.incrementAndGet();
            }
        }
    }

    /** Each INSERT of a query writes a file. */
    private static String smallFiles(String table, int count) {
        return String.join(";", Collections.nCopies(count, "INSERT INTO " + table + " SELECT 1 FROM range(1)"));
    }

    private static void awaitMerge(Endpoint lake, String table) {
        await().atMost(Duration.ofMinutes(1)).until(() -> files(lake, table) == 1);
    }

    private static int files(Endpoint lake, String table) {
        return Integer.parseInt(lake.lines(countOfFiles(lake, table)).getFirst());
    }

    private static String countOfFiles(Endpoint lake, String table) {
        return "SELECT count(*) FROM ducklake_list_files('%s', '%s', schema => '%s')"
                .formatted(lake.database(), table, lake.schema());
    }
}
