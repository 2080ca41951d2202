package io.lakegate.it.tablecache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** While seeded writers, definitions, merges, expiry and killed workers race, copies give the answers of the files. */
class RacingCopiesIT {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int CHANGES = Integer.getInteger("changes", 16);

    /** Every change keeps the two sums equal, so an answer that mixes two snapshots shows. */
    private static final String BALANCE =
            "SELECT (SELECT sum(n) FROM a) - (SELECT sum(n) FROM b), (SELECT max(id) FROM b)";

    private static final List<String> QUERIES = List.of(
            "SELECT count(*), md5(string_agg(a::text, ',' ORDER BY id)) FROM a",
            "SELECT count(*), sum(a.n * b.n) FROM a JOIN b USING (id)",
            "SELECT * FROM a WHERE id = %d",
            "SELECT * FROM totals");

    /** A lost worker, a conflict, and files or snapshots that expiry has taken from a running transaction. */
    private static final Set<String> EXPECTED_ERRORS =
            Set.of("08006", "08007", "57P01", "57P02", "40001", "40P01", "58030", "72000");

    private final AtomicInteger lastId = new AtomicInteger(10_000);
    private final AtomicInteger acknowledged = new AtomicInteger();
    private final AtomicInteger reads = new AtomicInteger();
    private final AtomicInteger fromCopies = new AtomicInteger();

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void everyAnswerIsTheSameWithCopiesAsWithout() throws Exception {
        Endpoint catalog = Postgres.shared().freshDatabase();
        try (Gateway gateway = Gateway.start("""
                        users: {u: {password: p, tenants: {t: owner}}}
                        tenants: {t: {catalog: %s, workers: {max: 2, sessions: 2}, lake: {expire_snapshots_after: 1s}}}
                        """.formatted(catalog.catalogYaml()));
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Endpoint lake = gateway.endpoint("t", "u", "p");
            lake.execute(
                    "CREATE TABLE a (id int PRIMARY KEY, n bigint); CREATE TABLE b (id int, n bigint)",
                    "INSERT INTO a SELECT i, i FROM generate_series(1, 3000) i; INSERT INTO b SELECT * FROM a",
                    "CREATE VIEW totals AS SELECT id % 5 AS part, sum(n) FROM b GROUP BY 1");
            try (Connection duck = PlainDuckDb.openLake(catalog)) {
                List<Future<?>> writers = List.of(
                        threads.submit(() -> change(SEED, random -> throughLakegate(random, lake, gateway))),
                        threads.submit(() -> change(SEED + 1, random -> throughDuckDb(random, duck))));
                BooleanSupplier ended = () -> writers.stream().allMatch(Future::isDone);
                List<Future<?>> readers = LongStream.range(2, 5)
                        .<Future<?>>mapToObj(n -> threads.submit(() -> read(lake, new Random(SEED + n), ended)))
                        .toList();
                for (Future<?> client :
                        Stream.concat(readers.stream(), writers.stream()).toList()) {
                    client.get();
                }
            }
            assertThat(fromCopies.get())
                    .as("answers from copies, with the seed %d", SEED)
                    .isGreaterThan(CHANGES / 5);
            try (Reader reader = new Reader(lake)) {
                assertThat(reader.warm(BALANCE).getFirst()).startsWith("0|");
            }
        }
    }

    /** The seed also sets how long the lake stays still, which is when copies catch up. */
    private void change(long seed, Consumer<Random> change) {
        Random random = new Random(seed);
        for (int i = 0; i < CHANGES; i++) {
            change.accept(random);
            int until = reads.get() + random.nextInt(16);
            await().atMost(Duration.ofSeconds(60))
                    .pollInterval(Duration.ofMillis(5))
                    .until(() -> reads.get() >= until);
        }
    }

    private void commitRows(Random random, Predicate<String> commit) {
        int id = lastId.incrementAndGet();
        int first = random.nextInt(3000);
        String some = "id BETWEEN %d AND %d".formatted(first, first + random.nextInt(random.nextBoolean() ? 3 : 100));
        String change = random.nextBoolean() ? "DELETE FROM %s WHERE " + some : "UPDATE %s SET n = n + 1 WHERE " + some;
        String both = Stream.of("public.a", "public.b")
                .map(table -> change.formatted(table) + "; INSERT INTO %s (id, n) VALUES (%d, 1)".formatted(table, id))
                .collect(Collectors.joining("; "));
        if (commit.test(both)) {
            acknowledged.accumulateAndGet(id, Math::max);
        }
    }

    private void throughLakegate(Random random, Endpoint lake, Gateway gateway) {
        Predicate<String> run = sql -> survived(lake, reader -> answer(reader, sql));
        switch (random.nextInt(12)) {
            case 0 -> run.test("ALTER TABLE a ADD c%d int DEFAULT 7".formatted(lastId.incrementAndGet()));
            case 1 -> run.test("CREATE INDEX ON b (id)");
            case 2, 3 -> run.test("CHECKPOINT");
            case 4 -> gateway.workers().stream().findFirst().ifPresent(ProcessHandle::destroyForcibly);
            default ->
                commitRows(random, rows -> run.test("BEGIN ISOLATION LEVEL REPEATABLE READ; " + rows + "; COMMIT"));
        }
    }

    /** It only inserts, since a plain DuckDB's deletes can go wrong when they race. */
    private void throughDuckDb(Random random, Connection duck) {
        int id = lastId.addAndGet(20);
        String rows = "(id, n) SELECT i, 1 FROM range(%d, %d) r(i)".formatted(id - random.nextInt(20), id + 1);
        try {
            Jdbc.execute(duck, "BEGIN", "INSERT INTO public.a " + rows, "INSERT INTO public.b " + rows, "COMMIT");
            acknowledged.accumulateAndGet(id, Math::max);
        } catch (SQLException conflict) {
            assertThat(conflict.getMessage()).contains("onflict");
        }
    }

    private void read(Endpoint lake, Random random, BooleanSupplier ended) {
        for (int sessions = 0; sessions < 1000 && !ended.getAsBoolean(); sessions++) {
            survived(lake, reader -> {
                for (int left = 10_000; left > 0 && !ended.getAsBoolean(); left--) {
                    int least = acknowledged.get();
                    String[] balance = answer(reader, BALANCE).getFirst().split("\\|");
                    assertThat(balance[0]).isEqualTo("0");
                    assertThat(Integer.parseInt(balance[1])).isGreaterThanOrEqualTo(least);
                    if (random.nextInt(3) == 0) {
                        compare(
                                reader,
                                QUERIES.get(random.nextInt(QUERIES.size())).formatted(random.nextInt(3000)));
                    }
                    reads.incrementAndGet();
                }
            });
        }
    }

    private void compare(Reader reader, String query) {
        answer(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ");
        boolean isCopied = answer(reader, "EXPLAIN " + query).stream().anyMatch(line -> line.contains("local copy"));
        List<String> rows = answer(reader, query);
        assertThat(answer(reader, "SET LOCAL lakegate.table_cache = off; " + query + "; COMMIT"))
                .as("%s, with the seed %d", query, SEED)
                .containsExactlyInAnyOrderElementsOf(rows);
        fromCopies.addAndGet(isCopied ? 1 : 0);
    }

    private static List<String> answer(Reader reader, String sql) {
        Reply reply = reader.client.query(sql);
        if (reply.all(Backend.ErrorResponse.class).stream()
                .anyMatch(error -> EXPECTED_ERRORS.contains(error.sqlState()))) {
            throw new CancellationException();
        }
        return reply.succeeded().lines();
    }

    private static boolean survived(Endpoint lake, Consumer<Reader> work) {
        try (Reader reader = new Reader(lake)) {
            work.accept(reader);
            return true;
        } catch (CancellationException expected) {
            return false;
        }
    }
}
