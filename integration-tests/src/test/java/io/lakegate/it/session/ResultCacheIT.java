package io.lakegate.it.session;

import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.query;
import static io.lakegate.it.harness.Frontend.sync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.Unchecked;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResultCacheIT {
    private static final AtomicInteger READS = new AtomicInteger();

    private static double count(String outcome) {
        String series = "lakegate_result_cache_total{outcome=\"%s\",tenant=\"on_duckdb\"} ".formatted(outcome);
        return SharedGateway.get()
                .adminGet("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .sum();
    }

    private static Endpoint withTable(Endpoint server) {
        Endpoint schema = server.freshSchema();
        schema.execute(
                "CREATE TABLE t (n int, at timestamptz, word text)",
                "INSERT INTO t VALUES (1, '2020-01-01 00:00Z', 'now')");
        return schema;
    }

    /** With its one data file away, only a kept answer can be given. */
    @Test
    void repeatedQueryNeedsNoFileUnlessTheCacheIsOff() throws IOException {
        Endpoint lake = withTable(SharedGateway.endpoint());
        lake.execute("CREATE VIEW v AS SELECT n + 1 AS m FROM t");
        Path file = Path.of(lake.lines("SELECT path FROM lakegate.files WHERE schema_name = current_schema()")
                .getFirst());
        try (WireClient client = lake.wire()) {
            // Another test's definition has an answer from a view worked out again.
            await().pollInSameThread().until(() -> {
                Reply first = client.query("SELECT m FROM v");
                Path away = Files.move(file, file.resolveSibling("away"));
                try (WireClient other = lake.wire(Map.of("application_name", "other"))) {
                    assertThat(other.query(
                                            "BEGIN; SET LOCAL lakegate.result_cache = off; SET LOCAL lakegate.table_cache = off; SELECT m FROM v")
                                    .error()
                                    .sqlState())
                            .isEqualTo("58030");
                    other.query("ROLLBACK").succeeded();
                    return other.query("SELECT m FROM v").transcript().equals(first.transcript());
                } finally {
                    Files.move(away, file);
                }
            });
        }
        await().until(() -> count("hit") > 0 && count("miss") > 0);
    }

    @Test
    void answerOutlastsChangesToOtherTablesAndMayDependOnTheDay() throws IOException {
        Endpoint lake = withTable(SharedGateway.endpoint());
        lake.execute("CREATE VIEW recent AS SELECT n FROM t WHERE at < current_date");
        Path file = Path.of(lake.lines("SELECT path FROM lakegate.files WHERE schema_name = current_schema()")
                .getFirst());
        String direct = "SELECT n FROM t WHERE at < current_date";
        try (WireClient client = lake.wire(Map.of("lakegate.table_cache", "off"))) {
            client.query(direct).succeeded();
            lake.execute("CREATE TABLE other AS SELECT 1 AS n");
            client.query("SELECT n FROM recent").succeeded();
            lake.execute("INSERT INTO other VALUES (2)");
            Path away = Files.move(file, file.resolveSibling("away"));
            try {
                assertThat(client.query(direct).value()).isEqualTo("1");
                assertThat(client.query("SELECT n FROM recent").value()).isEqualTo("1");
            } finally {
                Files.move(away, file);
            }
            lake.execute("UPDATE t SET n = 2");
            assertThat(client.query(direct).value()).isEqualTo("2");
            assertThat(client.query("SELECT n FROM recent").value()).isEqualTo("2");
        }
    }

    @Test
    void whateverElseAnAnswerDependsOnGivesPostgresAnswer() {
        assertThat(conversation(withTable(SharedGateway.endpoint())))
                .isEqualTo(conversation(withTable(Postgres.shared().endpoint())));
    }

    private static List<List<String>> conversation(Endpoint server) {
        String read = "SELECT n, at FROM t ORDER BY n";
        List<List<String>> answers = new ArrayList<>();
        try (WireClient client = server.wire(Map.of("TimeZone", "UTC"))) {
            for (String change : List.of(
                    "SET TimeZone = 'Asia/Tokyo'",
                    "BEGIN",
                    "SAVEPOINT s",
                    "INSERT INTO t VALUES (2)",
                    "ROLLBACK TO s",
                    "UPDATE t SET n = 3",
                    "ROLLBACK",
                    "CREATE TEMP TABLE t (n int, at timestamptz)",
                    "DROP TABLE t",
                    "BEGIN",
                    "SELECT 1 / (n - 1) FROM t",
                    "COMMIT")) {
                answers.add(client.query(read).transcript());
                answers.add(client.query(change).tags());
                answers.add(client.query(read).transcript());
            }
            for (String value : List.of("1", "2", "1")) {
                answers.add(client.extended("SELECT n + $1 FROM t", value).transcript());
                answers.add(client.exchange(
                                parse("", "SELECT n + $1 FROM t", 20),
                                bind("", "", value),
                                execute(""),
                                execute(""),
                                sync())
                        .transcript());
            }
            for (int run = 0; run < 2; run++) {
                answers.add(List.of(""
                        + client.query("SELECT repeat('x', 1000) FROM t, generate_series(1, 5000)")
                                .rows()
                                .size()));
            }
        }
        return answers;
    }

    @Test
    void answerThatChangesByItselfIsNeverKept() {
        Endpoint lake = withTable(SharedGateway.endpoint());
        lake.execute(
                "CREATE VIEW inner_view AS SELECT random() AS r FROM t",
                "CREATE VIEW outer_view AS SELECT r FROM inner_view",
                "CREATE MACRO dice() AS random()",
                "CREATE VIEW diced AS SELECT dice() FROM t",
                "CREATE SEQUENCE s");
        for (String value : List.of(
                "random()",
                "now()",
                "current_timestamp",
                "localtimestamp",
                "clock_timestamp()",
                "statement_timestamp()",
                "gen_random_uuid()",
                "nextval('s')",
                "pg_backend_pid()",
                "'now'::timestamp",
                "word::timestamptz",
                "dice()",
                "(SELECT * FROM outer_view)",
                "(SELECT * FROM diced)",
                "(SELECT max(backend_start) FROM pg_stat_activity)",
                "(FROM query('SELECT random()'))",
                "(SELECT sum(i) FROM range(1000000) r(i) USING SAMPLE 100)",
                "ago(interval '1 day')")) {
            String sql = "SELECT " + value + " FROM t";
            assertThat(lake.lines(sql)).as(sql).isNotEqualTo(lake.lines(sql));
        }
    }

    @Test
    void timeThatIsReadBeforeTheQueryRunsIsNeverKept() {
        try (WireClient client = withTable(SharedGateway.endpoint()).wire()) {
            for (String sql : List.of("SELECT $1::timestamptz FROM t", "SELECT $1::text::timestamptz FROM t")) {
                assertThat(client.extended(sql, "now").value())
                        .as(sql)
                        .isNotEqualTo(client.extended(sql, "now").value());
            }
            String folded = "SELECT ('no' || 'w')::timestamptz FROM generate_series(1, 1)";
            assertThat(client.query(folded).succeeded().lines())
                    .isNotEqualTo(client.query(folded).lines());
        }
    }

    @Test
    void whatChangesWithoutASnapshotIsSeenAtOnce() throws IOException {
        Path folder = Scratch.directory();
        try (Gateway gateway = Gateway.start("""
                users:
                  ada: {password: p, tenants: {home: owner}}
                  bob: {password: p, tenants: {home: owner}}
                tenants: {home: {files: [{path: "%s"}]}}
                """.formatted(folder))) {
            Endpoint lake = gateway.endpoint("home", "ada", "p");
            lake.execute("CREATE TABLE t AS SELECT 1 AS n", "INSERT INTO t VALUES (2)");
            for (String user : List.of("ada", "ada", "bob")) {
                assertThat(lake.withLogin(user, "p").lines("SELECT DISTINCT current_user FROM t"))
                        .containsExactly(user);
            }
            for (String value : List.of("1", "2")) {
                Files.writeString(folder.resolve("a.csv"), "n\n" + value + "\n");
                assertThat(lake.lines("SELECT * FROM \"%s/a\".csv".formatted(folder)))
                        .containsExactly(value);
            }
            List<String> before = lake.lines("SELECT count(*) FROM snapshots()");
            lake.execute("CALL ducklake_expire_snapshots('home', versions => [2])");
            assertThat(lake.lines("SELECT count(*) FROM snapshots()")).isNotEqualTo(before);
        }
    }

    @Test
    void cancelOfASharedRunLeavesTheOtherClientItsOwn() {
        Endpoint lake = withTable(SharedGateway.endpoint());
        String endless = "SELECT max(hash(i + n)) FROM t, range(100000000000) r(i)";
        try (WireClient first = lake.wire();
                WireClient second = lake.wire();
                WireClient third = lake.wire()) {
            List<WireClient> clients = List.of(first, second, third);
            for (WireClient client : clients) {
                client.send(query(endless));
                await().until(() -> isActive(lake, client));
            }
            for (WireClient client : List.of(third, first, second)) {
                assertThat(isActive(lake, client)).isTrue();
                client.cancel();
                assertThat(client.readUntilReady().error().sqlState()).isEqualTo("57014");
            }
        }
    }

    private static boolean isActive(Endpoint lake, WireClient client) {
        return lake.lines("SELECT state FROM pg_stat_activity WHERE query LIKE 'SELECT max%' AND pid = "
                        + client.key().processId())
                .contains("active");
    }

    @Test
    void readerNeverMissesACommitThatWasAcknowledgedBeforeItAsked() throws Exception {
        Endpoint catalog = Postgres.shared().freshDatabase();
        try (Gateway gateway = Gateway.start("""
                        users: {u: {password: p, tenants: {t: owner}}}
                        tenants: {t: {catalog: %s, workers: {max: 2, sessions: 2}}}
                        """.formatted(catalog.catalogYaml()));
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Endpoint lake = gateway.endpoint("t", "u", "p");
            lake.execute("CREATE TABLE t (n int)");
            AtomicInteger acknowledged = new AtomicInteger();
            try (Connection duck = PlainDuckDb.openLake(catalog);
                    WireClient writer = lake.wire()) {
                List<Future<?>> writers = List.of(
                        threads.submit(() -> write(
                                1,
                                acknowledged,
                                () -> writer.query("INSERT INTO t VALUES (1)").succeeded())),
                        threads.submit(() -> write(
                                2,
                                acknowledged,
                                () -> Unchecked.run(() -> Jdbc.execute(duck, "INSERT INTO public.t VALUES (2)")))));
                BooleanSupplier ended = () -> writers.stream().allMatch(Future::isDone);
                List<Future<?>> readers = IntStream.range(0, 3)
                        .<Future<?>>mapToObj(seed -> threads.submit(() -> read(lake, seed, acknowledged, ended)))
                        .toList();
                for (Future<?> client :
                        Stream.concat(writers.stream(), readers.stream()).toList()) {
                    client.get();
                }
            }
            assertThat(lake.lines("SELECT count(*) FROM t")).containsExactly("40");
            await().until(() -> gateway.adminGet("/metrics")
                    .body()
                    .matches("(?s).*result_cache_total\\{outcome=\"hit\",tenant=\"t\"} [1-9].*"));
        }
    }

    /** The seed sets how long the lake stays still after each commit, which is when answers are kept. */
    private static void write(int seed, AtomicInteger acknowledged, Runnable insert) {
        Random random = new Random(seed);
        for (int i = 0; i < 20; i++) {
            insert.run();
            acknowledged.incrementAndGet();
            int reads = READS.get() + random.nextInt(30);
            await().pollInterval(Duration.ofMillis(2)).until(() -> READS.get() >= reads);
        }
    }

    private static void read(Endpoint lake, int seed, AtomicInteger acknowledged, BooleanSupplier ended) {
        Random random = new Random(seed);
        try (WireClient client = lake.wire()) {
            for (int last = 0, left = 100_000; left > 0 && !ended.getAsBoolean(); left--) {
                int least = Math.max(last, acknowledged.get());
                List<String> counts = client.query(
                                random.nextBoolean()
                                        ? "SELECT count(*) FROM t"
                                        : "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM t; SELECT count(n) FROM t; COMMIT")
                        .lines();
                last = Integer.parseInt(counts.getFirst());
                assertThat(last).isGreaterThanOrEqualTo(least);
                assertThat(counts).containsOnly(counts.getFirst());
                READS.incrementAndGet();
            }
        }
    }
}
