package io.lakegate.it.bench;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Times a set of queries against an embedded DuckDB on the same lake: on first use, from local copies, and without them. */
record CopiedQueries(Stage stage, String title, String schema, Map<String, String> queries) {
    private static final String UNCOPIED = "Lakegate with no copies";

    /** The queries by the names Q1, Q2 and so on, less those that the stage leaves out. */
    static Map<String, String> numbered(List<String> all, Predicate<String> includes) {
        Map<String, String> queries = new LinkedHashMap<>();
        all.forEach(query -> queries.put("Q" + (queries.size() + 1), query));
        queries.keySet().removeIf(includes.negate());
        return queries;
    }

    WireClient session() {
        WireClient client = stage.session(stage.lakegate());
        client.query("SET search_path = " + schema).succeeded();
        return client;
    }

    /** With these settings the queries mean to DuckDB what they mean to PostgreSQL. */
    Connection embedded() throws IOException, SQLException {
        Connection embedded = stage.embedded(schema);
        Jdbc.execute(
                embedded, "SET integer_division = true", "SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
        return embedded;
    }

    void run(Report report, int warmUpRounds) throws Exception {
        try (WireClient lakegate = session();
                WireClient uncopied = session();
                Connection embedded = embedded()) {
            uncopied.query("SET lakegate.table_cache = off").succeeded();
            Map<String, List<String>> answers = new HashMap<>();
            List<Double> firstUses = new ArrayList<>();
            for (String query : queries.values()) {
                double other = Rounds.meanMicroseconds(1, () -> answers.put(query, Jdbc.lines(embedded, query)))
                        .call();
                firstUses.add(Rounds.meanMicroseconds(1, checked(lakegate, query, answers.get(query)))
                                .call()
                        / other);
            }
            queries.values().forEach(query -> awaitCopies(lakegate, query));

            var times = new QueryTimes(stage, report, title + " queries", Rounds.EMBEDDED, UNCOPIED);
            queries.forEach((name, query) -> times.time(
                    name,
                    warmUpRounds,
                    stage.rounds(),
                    checked(lakegate, query, answers.get(query)),
                    () -> Answers.expect(
                            answers.get(query).size(),
                            Jdbc.lines(embedded, query).size()),
                    checked(uncopied, query, answers.get(query))));
            double mean = times.mean(Rounds.EMBEDDED);
            report.figure(Goal.atMost(title + ", geometric mean of times over embedded DuckDB's", 0.5, "x"), mean);
            report.figure(Goal.atMost(title + ", the worst query", 2, "x"), times.worst(Rounds.EMBEDDED));
            report.figure(
                    Goal.atMost(title + " with no copies, geometric mean", 1.1, "x"), mean / times.mean(UNCOPIED));
            report.figure(
                    Goal.atMost(title + " with no copies, the worst query", 2.2, "x"),
                    times.worst(UNCOPIED, Rounds.EMBEDDED));
            report.figure(
                    Goal.atMost(title + " on first use, geometric mean", 1.1, "x"),
                    QueryTimes.geometricMean(firstUses));
        }
    }

    static Rounds.Operation checked(WireClient client, String query, List<String> answer) {
        return () -> Answers.expectRows(answer, client.query(query).lines());
    }

    /** Repeats the query until all its tables have copies. */
    static void awaitCopies(WireClient client, String query) {
        await().atMost(Duration.ofMinutes(20))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .until(() -> {
                    List<String> plan =
                            client.query("EXPLAIN " + query).succeeded().lines();
                    boolean isCopied = plan.stream()
                                    .filter(line -> line.contains("Scan on "))
                                    .count()
                            == plan.stream()
                                    .filter(line -> line.contains("Source: local copy"))
                                    .count();
                    if (!isCopied) {
                        client.query(query).succeeded();
                    }
                    return isCopied;
                });
    }
}
