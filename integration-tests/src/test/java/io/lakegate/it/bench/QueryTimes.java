package io.lakegate.it.bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Times queries on Lakegate and on others, and prints a row of a table for each. */
final class QueryTimes {
    private final Stage stage;
    private final Report report;
    private final List<String> others;
    private final Map<String, List<Double>> ratios = new HashMap<>();

    QueryTimes(Stage stage, Report report, String title, String... others) {
        this.stage = stage;
        this.report = report;
        this.others = List.of(others);
        List<String> columns = new ArrayList<>(List.of("", "Lakegate, median ms"));
        for (String other : others) {
            columns.addAll(List.of(other + ", median ms", "Ratio"));
            ratios.put(other, new ArrayList<>());
        }
        report.heading(title);
        report.header(columns.toArray(String[]::new));
    }

    /** Takes Lakegate's run of the query, and then those of the others. Each checks its own answer. */
    void time(String name, int warmUpRounds, int measuredRounds, Rounds.Operation... runs) {
        var rounds = new Rounds<Double>();
        for (int i = 0; i < runs.length; i++) {
            rounds.add(
                    (i == 0 ? Server.LAKEGATE : others.get(i - 1)) + ", at " + name + ",",
                    Rounds.meanMicroseconds(1, runs[i]));
        }
        rounds.run(stage.scaled(warmUpRounds), measuredRounds, report);
        List<Spread> times = List.copyOf(rounds.spreads(micros -> micros / 1000).values());
        if (times.size() < runs.length) {
            return;
        }
        double[] figures = new double[2 * runs.length - 1];
        figures[0] = times.getFirst().median();
        for (int i = 1; i < runs.length; i++) {
            figures[2 * i - 1] = times.get(i).median();
            figures[2 * i] = figures[0] / times.get(i).median();
            ratios.get(others.get(i - 1)).add(figures[2 * i]);
        }
        report.row(name.replace("|", "\\|"), figures);
    }

    /** Of Lakegate's times over this contender's. */
    double mean(String other) {
        return geometricMean(ratios.get(other));
    }

    double worst(String other) {
        return ratios.get(other).stream().max(Double::compare).orElse(Double.NaN);
    }

    /** Of one contender's times over another's. */
    double worst(String one, String other) {
        return IntStream.range(0, ratios.get(one).size())
                .mapToDouble(i -> ratios.get(other).get(i) / ratios.get(one).get(i))
                .max()
                .orElse(Double.NaN);
    }

    long slowerThan(String other) {
        return ratios.get(other).stream().filter(ratio -> ratio > 1).count();
    }

    static double geometricMean(List<Double> ratios) {
        return Math.exp(ratios.stream().mapToDouble(Math::log).average().orElse(Double.NaN));
    }
}
