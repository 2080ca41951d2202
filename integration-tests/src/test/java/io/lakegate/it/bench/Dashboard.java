package io.lakegate.it.bench;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Unchecked;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.duckdb.DuckDBConnection;

/** Many clients that ask the same ten things again and again. It is the one workload with the result cache on. */
final class Dashboard implements Workload {
    private static final int CLIENTS = 16;
    private static final Duration ROUND = Duration.ofSeconds(3);
    private static final List<String> GROUPINGS = List.of(
            "l_returnflag",
            "l_linestatus",
            "l_shipmode",
            "l_shipinstruct",
            "l_linenumber",
            "l_tax",
            "l_discount",
            "l_quantity",
            "l_shipdate > l_commitdate",
            "l_suppkey % 10");

    @Override
    public String name() {
        return "dashboard";
    }

    @Override
    public void run(Stage stage, Report report) throws Exception {
        String table = stage.lakeTable("lineitem");
        List<String> queries = GROUPINGS.stream()
                .map(key ->
                        "SELECT count(*), sum(l_extendedprice) FROM %s GROUP BY %s ORDER BY 1, 2".formatted(table, key))
                .toList();
        var rounds = new Rounds<Double>();
        try (Connection embedded = PlainDuckDb.openLake(stage.copyOfCatalog())) {
            Map<String, List<String>> answers = new LinkedHashMap<>();
            for (String query : queries) {
                answers.put(query, Jdbc.lines(embedded, query));
            }
            rounds.add(
                    Server.LAKEGATE,
                    () -> rate(end -> {
                        try (WireClient client = stage.lakegate().connect()) {
                            client.query("SET lakegate.result_cache = on").succeeded();
                            return refresh(
                                    answers, end, query -> client.query(query).lines());
                        }
                    }));
            rounds.add(
                    Rounds.EMBEDDED,
                    () -> rate(end -> Unchecked.get(() -> {
                        try (Connection own =
                                embedded.unwrap(DuckDBConnection.class).duplicate()) {
                            Jdbc.execute(own, "USE lake");
                            return refresh(answers, end, query -> Unchecked.get(() -> Jdbc.lines(own, query)));
                        }
                    })));
            rounds.run(2, stage.rounds(), report);
        }
        report.beside(
                Goal.atLeast(
                        "%d clients refreshing a dashboard, rate over embedded DuckDB's".formatted(CLIENTS), 20, "x"),
                "queries/s",
                rounds.spreads(Double::doubleValue),
                Rounds.EMBEDDED);
    }

    private static double rate(LongUnaryOperator client) throws Exception {
        long start = System.nanoTime();
        long answered = 0;
        try (ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
            Callable<Long> one = () -> client.applyAsLong(start + ROUND.toNanos());
            for (Future<Long> count : threads.invokeAll(Collections.nCopies(CLIENTS, one))) {
                answered += count.get();
            }
        }
        return answered / ((System.nanoTime() - start) / 1e9);
    }

    private static long refresh(Map<String, List<String>> answers, long end, Function<String, List<String>> ask) {
        List<String> queries = List.copyOf(answers.keySet());
        int count = 0;
        for (; System.nanoTime() < end; count++) {
            String query = queries.get(count % queries.size());
            Answers.expect(answers.get(query), ask.apply(query));
        }
        return count;
    }
}
