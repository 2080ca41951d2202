package io.lakegate.it.bench;

import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.DoubleStream;

/** A driver's batch of single-row inserts in one transaction, timed to the end of its commit. */
final class PipelinedInserts implements Workload {
    private static final int ROWS = 5_000;
    private static final int WARM_UP_ROUNDS = 10;
    private static final int EARLY_BATCHES = 5;

    private interface Driver {
        /** Returns the nanoseconds that the transaction took. */
        long insert(Events events, int rows) throws SQLException;
    }

    @Override
    public String name() {
        return "batch";
    }

    @Override
    public void run(Stage stage, Report report) {
        for (boolean keyed : List.of(false, true)) {
            measure(stage, report, keyed, "one pipeline", PipelinedInserts::pipeline);
            measure(stage, report, keyed, "pgjdbc's executeBatch", (events, rows) -> executeBatch(events, rows, false));
            measure(
                    stage,
                    report,
                    keyed,
                    "pgjdbc's executeBatch, prepared earlier",
                    (events, rows) -> executeBatch(events, rows, true));
        }
        try (var early = new NewProcess(stage)) {
            measureEarly(stage, report, early, "one pipeline", PipelinedInserts::pipeline);
            measureEarly(
                    stage,
                    report,
                    early,
                    "pgjdbc's executeBatch, prepared earlier",
                    (events, rows) -> executeBatch(events, rows, true));
        }
    }

    private static void measureEarly(Stage stage, Report report, NewProcess early, String how, Driver driver) {
        early.measure(report, title(stage, true, how), "ms", 2, server -> {
            DoubleStream.Builder times = DoubleStream.builder();
            for (int i = 0; i < stage.scaled(EARLY_BATCHES); i++) {
                times.add(batch(stage, server, true, driver) / 1e6);
            }
            return Spread.of(times.build()).median();
        });
    }

    private static long batch(Stage stage, Server server, boolean keyed, Driver driver) throws SQLException {
        int rows = stage.scaled(ROWS);
        Events events = Events.create(stage, server, "batched", keyed);
        long nanos = driver.insert(events, rows);
        events.expectRows(rows);
        return nanos;
    }

    private static String title(Stage stage, boolean keyed, String how) {
        return "%d inserts in %s, %s".formatted(stage.scaled(ROWS), how, Events.describe(keyed));
    }

    private static void measure(Stage stage, Report report, boolean keyed, String how, Driver driver) {
        var rounds = new Rounds<Long>();
        for (Server server : stage.servers()) {
            rounds.add(server.name(), () -> batch(stage, server, keyed, driver));
        }
        rounds.run(stage.scaled(WARM_UP_ROUNDS), stage.rounds(), report);
        Map<String, Spread> times = rounds.spreads(nanos -> nanos / 1e6);
        String title = title(stage, keyed, how);
        report.table(title, "ms", times);
        report.ratio(Goal.atMost(title + ", time over PostgreSQL's", 2, "x"), times);
    }

    /** As libpq's pipeline mode, asyncpg and pgx do it: a single Sync, with the replies read meanwhile. */
    private static long pipeline(Events events, int rows) {
        try (WireClient client = events.connect()) {
            long start = System.nanoTime();
            client.query("BEGIN").succeeded();
            CompletableFuture<Reply> replies = CompletableFuture.supplyAsync(client::readUntilReady);
            List<byte[]> messages = new ArrayList<>();
            for (int id = 1; id <= rows; id++) {
                Collections.addAll(messages, Events.bind(id), Frontend.describePortal(""), Frontend.execute(""));
            }
            client.send(messages.toArray(byte[][]::new)).send(Frontend.sync());
            List<String> tags = replies.join().succeeded().tags();
            Answers.expect(List.of("COMMIT"), client.query("COMMIT").tags());
            long nanos = System.nanoTime() - start;
            Answers.expect(Collections.nCopies(rows, "INSERT 0 1"), tags);
            return nanos;
        }
    }

    /** pgjdbc waits for the replies after every 255 statements or so. */
    private static long executeBatch(Events events, int rows, boolean preparedEarlier) throws SQLException {
        try (Connection connection = events.server().jdbc();
                PreparedStatement insert =
                        connection.prepareStatement(events.insertion().replaceAll("\\$\\d", "?"))) {
            if (preparedEarlier) {
                Answers.expect(3, insert.getParameterMetaData().getParameterCount());
            }
            connection.setAutoCommit(false);
            long start = System.nanoTime();
            for (long id = 1; id <= rows; id++) {
                insert.setLong(1, id);
                insert.setString(2, "event " + id);
                insert.setLong(3, 2 * id);
                insert.addBatch();
            }
            int[] counts = insert.executeBatch();
            connection.commit();
            long nanos = System.nanoTime() - start;
            Answers.expect(
                    Collections.nCopies(rows, 1), Arrays.stream(counts).boxed().toList());
            return nanos;
        }
    }
}
