package io.lakegate.it.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Autocommit statements of many sessions that run as one batch each still end as they would alone. */
class SharedWritesIT {
    private static final Endpoint LAKE = SharedGateway.freshSchema();
    private static final int CLIENTS = 12;
    private static final int ROUNDS = 6;

    @Test
    void eachGetsItsOwnRowsAndItsOwnError() throws Exception {
        LAKE.execute("CREATE TABLE tally (id int PRIMARY KEY, n int CHECK (n >= 0))");
        String upsert =
                "INSERT INTO tally AS t VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET n = t.n + excluded.n RETURNING id, n";
        each((client, number) -> {
            for (int round = 1; round <= ROUNDS; round++) {
                Reply reply = client.extended(upsert, "" + number, "1");
                assertThat(reply.lines()).containsExactly(number + "|" + round);
                assertThat(reply.tags()).containsExactly("INSERT 0 1");
                if (number == round) {
                    assertThat(client.extended(upsert, "" + number, "-99")
                                    .error()
                                    .fields())
                            .containsEntry('C', "23514");
                }
            }
        });
        assertThat(LAKE.lines("SELECT count(*), min(n), max(n) FROM tally"))
                .containsExactly(CLIENTS + "|" + ROUNDS + "|" + ROUNDS);
    }

    @Test
    void updatesOfOneRowTakeTurns() throws Exception {
        LAKE.execute("CREATE TABLE counter (id int, n int)", "INSERT INTO counter VALUES (1, 0)");
        Set<String> drawn = ConcurrentHashMap.newKeySet();
        each((client, _) -> {
            for (int round = 0; round < ROUNDS; round++) {
                drawn.add(client.extended("UPDATE counter SET n = n + 1 WHERE id = $1 RETURNING n", "1")
                        .value());
            }
        });
        assertThat(drawn).hasSize(CLIENTS * ROUNDS);
        assertThat(LAKE.lines("SELECT n FROM counter")).containsExactly("" + CLIENTS * ROUNDS);
    }

    @Test
    void oneThatWaitsForALockHoldsNoOtherUp() throws Exception {
        LAKE.execute("CREATE TABLE held (id int, n int)", "INSERT INTO held SELECT i, 0 FROM generate_series(0, 99) i");
        var finished = new AtomicInteger();
        try (WireClient holder = LAKE.wire()) {
            holder.query("BEGIN; UPDATE held SET n = 100 WHERE id = 0").succeeded();
            each((client, number) -> {
                for (int round = 0; round < ROUNDS; round++) {
                    assertThat(client.extended("UPDATE held SET n = n + 1 WHERE id = $1", "" + number)
                                    .tags())
                            .containsExactly("UPDATE 1");
                }
                if (finished.incrementAndGet() == CLIENTS - 1) {
                    holder.query("COMMIT").succeeded();
                }
            });
        }
        assertThat(LAKE.lines("SELECT sum(n) FROM held")).containsExactly("" + (100 + CLIENTS * ROUNDS));
    }

    @Test
    void slowOneHoldsNoOtherUp() {
        LAKE.execute("CREATE TABLE slow (id int, n int)", "INSERT INTO slow VALUES (1, 0)");
        String sql = "UPDATE slow SET n = n + 1 WHERE id = 1 AND pg_sleep($1) IS NOT NULL";
        try (WireClient slow = LAKE.wire();
                WireClient quick = LAKE.wire()) {
            Future<Reply> sleeper = CompletableFuture.supplyAsync(() -> slow.extended(sql, "600"));
            String running = "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query = '%s'";
            await().until(() -> quick.query(running.formatted(sql)).value().equals("1"));
            // The first may still have been ahead of the slow one.
            assertThat(quick.extended(sql, "0").tags()).containsExactly("UPDATE 1");
            assertThat(quick.extended(sql, "0").tags()).containsExactly("UPDATE 1");
            slow.cancel();
            await().until(sleeper::isDone);
            assertThat(sleeper.resultNow().error().fields()).containsEntry('C', "57014");
        }
    }

    @Test
    void sessionsWithOtherSettingsKeepThem() throws Exception {
        LAKE.execute(
                "CREATE TABLE zoned (id int, hour int)", "INSERT INTO zoned SELECT i, 0 FROM generate_series(0, 99) i");
        each((client, number) -> {
            client.query("SET TIME ZONE " + number % 2).succeeded();
            for (int round = 0; round < ROUNDS; round++) {
                String sql = "UPDATE zoned SET hour = extract(hour FROM to_timestamp(0)) WHERE id = $1 RETURNING hour";
                assertThat(client.extended(sql, "" + number).value()).isEqualTo("" + number % 2);
            }
        });
    }

    private static void each(ObjIntConsumer<WireClient> work) throws Exception {
        var start = new CyclicBarrier(CLIENTS);
        List<Callable<Boolean>> clients = IntStream.range(0, CLIENTS)
                .<Callable<Boolean>>mapToObj(number -> () -> {
                    try (WireClient client = LAKE.wire()) {
                        start.await(1, TimeUnit.MINUTES);
                        work.accept(client, number);
                        return true;
                    }
                })
                .toList();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Boolean> client : threads.invokeAll(clients)) {
                client.get();
            }
        }
    }
}
