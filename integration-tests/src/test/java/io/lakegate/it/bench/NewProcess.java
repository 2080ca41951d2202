package io.lakegate.it.bench;

import java.util.Arrays;
import java.util.Map;

/** Early figures: each round has a gateway and a worker that have answered nothing but one {@code SELECT 1}. */
final class NewProcess implements AutoCloseable {
    static final int OPERATIONS = 100;

    interface Trial {
        double on(Server server) throws Exception;
    }

    private final Stage stage;
    private final OwnLake lake = new OwnLake("{workers: {min: 1}, settings: {lakegate.result_cache: \"off\"}}");

    NewProcess(Stage stage) {
        this.stage = stage;
        lake.server().execute("CREATE SCHEMA " + stage.schema());
    }

    /** For filling the lake, before the first measurement. */
    Server server() {
        return lake.server();
    }

    /** The gateway is stopped while PostgreSQL has its turn, so that Java's compiler cannot slow that. */
    void measure(Report report, String title, String unit, double goal, Trial trial) {
        lake.gateway().stop();
        var rounds = new Rounds<Double>();
        rounds.add(Server.LAKEGATE, () -> {
            lake.gateway().start();
            try {
                lake.server().execute("SELECT 1");
                return trial.on(lake.server());
            } finally {
                lake.gateway().stop();
            }
        });
        rounds.add(Server.POSTGRES, () -> trial.on(stage.postgres()));
        rounds.run(0, stage.rounds(), report);
        Map<String, Spread> times = rounds.spreads(Double::doubleValue);
        report.table(title + ", early", unit, times);
        report.ratio(Goal.atMost(title + ", early, time over PostgreSQL's", goal, "x"), times);
    }

    static double medianMicroseconds(Rounds.Operation operation) throws Exception {
        double[] times = new double[OPERATIONS];
        for (int i = 0; i < times.length; i++) {
            times[i] = Rounds.meanMicroseconds(1, operation).call();
        }
        return Spread.of(Arrays.stream(times)).median();
    }

    @Override
    public void close() {
        lake.close();
    }
}
