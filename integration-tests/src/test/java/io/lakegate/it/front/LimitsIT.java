package io.lakegate.it.front;

import static io.lakegate.it.front.Metrics.eventually;
import static io.lakegate.it.harness.Frontend.query;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LimitsIT {
    private static Gateway gateway;
    private static Endpoint lake;

    @BeforeAll
    static void start() {
        gateway = Gateway.start("""
                limits: {queue_timeout: 4s}
                users:
                  u: {password: p, tenants: {t: owner}}
                  few: {password: p, tenants: {t: write}, max_connections: 1}
                tenants:
                  t: {workers: {sessions: 5}, limits: {max_connections: 8, max_running: 1}}
                """);
        lake = gateway.endpoint("t", "u", "p");
    }

    @AfterEach
    void everySessionEnds() {
        eventually(() -> Metrics.value(gateway, "lakegate_client_sessions") == 0);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static Backend.ErrorResponse refusal(Endpoint endpoint) {
        try (WireClient client = WireClient.open(endpoint)) {
            return client.login().error();
        }
    }

    /** A COPY that waits for its data is a running statement that costs no processor time. */
    private static void startRunning(WireClient client) {
        client.send(query("CREATE TEMP TABLE sink (n int); COPY sink FROM STDIN"))
                .readUntil(Backend.CopyInResponse.class::isInstance);
    }

    private static void queue(WireClient client, String sql) {
        assertThat(client.send(query(sql)).read().toString()).contains("limit of 1 running statement");
    }

    @Test
    void userAndTenantHaveConnectionLimitsOfTheirOwn() {
        Endpoint few = lake.withLogin("few", "p");
        try (WireClient _ = few.wire()) {
            assertThat(refusal(few).message()).isEqualTo("too many connections for role \"few\"");
            List<WireClient> rest =
                    IntStream.range(0, 7).mapToObj(_ -> lake.wire()).toList();

            assertThat(refusal(lake).sqlState()).isEqualTo("53300");
            assertThat(refusal(lake).message()).isEqualTo("too many connections for database \"t\"");
            rest.forEach(WireClient::close);
        }
    }

    @Test
    void moreBusyClientsThanPlacesAllGetTheirAnswers() {
        List<CompletableFuture<String>> counts = IntStream.range(0, 8)
                .mapToObj(_ -> CompletableFuture.supplyAsync(LimitsIT::countToFifty, Thread::startVirtualThread))
                .toList();

        assertThat(counts).extracting(CompletableFuture::join).containsOnly("50");
    }

    private static String countToFifty() {
        try (WireClient client = lake.wire()) {
            client.query("SET app.n = 0").succeeded();
            for (int i = 0; i < 50; i++) {
                client.query("SELECT set_config('app.n', (current_setting('app.n')::int + 1)::text, false)")
                        .succeeded();
            }
            return client.query("SHOW app.n").value();
        }
    }

    @Test
    void usersTakeTurnsInTheQueue() {
        lake.execute("CREATE SEQUENCE turns");
        try (WireClient running = lake.wire();
                WireClient first = lake.wire();
                WireClient second = lake.wire();
                WireClient other = lake.withLogin("few", "p").wire()) {
            startRunning(running);
            List.of(first, second, other).forEach(client -> queue(client, "SELECT nextval('turns')"));
            running.exchange(Frontend.copyDone()).succeeded();

            assertThat(List.of(first, other, second))
                    .extracting(client -> client.readUntilReady().value())
                    .containsExactly("1", "2", "3");
        }
    }

    @Test
    void queuedStatementCanBeCancelledOrTimeOutAndItsSessionGoesOn() {
        try (WireClient running = lake.wire();
                WireClient cancelled = lake.wire();
                WireClient late = lake.wire()) {
            late.query("BEGIN").succeeded();
            startRunning(running);
            queue(late, "SELECT 1");
            queue(cancelled, "SELECT 1");
            cancelled.cancel();

            assertThat(cancelled.readUntilReady().error().sqlState()).isEqualTo("57014");
            Reply refused = late.readUntilReady();
            assertThat(refused.error().sqlState()).isEqualTo("53400");
            assertThat(refused.status()).isEqualTo('E');
            running.exchange(Frontend.copyDone()).succeeded();
            assertThat(cancelled.query("SELECT 2").value()).isEqualTo("2");
            assertThat(late.query("ROLLBACK; SELECT 3").value()).isEqualTo("3");
        }
    }

    @Test
    void clientsThatSitStillStallNobody() {
        Endpoint schema = lake.freshSchema();
        schema.execute("CREATE TABLE t (n int PRIMARY KEY)");
        try (WireClient deaf = schema.wire();
                WireClient inTransaction = schema.wire();
                WireClient unsynced = schema.wire();
                WireClient locking = schema.wire();
                WireClient worker = schema.wire()) {
            inTransaction
                    .query("BEGIN; INSERT INTO t VALUES (1); CREATE TABLE u (n int); SELECT pg_advisory_xact_lock(1)")
                    .succeeded();
            deaf.send(query("SELECT repeat('x', 1000) FROM range(200000)")).read();
            unsynced.send(Frontend.parse("", "SELECT 1"), Frontend.flush()).read();
            locking.send(query("SELECT pg_advisory_lock(1)"));

            worker.query("INSERT INTO t VALUES (2)").succeeded();
            worker.query("CREATE TABLE v AS SELECT * FROM t").succeeded();
            assertThat(worker.query("SELECT n FROM v").value()).isEqualTo("2");
            inTransaction.query("ROLLBACK").succeeded();
            locking.readUntilReady().succeeded();
        }
    }

    @Test
    void sessionHasALimitOfStatementsAndOfPortals() {
        try (WireClient client = lake.wire()) {
            fill(client, 10_000, i -> Frontend.parse("s" + i, "BEGIN"));
            assertThat(client.exchange(Frontend.parse("more", "BEGIN"), Frontend.sync())
                            .error()
                            .sqlState())
                    .isEqualTo("54000");

            client.query("BEGIN").succeeded();
            fill(client, 1_000, i -> Frontend.bind("p" + i, "s0"));
            assertThat(client.query("DECLARE c CURSOR FOR SELECT 1").error().sqlState())
                    .isEqualTo("54000");
        }
    }

    private static void fill(WireClient client, int count, IntFunction<byte[]> message) {
        client.send(IntStream.range(0, count).mapToObj(message).toArray(byte[][]::new))
                .exchange(Frontend.sync())
                .succeeded();
    }
}
