package io.lakegate.it.operate;

import static io.lakegate.it.harness.Frontend.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The admin API, the console, and the SQL functions that reach other sessions. */
class OperationsIT {
    private static final String SLEEP = "SELECT pg_sleep(100)";

    private static Gateway gateway;
    private static Endpoint boss;
    private static Endpoint plain;
    private static Endpoint console;
    private static Api api;

    @BeforeAll
    static void start() throws IOException {
        gateway = Gateway.start("""
                limits: {queue_timeout: 1s}
                log: {slow_query: 200ms}
                users:
                  boss: {password: boss-word, tenants: {t: owner, broken: owner}, admin: true}
                  plain: {password: plain-word, tenants: {t: write}}
                tenants:
                  t: {workers: {min: 1, threads: 1}}
                  broken: {catalog: {type: postgres, host: 127.0.0.1, port: %d, database: d, user: u, password: pg-word}}
                """.formatted(Scratch.port()));
        boss = gateway.endpoint("t", "boss", "boss-word");
        plain = gateway.endpoint("t", "plain", "plain-word");
        console = boss.withDatabase("lakegate_admin");
        api = new Api(
                gateway,
                Files.readString(gateway.dataDirectory().resolve("admin-token")).strip());
        await().until(() -> !api.rows("tenants", "state", "ready").isEmpty());
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static int pid(WireClient client) {
        return client.key().processId();
    }

    private static void startSleeping(WireClient client) {
        client.send(query(SLEEP));
        await().until(() -> api.rows("queries", "pid", pid(client)).stream()
                .anyMatch(row -> row.get("state").asString().equals("running")));
    }

    @Test
    void onlyTheTokenOpensTheApiAndOnlyAnAdminTheConsole() {
        for (String route :
                List.of("GET tenants", "GET queries", "POST reload", "POST tenants/t/pause", "DELETE sessions/1")) {
            assertThat(new Api(gateway, "wrong")
                            .send(route.split(" ")[0], route.split(" ")[1])
                            .statusCode())
                    .isEqualTo(401);
        }
        assertThat(gateway.adminGet("/api/v1/workers").statusCode()).isEqualTo(401);
        assertThat(api.send("POST", "tenants/absent/pause").statusCode()).isEqualTo(404);
        assertThat(api.send("DELETE", "sessions/99999999999").statusCode()).isEqualTo(404);
        assertThat(api.send("GET", "reload").statusCode()).isEqualTo(405);
        try (WireClient client = WireClient.open(plain.withDatabase("lakegate_admin"))) {
            assertThat(client.login().error().sqlState()).isEqualTo("3D000");
        }
        assertThat(gateway.log()).contains("action=\"pause\" user=\"(token)\"", "action=\"login\" user=\"plain\"");
    }

    @Test
    void listingsShowTenantsWorkersAndSessionsWithoutASecret() {
        try (WireClient client = plain.wire(Map.of("application_name", "report"));
                WireClient refused = WireClient.open(boss.withDatabase("broken"))) {
            refused.login().error();
            client.query("CREATE SECRET s (TYPE s3, SECRET 'typed-word')").error();

            JsonNode session = api.rows("sessions", "pid", pid(client)).getFirst();
            assertThat(session.get("application").asString()).isEqualTo("report");
            assertThat(session.get("query").asString()).isEqualTo("CREATE SECRET ***");
            assertThat(session.get("worker").asLong())
                    .isEqualTo(gateway.workerPids().getFirst());
        }
        assertThat(api.rows("tenants", "name", "t").getFirst().get("migration"))
                .hasToString("{\"version\":\"1.0\",\"needed\":false,\"error\":null}");
        assertThat(api.rows("tenants", "state", "failed")
                        .getFirst()
                        .at("/migration/error")
                        .asString())
                .contains("cannot read its catalog");
        assertThat(api.rows("workers", "tenant", "t")
                        .getFirst()
                        .get("memory_bytes")
                        .asLong())
                .isPositive();
        assertThat(console.psql(
                                "SHOW tenants",
                                "show WORKERS;",
                                "SHOW SESSIONS; SHOW QUERIES",
                                "SHOW STATS",
                                "SHOW CONFIG")
                        .succeeded()
                        .out())
                .contains("t|ready|1|", "limits.queue_timeout|1s", "users.plain.tenants.t|write")
                .doesNotContain("-word", api.token());
    }

    @Test
    void consoleServesADriver() throws SQLException {
        try (Connection connection = console.jdbc();
                PreparedStatement show = connection.prepareStatement("SHOW TENANTS")) {
            for (int run = 0; run < 8; run++) {
                ResultSet rows = show.executeQuery();
                rows.next();
                assertThat(List.of(
                                rows.getString("name"), rows.getLong("workers"), rows.getBoolean("migration_needed")))
                        .containsExactly("t", 1L, false);
            }
        }
        try (WireClient client = console.wire()) {
            assertThat(client.query("SELECT 1").error().hint()).contains("SHOW TENANTS");
            assertThat(client.extended("KILL 0").error().sqlState()).isEqualTo("42704");
        }
    }

    @Test
    void liveQueryShowsProgressAndOnceCancelledIsAmongTheSlow() {
        try (WireClient client = plain.wire()) {
            client.send(query("SELECT max(hash(i)) FROM range(100000000000) t(i)"));
            await().until(() -> api.rows("queries", "pid", pid(client)).stream()
                    .anyMatch(row -> row.get("progress").isNumber()
                            && row.get("duration_ms").asDouble() > 200));
            api.call("POST", "sessions/" + pid(client) + "/cancel");

            assertThat(client.readUntilReady().error().sqlState()).isEqualTo("57014");
            await().until(() -> !api.rows("queries", "sqlstate", "57014").isEmpty());
            assertThat(gateway.log()).containsPattern("slow query tenant=\"t\" session=\"" + pid(client) + "\".*hash");
            assertThat(gateway.adminGet("/metrics").body())
                    .contains("lakegate_errors_total{class=\"57\",tenant=\"t\"}", "lakegate_statements_seconds_bucket");

            console.execute("KILL " + pid(client));
            assertThat(client.readUntilClosed().error().sqlState()).isEqualTo("57P01");
        }
    }

    @Test
    void pauseHoldsNewStatementsPastTheQueueTimeoutAndLetsTransactionsFinish() {
        try (WireClient inBlock = plain.wire();
                WireClient held = plain.wire();
                WireClient cancelled = plain.wire()) {
            inBlock.query("BEGIN").succeeded();
            console.execute("PAUSE t");
            held.send(query("SELECT 1"));
            cancelled.send(query("SELECT 1"));
            inBlock.query("SELECT pg_sleep(1.5); COMMIT").succeeded();

            assertThat(api.rows("sessions", "state", "waiting")).hasSize(2);
            assertThat(api.rows("tenants", "state", "paused")).hasSize(1);
            cancelled.cancel();
            assertThat(cancelled.readUntilReady().error().sqlState()).isEqualTo("57014");
            api.call("POST", "tenants/t/resume");
            assertThat(held.readUntilReady().value()).isEqualTo("1");
        } finally {
            console.execute("RESUME t");
        }
    }

    @Test
    void requestedCheckpointIsRecordedAndCommitsAreCounted() {
        plain.execute("CREATE TABLE kept AS SELECT 1 AS n");
        console.execute("CHECKPOINT t");

        assertThat(api.rows("tenants", "name", "t")
                        .getFirst()
                        .get("last_checkpoint")
                        .isString())
                .isTrue();
        assertThat(api.send("POST", "tenants/broken/checkpoint").statusCode()).isEqualTo(503);
        await().until(() -> !gateway.adminGet("/metrics").body().contains("lakegate_commits_total{tenant=\"t\"} 0.0"));
    }

    @Test
    void sqlSignalsOwnSessionsAndAnAdminAnyones() {
        try (WireClient asker = plain.wire();
                WireClient own = plain.wire();
                WireClient admin = boss.wire()) {
            startSleeping(own);
            assertThat(asker.query("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query = '" + SLEEP + "'")
                            .lines())
                    .containsExactly("t");
            assertThat(own.readUntilReady().error().sqlState()).isEqualTo("57014");
            assertThat(asker.query("SELECT pg_terminate_backend(" + pid(admin) + ")")
                            .error()
                            .sqlState())
                    .isEqualTo("42501");
            assertThat(admin.query("SELECT pg_terminate_backend(" + pid(own) + ")")
                            .value())
                    .isEqualTo("t");
            assertThat(own.readUntilClosed().error().sqlState()).isEqualTo("57P01");
        }
        for (String sql : List.of("SELECT pg_cancel_backend(2000000000)", "SELECT pg_terminate_backend(NULL)")) {
            try (WireClient lakegate = plain.wire();
                    WireClient postgres = Postgres.shared().endpoint().wire()) {
                assertThat(lakegate.query(sql).transcript())
                        .containsExactlyInAnyOrderElementsOf(postgres.query(sql).transcript());
            }
        }
        try (WireClient client = plain.wire()) {
            assertThat(client.query("SELECT pg_cancel_backend(pg_backend_pid())")
                            .error()
                            .sqlState())
                    .isEqualTo("57014");
            assertThat(client.query("SELECT pg_terminate_backend(pg_backend_pid())")
                            .error()
                            .sqlState())
                    .isEqualTo("57P01");
        }
    }

    @Test
    void recentStatementsAreTheUsersOwn() {
        plain.execute("SELECT 'mine' FROM range(3)");
        boss.execute("SELECT 'theirs'");

        assertThat(
                        plain.lines(
                                "SELECT query, rows, sqlstate, started < now() FROM lakegate.queries WHERE query ~ '^SELECT .(mine|theirs)'"))
                .containsExactly("SELECT 'mine' FROM range(3)|3|00000|t");
    }
}
