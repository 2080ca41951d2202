package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The way in which dbt builds tables. Without the schema barrier it crashes DuckDB. */
class ConcurrentDdlIT {
    private static final int ROUNDS = Integer.getInteger("rounds", 8);
    private static final int MOST_SIDE_STATEMENTS = 100 * ROUNDS;

    @ParameterizedTest
    @EnumSource
    void tableSwapsBesideReadersAndInsertersMeetNoError(Catalog catalog) throws Exception {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.execute("CREATE TABLE events (i int)");
        try (ExecutorService clients = Executors.newCachedThreadPool()) {
            List<Future<?>> builders = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                String table = "model" + i;
                lake.execute("CREATE TABLE " + table + " AS SELECT 0 AS round");
                builders.add(clients.submit(() -> build(lake, table)));
            }
            List<Future<Integer>> readers = new ArrayList<>();
            List<Future<Integer>> inserters = new ArrayList<>();
            for (int i = 0; i < 2; i++) {
                String read = "SELECT round FROM model" + i;
                readers.add(clients.submit(() -> repeat(lake, read, builders)));
                inserters.add(clients.submit(() -> repeat(lake, "INSERT INTO events VALUES (1)", builders)));
            }
            for (Future<?> client : builders) {
                client.get();
            }
            assertThat(readers.getFirst().get() + readers.getLast().get()).isPositive();
            int inserted = inserters.getFirst().get() + inserters.getLast().get();
            assertThat(lake.lines("SELECT count(*) FROM events")).containsExactly("" + inserted);
            assertThat(lake.lines("SELECT * FROM model0, model1, model2, model3"))
                    .containsExactly("%d|%<d|%<d|%<d".formatted(ROUNDS));
        }
    }

    private static void build(Endpoint lake, String table) {
        try (WireClient client = lake.wire()) {
            for (int round = 1; round <= ROUNDS; round++) {
                for (String sql : List.of(
                        "BEGIN",
                        "CREATE TABLE " + table + "_new AS SELECT " + round + " AS round",
                        "DROP TABLE " + table,
                        "ALTER TABLE " + table + "_new RENAME TO " + table,
                        "COMMIT")) {
                    client.query(sql).succeeded();
                }
            }
        }
    }

    private static int repeat(Endpoint lake, String sql, List<Future<?>> builders) {
        try (WireClient client = lake.wire()) {
            client.exchange(Frontend.parse("s", sql), Frontend.sync()).succeeded();
            int count = 0;
            while (count < MOST_SIDE_STATEMENTS && !builders.stream().allMatch(Future::isDone)) {
                client.exchange(Frontend.bind("", "s"), Frontend.execute(""), Frontend.sync())
                        .succeeded();
                count++;
            }
            return count;
        }
    }
}
