package io.lakegate.it.bench;

import io.lakegate.it.harness.Scratch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.postgresql.PGConnection;

/** One COPY of lineitem's first rows, as CSV and then in binary, into an empty table. */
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
        measure(stage, report, "csv", csv);
        Path binary = Scratch.directory().resolve("lineitem.bin");
        try (Connection postgres = stage.postgres().jdbc();
                OutputStream out = new BufferedOutputStream(Files.newOutputStream(binary))) {
            postgres.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY %s.copied TO STDOUT (FORMAT binary)".formatted(stage.schema()), out);
        }
        measure(stage, report, "binary", binary);
    }

    private static void measure(Stage stage, Report report, String format, Path file) throws IOException, SQLException {
        int rows = stage.scaled(ROWS);
        String columns = stage.data().columns("lineitem");
        String expected = stage.data().value(DIGEST.formatted("(FROM lineitem LIMIT " + rows + ")"));
        var rounds = new Rounds<Double>();
        for (Server server : stage.servers()) {
            rounds.add(server.name(), () -> {
                String table = stage.emptyTable(server, "copied", columns);
                long start = System.nanoTime();
                Answers.expect((long) rows, server.copy(table, format, file, 1));
                double seconds = (System.nanoTime() - start) / 1e9;
                Answers.expect(expected, server.row(DIGEST.formatted(table)));
                return seconds;
            });
        }
        rounds.run(stage.scaled(2), stage.rounds(), report);
        Map<String, Spread> rates = rounds.spreads(seconds -> rows / seconds / 1e6);
        report.table("COPY of %d rows of lineitem as %s".formatted(rows, format), "M rows/s", rates);
        report.ratio(Goal.atLeast("COPY of lineitem as %s, rate over PostgreSQL's".formatted(format), 1.5, "x"), rates);
    }
}
