package io.lakegate.it.front;

import static io.lakegate.it.front.Metrics.awaitSessions;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Gateways from their start to their exit. Each costs seconds, so each test follows one through several steps. */
class ServeIT {
    @Test
    void withoutAFileThePrintedCommandWorksAndSigtermDrains() throws IOException {
        try (Gateway gateway = Gateway.unconfigured().start()) {
            Path file = gateway.dataDirectory().resolve("password");
            Endpoint lake =
                    gateway.endpoint("lake", "lake", Files.readString(file).strip());
            assertThat(paste(gateway).input("CREATE TABLE t (n int);").run().lines())
                    .containsExactly("CREATE TABLE");
            for (Path secret : List.of(file, gateway.dataDirectory().resolve("tls/server.key"))) {
                assertThat(Files.getPosixFilePermissions(secret))
                        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
            }

            List<ProcessHandle> workers = gateway.workers();
            drainWithATransactionOpen(gateway, lake);

            assertThat(gateway.awaitExit()).isZero();
            assertThat(workers).isNotEmpty().noneMatch(ProcessHandle::isAlive);
            gateway.env("LAKEGATE_PASSWORD", "it's $ecret").start();
            Output rows = paste(gateway)
                    .env("LAKEGATE_PASSWORD", "it's $ecret")
                    .input("COPY t TO STDOUT;")
                    .run();
            assertThat(rows.lines()).containsExactly("1");
            assertThat(gateway.log()).doesNotContain(lake.password(), "$ecret");
        }
    }

    private static void drainWithATransactionOpen(Gateway gateway, Endpoint lake) {
        try (WireClient idle = lake.wire();
                WireClient writer = lake.wire();
                WireClient late = WireClient.open(lake)) {
            writer.query("BEGIN").succeeded();
            gateway.terminate();

            assertThat(idle.readUntilClosed().error().sqlState()).isEqualTo("57P01");
            assertThat(gateway.adminGet("/ready").statusCode()).isEqualTo(503);
            assertThat(gateway.adminGet("/health").statusCode()).isEqualTo(200);
            assertThat(late.login().error().sqlState()).isEqualTo("57P03");
            writer.query("INSERT INTO t VALUES (1)").succeeded();
            assertThat(writer.query("COMMIT").tags()).containsExactly("COMMIT");
            assertThat(writer.readUntilClosed().error().sqlState()).isEqualTo("57P01");
        }
    }

    /** It also runs on Netty's portable transport, which platforms without epoll or kqueue get. */
    @Test
    void strictGatewayKeepsItsRulesAndItsDrainDeadline() {
        String password = "pa\u0308ss\u00A0word";
        String verifier = Product.command("password")
                .input("\uFEFF" + password + "\r\n")
                .run()
                .lines()
                .getFirst();
        Gateway configured = Gateway.configured(
                """
                tls: {mode: require, cert: "%1$s/server.crt", key: "%1$s/server.key"}
                limits: {login_timeout: 3s, drain_timeout: 1s}
                users: {u: {password: "%2$s", tenants: {only: owner}}}
                tenants: {only: {workers: {min: 1, threads: 1}}}
                """.formatted(SharedGateway.get().dataDirectory().resolve("tls"), verifier));
        try (Gateway gateway = configured
                .env("LAKEGATE_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -Dio.netty.transport.noNative=true")
                .start()) {
            // Clients and servers both apply SASLprep, so this is the same password.
            Endpoint lake = gateway.endpoint("postgres", "u", "p\u00E4ss word");
            try (WireClient silent = WireClient.open(lake);
                    WireClient plain = WireClient.open(lake)) {
                assertThat(plain.login().error().hint()).contains("sslmode=require");
                assertThat(silent.readUntilClosed().error().message()).contains("timeout");
            }
            assertThat(lake.psql("SELECT 1").lines()).containsExactly("1");

            try (WireClient busy = WireClient.open(lake).startTls()) {
                busy.login().succeeded();
                assertThat(gateway.dataDirectory().resolve("tls")).doesNotExist();
                busy.send(Frontend.query(RelayIT.LONG_QUERY));
                awaitSessions(gateway, "active", 1);
                gateway.terminate();

                assertThat(busy.readUntilClosed().error().sqlState()).isEqualTo("57P01");
            }
            assertThat(gateway.awaitExit()).isZero();
        }
    }

    @Test
    void disabledTlsIsDeclinedAndMakesNoCertificate() {
        try (Gateway gateway = Gateway.start("""
                        tls: {mode: disable}
                        users: {u: {password: p}}
                        tenants: {closed: {}}
                        """);
                WireClient client = WireClient.open(gateway.endpoint("closed", "u", "p"))) {
            assertThat(client.send(Frontend.sslRequest()).readByte()).isEqualTo('N');
            assertThat(client.login().error().sqlState()).isEqualTo("3D000");
            assertThat(gateway.dataDirectory().resolve("tls")).doesNotExist();
        }
    }

    private static Command paste(Gateway gateway) {
        String line = gateway.log()
                .lines()
                .filter(text -> text.contains(" psql "))
                .toList()
                .getLast();
        return Command.of("sh", "-c", line + " --no-psqlrc --no-password");
    }
}
