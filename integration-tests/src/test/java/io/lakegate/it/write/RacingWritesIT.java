package io.lakegate.it.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import io.lakegate.it.operate.Api;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two workers on one PostgreSQL catalog, with a plain DuckDB beside them. */
class RacingWritesIT {
    private static final int CLIENTS = 6;
    private static final int KEYS = 25;

    private static Endpoint catalog;
    private static Gateway gateway;
    private static Api api;
    private static Endpoint lake;

    @BeforeAll
    static void start() {
        catalog = Postgres.shared().freshDatabase();
        gateway = Gateway.start("""
                admin: {token: token}
                users:
                  u: {password: p, tenants: {pool: owner, loose: owner}}
                tenants:
                  pool: {catalog: %s, workers: {min: 2, max: 2, sessions: %d}}
                  loose: {lake: {keys: declare}}
                """.formatted(catalog.catalogYaml(), CLIENTS / 2 + 1));
        api = new Api(gateway, "token");
        lake = gateway.endpoint("pool", "u", "p");
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    /** They fill the first worker, so the first and the last are on different ones. */
    private static List<WireClient> clients() {
        await().until(() -> api.rows("workers", "tenant", "pool").size() == 2
                && api.rows("sessions", "tenant", "pool").isEmpty());
        List<WireClient> clients = Stream.generate(lake::wire).limit(CLIENTS).toList();
        assertThat(workerOf(clients.getFirst())).isNotEqualTo(workerOf(clients.getLast()));
        return clients;
    }

    private static long workerOf(WireClient client) {
        String pid = client.query("SELECT pg_backend_pid()").value();
        return api.rows("sessions", "pid", pid).getFirst().get("worker").asLong();
    }

    private static String state(Reply reply) {
        return reply.all(Backend.ErrorResponse.class).stream()
                .map(Backend.ErrorResponse::sqlState)
                .findFirst()
                .orElse("");
    }

    @Test
    void racingUpsertsLeaveNoDuplicateAndLoseNoAcknowledgedWrite() throws Exception {
        lake.execute("CREATE TABLE hits (k int PRIMARY KEY, n int NOT NULL)");
        AtomicIntegerArray acknowledged = new AtomicIntegerArray(KEYS);
        List<WireClient> clients = clients();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> runs = new ArrayList<>();
            for (WireClient client : clients) {
                Random random = new Random(runs.size());
                runs.add(threads.submit(() -> write(client, random, acknowledged)));
            }
            for (Future<?> run : runs) {
                run.get();
            }
        } finally {
            clients.forEach(WireClient::close);
        }
        assertThat(lake.lines("SELECT k, n FROM hits ORDER BY k"))
                .isEqualTo(IntStream.range(0, KEYS)
                        .filter(k -> acknowledged.get(k) > 0)
                        .mapToObj(k -> k + "|" + acknowledged.get(k))
                        .toList());
    }

    private static void write(WireClient client, Random random, AtomicIntegerArray acknowledged) {
        for (int i = 0; i < 10; i++) {
            int key = random.nextInt(KEYS);
            String insert = "INSERT INTO hits VALUES (%d, 1)".formatted(key);
            String upsert = insert + " ON CONFLICT (k) DO UPDATE SET n = hits.n + 1";
            int kind = random.nextInt(4);
            String state =
                    state(client.query(kind == 0 ? insert : kind == 1 ? "BEGIN; " + upsert + "; COMMIT" : upsert));
            assertThat(state).isIn("", kind == 0 ? "23505" : "");
            if (state.isEmpty()) {
                acknowledged.incrementAndGet(key);
            } else {
                client.query("ROLLBACK");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INSERT INTO t VALUES (1); SELECT * FROM t                | INSERT INTO t VALUES (1) | 23505
            INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING          | INSERT INTO t VALUES (1) | 23505
            SET lakegate.dialect = duckdb; INSERT INTO t VALUES (1)  | INSERT INTO t VALUES (1) | 23505
            SET lakegate.dialect = duckdb; INSERT INTO t VALUES (2)  | INSERT INTO t VALUES (1) | ''
            INSERT INTO t VALUES (1) | SET lakegate.dialect = duckdb; INSERT INTO t VALUES (1)  | 23505
            ALTER TABLE t ADD CHECK (k > 1)                          | INSERT INTO t VALUES (1) | 23514
            INSERT INTO t VALUES (1)                                 | ALTER TABLE t ADD CHECK (k > 1) | 23514
            """)
    void aWriteIsCheckedAgainstWhatItWaitedForOnAnotherWorker(String first, String second, String expected) {
        List<WireClient> clients = clients();
        try {
            clients.getFirst()
                    .query("DROP TABLE IF EXISTS t; CREATE TABLE t (k int PRIMARY KEY)")
                    .succeeded();
            clients.getFirst().query("BEGIN; " + first).succeeded();
            clients.getLast().startWaiting(second, clients.get(1));
            clients.getFirst().query("COMMIT").succeeded();
            assertThat(state(clients.getLast().readUntilReady())).isEqualTo(expected);
        } finally {
            clients.forEach(WireClient::close);
        }
    }

    @Test
    void aWorkerMeetsTheKeysThatAnotherAddsBetweenItsCommits() {
        List<WireClient> clients = clients();
        try {
            clients.getFirst().query("CREATE TABLE turns (k int PRIMARY KEY)").succeeded();
            for (int k = 0; k < 6; k++) {
                String insert = "INSERT INTO turns VALUES (%d)".formatted(k);
                List<WireClient> order = k < 3 ? clients : clients.reversed();
                order.getFirst().query(insert).succeeded();
                assertThat(state(order.getLast().query(insert))).isEqualTo("23505");
                assertThat(state(order.getFirst().query(insert))).isEqualTo("23505");
            }
        } finally {
            clients.forEach(WireClient::close);
        }
    }

    @Test
    void aPlainDuckDbReadsAndWritesAKeyedTable() throws SQLException {
        lake.execute(
                "CREATE TABLE both_ways (id serial PRIMARY KEY, v varchar(3) CHECK (v <> ''), tags int[] DEFAULT '{1}')",
                "INSERT INTO both_ways (v) VALUES ('a'), ('b')",
                "INSERT INTO both_ways VALUES (2, 'c') ON CONFLICT (id) DO UPDATE SET v = excluded.v");
        try (Connection plain = PlainDuckDb.openLake(catalog)) {
            assertThat(Jdbc.lines(plain, "SELECT id, v FROM public.both_ways ORDER BY id"))
                    .containsExactly("1|a", "2|c");
            Jdbc.execute(
                    plain,
                    "INSERT INTO public.both_ways (id, v) VALUES (9, 'd')",
                    "DELETE FROM public.both_ways WHERE id = 1");
        }
        try (WireClient client = lake.wire()) {
            assertThat(state(client.query("INSERT INTO both_ways VALUES (9, 'e')")))
                    .isEqualTo("23505");
            assertThat(client.query("INSERT INTO both_ways VALUES (1, 'e') RETURNING tags")
                            .value())
                    .isEqualTo("{1}");
        }
    }

    @Test
    void declaredKeysAreNotEnforcedButServeOnConflict() {
        Endpoint loose = lake.withDatabase("loose");
        loose.execute(
                "CREATE TABLE t (k int PRIMARY KEY, v text)",
                "INSERT INTO t VALUES (1, 'a'), (1, 'a'), (2, 'b')",
                "INSERT INTO t VALUES (2, 'c') ON CONFLICT (k) DO UPDATE SET v = excluded.v");
        assertThat(loose.lines("SELECT * FROM t ORDER BY k")).containsExactly("1|a", "1|a", "2|c");
    }
}
