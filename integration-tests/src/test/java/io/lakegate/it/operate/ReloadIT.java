package io.lakegate.it.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadIT {
    private static final String KEEPER = "keeper: {password: p, tenants: {t: owner}, admin: true}";

    private static Gateway gateway;
    private static Endpoint lake;
    private static Api api;

    @BeforeAll
    static void start() {
        gateway = Gateway.start(yaml("", "t: {}", ""));
        lake = gateway.endpoint("t", "keeper", "p");
        api = new Api(gateway, "token");
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static String yaml(String moreUsers, String tenants, String rest) {
        return "admin: {token: token}\nusers: {%s, %s}\ntenants: {%s}\n%s".formatted(KEEPER, moreUsers, tenants, rest);
    }

    private static void reload(String moreUsers, String tenants) {
        gateway.configure(yaml(moreUsers, tenants, ""));
        api.call("POST", "reload");
    }

    private static String refusal(Endpoint endpoint) {
        try (WireClient client = WireClient.open(endpoint)) {
            return client.login().error().sqlState();
        }
    }

    @Test
    void badFileChangesNothingAndSaysWhy() {
        String user = "late: {password: p, tenants: {t: read}}";
        Map.of(
                        "limits: {max_conections: 1}", "max_connections",
                        "tls: {cert: absent.crt, key: absent.key}", "absent",
                        "data_dir: elsewhere", "needs a restart")
                .forEach((fault, reason) -> {
                    gateway.configure(yaml(user, "t: {}", fault));
                    HttpResponse<String> answer = api.send("POST", "reload");

                    assertThat(answer.statusCode()).isEqualTo(400);
                    assertThat(answer.body()).contains(reason);
                });
        assertThat(refusal(lake.withLogin("late", "p"))).isEqualTo("28P01");
    }

    @Test
    void usersComeAndGoAndARemovedGrantLosesItsSessions() {
        gateway.configure(yaml(
                "a: {password: one, tenants: {t: write}}, b: {password: p, tenants: {t: write}}, c: {password: p, admin: true}",
                "t: {}",
                ""));
        Command.of("kill", "-HUP", "" + gateway.process().pid()).run().succeeded();
        await().until(() -> gateway.log().contains("from=\"SIGHUP\" target=\"\" outcome=\"done\""));
        try (WireClient a = lake.withLogin("a", "one").wire();
                WireClient b = lake.withLogin("b", "p").wire();
                WireClient c = gateway.endpoint("lakegate_admin", "c", "p").wire()) {
            List<Long> workers = gateway.workerPids();
            reload(
                    "a: {password: two, tenants: {t: write}}, b: {password: p, tenants: {t: read}}",
                    "t: {settings: {work_mem: 8MB}, limits: {max_connections: 2}}");

            assertThat(b.readUntilClosed().error().sqlState()).isEqualTo("57P01");
            assertThat(c.query("SHOW TENANTS").error().sqlState()).isEqualTo("42501");
            assertThat(a.query("SELECT 1").value()).isEqualTo("1");
            assertThat(refusal(lake.withLogin("a", "one"))).isEqualTo("28P01");
            await().until(() -> api.rows("sessions", "tenant", "t").size() == 1);
            try (WireClient second = lake.withLogin("a", "two").wire()) {
                assertThat(second.query("SHOW work_mem").value()).isEqualTo("8MB");
                assertThat(refusal(lake)).isEqualTo("53300");
            }
            assertThat(gateway.workerPids()).isEqualTo(workers);
        } finally {
            reload("", "t: {}");
        }
    }

    @Test
    void newCertificateIsServedToTheNextClient() throws IOException {
        try (WireClient before = WireClient.open(lake).startTls()) {
            before.login().succeeded();
            Files.delete(gateway.dataDirectory().resolve("tls/server.crt"));
            reload("", "t: {}");

            try (WireClient after = WireClient.open(lake).startTls()) {
                after.login().succeeded();
                assertThat(after.serverCertificate()).isNotEqualTo(before.serverCertificate());
            }
            assertThat(before.query("SELECT 1").value()).isEqualTo("1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void tenantIsAddedRolledUnderItsClientsAndRemoved(Catalog catalog) {
        String name = catalog.tenant();
        String user = "u: {password: p, tenants: {%s: owner}}".formatted(name);
        String tenants = "t: {}, %s: {catalog: %s, workers: {threads: %%d}}"
                .formatted(
                        name,
                        catalog == Catalog.POSTGRES
                                ? Postgres.shared().freshDatabase().catalogYaml()
                                : "{}");
        Endpoint added = gateway.endpoint(name, "u", "p");
        reload(user, tenants.formatted(1));
        try (WireClient idle = added.wire();
                WireClient inBlock = added.wire()) {
            idle.query("CREATE TABLE t (n int); SET app.kept = 'yes'").succeeded();
            inBlock.query("BEGIN; INSERT INTO t VALUES (1)").succeeded();
            long old = api.rows("workers", "tenant", name).getFirst().get("pid").asLong();

            reload(user, tenants.formatted(2));
            idle.query("INSERT INTO t VALUES (2)").succeeded();
            inBlock.query("COMMIT").succeeded();
            await().until(() -> !gateway.workerPids().contains(old));

            assertThat(idle.query("SELECT sum(n), current_setting('app.kept') FROM t")
                            .lines())
                    .containsExactly("3|yes");
            assertThat(gateway.adminGet("/metrics").body()).contains("lakegate_workers{tenant=\"" + name + "\"} 1.0");
            long next =
                    api.rows("workers", "tenant", name).getFirst().get("pid").asLong();
            reload("", "t: {}");
            assertThat(idle.readUntilClosed().error().sqlState()).isEqualTo("57P01");
            await().until(() -> !gateway.workerPids().contains(next));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"max_age: 1s", "max_resident: 16MB"})
    void wornWorkerIsReplacedUnderABusyClient(String limit) {
        reload("", "t: {workers: {%s}}".formatted(limit));
        try (WireClient client = lake.freshSchema().wire()) {
            client.query("CREATE TABLE t (n int)").succeeded();
            String first =
                    api.rows("workers", "tenant", "t").getFirst().get("pid").asString();
            AtomicInteger inserts = new AtomicInteger();
            await().pollInSameThread().until(() -> {
                client.query("INSERT INTO t VALUES (" + inserts.incrementAndGet() + ")")
                        .succeeded();
                return api.rows("workers", "pid", first).isEmpty();
            });

            assertThat(client.query("SELECT count(*) FROM t").value()).isEqualTo(inserts.toString());
            assertThat(gateway.log()).contains("worker " + first + " is recycled");
        } finally {
            reload("", "t: {}");
        }
    }
}
