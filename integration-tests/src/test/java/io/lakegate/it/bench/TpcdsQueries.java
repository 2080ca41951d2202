package io.lakegate.it.bench;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The 99 queries, on Lakegate and in an embedded DuckDB that reads the same Parquet files. */
final class TpcdsQueries implements Workload {
    /** TPC-H has a table named customer too. */
    private static final String SCHEMA = "tpcds";

    @Override
    public String name() {
        return "tpcds";
    }

    @Override
    public void run(Stage stage, Report report) throws Exception {
        TpcData data = TpcData.tpcds(stage.data().scale());
        Map<String, String> queries = new LinkedHashMap<>();
        data.queries().forEach(query -> queries.put("Q" + (queries.size() + 1), query));
        queries.keySet().removeIf(name -> !stage.includes(name));
        stage.lakegate().execute("CREATE SCHEMA " + SCHEMA);
        for (String table : data.tables()) {
            if (queries.values().stream()
                    .anyMatch(Pattern.compile("\\b" + table + "\\b").asPredicate())) {
                Stage.load(stage.lakegate(), data, table, SCHEMA + "." + table);
            }
        }
        var times = new QueryTimes(stage, report, "TPC-DS queries", Rounds.EMBEDDED);
        try (WireClient lakegate = stage.lakegate().connect();
                Connection embedded = stage.embedded(SCHEMA)) {
            lakegate.query("SET search_path = " + SCHEMA).succeeded();
            // With these the queries mean to DuckDB what they mean to PostgreSQL.
            Jdbc.execute(
                    embedded,
                    "SET integer_division = true",
                    "SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
            for (String name : queries.keySet()) {
                String query = queries.get(name);
                List<String> expected = Jdbc.lines(embedded, query);
                times.time(
                        name,
                        2,
                        stage.rounds(),
                        () -> Answers.expectRows(expected, lakegate.query(query).lines()),
                        () -> Answers.expect(
                                expected.size(), Jdbc.lines(embedded, query).size()));
            }
        }
        report.figure(
                Goal.atMost("TPC-DS, geometric mean of times over embedded DuckDB's", 1.1, "x"),
                times.mean(Rounds.EMBEDDED));
        report.figure(Goal.atMost("TPC-DS, the worst query", 2.2, "x"), times.worst(Rounds.EMBEDDED));
    }
}
