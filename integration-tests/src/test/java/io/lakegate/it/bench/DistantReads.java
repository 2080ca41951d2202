package io.lakegate.it.bench;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.DistantLake;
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
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times statements and counts their round trips, with the catalog and the store as far as in a cloud. */
final class DistantReads implements Workload {
    static final Duration TO_CATALOG = Duration.ofMillis(1);
    static final Duration TO_STORE = Duration.ofMillis(15);

    private static final double LARGEST_SCALE = 0.02;
    private static final int REPEATS = 15;
    private static final int STORE_READS = 120;
    private static final int TABLES = 200;
    private static final String SMALL = "SELECT count(*), max(n_name) FROM nation";
    private static final String DELTA = "SELECT sum(id) FROM delta.events";

    private record Run(double millis, DistantLake.Traffic traffic) {}

    /** The least of a count leaves out what the worker does in the background. */
    private record Figures(long trips, long requests) {}

    @Override
    public String name() {
        return "distant-reads";
    }

    @Override
    public void run(Stage stage, Report report) throws Exception {
        TpcData data = TpcData.tpch(Math.min(stage.data().scale(), LARGEST_SCALE));
        try (var lake = new DistantLake(stage.freshDatabase(), TO_CATALOG, TO_STORE);
                WireClient client = lake.endpoint().wire(Map.of("lakegate.result_cache", "off"))) {
            for (String table : List.of("nation", "orders", "lineitem")) {
                Stage.load(new Server(Server.LAKEGATE, lake.endpoint(), false), data, table, table);
            }
            lake.commitToDelta("events", 0, 1000);
            report.heading("Statements with the catalog 1 ms and the store 15 ms away, at TPC-H scale " + data.scale());
            report.header("", "Median, ms", "Catalog round trips", "Store requests", "New connections to the store");
            var session = new Session(lake, client, report);
            session.read(data);
            session.write();
        }
    }

    private record Session(DistantLake lake, WireClient client, Report report) {
        void read(TpcData data) throws IOException, SQLException {
            Map<String, String> queries = new LinkedHashMap<>();
            queries.put("A small read", SMALL);
            queries.put("A look-up", "SELECT o_custkey FROM orders WHERE o_orderkey = 7");
            queries.put("TPC-H Q1", data.queries().get(0));
            queries.put("TPC-H Q12", data.queries().get(11));
            Map<String, Runnable> reads = new LinkedHashMap<>();
            try (Connection embedded = data.open()) {
                for (Map.Entry<String, String> query : queries.entrySet()) {
                    reads.put(query.getKey(), checked(query.getValue(), Jdbc.lines(embedded, query.getValue())));
                }
            }
            Runnable small = reads.get("A small read");
            Runnable delta = checked(DELTA, List.of("500500"));

            client.query("SET lakegate.table_cache = off").succeeded();
            long connections = lake.during(() -> IntStream.range(0, STORE_READS).forEach(_ -> small.run()))
                    .connections();
            report.figure(
                    Goal.atMost(
                            "Connections to the store for 120 reads",
                            Runtime.getRuntime().availableProcessors(),
                            ""),
                    connections);
            Map<String, Figures> uncopied = new HashMap<>();
            reads.forEach((name, read) -> uncopied.put(name, measure(name + ", no copy", read)));
            tripsGoal("a read with no copy", 8, uncopied.get("A small read"));
            tripsGoal("a look-up with no copy", 8, uncopied.get("A look-up"));
            measure("A Delta table, no copy", delta);

            client.query("RESET lakegate.table_cache").succeeded();
            queries.forEach((name, query) -> {
                awaitCopies(query);
                tripsGoal(name + " with copies", 1, measure(name + ", with copies", reads.get(name)));
            });
            awaitCopies(DELTA);
            report.figure(
                    Goal.atMost("Store requests for an unchanged Delta table", 2, ""),
                    measure("A Delta table, with a copy", delta).requests());
            client.query("SET lakegate.result_cache = on").succeeded();
            tripsGoal("a result-cache hit", 1, measure("A result-cache hit", small));
        }

        void write() {
            client.query("SET lakegate.result_cache = off; CREATE TABLE log (n int)")
                    .succeeded();
            tripsGoal(
                    "an insert",
                    15,
                    measure(
                            "An insert",
                            () -> client.query("INSERT INTO log VALUES (1)").succeeded()));
            Answers.expect(
                    List.of("" + REPEATS),
                    client.query("SELECT sum(n) FROM log").lines());

            client.query(IntStream.range(0, TABLES)
                            .mapToObj("CREATE TABLE s%d (id serial)"::formatted)
                            .collect(Collectors.joining(";")))
                    .succeeded();
            Runnable columns = checked(
                    "SELECT column_name FROM information_schema.columns WHERE table_name = 's7'", List.of("id"));
            List<Run> runs = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                client.query("ALTER TABLE log ADD c%d int".formatted(i)).succeeded();
                runs.add(once(columns));
            }
            tripsGoal("a table's columns after a DDL", 60, print("A table's columns after a DDL, among 200", runs));
        }

        private Runnable checked(String query, List<String> expected) {
            return () ->
                    Answers.expectRows(expected, client.query(query).succeeded().lines());
        }

        private void awaitCopies(String query) {
            await().atMost(Duration.ofSeconds(60))
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        client.query(query).succeeded();
                        String plan = String.join(
                                "\n", client.query("EXPLAIN ANALYZE " + query).lines());
                        return plan.contains("Source: local copy") && !plan.contains("Total Files Read");
                    });
        }

        private Figures measure(String name, Runnable statement) {
            return print(
                    name, Stream.generate(() -> once(statement)).limit(REPEATS).toList());
        }

        private Run once(Runnable statement) {
            long start = System.nanoTime();
            DistantLake.Traffic traffic = lake.during(statement::run);
            return new Run((System.nanoTime() - start) / 1e6, traffic);
        }

        private Figures print(String name, List<Run> runs) {
            var least = new Figures(
                    runs.stream().mapToLong(run -> run.traffic().trips()).min().orElseThrow(),
                    runs.stream()
                            .mapToLong(run -> run.traffic().requests())
                            .min()
                            .orElseThrow());
            report.row(
                    name,
                    Spread.of(runs.stream().mapToDouble(Run::millis)).median(),
                    least.trips(),
                    least.requests(),
                    runs.stream().mapToLong(run -> run.traffic().connections()).sum());
            return least;
        }

        private void tripsGoal(String statement, int most, Figures figures) {
            report.figure(Goal.atMost("Catalog round trips: " + statement, most, ""), figures.trips());
        }
    }
}
