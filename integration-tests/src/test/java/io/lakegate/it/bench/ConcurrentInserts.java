package io.lakegate.it.bench;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Many clients, each inserting one row after another in autocommit. Any error fails the contender. */
final class ConcurrentInserts implements Workload {
    private static final int ROUND_MILLIS = 4_000;

    @Override
    public String name() {
        return "autocommit";
    }

    @Override
    public void run(Stage stage, Report report) {
        Duration length = Duration.ofMillis(Math.max(100, stage.scaled(ROUND_MILLIS)));
        for (boolean keyed : List.of(false, true)) {
            var rounds = new Rounds<Events.Inserted>();
            for (Server server : stage.servers()) {
                rounds.add(server.name(), () -> {
                    Events events = Events.create(stage, server, "concurrent", keyed);
                    Events.Inserted inserted = events.insertConcurrently(Long.MAX_VALUE, length);
                    events.expectRows(inserted.rows());
                    return inserted;
                });
            }
            rounds.run(stage.scaled(2), stage.rounds(), report);
            Map<String, Spread> rates = rounds.spreads(inserted -> inserted.rows() / inserted.seconds());
            String title = "Autocommit inserts from %d clients, %s".formatted(Events.CLIENTS, Events.describe(keyed));
            report.table(title, "rows/s", rates);
            report.ratio(Goal.atLeast(title + ", rate over PostgreSQL's", 0.2, "x"), rates);
        }
    }
}
