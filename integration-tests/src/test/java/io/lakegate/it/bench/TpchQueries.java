package io.lakegate.it.bench;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The 22 queries, through the rewrites, in an embedded DuckDB that reads the same Parquet files, and in PostgreSQL. */
final class TpchQueries implements Workload {
    private static final List<String> TABLES =
            List.of("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem");

    /** Without them PostgreSQL takes hours over the correlated subqueries. */
    private static final List<String> INDEXES = List.of(
            "supplier (s_suppkey)",
            "customer (c_custkey)",
            "part (p_partkey)",
            "partsupp (ps_partkey, ps_suppkey)",
            "orders (o_orderkey)",
            "orders (o_custkey)",
            "lineitem (l_orderkey)",
            "lineitem (l_partkey, l_suppkey)");

    @Override
    public String name() {
        return "tpch";
    }

    @Override
    public void run(Stage stage, Report report) throws Exception {
        for (String table : TABLES) {
            stage.table(table);
        }
        for (String index : INDEXES) {
            stage.postgres().execute("CREATE INDEX ON %s.%s".formatted(stage.schema(), index));
        }
        var medians = new LinkedHashMap<String, Map<String, Spread>>();
        try (WireClient lakegate = stage.session(stage.lakegate());
                WireClient postgres = stage.session(stage.postgres());
                Connection embedded = stage.embedded(stage.schema())) {
            for (String query : stage.data().queries()) {
                List<String> expected = Jdbc.lines(embedded, query);
                var rounds = new Rounds<Double>();
                rounds.add(
                        Server.LAKEGATE,
                        Rounds.meanMicroseconds(
                                1,
                                () -> Answers.expectRows(
                                        expected, lakegate.query(query).lines())));
                rounds.add(
                        Rounds.EMBEDDED,
                        Rounds.meanMicroseconds(1, () -> Answers.expectRows(expected, Jdbc.lines(embedded, query))));
                rounds.run(stage.scaled(3), stage.rounds(), report);
                Map<String, Spread> times = rounds.spreads(micros -> micros / 1000);
                // It is slow enough for one run to do, and its parallel workers would disturb the others' turns.
                var apart = new Rounds<Double>();
                apart.add(
                        Server.POSTGRES,
                        Rounds.meanMicroseconds(
                                1,
                                () -> Answers.expectRows(
                                        expected, postgres.query(query).lines())));
                apart.run(0, 1, report);
                times.putAll(apart.spreads(micros -> micros / 1000));
                medians.put("Q" + (medians.size() + 1), times);
            }
        }
        report.heading("TPC-H queries");
        report.header("", "Lakegate, median ms", "Embedded DuckDB, median ms", "Ratio", "PostgreSQL, ms");
        List<Double> speedUps = new ArrayList<>();
        List<Double> ratios = new ArrayList<>();
        medians.forEach((query, times) -> {
            if (times.size() == 3) {
                double own = times.get(Server.LAKEGATE).median();
                double other = times.get(Rounds.EMBEDDED).median();
                double postgres = times.get(Server.POSTGRES).median();
                report.row(query, own, other, own / other, postgres);
                speedUps.add(postgres / own);
                ratios.add(own / other);
            }
        });
        report.figure(
                Goal.atMost("TPC-H, geometric mean of times over embedded DuckDB's", 1.05, "x"),
                QueryTimes.geometricMean(ratios));
        report.figure(
                Goal.atLeast("TPC-H, geometric mean of speeds over PostgreSQL's", 1, "x"),
                QueryTimes.geometricMean(speedUps));
    }
}
