package io.lakegate.it.bench;

import io.lakegate.it.bench.RowScanner.Scan;
import io.lakegate.it.harness.Gateway;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/** Whether memory grows with the size of a result that the client takes at half the speed Lakegate can send it. */
final class SlowClientMemory implements Workload {
    private static final int FACTOR = 10;

    /** Resident memory drifts by a few percent under a steady load. Buffering the result would multiply it. */
    private static final double NO_GROWTH = 1.05;

    @Override
    public String name() {
        return "slow-client";
    }

    @Override
    public void run(Stage stage, Report report) throws IOException, SQLException {
        String once = "SELECT * FROM " + stage.table("lineitem");
        String manyTimes = String.join(" UNION ALL ", Collections.nCopies(FACTOR, once));
        RowScanner.Size size = RowScanner.scan(stage.postgres(), once).size();

        // New processes, or what the loading left resident would hide any growth.
        stage.gateway().restart();
        RowScanner.scan(stage.lakegate(), once);
        Scan fullSpeed = RowScanner.scan(stage.lakegate(), once);
        double pace = size.bytes() / fullSpeed.seconds() / 2;
        double[] small = peakMegabytes(stage, once, pace, size);
        double[] large = peakMegabytes(stage, manyTimes, pace, size.times(FACTOR));

        report.heading("Peak resident memory while a client reads at %.0f MB/s".formatted(pace / (1 << 20)));
        report.header("", "lineitem once, MB", FACTOR + " times, MB");
        List<String> names = List.of("Gateway", "Worker");
        for (int index = 0; index < names.size(); index++) {
            report.row(names.get(index), small[index], large[index]);
            String measure = "%s memory for %dx the result, over that for 1x".formatted(names.get(index), FACTOR);
            report.figure(Goal.atMost(measure, NO_GROWTH, "x"), large[index] / small[index]);
        }
    }

    private static double[] peakMegabytes(Stage stage, String query, double pace, RowScanner.Size expected)
            throws IOException {
        Gateway gateway = stage.gateway();
        try (var gatewayPeak = new PeakMemory(gateway.process());
                var workerPeak = new PeakMemory(gateway.workers().getFirst())) {
            Answers.expect(
                    expected,
                    RowScanner.scanSlowly(stage.lakegate(), query, pace).size());
            return new double[] {gatewayPeak.megabytes(), workerPeak.megabytes()};
        }
    }
}
