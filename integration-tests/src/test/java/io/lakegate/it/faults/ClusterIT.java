package io.lakegate.it.faults;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PgBouncer;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.S3Server;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import io.lakegate.it.migration.OldDuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** Two gateways behind HAProxy, which share PostgreSQL and S3. The first test needs a lake that nobody has entered. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterIT {
    private static final Endpoint CATALOG = Postgres.shared().freshDatabase();
    private static final Endpoint OLD_CATALOG = Postgres.shared().freshDatabase();
    private static final Endpoint IDLE_CATALOG = Postgres.shared().freshDatabase();
    private static final String BUCKET = S3Server.shared().freshBucket();
    private static final Path OLD_DATA = Scratch.directory();

    private static List<Gateway> gateways;
    private static Gateway first;
    private static Gateway second;
    private static Balancer balancer;

    @BeforeAll
    static void start() throws IOException {
        Product.installExtensions();
        first = Gateway.configured(yaml("24h", 3));
        second = Gateway.configured(yaml("24h", 3));
        gateways = List.of(first, second);
        atOnce(gateways, Gateway::start);
        balancer = new Balancer(first, second);
    }

    @AfterAll
    static void stop() {
        gateways.forEach(Gateway::close);
    }

    private static String yaml(String oldInterval, int idlePairs) {
        StringBuilder yaml = new StringBuilder("""
                listen: {trusted_proxies: [%s]}
                users: {u: {password: p, admin: true, tenants: {lake: owner, old: owner}}}
                tenants:
                  lake: {catalog: %s, storage: {type: s3, path: "s3://%s/lake/", %s}, workers: {max: 1}}
                  old: {catalog: %s, storage: {path: "%s"}, lake: {checkpoint_interval: %s}}
                """.formatted(
                        Balancer.ADDRESS,
                        CATALOG.catalogYaml(),
                        BUCKET,
                        S3Server.shared().yaml(),
                        OLD_CATALOG.catalogYaml(),
                        OLD_DATA,
                        oldInterval));
        String direct = IDLE_CATALOG.catalogYaml().replace("}", "");
        String pooled = PgBouncer.shared().before(IDLE_CATALOG).catalogYaml().replace("}", ", via_pgbouncer: true");
        for (int i = 0; i < idlePairs; i++) {
            yaml.append("  direct%d: {catalog: %s, schema: direct%d}}\n".formatted(i, direct, i));
            yaml.append("  pooled%d: {catalog: %s, schema: pooled%d}}\n".formatted(i, pooled, i));
        }
        return yaml.toString();
    }

    private static <T> void atOnce(List<T> all, Consumer<T> action) {
        all.stream()
                .map(each -> CompletableFuture.runAsync(() -> action.accept(each), Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static Endpoint lake(Gateway gateway) {
        return gateway.endpoint("lake", "u", "p");
    }

    private static Endpoint console(Gateway gateway) {
        return lake(gateway).withDatabase("lakegate_admin");
    }

    private static Endpoint balanced() {
        return balancer.before(lake(first));
    }

    private static long metric(Gateway gateway, String series) {
        return gateway.adminGet("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith("lakegate_" + series + " "))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    private static long total(String series) {
        return metric(first, series) + metric(second, series);
    }

    private static String relayed(String outcome) {
        return "relayed_cancels_total{outcome=\"" + outcome + "\"}";
    }

    /** Eight clients come through HAProxy together, and stay until all are in. */
    private static void rush(String tenant) {
        List<WireClient> clients = Stream.generate(
                        () -> WireClient.open(balanced().withDatabase(tenant)))
                .limit(8)
                .toList();
        atOnce(clients, client -> client.login().succeeded());
        assertThat(gateways)
                .allSatisfy(gateway -> assertThat(metric(gateway, "workers{tenant=\"" + tenant + "\"}"))
                        .isOne());
        clients.forEach(WireClient::close);
    }

    @Test
    @Order(1)
    void firstClientsOfBothGatewaysCreateOneLake() {
        rush("lake");

        assertThat(CATALOG.lines("""
                SELECT (SELECT count(*) FROM ducklake_metadata WHERE key = 'version'),
                  (SELECT count(*) FROM ducklake_schema WHERE schema_name = 'public')""")).containsExactly("1|1");
    }

    @Test
    void commitOnOneGatewayIsReadAtOnceOnTheOtherAndItsKeysHoldThere() {
        try (WireClient one = lake(first).wire();
                WireClient other = lake(second).wire()) {
            one.query("CREATE TABLE seen (id int PRIMARY KEY)").succeeded();
            other.query("INSERT INTO seen VALUES (1)").succeeded();
            one.query("INSERT INTO seen VALUES (2)").succeeded();

            assertThat(other.query("SELECT id FROM seen ORDER BY id").lines()).containsExactly("1", "2");
            assertThat(other.query("INSERT INTO seen VALUES (2)").error().sqlState())
                    .isEqualTo("23505");
        }
        assertThat(S3Server.shared().keys(BUCKET)).anyMatch(key -> key.contains("/seen/"));
    }

    @Test
    void olderLakeIsMigratedOnceAndADueCheckpointRunsOnce() throws IOException {
        OldDuckDb.WRITES_0_3.run(
                "ATTACH 'ducklake:%s' AS lake (DATA_PATH '%s/'); CREATE TABLE lake.t AS FROM range(100)"
                        .formatted(PlainDuckDb.target(OLD_CATALOG), OLD_DATA));

        rush("old");

        assertThat(balanced().withDatabase("old").lines("SELECT count(*) FROM main.t"))
                .containsExactly("100");
        assertThat(backups(first) + backups(second)).isOne();

        await().until(() -> !OLD_CATALOG
                .lines("SELECT 1 FROM pg_tables WHERE tablename = 'lakegate_checkpoint'")
                .isEmpty());
        OLD_CATALOG.execute("UPDATE lakegate_checkpoint SET attempted = now() - interval '2 days'");
        // A changed tenant looks at its record at once.
        atOnce(gateways, gateway -> console(gateway.configure(yaml("23h", 3))).execute("RELOAD"));

        await().until(() -> gateways.stream()
                .allMatch(gateway -> metric(gateway, "checkpoint_last_success_timestamp_seconds{tenant=\"old\"}") > 0));
        assertThat(total("checkpoints_total{outcome=\"succeeded\",tenant=\"old\"}"))
                .isOne();
    }

    private static long backups(Gateway gateway) throws IOException {
        try (Stream<Path> files = Files.walk(gateway.dataDirectory())) {
            return files.filter(file -> file.toString().endsWith("-before-migration.zip"))
                    .count();
        }
    }

    @Test
    void idleTenantsOfADatabaseShareAConnectionAndLeaveItOneByOne() {
        String locks = """
                SELECT count(*), count(DISTINCT pid) FROM pg_locks l JOIN pg_database d ON d.oid = l.database
                WHERE classid = 1280001875 AND datname = current_database()""";
        await().untilAsserted(() -> assertThat(IDLE_CATALOG.lines(locks)).containsExactly("12|4"));

        for (int pairs : new int[] {1, 0, 3}) {
            gateways.forEach(
                    gateway -> console(gateway.configure(yaml("24h", pairs))).execute("RELOAD"));
            await().untilAsserted(() ->
                    assertThat(IDLE_CATALOG.lines(locks)).containsExactly(4 * pairs + "|" + (pairs == 0 ? 0 : 4)));
        }
    }

    private static WireClient sleeper(Endpoint endpoint) {
        String marker = Scratch.name("sleeper");
        WireClient client = endpoint.wire().send(Frontend.query("SELECT pg_sleep(100) AS " + marker));
        await().until(() -> gateways.stream()
                .anyMatch(gateway ->
                        console(gateway).lines("SHOW QUERIES").toString().contains(marker)));
        return client;
    }

    private static void cancelAt(Endpoint endpoint, int pid, int secret) {
        try (WireClient other = WireClient.open(endpoint)) {
            other.send(Frontend.cancelRequest(pid, secret)).readUntilClosed();
        }
    }

    @Test
    void cancelReachesItsSessionThroughEitherGatewayAndTheCatalogNeverSeesTheKey() throws SQLException {
        long before = total(relayed("delivered"));
        try (Connection listener = CATALOG.jdbc()) {
            Jdbc.execute(listener, "LISTEN lakegate_cancel_1");
            for (Endpoint door : List.of(lake(first), lake(second), balanced())) {
                try (WireClient client = sleeper(balanced())) {
                    cancelAt(door, client.key().processId(), client.key().secret());
                    assertThat(client.readUntilReady().error().sqlState()).isEqualTo("57014");
                }
            }
            try (WireClient client = sleeper(lake(first))) {
                int secret = client.key().secret();
                cancelAt(lake(second), client.key().processId(), secret);

                assertThat(client.readUntilReady().error().sqlState()).isEqualTo("57014");
                assertThat(client.query("SELECT 1").value()).isEqualTo("1");
                Jdbc.execute(listener, "SELECT 1");
                assertThat(Stream.of(listener.unwrap(PGConnection.class).getNotifications())
                                .map(PGNotification::getParameter)
                                .toList()
                                .toString())
                        .contains("cancel ", "done ")
                        .doesNotContain("" + secret, HexFormat.of().toHexDigits(secret));
            }
        }
        assertThat(total(relayed("delivered"))).isGreaterThan(before);
    }

    @Test
    void wrongKeysCancelNothingAndOnlySomeReachTheCatalog() {
        long before = metric(second, relayed("unanswered"));
        try (WireClient client = sleeper(lake(first))) {
            Backend.BackendKeyData key = client.key();
            List<WireClient> guesses = Stream.generate(() -> WireClient.open(lake(second)))
                    .limit(100)
                    .toList();
            IntStream.range(0, guesses.size())
                    .forEach(i -> guesses.get(i).send(Frontend.cancelRequest(key.processId(), key.secret() + 1 + i)));
            guesses.forEach(WireClient::readUntilClosed);
            guesses.forEach(WireClient::close);

            assertThat(metric(second, relayed("unanswered")) - before).isEqualTo(64);
            assertThat(console(first).lines("SHOW QUERIES")).anyMatch(row -> row.contains("" + key.processId()));
            cancelAt(lake(second), key.processId(), key.secret());
            assertThat(client.readUntilReady().error().sqlState()).isEqualTo("57014");
        }
    }

    @Test
    void processIdsMeanNothingOnTheOtherGatewayAndLocksHoldAcrossThem() {
        try (WireClient one = lake(first).wire();
                WireClient other = lake(second).wire()) {
            one.query("SELECT pg_advisory_lock(7)").succeeded();

            assertThat(other.query("SELECT pg_terminate_backend(%d), pg_try_advisory_lock(7)"
                                    .formatted(one.key().processId()))
                            .lines())
                    .containsExactly("f|f");
        }
    }

    @Test
    void clientOfHaProxyIsKnownByItsOwnAddressAndKeepsItsTls() {
        try (WireClient client = WireClient.open(balanced()).startTls()) {
            client.login().succeeded();

            assertThat(sessionRow(client)).contains("|127.0.0.1|");
        }
    }

    private static String sessionRow(WireClient client) {
        return gateways.stream()
                .flatMap(gateway -> console(gateway).lines("SHOW SESSIONS").stream())
                .filter(row -> row.contains("" + client.key().processId()))
                .findFirst()
                .orElseThrow();
    }

    private static byte[] header(String text) {
        return text.startsWith("PROXY")
                ? (text + "\r\n").getBytes(US_ASCII)
                : HexFormat.of().parseHex("0d0a0d0a000d0a515549540a" + text);
    }

    @ParameterizedTest
    @CsvSource({
        "PROXY TCP4 192.0.2.7 192.0.2.1 40000 5432, 192.0.2.7",
        "PROXY TCP6 2001:db8::7 2001:db8::1 40000 5432, 2001:db8::7",
        "PROXY UNKNOWN, 127.0.0.2",
        "2111000cc0000208c00002019c401538, 192.0.2.8",
        "21110010c0000209c00002019c40153804000100, 192.0.2.9",
        "20000000, 127.0.0.2"
    })
    void headerOfEitherVersionGivesTheAddressInSessionListsAndAuditLines(String header, String address) {
        try (WireClient client = WireClient.openFrom(Balancer.ADDRESS, lake(first))) {
            for (byte each : header(header)) {
                client.send(new byte[] {each});
            }
            client.login().succeeded();

            assertThat(sessionRow(client)).contains("|" + address + "|");
            await().untilAsserted(() ->
                    assertThat(first.log().lines()).anyMatch(line -> line.contains("audit") && line.contains(address)));
        }
    }

    @Test
    void onlyATrustedAddressMaySendAHeaderAndItMust() {
        try (WireClient untrusted = WireClient.open(lake(first));
                WireClient bare = WireClient.openFrom(Balancer.ADDRESS, lake(first));
                WireClient garbled = WireClient.openFrom(Balancer.ADDRESS, lake(first))) {
            untrusted.send(header("PROXY TCP4 192.0.2.66 192.0.2.1 40000 5432"));
            assertThat(untrusted.readUntilClosed().error().sqlState()).isEqualTo("08P01");
            assertThat(bare.send(Frontend.sslRequest())
                            .readUntilClosed()
                            .error()
                            .message())
                    .contains("PROXY header");
            assertThat(garbled.send(header("PROXY TCP4 192.0.2.66 nowhere"))
                            .readUntilClosed()
                            .all(Backend.Authentication.class))
                    .isEmpty();
        }
        await().untilAsserted(() ->
                assertThat(first.log()).contains("invalid PROXY header").doesNotContain("192.0.2.66"));
    }

    @Test
    void rollingRestartUnderLoadLosesNoAcknowledgedWrite() {
        try (MixedLoad load = new MixedLoad(balanced())) {
            for (Gateway gateway : gateways) {
                assertThat(gateway.stop()).isZero();
                gateway.start();
                // HAProxy must have seen it come back before the other goes.
                await().until(() -> {
                    balanced().wire().close();
                    return metric(gateway, "logins_total{outcome=\"ok\"}") > 0;
                });
                load.awaitProgress();
            }
            load.verify(Set.of("57P01", "57P03"));
        }
    }
}
