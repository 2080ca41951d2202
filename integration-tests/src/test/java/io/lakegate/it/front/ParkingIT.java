package io.lakegate.it.front;

import static io.lakegate.it.front.Metrics.awaitSessions;
import static io.lakegate.it.front.Metrics.eventually;
import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.query;
import static io.lakegate.it.harness.Frontend.sync;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.faults.Workers;
import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A client's connection outlives its place on a worker, and the worker itself. */
class ParkingIT {
    private static Gateway gateway;
    private static Endpoint lake;

    @BeforeAll
    static void start() {
        gateway = Gateway.start("""
                limits: {park_after: 100ms}
                users: {u: {password: p, tenants: {t: owner}}}
                tenants: {t: {workers: {sessions: 12, idle_timeout: 3s}}}
                """);
        lake = gateway.endpoint("t", "u", "p");
    }

    @AfterEach
    void everySessionEnds() {
        eventually(() -> Metrics.value(gateway, "lakegate_client_sessions") == 0);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void sessionThatIsParkedAfterEveryStepAnswersAsPostgresDoes() {
        assertThat(conversation(lake.freshSchema(), _ -> awaitSessions(gateway, "parked", 1)))
                .isEqualTo(conversation(Postgres.shared().freshSchema(), _ -> {}));
    }

    private static List<List<String>> conversation(Endpoint server, Consumer<WireClient> pause) {
        byte[][][] steps = {
            {query("CREATE TABLE t (id serial, n int); INSERT INTO t (n) VALUES (7); SET app.name = 'é'")},
            {query("SET TimeZone = 'Asia/Tokyo'; SET application_name = 'later'; PREPARE s(int) AS SELECT $1 + 1")},
            {parse("q", "SELECT n FROM t WHERE id = $1"), parse("gone", "SELECT 1"), parse("", "SELECT 5"), sync()},
            {bind("", ""), execute(""), bind("", "q", "1"), execute(""), Frontend.closeStatement("gone"), sync()},
            {bind("", "gone"), execute(""), sync()},
            {query("EXECUTE s(1); SELECT lastval(), current_setting('app.name'), timestamptz '2020-01-01 00:00Z'")},
            {query("SELECT name, from_sql, parameter_types FROM pg_prepared_statements ORDER BY 1")},
            {query("BEGIN; SET app.name = 'undone'; ROLLBACK; RESET application_name")},
            {query("SHOW app.name; ALTER TABLE t ALTER n TYPE bigint")},
            {bind("", "q", "1"), execute(""), sync()},
            {query("DROP TABLE t")},
            {bind("", "q", "1"), execute(""), sync()},
            {query("DEALLOCATE q")},
            {query("DISCARD ALL")},
            {query("EXECUTE s(1)")},
        };
        try (WireClient client = server.wire(Map.of("application_name", "at login", "TimeZone", "UTC"))) {
            return Stream.of(steps)
                    .map(step -> {
                        pause.accept(client);
                        return client.exchange(step).transcript();
                    })
                    .toList();
        }
    }

    @Test
    void manyIdleClientsHoldNoPlaceAndLetTheWorkerRetire() {
        List<WireClient> clients = new ArrayList<>();
        try {
            for (int i = 0; i < 100; i++) {
                clients.add(lake.wire(Map.of("application_name", "client " + i)));
            }
            awaitSessions(gateway, "parked", 100);
            eventually(() -> gateway.workers().isEmpty());

            for (int i = 0; i < 100; i++) {
                WireClient client = clients.get(i);
                assertThat(client.query("SELECT current_setting('application_name'), pg_backend_pid()")
                                .lines())
                        .containsExactly("client " + i + "|" + client.key().processId());
            }
        } finally {
            clients.forEach(WireClient::close);
        }
    }

    @Test
    void sessionStaysWhileItHasWhatCannotMove() {
        Map<String, String> ties = Map.of(
                "CREATE TEMP TABLE scratch (n int)", "DROP TABLE scratch",
                "CREATE TEMP SEQUENCE counter", "DROP SEQUENCE counter",
                "DECLARE c CURSOR WITH HOLD FOR SELECT 1", "CLOSE c",
                "SELECT pg_advisory_lock(1)", "SELECT pg_advisory_unlock(1)",
                "SET VARIABLE v = 1", "DISCARD ALL",
                "BEGIN", "COMMIT");
        ties.forEach((tie, release) -> {
            try (WireClient tied = lake.wire()) {
                tied.query(tie).succeeded();
                try (WireClient _ = lake.wire()) {
                    eventually(() -> Metrics.value(gateway, "lakegate_worker_sessions") == 1);
                    awaitSessions(gateway, "parked", 1);
                }
                assertThat(tied.query(release).succeeded().all(Backend.NoticeResponse.class))
                        .isEmpty();
                eventually(() -> Metrics.value(gateway, "lakegate_worker_sessions") == 0);
            }
            everySessionEnds();
        });
    }

    @Test
    void idleSessionTimeoutAlsoEndsAParkedSession() {
        try (WireClient client = lake.wire(Map.of("idle_session_timeout", "1s"))) {
            awaitSessions(gateway, "parked", 1);

            assertThat(client.readUntilClosed().error().sqlState()).isEqualTo("57P05");
        }
    }

    @Test
    void eachClientOfAKilledWorkerLearnsWhatItLost() {
        Endpoint schema = lake.freshSchema();
        schema.execute("CREATE TABLE t (n int)");
        try (WireClient temporary = schema.wire();
                WireClient writer = schema.wire();
                WireClient committer = schema.wire();
                WireClient runner = schema.wire();
                WireClient beginner = schema.wire();
                WireClient unsynced = schema.wire();
                WireClient pipelined = schema.wire()) {
            temporary.query("CREATE TEMP TABLE t (n int)").succeeded();
            writer.query("SET app.kept = 'yes'").succeeded();
            writer.query("BEGIN; SET app.kept = 'no'; INSERT INTO t VALUES (1)").succeeded();
            committer.query("BEGIN; INSERT INTO t VALUES (2)").succeeded();
            unsynced.send(parse("kept", "SELECT 3"), Frontend.flush()).read();
            runner.send(query("COPY t FROM STDIN"), Frontend.copyData("4\n")).read();
            beginner.send(query("BEGIN; COPY t FROM STDIN")).readUntil(Backend.CopyInResponse.class::isInstance);
            pipelined.send(query("SELECT repeat('x', 1000) FROM range(200000)"), query("INSERT INTO t VALUES (5)"));
            pipelined.read();

            gateway.workers().forEach(ProcessHandle::destroyForcibly);

            Backend.ErrorResponse fatal = temporary.readUntilClosed().error();
            assertThat(fatal.sqlState()).isEqualTo("57P02");
            assertThat(fatal.toString()).contains("temporary objects are lost");
            assertThat(pipelined.readUntilClosed().error().sqlState()).isEqualTo("57P02");
            assertLost(runner.readUntilReady(), 'I');
            assertLost(beginner.readUntilReady(), 'E');
            assertLost(unsynced.exchange(sync()), 'I');
            assertLost(committer.query("COMMIT"), 'I');
            assertLost(writer.query("INSERT INTO t VALUES (6)"), 'E');
            assertThat(writer.query("SELECT 1").error().sqlState()).isEqualTo("25P02");
            assertThat(writer.query("ROLLBACK; SHOW app.kept").value()).isEqualTo("yes");
            assertThat(beginner.query("COMMIT").tags()).containsExactly("ROLLBACK");
            assertThat(unsynced.exchange(bind("", "kept"), execute(""), sync()).value())
                    .isEqualTo("3");
            runner.send(Frontend.copyData("7\n"), Frontend.copyDone());
            assertThat(runner.query("SELECT count(*) FROM t").value()).isEqualTo("0");
        }
    }

    private static void assertLost(Reply reply, char status) {
        assertThat(reply.error().sqlState()).isEqualTo("40001");
        assertThat(reply.status()).isEqualTo(status);
    }

    @Test
    void statementThatADyingWorkerNeverReadRunsOnTheNext() {
        Endpoint schema = lake.freshSchema();
        try (WireClient client = schema.wire()) {
            client.query("CREATE TABLE t (n int)").succeeded();
            ProcessHandle worker = gateway.workers().getFirst();
            Workers.freeze(worker);
            client.send(query("INSERT INTO t VALUES (1)"));
            awaitSessions(gateway, "active", 1);
            worker.destroyForcibly();

            assertThat(client.readUntilReady().tags()).containsExactly("INSERT 0 1");
            assertThat(client.query("SELECT count(*) FROM t").value()).isEqualTo("1");
        }
    }
}
