package io.lakegate.it.bench;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.util.List;

/**
 * The queries of a {@link QueryFile}, on Lakegate, PostgreSQL and embedded DuckDB. An entry is a query, or the select
 * list of one over the whole table. DuckDB's own form follows an arrow, if that is written otherwise.
 *
 * @param goal for the geometric mean of the times over DuckDB's
 */
record ListedQueries(String name, String title, String table, double goal) implements Workload {
    static final Workload EXPRESSIONS = new ListedQueries("expressions", "Everyday expressions", "sales", 1.3);
    static final Workload CLICKS = new ListedQueries("clicks", "Queries over page views", "views", 1.3);

    private static final int ROWS = 2_000_000;

    @Override
    public void run(Stage stage, Report report) throws Exception {
        QueryFile file = QueryFile.read(name);
        stage.generate(table, file.script(), ROWS);
        var times = new QueryTimes(stage, report, title, Server.POSTGRES, Rounds.EMBEDDED);
        try (WireClient lakegate = stage.session(stage.lakegate());
                WireClient postgres = stage.session(stage.postgres());
                Connection embedded = stage.embedded(stage.schema())) {
            lakegate.query("SET lakegate.table_cache = off").succeeded();
            for (String entry : file.entries()) {
                List<String> forms = List.of(entry.split(" ==> ", 2));
                if (stage.includes(forms.getFirst())) {
                    String query = query(forms.getFirst());
                    List<String> expected = postgres.query(query).lines();
                    times.time(
                            forms.getFirst(),
                            2,
                            stage.rounds(),
                            () -> Answers.expectRows(
                                    expected, lakegate.query(query).lines()),
                            () -> Answers.expectRows(
                                    expected, postgres.query(query).lines()),
                            () -> Answers.expect(
                                    expected.size(),
                                    Jdbc.lines(embedded, query(forms.getLast())).size()));
                }
            }
        }
        report.figure(
                Goal.atMost(title + ", geometric mean of times over embedded DuckDB's", goal, "x"),
                times.mean(Rounds.EMBEDDED));
        report.figure(Goal.atMost(title + ", the worst time over PostgreSQL's", 1, "x"), times.worst(Server.POSTGRES));
    }

    private String query(String entry) {
        return entry.startsWith("SELECT ") ? entry : "SELECT " + entry + " FROM " + table;
    }
}
