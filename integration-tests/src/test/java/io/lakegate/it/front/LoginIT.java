package io.lakegate.it.front;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.ScramExchange;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LoginIT {
    private final Endpoint lake = SharedGateway.endpoint();

    static Stream<Named<Function<WireClient, Reply>>> badStarts() {
        byte[] start = Frontend.startup(Frontend.PROTOCOL_3_0, Map.of("user", "someone"));
        return Stream.of(
                sending("protocol 4", Frontend.startup(4 << 16, Map.of("user", "someone"))),
                sending("no user", Frontend.startup(Frontend.PROTOCOL_3_0, Map.of())),
                sending("a query for a password", start, Frontend.query("SELECT 1")),
                sending("another mechanism", start, Frontend.saslInitialResponse("PLAIN", "x")),
                sending("binding without TLS", start, Frontend.saslInitialResponse("SCRAM-SHA-256-PLUS", "x")),
                sending("garbled SCRAM", start, Frontend.saslInitialResponse("SCRAM-SHA-256", "junk")),
                sending("another identity", start, Frontend.saslInitialResponse("SCRAM-SHA-256", "n,a=x,n=,r=a")),
                Named.of("a bare option", client -> client.login(Map.of("options", "verbose"))),
                Named.of("an option without a value", client -> client.login(Map.of("options", "-c timezone"))));
    }

    private static Named<Function<WireClient, Reply>> sending(String name, byte[]... messages) {
        return Named.of(name, client -> client.send(messages).readUntilClosed());
    }

    @ParameterizedTest
    @MethodSource("badStarts")
    void badStartIsRefusedAsPostgresDoes(Function<WireClient, Reply> attempt) {
        try (WireClient ours = WireClient.open(lake);
                WireClient theirs = WireClient.open(Postgres.shared().freshSchema())) {
            assertThat(attempt.apply(ours).transcript())
                    .endsWith(
                            "ErrorResponse FATAL "
                                    + attempt.apply(theirs).error().sqlState(),
                            "DISCONNECTED");
        }
    }

    @Test
    void unknownUserFailsJustAsAWrongPasswordDoes() {
        Reply wrong = login(lake.withLogin(lake.user(), "wrong"));
        Reply unknown = login(lake.withLogin("nobody", lake.password()));

        assertThat(unknown.messages()).hasSameSizeAs(wrong.messages());
        for (Reply reply : List.of(wrong, unknown)) {
            assertThat(reply.error().sqlState()).isEqualTo("28P01");
            assertThat(reply.error().fields()).containsOnlyKeys('S', 'V', 'C', 'M');
        }
        assertThat(unknown.error().message()).isEqualTo("password authentication failed for user \"nobody\"");
        assertThat(salt(unknown)).isEqualTo(salt(login(lake.withLogin("nobody", "again"))));
        assertThat(salt(unknown)).hasSameSizeAs(salt(wrong)).isNotEqualTo(salt(wrong));
    }

    @Test
    void userNameCannotStartALineOfTheLog() {
        login(lake.withLogin("a\nforged line", "x"));

        assertThat(SharedGateway.get().log()).contains("a\\nforged line").doesNotContain("\nforged line");
    }

    @Test
    void absentDatabaseIsReportedOnlyToAKnownUser() {
        assertThat(login(lake.withDatabase("absent")).error().sqlState()).isEqualTo("3D000");
        assertThat(login(lake.withDatabase("absent").withLogin(lake.user(), "x"))
                        .error()
                        .sqlState())
                .isEqualTo("28P01");
    }

    @Test
    void psqlVerifiesTheKeptCertificateAndBindsToIt() {
        Output output = lake.psqlCommand("-Atc", "SELECT 1")
                .env("PGSSLMODE", "verify-full")
                .env("PGSSLROOTCERT", "" + SharedGateway.get().dataDirectory().resolve("tls/server.crt"))
                .env("PGCHANNELBINDING", "require")
                .run();

        assertThat(output.lines()).containsExactly("1");
    }

    @Test
    void jdbcBindsToTheChannel() throws SQLException {
        try (Connection connection = lake.jdbc(Map.of("sslmode", "require", "channelBinding", "require"))) {
            assertThat(Jdbc.lines(connection, "SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void bindingToAnotherCertificateOrDenyingTheOfferFails() {
        for (ScramExchange scram : List.of(
                new ScramExchange(lake.password(), "p=tls-server-end-point,,", new byte[32]),
                new ScramExchange(lake.password(), "y,,", new byte[0]))) {
            try (WireClient client = WireClient.open(lake).startTls()) {
                client.send(Frontend.startup(Frontend.PROTOCOL_3_0, Map.of("user", lake.user())));

                assertThat(client.authenticate(scram).error().sqlState()).isEqualTo("28000");
            }
        }
    }

    @Test
    void plainTextBehindTheTlsRequestIsRefused() {
        try (WireClient client = WireClient.open(lake)) {
            client.send(Frontend.sslRequest(), Frontend.startup(Frontend.PROTOCOL_3_0, Map.of("user", lake.user())));

            assertThat(client.readUntilClosed().error().message()).contains("unencrypted data");
        }
    }

    @Test
    void gssIsDeclinedAndTlsMayFollow() {
        try (WireClient client = WireClient.open(lake)) {
            assertThat(client.send(Frontend.gssRequest()).readByte()).isEqualTo('N');
            assertThat(client.startTls().login().status()).isEqualTo('I');
        }
    }

    @Test
    void newerProtocolIsNegotiatedDown() {
        try (WireClient client = WireClient.open(lake)) {
            Map<String, String> parameters = Map.of("user", lake.user(), "database", lake.database(), "_pq_.new", "on");
            Reply reply = client.send(Frontend.startup(Frontend.PROTOCOL_3_0 + 2, parameters))
                    .authenticate();

            assertThat(reply.succeeded().messages().getFirst())
                    .isEqualTo(new Backend.NegotiateProtocolVersion(Frontend.PROTOCOL_3_0, List.of("_pq_.new")));
        }
    }

    @Test
    void optionsReachTheSessionAndParametersWinOverThem() {
        String options = "-c application_name=two\\ words --timezone=Asia/Tokyo";
        try (WireClient client = lake.wire(Map.of("options", options, "TimeZone", "Europe/Oslo"))) {
            assertThat(client.parameters())
                    .containsEntry("application_name", "two words")
                    .containsEntry("TimeZone", "Europe/Oslo");
        }
    }

    @Test
    void lengthsAreRefusedBeforeAnyBodyIsSent() {
        byte[] start = Frontend.startup(Frontend.PROTOCOL_3_0, Map.of("user", lake.user()));
        try (WireClient http = WireClient.open(lake);
                WireClient password = WireClient.open(lake)) {
            http.send("GET ".getBytes(UTF_8));
            password.send(start, new byte[] {'p', 0, 1, 0, 0});

            assertThat(http.readUntilClosed().error().sqlState()).isEqualTo("08P01");
            assertThat(password.readUntilClosed().error().sqlState()).isEqualTo("08P01");
        }
    }

    private static Reply login(Endpoint endpoint) {
        try (WireClient client = WireClient.open(endpoint)) {
            return client.login();
        }
    }

    private static String salt(Reply reply) {
        String challenge = reply.all(Backend.Authentication.class).get(1).data();
        return challenge.substring(challenge.indexOf(",s="));
    }
}
