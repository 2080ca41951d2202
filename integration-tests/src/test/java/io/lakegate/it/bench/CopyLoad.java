package io.lakegate.it.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;

/** One COPY of lineitem's first rows, as CSV, into an empty table. */
final class CopyLoad implements Workload {
    static final int ROWS = 1_000_000;

    private static final String DIGEST = """
            SELECT count(*) || ' ' || sum(l_extendedprice) || ' ' || sum(length(l_comment)) || ' ' || max(l_shipdate)
            FROM %s""";

    @Override
    public String name() {
        return "copy";
    }

    @Override
    public void run(Stage stage, Report report) throws IOException, SQLException {
        int rows = stage.scaled(ROWS);
        Path csv = stage.data().csvOfFirst(rows, "lineitem");
        String columns = stage.data().columns("lineitem");
        String expected = stage.data().value(DIGEST.formatted("(FROM lineitem LIMIT " + rows + ")"));
        var rounds = new Rounds<Double>();
        for (Server server : stage.servers()) {
            rounds.add(server.name(), () -> {
                String table = stage.emptyTable(server, "copied", columns);
                long start = System.nanoTime();
                Answers.expect((long) rows, server.copy(table, csv, 1));
                double seconds = (System.nanoTime() - start) / 1e9;
                Answers.expect(expected, server.row(DIGEST.formatted(table)));
                return seconds;
            });
        }
        rounds.run(1, stage.rounds(), report);
        Map<String, Spread> rates = rounds.spreads(seconds -> rows / seconds / 1e6);
        report.table("COPY of %d rows of lineitem as CSV".formatted(rows), "M rows/s", rates);
        report.ratio(Goal.atLeast("COPY of lineitem, rate over PostgreSQL's", 1.3, "x"), rates);
    }
}
