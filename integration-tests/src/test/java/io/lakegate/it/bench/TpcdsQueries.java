package io.lakegate.it.bench;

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
        Map<String, String> queries = CopiedQueries.numbered(data.queries(), stage::includes);
        stage.lakegate().execute("CREATE SCHEMA " + SCHEMA);
        for (String table : data.tables()) {
            if (queries.values().stream()
                    .anyMatch(Pattern.compile("\\b" + table + "\\b").asPredicate())) {
                Stage.load(stage.lakegate(), data, table, SCHEMA + "." + table);
            }
        }
        new CopiedQueries(stage, "TPC-DS", SCHEMA, queries).run(report, 2);
    }
}
