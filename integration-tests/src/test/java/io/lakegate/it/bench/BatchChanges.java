package io.lakegate.it.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** pgjdbc's executeBatch of updates or deletes by key, spread over a large table, and the files that it leaves. */
final class BatchChanges implements Workload {
    private static final int TABLE_ROWS = 100_000;

    /** The files are new data files or new delete files, whichever are more, since an update needs one of each. */
    private record Batch(double millis, long files) {}

    @Override
    public String name() {
        return "batch-changes";
    }

    @Override
    public void run(Stage stage, Report report) {
        for (boolean deletes : List.of(false, true)) {
            measure(stage, report, deletes, stage.scaled(500), 6);
            measure(stage, report, deletes, stage.scaled(5_000), 2);
        }
    }

    private static void measure(Stage stage, Report report, boolean deletes, int rows, double goal) {
        var rounds = new Rounds<Batch>();
        for (Server server : stage.servers()) {
            rounds.addBounded(server.name(), () -> change(stage, server, deletes, rows));
        }
        rounds.run(stage.scaled(5), stage.rounds(), report);
        Map<String, Spread> times = rounds.spreads(Batch::millis);
        String title = "A batch of %d %s by key".formatted(rows, deletes ? "deletes" : "updates");
        report.table(title, "ms", times);
        report.ratio(Goal.atMost(title + ", time over PostgreSQL's", goal, "x"), times);
        report.median(Goal.atMost(title + ", files left", 1, ""), rounds.spreads(Batch::files));
    }

    private static Batch change(Stage stage, Server server, boolean deletes, int rows) throws SQLException {
        long size = stage.scaled(TABLE_ROWS);
        Events events = Events.create(stage, server, "changed", true);
        events.loadAtOnce(size);
        long[] before = files(stage, server);
        String sql =
                deletes ? "DELETE FROM %s WHERE id = ?" : "UPDATE %s SET name = 'changed', amount = ? WHERE id = ?";
        double millis;
        try (Connection connection = server.jdbc();
                PreparedStatement statement = connection.prepareStatement(sql.formatted(events.table()))) {
            connection.setAutoCommit(false);
            long start = System.nanoTime();
            for (int row = 1; row <= rows; row++) {
                if (!deletes) {
                    statement.setLong(1, -row);
                }
                statement.setLong(deletes ? 1 : 2, row * (size / rows));
                statement.addBatch();
            }
            int[] counts = statement.executeBatch();
            connection.commit();
            millis = (System.nanoTime() - start) / 1e6;
            Answers.expect(
                    (long) rows,
                    IntStream.of(counts).filter(count -> count == 1).count());
        }
        Answers.expect(
                deletes ? size - rows + "|0" : size + "|" + rows,
                server.row("SELECT count(*), count(*) FILTER (WHERE id = -amount * %d) FROM %s"
                        .formatted(size / rows, events.table())));
        long[] after = files(stage, server);
        return new Batch(millis, Math.max(after[0] - before[0], after[1] - before[1]));
    }

    private static long[] files(Stage stage, Server server) {
        if (!server.equals(stage.lakegate())) {
            return new long[2];
        }
        String counts = server.row("SELECT files, delete_files FROM lakegate.tables WHERE table_name = 'changed'");
        return Stream.of(counts.split("\\|")).mapToLong(Long::parseLong).toArray();
    }
}
