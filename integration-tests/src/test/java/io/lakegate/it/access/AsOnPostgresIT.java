package io.lakegate.it.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Roles, grants and policies on Lakegate and on PostgreSQL, each through a superuser's session that sets its user. */
class AsOnPostgresIT {
    private static final String DENIED = "error 42501";

    private static Postgres postgres;
    private static Gateway gateway;

    @BeforeAll
    static void start() {
        postgres = Postgres.installed(List.of("fsync=off"));
        gateway = Gateway.start("""
                users: {ada: {password: p, tenants: {scripts: owner}}}
                tenants: {scripts: {}}
                """);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static WireClient lakegate() {
        return gateway.endpoint("scripts", "ada", "p").wire();
    }

    /** The rows in the order of their texts, with the tags, the warnings' codes, and an error's code and detail. */
    private static String outcome(WireClient client, String sql) {
        Reply reply = client.query(sql);
        if (!reply.all(Backend.ErrorResponse.class).isEmpty()) {
            Map<Character, String> fields = reply.error().fields();
            boolean quotesRow = fields.get('C').matches("23...|44...") && fields.containsKey('D');
            return "error " + fields.get('C') + (quotesRow ? " with a detail" : "");
        }
        List<String> warnings = reply.all(Backend.NoticeResponse.class).stream()
                .map(notice -> notice.fields().get('C'))
                .filter(code -> code.startsWith("01"))
                .distinct()
                .toList();
        return reply.lines().stream().sorted().toList() + " " + reply.tags() + " " + warnings;
    }

    /** A line that ends in "-- closed" is one that only Lakegate refuses. */
    @ParameterizedTest
    @ValueSource(strings = {"roles", "grants", "views", "policies"})
    void scriptEndsAlike(String script) throws Exception {
        List<String> differences = new ArrayList<>();
        Path file = Path.of(getClass().getResource("/access/" + script + ".sql").toURI());
        try (WireClient ours = lakegate();
                WireClient theirs = postgres.freshDatabase().wire()) {
            for (String line : Files.readAllLines(file)) {
                if (line.isBlank() || line.startsWith("--")) {
                    continue;
                }
                String expected = line.endsWith("-- closed") ? DENIED : outcome(theirs, line);
                String actual = outcome(ours, line);
                if (!actual.equals(expected)) {
                    differences.add("%n%s%n  %s, and not %s".formatted(line, actual, expected));
                }
            }
        }
        assertThat(differences).isEmpty();
    }

    /** With -Dseed and -Dsteps it plays another history, or a longer one. */
    @Test
    void randomStatementsGivePostgresAnswerOrAreRefused() {
        long seed = Long.getLong("seed", 19);
        int steps = Integer.getInteger("steps", 400);
        RandomRights random = new RandomRights(new Random(seed));
        List<String> history = new ArrayList<>();
        int answered = 0;
        int stricter = 0;
        try (WireClient ours = lakegate();
                WireClient theirs = postgres.freshDatabase().wire()) {
            for (String sql : random.setUp()) {
                ours.query(sql).succeeded();
                theirs.query(sql).succeeded();
            }
            for (int step = 0; step < steps; step++) {
                RandomRights.Step next = random.next();
                history.add(next.toString());
                ours.query(next.session()).succeeded();
                theirs.query(next.session()).succeeded();
                // PostgreSQL keeps only what Lakegate has done too.
                theirs.query("BEGIN");
                String expected = outcome(theirs, next.sql()).replace(" with a detail", "");
                String actual = outcome(ours, next.sql()).replace(" with a detail", "");
                theirs.query(actual.startsWith("error") ? "ROLLBACK" : "COMMIT").succeeded();
                assertThat(actual)
                        .as(() -> "seed %d:%n%s".formatted(seed, String.join("\n", history)))
                        .isIn(expected, DENIED);
                answered += actual.startsWith("error") ? 0 : 1;
                stricter += actual.equals(DENIED) && !expected.startsWith("error") ? 1 : 0;
            }
        }
        assertThat(answered).isGreaterThan(steps / 2);
        assertThat(stricter).isLessThan(steps / 50);
    }
}
