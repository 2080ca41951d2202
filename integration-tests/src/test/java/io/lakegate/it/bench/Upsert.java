package io.lakegate.it.bench;

import io.lakegate.it.harness.WireClient;
import java.util.List;
import java.util.Map;

/** One INSERT ... ON CONFLICT into a large keyed table. Half its rows are new, and the rest lie all over the table. */
final class Upsert implements Workload {
    private static final int TABLE_ROWS = 1_000_000;
    private static final int UPDATED_ROWS = 5_000;

    @Override
    public String name() {
        return "upsert";
    }

    @Override
    public void run(Stage stage, Report report) {
        long size = stage.scaled(TABLE_ROWS);
        long half = stage.scaled(UPDATED_ROWS);
        var rounds = new Rounds<Double>();
        for (Server server : stage.servers()) {
            rounds.add(server.name(), () -> upsert(Events.create(stage, server, "upserted", true), size, half));
        }
        rounds.run(stage.scaled(2), stage.rounds(), report);
        Map<String, Spread> times = rounds.spreads(millis -> millis);
        report.table("Upsert of %d rows into %d keyed rows".formatted(2 * half, size), "ms", times);
        report.ratio(Goal.atMost("Upsert, time over PostgreSQL's", 3, "x"), times);
    }

    private static double upsert(Events events, long size, long half) {
        events.loadAtOnce(size);
        try (WireClient client = events.server().connect()) {
            long start = System.nanoTime();
            List<String> tags = client.query("""
                            INSERT INTO %1$s
                            SELECT CASE WHEN n <= %2$d THEN n * %3$d ELSE %4$d + n END, 'changed', 0
                            FROM generate_series(1::bigint, 2 * %2$d) n
                            ON CONFLICT (id) DO UPDATE SET name = excluded.name, amount = excluded.amount""".formatted(events.table(), half, size / half, size))
                    .succeeded()
                    .tags();
            double millis = (System.nanoTime() - start) / 1e6;
            Answers.expect(List.of("INSERT 0 " + 2 * half), tags);
            Answers.expect(
                    "%1$d|%1$d|%2$d".formatted(size + half, 2 * half),
                    events.server()
                            .row("SELECT count(*), count(DISTINCT id), count(*) FILTER (WHERE name = 'changed') FROM "
                                    + events.table()));
            return millis;
        }
    }
}
