package io.lakegate.it.bench;

import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** Whether the files of many small commits slow reading down. Nothing waits for merges to catch up. */
final class ReadAfterInserts implements Workload {
    private static final int CLIENTS = 32;
    private static final int ROWS = 100_000;
    private static final int READS = 10;
    private static final Duration LONGEST_FILLING = Duration.ofMinutes(10);
    private static final String ONE_BY_ONE = "Inserted one by one";
    private static final String AT_ONCE = "Loaded at once";

    @Override
    public String name() {
        return "read-after-inserts";
    }

    @Override
    public void run(Stage stage, Report report) throws InterruptedException, ExecutionException {
        Events trickled = Events.create(stage, stage.lakegate(), "trickled", false);
        Events loaded = Events.create(stage, stage.lakegate(), "loaded", false);
        long rows = trickled.insertConcurrently(CLIENTS, stage.scaled(ROWS), LONGEST_FILLING)
                .rows();
        loaded.loadAtOnce(rows);

        var rounds = new Rounds<Double>();
        try (WireClient client = stage.lakegate().connect()) {
            Map.of(ONE_BY_ONE, trickled, AT_ONCE, loaded)
                    .forEach((name, events) -> rounds.add(
                            name,
                            Rounds.meanMicroseconds(
                                    READS,
                                    () -> Answers.expect(
                                            List.of(Events.digest(rows)),
                                            client.query(events.digestQuery()).lines()))));
            rounds.run(1, stage.rounds(), report);
        }
        Map<String, Spread> times = rounds.spreads(micros -> micros / 1e3);
        report.heading("Reading %d rows in Lakegate".formatted(rows));
        report.header("", "Median, ms", "Least", "Most");
        times.forEach((name, spread) -> report.row(name, spread.median(), spread.least(), spread.most()));
        if (times.size() == 2) {
            report.figure(
                    Goal.atMost("Read after autocommit inserts, time over that after one load", 3, "x"),
                    times.get(ONE_BY_ONE).median() / times.get(AT_ONCE).median());
        }
    }
}
