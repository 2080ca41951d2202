package io.lakegate.it.bench;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Many clients, each inserting one row after another in autocommit. Any error fails the contender. */
final class ConcurrentInserts implements Workload {
    private static final int ROUND_MILLIS = 4_000;
    private static final int LEAST_CLIENTS = 4;

    @Override
    public String name() {
        return "autocommit";
    }

    @Override
    public void run(Stage stage, Report report) {
        for (boolean keyed : List.of(false, true)) {
            measure(stage, report, keyed, 32, 0.2);
            measure(stage, report, keyed, Stage.MOST_CLIENTS, 1);
        }
    }

    private static void measure(Stage stage, Report report, boolean keyed, int fullCount, double goal) {
        int clients = Math.max(LEAST_CLIENTS, stage.scaled(fullCount));
        Duration length = Duration.ofMillis(Math.max(100, stage.scaled(ROUND_MILLIS)));
        var rounds = new Rounds<Events.Inserted>();
        for (Server server : stage.servers()) {
            rounds.add(server.name(), () -> {
                Events events = Events.create(stage, server, "concurrent", keyed);
                Events.Inserted inserted = events.insertConcurrently(clients, Long.MAX_VALUE, length);
                events.expectRows(inserted.rows());
                return inserted;
            });
        }
        rounds.run(stage.scaled(3), stage.rounds(), report);
        Map<String, Spread> rates = rounds.spreads(inserted -> inserted.rows() / inserted.seconds());
        String title = "Autocommit inserts from %d clients, %s".formatted(clients, Events.describe(keyed));
        report.table(title, "rows/s", rates);
        report.ratio(Goal.atLeast(title + ", rate over PostgreSQL's", goal, "x"), rates);
    }
}
