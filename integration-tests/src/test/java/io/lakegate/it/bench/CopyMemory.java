package io.lakegate.it.bench;

import io.lakegate.it.harness.Gateway;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** Whether memory grows with the size of a COPY's input. */
final class CopyMemory implements Workload {
    private static final int FACTOR = 10;

    /** The peak depends on how the batch being written overlaps the next. Holding the input would multiply it. */
    private static final double NO_GROWTH = 1.25;

    @Override
    public String name() {
        return "copy-memory";
    }

    @Override
    public void run(Stage stage, Report report) throws IOException, SQLException {
        // New processes, or what earlier workloads left resident would hide any growth.
        stage.gateway().restart();
        peakMegabytes(stage, 1);
        double[] small = peakMegabytes(stage, 1);
        double[] large = peakMegabytes(stage, FACTOR);

        report.heading("Peak resident memory during a COPY");
        report.header("", stage.scaled(CopyLoad.ROWS) + " rows, MB", FACTOR + " times, MB");
        List<String> names = List.of("Gateway", "Worker");
        for (int index = 0; index < names.size(); index++) {
            report.row(names.get(index), small[index], large[index]);
            String measure = "%s memory for %dx the COPY input, over that for 1x".formatted(names.get(index), FACTOR);
            report.figure(Goal.atMost(measure, NO_GROWTH, "x"), large[index] / small[index]);
        }
    }

    private static double[] peakMegabytes(Stage stage, int times) throws IOException, SQLException {
        int rows = stage.scaled(CopyLoad.ROWS);
        Path csv = stage.data().csvOfFirst(rows, "lineitem");
        String table = stage.emptyTable(stage.lakegate(), "copied", stage.data().columns("lineitem"));
        Gateway gateway = stage.gateway();
        try (var gatewayPeak = new PeakMemory(gateway.process());
                var workerPeak = new PeakMemory(gateway.workers().getFirst())) {
            Answers.expect((long) rows * times, stage.lakegate().copy(table, csv, times));
            double[] peaks = {gatewayPeak.megabytes(), workerPeak.megabytes()};
            Answers.expect("" + (long) rows * times, stage.lakegate().row("SELECT count(*) FROM " + table));
            return peaks;
        }
    }
}
