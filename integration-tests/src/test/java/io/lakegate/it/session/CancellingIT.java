package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A cancel or a timeout ends a statement wherever it is, and long statements need neither. */
class CancellingIT {
    /** DuckDB computes it while it plans, for some seconds, and looks for no interrupt meanwhile. */
    private static final String STUCK = "editdist3(repeat('a', 40000), repeat('b', 40000))";

    private static final String BRIEFLY_STUCK = "editdist3(repeat('a', 25000), repeat('b', 25000))";

    private final Endpoint lake = SharedGateway.freshSchema();
    private final WireClient client = lake.wire();

    @AfterEach
    void close() {
        client.close();
    }

    @Test
    void aStatementThatDuckDbCannotInterruptIsLeftBehindAndCommitsNothing() {
        client.query("CREATE TABLE t (n bigint); SET lakegate.dialect = duckdb; PREPARE kept AS SELECT 5")
                .succeeded();
        client.query("SET statement_timeout = 200").succeeded();
        Reply reply = client.query("INSERT INTO t SELECT " + STUCK);
        assertThat(reply.toString()).contains("57014", "statement timeout");
        assertThat(client.query("SHOW statement_timeout").value()).isEqualTo("200ms");
        assertThat(client.query("RESET statement_timeout; EXECUTE kept").value())
                .isEqualTo("5");
        assertThat(SharedGateway.get().log())
                .contains("A cancelled statement of session " + client.key().processId());
        assertThat(client.query("SELECT count(*) FROM t").value()).isEqualTo("0");
    }

    @Test
    void definitionsDoNotWaitForAnotherSessionsPlanning() {
        client.query("SET lakegate.dialect = duckdb; BEGIN").succeeded();
        client.send(Frontend.query("SELECT " + STUCK));
        String running =
                "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE '%editdist3%' AND pid = "
                        + client.key().processId();
        try (WireClient other = lake.wire()) {
            await().until(() -> other.query(running).value().equals("1"));
            other.query("CREATE TABLE meanwhile (i int)").succeeded();
            assertThat(other.query(running).value()).isEqualTo("1");
        }
        client.cancel();
        Reply reply = client.readUntilReady();
        assertThat(reply.toString()).contains("57014", "user request");
        assertThat(reply.status()).isEqualTo('E');
        assertThat(client.query("ROLLBACK; SELECT 1").value()).isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE TEMP TABLE tie AS SELECT 1 AS n       | SELECT n FROM tie
            DECLARE tie CURSOR WITH HOLD FOR SELECT 1    | FETCH tie
            SELECT pg_advisory_lock(740012)              | SELECT pg_advisory_unlock(740012)::int
            """)
    void aSessionThatCannotMoveIsAnsweredAtOnceAndKeepsItsState(String tie, String use) {
        client.query(tie).succeeded();
        client.query("CREATE TABLE t (n bigint)").succeeded();
        client.query("BEGIN; INSERT INTO t VALUES (1); SAVEPOINT s").succeeded();
        Reply reply = client.query("SET statement_timeout = 250; INSERT INTO t SELECT " + BRIEFLY_STUCK);
        assertThat(reply.toString()).contains("57014", "statement timeout");
        assertThat(reply.status()).isEqualTo('E');
        assertThat(SharedGateway.get().log())
                .contains("A cancelled statement of session " + client.key().processId());
        assertThat(client.query("ROLLBACK TO s; COMMIT; SELECT sum(n) FROM t").value())
                .isEqualTo("1");
        assertThat(client.query(use).value()).isEqualTo("1");
    }

    @Test
    void aSecondCancelEndsASessionThatCannotMoveAndFreesItsLocks() {
        client.query("SELECT pg_advisory_lock(740013); SET statement_timeout = 250")
                .succeeded();
        Lakes.assertRefused(client, "57014", "SELECT " + STUCK);
        client.send(Frontend.query("SELECT 1"));
        try (WireClient other = lake.wire()) {
            await().until(() -> {
                client.cancel();
                return other.query("SELECT pg_try_advisory_lock(740013)")
                        .value()
                        .equals("t");
            });
        }
        assertThat(client.readUntil(Backend.ErrorResponse.class::isInstance).toString())
                .contains("57P01", "does not stop", "advisory locks");
    }

    @Test
    void aPipelineGoesOnWithoutItsStuckStatementAndAnEarlierCommitIsAcknowledged() {
        client.query("CREATE TABLE t (n bigint)").succeeded();
        client.send(
                Frontend.query("INSERT INTO t VALUES (1)"),
                Frontend.query("BEGIN; INSERT INTO t VALUES (2); COMMIT; SET statement_timeout = 250;"
                        + " INSERT INTO t SELECT " + BRIEFLY_STUCK),
                Frontend.query("SET statement_timeout = 0; INSERT INTO t VALUES (4)"),
                Frontend.query("SELECT sum(n) FROM t"));
        client.readUntilReady().succeeded();
        assertThat(client.readUntilReady().toString()).contains("COMMIT", "57014");
        client.readUntilReady().succeeded();
        assertThat(client.readUntilReady().value()).isEqualTo("7");
        assertThat(SharedGateway.get().log())
                .contains("A cancelled statement of session " + client.key().processId());
    }

    @Test
    void aProcedureIsLeftBehindToo() {
        client.query("CREATE TABLE t (n bigint); SET statement_timeout = 250").succeeded();
        // On a busy machine the timeout may come before the call.
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            Lakes.assertRefused(
                    client, "57014", "CALL lakegate.restore_table('t', " + BRIEFLY_STUCK + " + (random() * 0)::int)");
            assertThat(SharedGateway.get().log())
                    .contains("A cancelled statement of session " + client.key().processId());
        });
    }

    /** The temporary table ties the session to its worker, so the statement has to end before the next one runs. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT repeat('a', 30000000) ~ '(?=a)(a|aa){1,200}b'",
                "SELECT jsonb_path_exists(j, '$[*] ? (exists($[*] ? (exists($[*] ? (@ < 0)))))')"
                        + " FROM (SELECT jsonb_agg(i) AS j FROM generate_series(1, 5000) i) s",
                "SELECT j @> j FROM (SELECT jsonb_agg(i) AS j FROM generate_series(1, 300000) i) s",
                "DO $$ BEGIN LOOP END LOOP; END $$"
            })
    void aTimeoutEndsALongFunction(String sql) {
        client.query("CREATE TEMP TABLE tie (i int); SET statement_timeout = 500")
                .succeeded();
        Lakes.assertRefused(client, "57014", sql);
        client.query("RESET statement_timeout").succeeded();
    }

    @Test
    void whatWouldEndTheWorkerIsRefused() {
        Lakes.assertRefused(
                client,
                "54000",
                "SELECT generate_series(1, 4000000000) LIMIT 1",
                "SELECT generate_series(2000000000, 1, -2) LIMIT 1",
                "SELECT count(*) FROM generate_series(timestamp '2000-01-01', '9000-01-01', '1 second')",
                "SELECT array_fill(1, ARRAY[2000000000])");
        String deep = "repeat('[', 300000) || repeat(']', 300000)";
        Lakes.assertRefused(
                client, "54001", "SELECT json_structure(" + deep + ")", "SELECT json_contains(" + deep + ", '1')");
        assertThat(client.query("SELECT json_contains('[1, 2]', '2')").value()).isEqualTo("t");
    }

    @Test
    void deepAndLongExpressionsAreAnswered() {
        client.query("CREATE TABLE t AS SELECT 1 AS a, 'x7' AS s UNION ALL SELECT 7, 'x7' UNION ALL SELECT NULL, 'x7'")
                .succeeded();
        String pairs = IntStream.range(0, 2000)
                .mapToObj(i -> "(%d, 'x%d')".formatted(i, i))
                .collect(Collectors.joining(", "));
        assertThat(client.query("SELECT ((a, s) IN (" + pairs + "))::text FROM t ORDER BY a")
                        .rows())
                .map(Object::toString)
                .containsExactly("[false]", "[true]", "[null]");
        assertThat(client.query("SELECT a FROM t WHERE (a, s) IN (" + pairs + ")")
                        .value())
                .isEqualTo("7");
        String odd = IntStream.range(0, 6000).mapToObj(i -> "" + (2 * i + 3)).collect(Collectors.joining(", "));
        assertThat(client.query("SELECT a FROM t WHERE a IN (" + odd + ")").value())
                .isEqualTo("7");
        assertThat(client.query("SELECT a FROM t WHERE a NOT IN (" + odd + ")").value())
                .isEqualTo("1");
        assertThat(client.query("SELECT a FROM t WHERE a NOT IN (NULL, " + odd + ")")
                        .rows())
                .isEmpty();
        assertThat(client.query("SELECT cardinality(ARRAY[a]" + " || ARRAY[a]".repeat(39) + "), "
                                + "(".repeat(40) + "a" + " BETWEEN 0 AND 1)::int".repeat(40) + ", "
                                + "sqrt(abs(".repeat(40) + "a" + "))".repeat(40) + ", "
                                + "split_part(".repeat(40) + "s" + ", ',', 1)".repeat(40) + " FROM t WHERE a = 1")
                        .lines())
                .containsExactly("40|1|1|x7");
    }
}
