package io.lakegate.it.tenant;

import static io.lakegate.it.tenant.TenantGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PoolIT {
    private static TenantGateway gateway;

    @BeforeAll
    static void startGateway() {
        String catalog = Postgres.shared().freshDatabase().catalogYaml();
        gateway = TenantGateway.start(
                "limits: {queue_timeout: 3s}",
                Map.of(
                        "pooled",
                        "workers: {max: 2, sessions: 2, idle_timeout: 1s}, catalog: " + catalog,
                        "single",
                        "workers: {min: 1, max: 4, sessions: 1, idle_timeout: 1ms}"));
        eventually(() -> gateway.metric("workers", "single") == 1);
    }

    @AfterAll
    static void stopGateway() {
        gateway.close();
    }

    private static Path socketFolder(ProcessHandle worker) {
        List<String> arguments = List.of(worker.info().arguments().orElseThrow());
        return Path.of(arguments.get(arguments.indexOf("serve") + 1)).getParent();
    }

    @Test
    void poolFillsAWorkerThenGrowsAndShrinksAgainWhenIdle() {
        try (WireClient first = gateway.tenant("pooled").wire();
                WireClient _ = gateway.tenant("pooled").wire()) {
            assertThat(gateway.workers("pooled")).hasSize(1);
            first.query("CREATE TABLE shared AS SELECT 7 AS n").succeeded();

            assertThat(gateway.tenant("pooled").lines("SELECT n FROM shared")).containsExactly("7");
            assertThat(gateway.metric("worker_start_seconds_count", "pooled")).isEqualTo(2);
            eventually(() -> gateway.workers("pooled").size() == 1);
            assertThat(first.query("SELECT n FROM shared").value()).isEqualTo("7");
        }
        eventually(() -> gateway.workers("pooled").isEmpty());
        assertThat(gateway.metric("worker_retirements_total", "pooled")).isEqualTo(2);
        assertThat(gateway.metric("worker_crashes_total", "pooled")).isZero();
    }

    @Test
    void clientOfAFullTenantIsRefusedAfterTheQueueTimeout() {
        try (WireClient busy = gateway.tenant("single").wire()) {
            busy.query("BEGIN").succeeded();
            Backend.ErrorResponse refusal = gateway.refusal("single");

            assertThat(refusal.sqlState()).isEqualTo("53300");
            assertThat(refusal.message()).isEqualTo("tenant \"single\" is at its limit of 1 session");
            assertThat(gateway.workers("single"))
                    .as("a catalog file gets one worker")
                    .hasSize(1);
        }
    }

    @Test
    void waitingClientGetsTheSessionThatEnds() {
        CompletableFuture<WireClient> waiting;
        try (WireClient busy = gateway.tenant("single").wire()) {
            busy.query("BEGIN").succeeded();
            waiting = gateway.loginLater("single");
            eventually(() -> gateway.metric("queue_length", "single") == 1);
        }
        try (WireClient client = waiting.join()) {
            assertThat(client.query("SELECT 1").value()).isEqualTo("1");
        }
    }

    @Test
    void killedWorkerIsReplacedUnaskedAndItsCommitsRemain() {
        gateway.tenant("single").execute("CREATE TABLE kept AS SELECT 42 AS n");
        ProcessHandle worker = gateway.workers("single").getFirst();
        Path sockets = socketFolder(worker);

        worker.destroyForcibly();
        eventually(() -> gateway.workers("single").stream().anyMatch(next -> !next.equals(worker)));

        assertThat(gateway.tenant("single").lines("SELECT n FROM kept")).containsExactly("42");
        assertThat(gateway.metric("worker_crashes_total", "single")).isOne();
        assertThat(sockets).doesNotExist();
    }

    @Test
    void onlyTheGatewaysAccountCanReachAWorkersSockets() throws IOException {
        Path sockets = socketFolder(gateway.workers("single").getFirst());

        assertThat(Files.getPosixFilePermissions(sockets)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void secondGatewayOnTheSameDataFolderIsRefused() {
        String config = gateway.process().configFile().toString();
        Output second = gateway.process()
                .command("serve", "--config", config, "--port", "0", "--admin-port", "0")
                .run();

        assertThat(second.exitCode()).isNotZero();
        assertThat(second.err()).contains("another Lakegate is using the data folder");
    }

    @Test
    void busyWorkerExitsWithAKilledGatewayAndTheMovedFolderServesAgain() throws IOException {
        try (TenantGateway doomed = TenantGateway.start("", Map.of("t", ""));
                WireClient client = doomed.tenant("t").wire()) {
            client.query("CREATE TABLE kept AS SELECT 42 AS n").succeeded();
            client.send(Frontend.query("SELECT max(hash(i)) FROM range(1000000000000) t(i)"));
            ProcessHandle worker = doomed.workers("t").getFirst();
            Path sockets = socketFolder(worker);

            doomed.process().kill();
            // An orphan that nobody has reaped counts as alive, but it has no arguments.
            eventually(() -> worker.info().arguments().isEmpty());
            // Behind the wall it may empty the folder, but not remove it from /tmp.
            assertThat(sockets.toFile().list()).isNullOrEmpty();

            Path moved = doomed.process()
                    .directory()
                    .resolve("it's moved ".repeat(12).strip());
            Files.move(doomed.process().dataDirectory(), moved);
            doomed.process()
                    .configure(Files.readString(doomed.process().configFile()) + "\ndata_dir: " + moved)
                    .start();
            assertThat(doomed.tenant("t").lines("SELECT n FROM kept")).containsExactly("42");
        }
    }
}
