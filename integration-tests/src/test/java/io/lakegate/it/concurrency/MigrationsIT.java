package io.lakegate.it.concurrency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Definitions beside writers and beside each other, on one worker and on two. Nobody tries anything again. */
class MigrationsIT {
    private static final int SESSIONS = 6;

    /** Each keeps the rows. */
    private static final List<String> MIGRATIONS = List.of(
            "ALTER TABLE t ADD extra int DEFAULT 1",
            "CREATE UNIQUE INDEX pair ON t (id, extra)",
            "ALTER TABLE t ALTER n TYPE bigint, ADD CHECK (n >= 0) NOT VALID",
            "ALTER TABLE t VALIDATE CONSTRAINT t_n_check",
            "COMMENT ON COLUMN t.n IS 'how often it was updated'",
            """
            BEGIN; LOCK t IN SHARE MODE; CREATE TABLE fresh (LIKE t INCLUDING ALL); INSERT INTO fresh TABLE t;
            ALTER TABLE t RENAME TO stale; ALTER TABLE fresh RENAME TO t; COMMIT""",
            "DROP TABLE stale",
            """
            BEGIN; LOCK t; CREATE TEMP TABLE kept ON COMMIT DROP AS TABLE t; TRUNCATE t; INSERT INTO t TABLE kept;
            COMMIT""",
            "BEGIN; ALTER TABLE t ADD twice int; UPDATE t SET twice = 2 * n; ALTER TABLE t DROP extra; COMMIT",
            "BEGIN; SET LOCAL lakegate.dialect = duckdb; ALTER TABLE t ADD COLUMN own int; COMMIT");

    /** Each inserts the row of that id. */
    private static final List<BiFunction<WireClient, Integer, Reply>> INSERTS = List.of(
            (client, id) -> client.extended("INSERT INTO t (id, n) VALUES ($1, 0)", "" + id),
            (client, id) -> client.query("BEGIN; INSERT INTO t (id, n) VALUES (%d, 0); COMMIT".formatted(id)),
            (client, id) -> client.exchange(
                    Frontend.parse("", "INSERT INTO t (id, n) VALUES ($1, 0) ON CONFLICT DO NOTHING"),
                    Frontend.bind("", "", "" + id),
                    Frontend.execute(""),
                    Frontend.bind("", "", "0"),
                    Frontend.execute(""),
                    Frontend.sync()),
            (client, id) -> client.copyIn("COPY t (id, n) FROM STDIN", (id + "\t0\n").getBytes(UTF_8)),
            (client, id) ->
                    client.query("INSERT INTO t (id, n) SELECT %d, 0 ON CONFLICT (id) DO NOTHING".formatted(id)));

    private static final List<String> UPDATES =
            List.of("UPDATE t SET n = n + 1 WHERE id = 0", "BEGIN; UPDATE t SET n = n + 1 WHERE id = 0; COMMIT");

    private static TwoWorkers lake;
    private List<WireClient> clients = List.of();

    @BeforeAll
    static void start() {
        lake = new TwoWorkers(SESSIONS / 2);
    }

    @AfterAll
    static void stop() {
        lake.close();
    }

    @AfterEach
    void disconnect() {
        clients.forEach(WireClient::close);
    }

    /** Returns the first session. */
    private WireClient connect(int workers) {
        clients = workers == 2
                ? lake.alternating()
                : Stream.generate(lake.onOneWorker()::wire).limit(SESSIONS).toList();
        String schema = Scratch.name("migrated");
        clients.getFirst().query("CREATE SCHEMA " + schema).succeeded();
        clients.forEach(client -> client.query("SET search_path = " + schema).succeeded());
        return clients.getFirst();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void migrationsSucceedBesideWritersAndLoseNoRow(int workers) throws Exception {
        WireClient migrator = connect(workers);
        migrator.query("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (0, 0)")
                .succeeded();
        AtomicInteger ids = new AtomicInteger();
        AtomicBoolean isOver = new AtomicBoolean();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<? extends Future<?>> writers = clients.stream()
                    .skip(1)
                    .map(client -> threads.submit(() -> write(client, ids, isOver)))
                    .toList();
            try {
                for (String migration : MIGRATIONS) {
                    int before = ids.get();
                    await().pollInterval(Duration.ofMillis(10))
                            .until(() ->
                                    ids.get() > before + 2 || writers.stream().anyMatch(Future::isDone));
                    migrator.query(migration).succeeded();
                }
            } finally {
                isOver.set(true);
            }
            for (Future<?> writer : writers) {
                writer.get();
            }
        }

        assertThat(migrator.query("SELECT count(*) - 1, count(DISTINCT id) - 1, max(id), sum(n) FROM t")
                        .lines())
                .containsExactly("%d|%<d|%<d|%<d".formatted(ids.get()));
    }

    private static void write(WireClient client, AtomicInteger ids, AtomicBoolean isOver) {
        for (int turn = 0; turn < 10_000 && !isOver.get(); turn++) {
            int id = ids.incrementAndGet();
            INSERTS.get(id % INSERTS.size()).apply(client, id).succeeded();
            assertThat(client.query(UPDATES.get(turn % UPDATES.size()))
                            .succeeded()
                            .tags())
                    .contains("UPDATE 1");
        }
    }

    /** PostgreSQL too makes the second wait, but then gives it 23505 for a row of its own catalog. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void secondToTakeANameWaitsAndFindsItTaken(int workers) {
        WireClient first = connect(workers);
        first.query("CREATE TABLE a (n int); CREATE TABLE b (n int); CREATE TABLE c (n int)")
                .succeeded();

        assertThat(after("CREATE TABLE t (n int)", "CREATE VIEW t AS SELECT 1")).isEqualTo("42P07");
        assertThat(after("CREATE SEQUENCE s", "CREATE SEQUENCE IF NOT EXISTS s"))
                .isEmpty();
        assertThat(after("CREATE TYPE e AS ENUM ('x')", "CREATE DOMAIN e AS int"))
                .isEqualTo("42710");
        assertThat(after("CREATE SCHEMA one", "CREATE SCHEMA one")).isEqualTo("42P06");
        assertThat(after("CREATE INDEX i ON a (n)", "CREATE INDEX i ON b (n)")).isEqualTo("42P07");
        assertThat(after("ALTER TABLE b RENAME TO u", "ALTER TABLE c RENAME TO u"))
                .isEqualTo("42P07");
        assertThat(after(
                        "CREATE TABLE v (n int)",
                        "SET LOCAL lakegate.dialect = duckdb; CREATE TABLE IF NOT EXISTS V (n int)"))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void dropWaitsForWhatComesToDependOnItsObject(int workers) {
        WireClient first = connect(workers);
        first.query("CREATE SCHEMA two; CREATE SCHEMA three; CREATE TYPE e AS ENUM ('x'); CREATE SEQUENCE s")
                .succeeded();

        assertThat(after("CREATE TABLE two.t (n int)", "DROP SCHEMA two")).isEqualTo("2BP01");
        assertThat(after("DROP SCHEMA three", "CREATE TABLE three.t (n int)")).isEqualTo("3F000");
        assertThat(after("CREATE TABLE t (v e)", "DROP TYPE e")).isEqualTo("2BP01");
        assertThat(after("CREATE TABLE u (n int DEFAULT nextval('s'))", "DROP SEQUENCE s"))
                .isEqualTo("2BP01");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE t", "ALTER TABLE t ADD CHECK (n > 0)", "ALTER TABLE t ALTER n TYPE text"})
    void changeOnAnOldSnapshotFailsRatherThanMissARow(String change) {
        WireClient migrator = connect(1);
        migrator.query("CREATE TABLE t AS SELECT 1 AS n").succeeded();
        migrator.query("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE t").succeeded();
        clients.getLast().query("INSERT INTO t VALUES (-1)").succeeded();

        assertThat(migrator.query(change + "; COMMIT").error().sqlState()).isEqualTo("40001");
        assertThat(clients.getLast().query("TABLE t ORDER BY n").lines()).containsExactly("-1", "1");
    }

    /** The SQLSTATE of a statement that has waited for another's block to commit, or nothing if it succeeds. */
    private String after(String earlier, String later) {
        WireClient holder = clients.get(0);
        WireClient waiter = clients.get(1);
        holder.query("BEGIN; " + earlier).succeeded();
        waiter.send(Frontend.query("BEGIN; " + later));
        String blocks = "SELECT pg_backend_pid() = ANY (pg_blocking_pids(%d))"
                .formatted(waiter.key().processId());
        await(later)
                .atMost(Duration.ofSeconds(15))
                .until(() -> holder.query(blocks).value().equals("t"));
        holder.query("COMMIT").succeeded();
        Reply reply = waiter.readUntilReady();
        waiter.query("COMMIT").succeeded();
        return reply.all(Backend.ErrorResponse.class).stream()
                .map(Backend.ErrorResponse::sqlState)
                .findFirst()
                .orElse("");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void everySessionMayMakeWhatIsMissingAtOnce(int workers) {
        WireClient first = connect(workers);
        for (int round = 0; round < 3; round++) {
            String start = """
                    CREATE SCHEMA IF NOT EXISTS app%d; CREATE TABLE IF NOT EXISTS app%<d.t (id serial PRIMARY KEY);
                    ALTER TABLE app%<d.t ADD IF NOT EXISTS n int; CREATE INDEX IF NOT EXISTS i ON app%<d.t (n);
                    INSERT INTO app%<d.t (n) VALUES (1)""".formatted(round);

            clients.forEach(client -> client.send(Frontend.query(start)));

            clients.forEach(client -> client.readUntilReady().succeeded());
            assertThat(first.query("SELECT count(DISTINCT id) FROM app%d.t".formatted(round))
                            .value())
                    .isEqualTo("" + SESSIONS);
        }
    }
}
