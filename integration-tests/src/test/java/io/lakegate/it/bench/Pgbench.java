package io.lakegate.it.bench;

import io.lakegate.it.harness.Command;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** pgbench's default script from eight clients, four on each of two workers. No transaction is tried twice. */
record Pgbench(int scale) implements Workload {
    private static final int CLIENTS = 8;
    private static final int ROUND_SECONDS = 5;
    private static final Duration LIMIT = Duration.ofMinutes(1);
    private static final String BOOKS = """
            SELECT count(*), sum(delta) = (SELECT sum(abalance) FROM pgbench_accounts)
                AND sum(delta) = (SELECT sum(tbalance) FROM pgbench_tellers)
                AND sum(delta) = (SELECT sum(bbalance) FROM pgbench_branches)
            FROM pgbench_history""";

    @Override
    public String name() {
        return "pgbench-" + scale;
    }

    @Override
    public void run(Stage stage, Report report) {
        String tenant = "{catalog: %s, workers: {min: 2, max: 2, sessions: %d}}"
                .formatted(stage.freshDatabase().catalogYaml(), CLIENTS / 2);
        try (var lake = new OwnLake(tenant)) {
            var rounds = new Rounds<Writers>();
            for (Server server : List.of(lake.server(), new Server(Server.POSTGRES, stage.freshDatabase(), false))) {
                var history = new AtomicLong(-1);
                rounds.add(server.name(), () -> round(server, stage.scaled(ROUND_SECONDS), history));
            }
            rounds.run(stage.scaled(2), stage.rounds(), report);
            String title = "pgbench at scale %d on two workers".formatted(scale);
            Map<String, Spread> rates = Writers.report(report, title, rounds);
            if (scale > 1) {
                report.median(Goal.atLeast(title + ", commits a second", 50, ""), rates);
            }
        }
    }

    /** The history counts the commits of all rounds, and is negative until the tables are made. */
    private Writers round(Server server, int seconds, AtomicLong history) {
        if (history.compareAndSet(-1, 0)) {
            pgbench(server, "--initialize", "--quiet", "--scale=" + scale);
        }
        String output = pgbench(server, "--no-vacuum", "--client=" + CLIENTS, "--time=" + seconds);
        double committed = figure(output, "actually processed: ");
        Answers.expect(history.addAndGet((long) committed) + "|t", server.row(BOOKS));
        return new Writers(committed, figure(output, "failed transactions: "), committed / figure(output, "tps = "));
    }

    private static String pgbench(Server server, String... arguments) {
        return Command.of("pgbench")
                .arguments(arguments)
                .env(server.endpoint().environment())
                .env("PGSSLMODE", "disable")
                .timeout(LIMIT)
                .run()
                .succeeded()
                .out();
    }

    private static double figure(String output, String label) {
        Matcher figure = Pattern.compile(label + "([\\d.]+)").matcher(output);
        if (!figure.find()) {
            throw new AssertionError("pgbench did not print \"%s\":%n%s".formatted(label, output));
        }
        return Double.parseDouble(figure.group(1));
    }
}
