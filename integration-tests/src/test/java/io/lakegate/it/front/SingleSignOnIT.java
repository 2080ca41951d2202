package io.lakegate.it.front;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.Unchecked;
import io.lakegate.it.harness.WireClient;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Tokens of an issuer on loopback, and what the file can give a user beside a role: two passwords, and limits. None of
 * it needs the control database, which this gateway cannot reach.
 */
class SingleSignOnIT {
    private static final String ANN = "ann@example.com";
    private static final AtomicInteger FETCHES = new AtomicInteger();
    private static volatile RSAKey key;
    private static HttpServer server;
    private static String issuer;
    private static Gateway gateway;

    private static String yaml(String passwords, String financeRole) {
        return """
                control: %s
                auth:
                  oidc:
                    issuer: %s
                    audience: lakegate
                    users: ["*@example.com"]
                    groups: {staff: {tenants: {sales: member}, roles: [analysts]}, finance: {tenants: {sales: %s}}}
                users:
                  boss@example.com: {password: %s, tenants: {sales: owner}, admin: true}
                  slow: {password: p, tenants: {sales: read}, limits: {statement_time: 700ms}}
                  single: {password: p, tenants: {sales: read}, limits: {max_running: 1}}
                tenants: {sales: {}}
                """.formatted(
                Postgres.shared().endpoint().withDatabase("absent").catalogYaml(), issuer, financeRole, passwords);
    }

    @BeforeAll
    static void start() throws Exception {
        key = newKey();
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        issuer = "http://127.0.0.1:" + server.getAddress().getPort();
        server.createContext("/", exchange -> {
            boolean isKeys = exchange.getRequestURI().getPath().equals("/keys");
            FETCHES.addAndGet(isKeys ? 1 : 0);
            byte[] body = (isKeys
                            ? new JWKSet(key).toString()
                            : "{\"issuer\": \"%s\", \"jwks_uri\": \"%1$s/keys\"}".formatted(issuer))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        gateway = Gateway.start(yaml("new", "write"));
    }

    @AfterAll
    static void stop() {
        server.stop(0);
        gateway.close();
    }

    private static RSAKey newKey() throws JOSEException {
        return new RSAKeyGenerator(2048).keyIDFromThumbprint(true).generate();
    }

    private static JWTClaimsSet.Builder claims(String user) {
        return new JWTClaimsSet.Builder()
                .issuer(issuer)
                .audience("lakegate")
                .expirationTime(in(600))
                .claim("email", user)
                .claim("groups", List.of("staff", "finance"));
    }

    private static Date in(int seconds) {
        return Date.from(Instant.now().plusSeconds(seconds));
    }

    private static String signed(JWTClaimsSet.Builder claims) {
        return Unchecked.get(() -> signed(claims, JWSAlgorithm.RS256, key.getKeyID(), new RSASSASigner(key)));
    }

    private static String signed(JWTClaimsSet.Builder claims, JWSAlgorithm algorithm, String keyId, JWSSigner signer) {
        SignedJWT token =
                new SignedJWT(new JWSHeader.Builder(algorithm).keyID(keyId).build(), claims.build());
        Unchecked.run(() -> token.sign(signer));
        return token.serialize();
    }

    private static Reply login(String database, String user, String password) {
        try (WireClient client = WireClient.open(gateway.endpoint(database, user, password))) {
            return client.startTls().login();
        }
    }

    private static Endpoint console() {
        return gateway.endpoint("lakegate_admin", "boss@example.com", "new");
    }

    private static void reload(String yaml) {
        gateway.configure(yaml);
        console().execute("RELOAD");
    }

    @Test
    void aLongTokenIsThePasswordOfPsqlAndPgjdbc() throws SQLException {
        String token = signed(claims(ANN).claim("padding", "x".repeat(12_000)));
        Endpoint ann = gateway.endpoint("sales", ANN, token);

        assertThat(ann.psql("SELECT current_user").lines()).containsExactly(ANN);
        try (Connection connection = ann.jdbc()) {
            assertThat(connection.isValid(0)).isTrue();
            assertThat(console().lines("SHOW SESSIONS")).anyMatch(row -> row.contains(ANN + "|sales|write|"));
        }
        assertThat(login("lakegate_admin", ANN, token).error().sqlState()).isEqualTo("3D000");
        assertThat(login("sales", ANN, signed(claims(ANN).claim("groups", "visitors")))
                        .error()
                        .sqlState())
                .isEqualTo("3D000");
        assertThat(gateway.log()).doesNotContain(token.substring(token.length() - 30));
    }

    @Test
    void groupsGiveSqlRolesAndARoleLiftsNoLimit() {
        reload(yaml("new", "write").replaceFirst("control: .*", ""));
        try (WireClient slow = gateway.endpoint("sales", "slow", "p").wire()) {
            gateway.endpoint("sales", "boss@example.com", "new")
                    .execute(
                            "CREATE ROLE analysts; CREATE VIEW mart AS SELECT 1 AS n; CREATE VIEW raw AS SELECT 2 AS n;"
                                    + " GRANT SELECT ON mart TO analysts; GRANT analysts TO slow; CREATE USER bi PASSWORD 'p'");
            Output staff = gateway.endpoint("sales", ANN, signed(claims(ANN).claim("groups", "staff")))
                    .psql("SELECT n FROM mart", "SELECT n FROM raw");

            assertThat(staff.out()).isEqualTo("1\n");
            assertThat(staff.err()).contains("permission denied");
            assertThat(slow.query("SET ROLE analysts; SELECT pg_sleep(60)")
                            .error()
                            .sqlState())
                    .isEqualTo("57014");
            login("sales", "bi", "p").succeeded();
            assertThat(gateway.dataDirectory().resolve("control.sqlite")).exists();
        } finally {
            reload(yaml("new", "write"));
        }
    }

    @Test
    void noTokenIsAskedForWithoutTls() {
        try (WireClient client = WireClient.open(gateway.endpoint("sales", ANN, "unsent"))) {
            Reply reply = client.login();
            assertThat(reply.error().sqlState()).isEqualTo("28000");
            assertThat(reply.all(Backend.Authentication.class)).isEmpty();
        }
    }

    @Test
    void faultyTokensAreWrongPasswords() throws JOSEException {
        JWSSigner stranger = new RSASSASigner(newKey());
        JWSSigner shared = new MACSigner(key.toRSAPublicKey().getEncoded());
        List<Function<JWTClaimsSet.Builder, String>> faults = List.of(
                claims -> signed(claims.issuer(issuer + "/other")),
                claims -> signed(claims.audience("other")),
                claims -> signed(claims.audience(List.of())),
                claims -> signed(claims.expirationTime(in(-30))),
                claims -> signed(claims.expirationTime(null)),
                claims -> signed(claims.notBeforeTime(in(300))),
                claims -> signed(claims.claim("email", ANN)),
                claims -> signed(claims.claim("email_verified", false)),
                claims -> signed(claims, JWSAlgorithm.RS256, key.getKeyID(), stranger),
                claims -> signed(claims, JWSAlgorithm.HS256, key.getKeyID(), shared),
                claims -> new PlainJWT(claims.build()).serialize(),
                _ -> "",
                _ -> "not.a.token");
        for (int i = 0; i < faults.size(); i++) {
            String user = "user" + i + "@example.com";
            login("sales", user, signed(claims(user))).succeeded();
            assertThat(login("sales", user, faults.get(i).apply(claims(user)))
                            .error()
                            .sqlState())
                    .as(user)
                    .isEqualTo("28P01");
        }
        assertThat(login("sales", "boss@example.com", signed(claims("boss@example.com")))
                        .error()
                        .sqlState())
                .isEqualTo("28P01");
        assertThat(gateway.log()).doesNotContain("eyJ", "not.a.token");
    }

    @Test
    void keysAreFetchedAgainForANewKeyButNotForEachUnknownOne() throws JOSEException {
        String old = signed(claims(ANN));
        login("sales", ANN, old).succeeded();
        int before = FETCHES.get();
        JWSSigner signer = new RSASSASigner(key);
        for (int i = 0; i < 20; i++) {
            String user = "guest" + i + "@example.com";
            assertThat(login("sales", user, signed(claims(user), JWSAlgorithm.RS256, "key" + i, signer))
                            .error()
                            .sqlState())
                    .isEqualTo("28P01");
        }
        assertThat(FETCHES.get() - before).isLessThan(20);

        key = newKey();
        await().pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> login("sales", ANN, signed(claims(ANN))).succeeded());
        assertThat(login("sales", ANN, old).error().sqlState()).isEqualTo("28P01");
    }

    @Test
    void keysMayComeFromAFileAndAReloadEndsOnlyTheSessionsThatLoseTheirRole() throws Exception {
        try (WireClient staff = WireClient.open(gateway.endpoint(
                                "sales", ANN, signed(claims(ANN).claim("groups", "staff"))))
                        .startTls();
                WireClient finance = WireClient.open(gateway.endpoint("sales", ANN, signed(claims(ANN))))
                        .startTls()) {
            staff.login().succeeded();
            finance.login().succeeded();
            String fromFile = yaml("new", "read").replace("audience:", "jwks_file: keys.json\n    audience:");
            assertThatThrownBy(() -> reload(fromFile)).hasMessageContaining("auth.oidc.jwks_file");
            Files.writeString(gateway.directory().resolve("keys.json"), new JWKSet(key).toString());
            reload(fromFile);

            assertThat(finance.readUntilClosed().error().sqlState()).isEqualTo("57P01");
            assertThat(staff.query("SELECT 1").value()).isEqualTo("1");
            int before = FETCHES.get();
            login("sales", ANN, signed(claims(ANN))).succeeded();
            assertThat(FETCHES).hasValue(before);
        } finally {
            reload(yaml("new", "write"));
        }
    }

    @Test
    void bothPasswordsWorkUntilOneIsRemoved() {
        reload(yaml("[new, old]", "write"));
        try (WireClient old =
                gateway.endpoint("sales", "boss@example.com", "old").wire()) {
            login("sales", "boss@example.com", "new").succeeded();
            reload(yaml("new", "write"));

            assertThat(login("sales", "boss@example.com", "old").error().sqlState())
                    .isEqualTo("28P01");
            assertThat(old.query("SELECT 1").value()).isEqualTo("1");
        }
    }

    @Test
    void statementTimeCannotBeLiftedButByAReload() {
        try (WireClient slow = gateway.endpoint("sales", "slow", "p").wire(Map.of("statement_timeout", "1h"))) {
            assertThat(slow.extended("SELECT pg_sleep(60)").error().sqlState()).isEqualTo("57014");
            assertThat(slow.query("""
                    SET statement_timeout = 0; DO $$ BEGIN FOR i IN 1..300 LOOP BEGIN PERFORM set_config('statement_timeout', '0', false);
                    PERFORM pg_sleep(0.2); EXCEPTION WHEN query_canceled THEN NULL; END; END LOOP; END $$""").error().sqlState()).isEqualTo("57014");

            reload(yaml("new", "write").replace("700ms", "1h"));
            await().untilAsserted(() -> slow.query("SELECT pg_sleep(0.8)").succeeded());
        } finally {
            reload(yaml("new", "write"));
        }
    }

    @Test
    void aUsersStatementsTakeTurnsAndHoldUpNoOtherUser() {
        Endpoint single = gateway.endpoint("sales", "single", "p");
        try (WireClient first = single.wire();
                WireClient second = single.wire()) {
            first.send(Frontend.query("SELECT 1"), Frontend.query("SELECT pg_sleep(100)"))
                    .readUntilReady();
            await().until(() -> console().lines("SHOW QUERIES").toString().contains("pg_sleep(100)"));
            Reply waiting = second.send(Frontend.query("SELECT 2")).readUntil(Backend.NoticeResponse.class::isInstance);
            assertThat(waiting.messages().toString())
                    .contains("user \"single\" is at its limit of 1 running statement");
            gateway.endpoint("sales", "boss@example.com", "new").execute("SELECT 3");

            first.cancel();
            assertThat(second.readUntilReady().value()).isEqualTo("2");
        }
    }
}
