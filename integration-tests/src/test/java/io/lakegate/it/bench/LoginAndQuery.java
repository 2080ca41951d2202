package io.lakegate.it.bench;

import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.WireClient;
import java.util.Map;

/** A short-lived client, with a worker already running: connect, log in, run {@code SELECT 1}, leave. */
final class LoginAndQuery implements Workload {
    private static final int WARM_UP_ROUNDS = 40;
    private static final int REPEATS = 100;

    @Override
    public String name() {
        return "login";
    }

    @Override
    public void run(Stage stage, Report report) {
        var rounds = new Rounds<Double>();
        for (Server server : stage.servers()) {
            rounds.add(server.name(), Rounds.meanMicroseconds(REPEATS, () -> visit(server)));
        }
        rounds.run(WARM_UP_ROUNDS, stage.rounds(), report);
        Map<String, Spread> times = rounds.spreads(microseconds -> microseconds / 1e3);
        report.table("Log in and run one query", "ms", times);
        report.ratio(Goal.atMost("Log in and run one query, time over PostgreSQL's", 1, "x"), times);
        try (var early = new NewProcess(stage)) {
            early.measure(
                    report,
                    "Log in and run one query",
                    "ms",
                    1,
                    server -> NewProcess.medianMicroseconds(() -> visit(server)) / 1e3);
        }
    }

    private static void visit(Server server) {
        try (WireClient client = server.connect()) {
            Answers.expect("1", client.query("SELECT 1").value());
            client.send(Frontend.terminate());
        }
    }
}
