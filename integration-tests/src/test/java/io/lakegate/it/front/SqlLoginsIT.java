package io.lakegate.it.front;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Users made by SQL, on two gateways that share the tenant sales and a control database. */
class SqlLoginsIT {
    private static Endpoint control;
    private static Gateway one;
    private static Gateway two;

    @BeforeAll
    static void start() {
        control = Postgres.shared().freshDatabase();
        String yaml = """
                control: %s
                users:
                  boss: {password: p, tenants: {sales: owner, stock: owner}, admin: true}
                  ops: {password: p, tenants: {stock: read}, admin: true}
                tenants:
                  sales: {catalog: %s, storage: {path: "%s"}}
                  stock: {}
                limits: {park_after: 200ms}
                log: {slow_query: 1ms}
                """.formatted(
                        control.catalogYaml(),
                        Postgres.shared().freshDatabase().catalogYaml(),
                        Scratch.directory().resolve("files"));
        CompletableFuture<Gateway> other = CompletableFuture.supplyAsync(() -> Gateway.start(yaml));
        one = Gateway.start(yaml);
        two = other.join();
    }

    @AfterAll
    static void stop() {
        try (Gateway _ = one) {
            two.close();
        }
    }

    private static Endpoint owner(String tenant) {
        return one.endpoint(tenant, "boss", "p");
    }

    private static Endpoint console(Gateway gateway) {
        return gateway.endpoint("lakegate_admin", "boss", "p");
    }

    /** The SQLSTATE of a login. */
    private static String outcome(Endpoint endpoint) {
        try (WireClient client = WireClient.open(endpoint)) {
            return client.login().all(Backend.ErrorResponse.class).stream()
                    .map(Backend.ErrorResponse::sqlState)
                    .findFirst()
                    .orElse("00000");
        }
    }

    private static String salt(String database, String user) {
        try (WireClient client = WireClient.open(one.endpoint(database, user, "wrong"))) {
            return client.login()
                    .all(Backend.Authentication.class)
                    .get(1)
                    .data()
                    .replaceFirst(".*,s=", "");
        }
    }

    private static Endpoint await(String state, Endpoint endpoint) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .untilAsserted(() -> assertThat(outcome(endpoint)).isEqualTo(state));
        return endpoint;
    }

    @Test
    void aUserMadeOnOneGatewayLogsInOnBothAndOutlastsAReloadAndARestart() {
        owner("sales").execute("CREATE USER ann PASSWORD 'first-hush'");
        Endpoint here = one.endpoint("sales", "ann", "first-hush");
        assertThat(here.lines("SELECT current_user")).containsExactly("ann");
        try (WireClient there =
                await("00000", two.endpoint("sales", "ann", "first-hush")).wire()) {
            here.psqlCommand("--command", "\\password")
                    .input("second-hush\nsecond-hush\n")
                    .run()
                    .succeeded();
            assertThat(outcome(here)).isEqualTo("28P01");
            await("00000", two.endpoint("sales", "ann", "second-hush"));
            assertThat(salt("absent", "ann")).isEqualTo(salt("sales", "ann"));
            console(two).execute("RELOAD");
            assertThat(there.query("SELECT 1").value()).isEqualTo("1");
        }
        assertThat(outcome(two.restart().endpoint("sales", "ann", "second-hush")))
                .isEqualTo("00000");
        assertThat(List.of(
                                one.log(),
                                two.log(),
                                console(one).lines("SHOW QUERIES"),
                                owner("sales").lines("SELECT query FROM lakegate.queries"),
                                control.lines("SELECT * FROM lakegate_control.control_logins"))
                        .toString())
                .doesNotContain("hush");
        assertThat(one.log()).contains("CREATE USER ann PASSWORD ***").doesNotContain("SCRAM-SHA-256$");
    }

    @Test
    void sessionsOnTheOtherGatewayEndWithTheUsersRightToThem() {
        Map<String, String> changes = Map.of(
                "dropped",
                "DROP USER %s",
                "remade",
                "DROP USER %s; CREATE USER %1$s PASSWORD 'p'",
                "renamed",
                "ALTER USER %s RENAME TO other",
                "disabled",
                "ALTER USER %s NOLOGIN",
                "expired",
                "ALTER USER %s VALID UNTIL '%s'");
        changes.keySet().forEach(user -> owner("sales").execute("CREATE USER %s PASSWORD 'p'".formatted(user)));
        List<WireClient> sessions = changes.keySet().stream()
                .map(user -> await("00000", two.endpoint("sales", user, "p")).wire())
                .toList();
        sessions.getFirst().query("BEGIN").succeeded();
        sessions.getLast().send(Frontend.query("SELECT pg_sleep(100)"));
        Awaitility.await()
                .until(() -> console(two).lines("SHOW SESSIONS").toString().contains("parked"));

        changes.forEach((user, change) ->
                owner("sales").execute(change.formatted(user, Instant.now().plusSeconds(2))));

        for (WireClient session : sessions) {
            try (session) {
                assertThat(session.readUntilClosed().error().severity()).isEqualTo("FATAL");
            }
        }
        assertThat(Stream.of("dropped", "renamed", "expired", "disabled", "remade", "other")
                        .map(user -> outcome(two.endpoint("sales", user, "p"))))
                .containsExactly("28P01", "28P01", "28P01", "28000", "00000", "00000");
    }

    @Test
    void namesakesAreDifferentUsers() {
        owner("sales").execute("CREATE USER bi PASSWORD 'a' CONNECTION LIMIT 1", "CREATE USER ops PASSWORD 'a'");
        owner("stock").execute("CREATE USER bi PASSWORD 'b' CONNECTION LIMIT 1");
        try (WireClient sales = one.endpoint("sales", "bi", "a").wire();
                WireClient stock = one.endpoint("stock", "bi", "b").wire();
                WireClient ops = one.endpoint("sales", "ops", "a").wire()) {
            assertThat(outcome(one.endpoint("sales", "bi", "a"))).isEqualTo("53300");
            assertThat(Stream.of("stock", "absent", "lakegate_admin")
                            .flatMap(database ->
                                    Stream.of("bi", "ops").map(user -> outcome(one.endpoint(database, user, "a")))))
                    .containsOnly("28P01");
            assertThat(outcome(one.endpoint("stock", "ops", "p"))).isEqualTo("00000");
            String kill =
                    "SELECT pg_terminate_backend(%d)".formatted(sales.key().processId());
            assertThat(stock.query(kill).value()).isEqualTo("f");
            assertThat(ops.query(kill).error().sqlState()).isEqualTo("42501");

            owner("stock").execute("DROP USER bi");
            assertThat(stock.readUntilClosed().error().severity()).isEqualTo("FATAL");
            assertThat(sales.query("SELECT count(*) FROM pg_stat_activity").value())
                    .isEqualTo("1");
        }
    }

    @Test
    void anOutageOfTheControlDatabaseStopsOnlyNewLoginsOfItsUsers() {
        owner("sales").execute("CREATE USER steady PASSWORD 'p'");
        Endpoint steady = one.endpoint("sales", "steady", "p");
        Endpoint server = Postgres.shared().endpoint();
        try (WireClient session = steady.wire()) {
            server.execute(
                    "ALTER DATABASE %s ALLOW_CONNECTIONS false".formatted(control.database()),
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'"
                            .formatted(control.database()));
            await("57P03", steady);
            assertThat(session.query("SELECT 1").value()).isEqualTo("1");
            assertThat(outcome(owner("sales"))).isEqualTo("00000");
            assertThatThrownBy(() -> owner("sales").execute("ALTER USER steady PASSWORD 'q'"))
                    .hasMessageContaining("control database");
        } finally {
            server.execute("ALTER DATABASE %s ALLOW_CONNECTIONS true".formatted(control.database()));
        }
        await("00000", steady);
    }
}
