package io.lakegate.it.bench;

import io.lakegate.it.bench.RowScanner.Scan;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBPreparedStatement;

/** All of lineitem, as text, to one client. */
final class BulkRead implements Workload {
    private static final int WARM_UP_ROUNDS = 2;

    @Override
    public String name() {
        return "bulk-read";
    }

    @Override
    public void run(Stage stage, Report report) throws IOException, SQLException {
        String query = "SELECT * FROM " + stage.table("lineitem");
        long rows = stage.data().rows("lineitem");
        Scan expected = RowScanner.checksum(stage.postgres(), query);
        Answers.expect(rows, expected.size().rows());

        var rounds = new Rounds<Scan>();
        stage.servers().forEach(server -> rounds.add(server.name(), trial(server, query, expected)));
        try (Connection duck = stage.data().open()) {
            rounds.add(Rounds.EMBEDDED, () -> fetchChunks(duck, rows));
            rounds.run(WARM_UP_ROUNDS, stage.rounds(), report);
        }

        Map<String, Spread> rates = rounds.spreads(scan -> rows / scan.seconds() / 1e6);
        report.table(
                "All of lineitem: %d rows, %d MB"
                        .formatted(rows, expected.size().bytes() >> 20),
                "M rows/s",
                rates);
        report.table("Its first row", "ms", rounds.spreads(scan -> scan.firstRowSeconds() * 1e3));
        report.ratio(Goal.atLeast("All of lineitem, rate over PostgreSQL's", 3, "x"), rates);
        Spread share = rounds.spreads(scan -> 100 * scan.firstRowSeconds() / scan.seconds())
                .get(Server.LAKEGATE);
        if (share != null) {
            report.figure(Goal.atMost("Its first row, share of the whole time", 5, "%"), share.median());
        }
    }

    /** The first warm-up round compares every byte with PostgreSQL's; the others compare the counts. */
    private static Callable<Scan> trial(Server server, String query, Scan expected) {
        var first = new AtomicBoolean(true);
        return () -> {
            boolean summed = first.getAndSet(false);
            Scan scan = summed ? RowScanner.checksum(server, query) : RowScanner.scan(server, query);
            Answers.expect(expected.size(), scan.size());
            Answers.expect(summed ? expected.checksum() : 0, scan.checksum());
            return scan;
        };
    }

    /** The ceiling: vectors are fetched, and nothing is formatted or sent. */
    private static Scan fetchChunks(Connection duck, long expectedRows) throws SQLException {
        long start = System.nanoTime();
        long firstChunk = 0;
        long rows = 0;
        try (var statement = (DuckDBPreparedStatement) duck.prepareStatement("SELECT * FROM lineitem");
                DuckDBChunkedResult result = statement.query()) {
            while (result.nextChunk()) {
                if (rows == 0) {
                    firstChunk = System.nanoTime();
                }
                rows += result.chunk().rowCount();
            }
        }
        Answers.expect(expectedRows, rows);
        return new Scan(new RowScanner.Size(rows, 0), 0, (firstChunk - start) / 1e9, (System.nanoTime() - start) / 1e9);
    }
}
