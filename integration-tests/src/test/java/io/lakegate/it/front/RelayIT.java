package io.lakegate.it.front;

import static io.lakegate.it.front.Metrics.awaitSessions;
import static io.lakegate.it.front.Metrics.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gateway with tight limits and no other clients, so that its metrics and its worker's CPU time tell the story. */
class RelayIT {
    static final String LONG_QUERY = "SELECT max(hash(i)) FROM range(100000000000) t(i)";

    private static final String LARGE_RESULT = "SELECT repeat('x', 1000) FROM range(200000)";

    private static Gateway gateway;
    private static Endpoint lake;

    @BeforeAll
    static void start() {
        gateway = Gateway.start("""
                limits: {max_connections: 3, max_message_size: 1MB}
                users: {u: {password: p, tenants: {small: owner}}}
                tenants:
                  small:
                    workers: {sessions: 2, threads: 1}
                    settings: {application_name: from the tenant}
                """);
        lake = gateway.endpoint("small", "u", "p");
    }

    @AfterEach
    void everySessionEnds() {
        eventually(() -> Metrics.value(gateway, "lakegate_client_sessions") == 0);
        eventually(() -> Metrics.value(gateway, "lakegate_worker_sessions") == 0);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void tenantSettingsApplyUnlessTheClientGivesItsOwn() {
        try (WireClient plain = lake.wire();
                WireClient named = lake.wire(Map.of("application_name", "mine"))) {
            assertThat(plain.parameters()).containsEntry("application_name", "from the tenant");
            assertThat(named.parameters()).containsEntry("application_name", "mine");
        }
    }

    @Test
    void cancelStopsTheQueryAndKeepsTheSession() {
        try (WireClient client = lake.wire()) {
            CompletableFuture<Reply> reply = CompletableFuture.supplyAsync(() -> client.query(LONG_QUERY));
            awaitWorkerBusy();
            client.cancel();

            assertThat(reply.join().error().sqlState()).isEqualTo("57014");
            client.cancel();
            assertThat(client.query("SELECT 1").value()).isEqualTo("1");
        }
    }

    @Test
    void cancelWithTheWrongKeyDoesNothing() {
        try (WireClient client = lake.wire();
                WireClient other = WireClient.open(lake)) {
            client.send(Frontend.query(LONG_QUERY));
            awaitWorkerBusy();
            other.send(Frontend.cancelRequest(
                    client.key().processId(), ~client.key().secret()));

            assertThat(other.read()).isEqualTo(Backend.Signal.DISCONNECTED);
            awaitWorkerBusy();
            awaitSessions(gateway, "active", 1);
        }
    }

    @Test
    void clientThatGoesAwayStopsItsQuery() {
        try (WireClient client = lake.wire()) {
            client.send(Frontend.query(LONG_QUERY));
            awaitWorkerBusy();
        }
        awaitStill(() -> workerCpu().toMillis(), 50);
    }

    @Test
    void statementsBeforeTerminateRunThoughTheClientHasGone() {
        Endpoint schema = lake.freshSchema();
        try (WireClient client = schema.wire()) {
            client.send(
                    Frontend.query("CREATE TABLE t (n int)"),
                    Frontend.query("INSERT INTO t VALUES (1)"),
                    Frontend.query("INSERT INTO t VALUES (2)"),
                    Frontend.terminate());
        }
        everySessionEnds();

        assertThat(schema.lines("SELECT n FROM t ORDER BY n")).containsExactly("1", "2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void terminateDoesNotKeepAnUnreadResultFlowing(boolean tls) {
        try (WireClient client = WireClient.open(lake)) {
            (tls ? client.startTls() : client).login().succeeded();
            client.send(Frontend.query("SELECT i FROM range(100000000000) t(i)"), Frontend.terminate());
        }
        everySessionEnds();
        awaitStill(() -> workerCpu().toMillis(), 50);
    }

    @Test
    void slowClientHoldsTheWorkerBackAndStillGetsEveryRow() {
        try (WireClient client = lake.wire()) {
            long before = sentBytes();
            client.send(Frontend.query(LARGE_RESULT));
            awaitPause(before);

            assertThat(sentBytes() - before).isLessThan(50_000_000);
            int rows = 0;
            for (Backend next = client.read(); !isLast(next); next = client.read()) {
                rows += next instanceof Backend.DataRow ? 1 : 0;
            }
            assertThat(rows).isEqualTo(200_000);
        }
    }

    @Test
    void clientThatGoesAwayWhileHeldBackEndsItsSession() {
        try (WireClient client = lake.wire()) {
            long before = sentBytes();
            client.send(Frontend.query(LARGE_RESULT));
            awaitPause(before);
        }
        everySessionEnds();
    }

    @Test
    void rowLargerThanAnyBufferArrivesWhole() {
        try (WireClient client = WireClient.open(lake).startTls()) {
            client.login().succeeded();

            assertThat(client.query("SELECT repeat('ab', 10000000)").value().equals("ab".repeat(10_000_000)))
                    .isTrue();
        }
    }

    @Test
    void fullGatewayRefusesAndAQueuedClientThatLeavesFreesItsPlace() {
        try (WireClient first = lake.wire();
                WireClient second = lake.wire()) {
            first.query("BEGIN").succeeded();
            second.query("BEGIN").succeeded();
            try (WireClient queued = WireClient.open(lake);
                    WireClient refused = WireClient.open(lake)) {
                CompletableFuture.runAsync(queued::login);
                awaitSessions(gateway, "waiting", 1);

                assertThat(refused.login().error().sqlState()).isEqualTo("53300");
            }
            awaitSessions(gateway, "waiting", 0);
            eventually(() -> Metrics.value(gateway, "lakegate_queue_length") == 0);

            try (WireClient next = WireClient.open(lake)) {
                CompletableFuture<Reply> login = CompletableFuture.supplyAsync(next::login);
                awaitSessions(gateway, "waiting", 1);
                next.send(Frontend.query("SELECT 'early'"));
                first.send(Frontend.terminate());

                login.join().succeeded();
                assertThat(next.readUntilReady().value()).isEqualTo("early");
            }
        }
    }

    @Test
    void badFrameIsFatalOnceEarlierOnesAreAnswered() {
        for (byte[] bad : List.of(new byte[] {'?', 0, 0, 0, 4}, new byte[] {'Q', 0, 0, 0, 3})) {
            try (WireClient client = lake.wire()) {
                assertThat(client.send(Frontend.query("SELECT 1"), bad)
                                .readUntilClosed()
                                .transcript())
                        .endsWith(
                                "CommandComplete SELECT 1",
                                "ReadyForQuery I",
                                "ErrorResponse FATAL 08P01",
                                "DISCONNECTED");
            }
        }
    }

    @Test
    void senderOfAnOversizeMessageLearnsTheLimit() {
        try (WireClient client = lake.wire()) {
            assertThat(client.query("SELECT 1 --" + "x".repeat(900_000)).value())
                    .isEqualTo("1");
            assertThat(client.query("SELECT 1 --" + "x".repeat(20_000_000))
                            .error()
                            .hint())
                    .contains("limits.max_message_size");
        }
    }

    @Test
    void deadWorkerIsAnErrorAfterWholeMessages() {
        try (WireClient client = lake.wire()) {
            long before = sentBytes();
            client.send(Frontend.query(LARGE_RESULT));
            awaitPause(before);
            gateway.workers().forEach(ProcessHandle::destroyForcibly);

            assertThat(client.readUntilReady().error().sqlState()).isEqualTo("40001");
            assertThat(client.query("SELECT 1").value()).isEqualTo("1");
        }
        eventually(() -> Metrics.value(gateway, "lakegate_worker_crashes_total") == 1);
    }

    private static boolean isLast(Backend message) {
        return message instanceof Backend.ReadyForQuery || message == Backend.Signal.DISCONNECTED;
    }

    private static long sentBytes() {
        return (long) Metrics.value(gateway, "lakegate_sent_bytes_total");
    }

    private static void awaitPause(long sentBefore) {
        eventually(() -> sentBytes() > sentBefore + 100_000);
        awaitStill(RelayIT::sentBytes, 0);
    }

    private static Duration workerCpu() {
        return gateway.workers().getFirst().info().totalCpuDuration().orElseThrow();
    }

    private static void awaitWorkerBusy() {
        Duration before = workerCpu();
        awaitSessions(gateway, "active", 1);
        eventually(() -> workerCpu().minus(before).toMillis() > 400);
    }

    private static void awaitStill(LongSupplier counter, long tolerance) {
        AtomicLong last = new AtomicLong(counter.getAsLong());
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(500))
                .until(() -> {
                    long now = counter.getAsLong();
                    return now - last.getAndSet(now) <= tolerance;
                });
    }
}
