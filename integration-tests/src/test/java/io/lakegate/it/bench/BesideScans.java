package io.lakegate.it.bench;

import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.WireClient;
import java.util.Arrays;

/** What a short query's slowest runs take while another client of the same tenant keeps every core busy. */
final class BesideScans implements Workload {
    private static final int REPEATS = 200;
    private static final String ALONE = "Lakegate, alone";

    @Override
    public String name() {
        return "beside-scans";
    }

    @Override
    public void run(Stage stage, Report report) throws Exception {
        String quick = "SELECT n_name FROM %s WHERE n_nationkey = 7".formatted(stage.lakeTable("nation"));
        String scan =
                "SELECT max(hash(l_comment, i)) FROM %s, range(1000000000) t(i)".formatted(stage.lakeTable("lineitem"));
        var rounds = new Rounds<Double>();
        try (WireClient client = stage.lakegate().connect();
                WireClient scanner = stage.lakegate().connect()) {
            rounds.add(ALONE, () -> slowest(client, quick));
            rounds.add(Server.LAKEGATE, () -> {
                scanner.send(Frontend.query(scan));
                double millis = slowest(client, quick);
                scanner.cancel();
                Answers.expect("57014", scanner.readUntilReady().error().sqlState());
                return millis;
            });
            rounds.run(1, stage.rounds(), report);
        }
        report.beside(
                Goal.atMost("A short query beside a scan, 99th percentile over that alone", 5, "x"),
                "ms",
                rounds.spreads(Double::doubleValue),
                ALONE);
    }

    private static double slowest(WireClient client, String query) {
        double[] millis = new double[REPEATS];
        for (int i = 0; i < REPEATS; i++) {
            long start = System.nanoTime();
            Answers.expect("GERMANY", client.query(query).value());
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        Arrays.sort(millis);
        return millis[REPEATS * 99 / 100 - 1];
    }
}
