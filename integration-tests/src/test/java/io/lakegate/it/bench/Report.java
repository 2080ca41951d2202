package io.lakegate.it.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints each workload's figures as they come, and the goals at the end, as Markdown. */
final class Report {
    private final List<String> goals = new ArrayList<>();
    private final Map<Goal, Double> ratios = new LinkedHashMap<>();
    private boolean hasFailures;

    void heading(String text) {
        System.out.println("\n" + text + "\n");
    }

    void header(String... columns) {
        System.out.println("| " + String.join(" | ", columns) + " |\n|---|" + "--:|".repeat(columns.length - 1));
    }

    void row(String name, double... figures) {
        var line = new StringBuilder("| " + name + " |");
        for (double figure : figures) {
            line.append(format(" %.2f |", figure));
        }
        System.out.println(line);
    }

    void table(String title, String unit, Map<String, Spread> figures) {
        heading(title);
        header("", "Median, " + unit, "Least", "Most", "Over PostgreSQL's");
        figures.forEach((contender, spread) ->
                row(contender, spread.median(), spread.least(), spread.most(), ratio(figures, contender)));
    }

    /** Holds Lakegate's median, over PostgreSQL's, against a goal. */
    void ratio(Goal goal, Map<String, Spread> figures) {
        if (figures.containsKey(Server.LAKEGATE) && figures.containsKey(Server.POSTGRES)) {
            figure(goal, ratio(figures, Server.LAKEGATE));
        }
    }

    /** Holds Lakegate's median against a goal. */
    void median(Goal goal, Map<String, Spread> figures) {
        if (figures.containsKey(Server.LAKEGATE)) {
            figure(goal, figures.get(Server.LAKEGATE).median());
        }
    }

    /** Prints the figures, and holds Lakegate's median over another contender's against a goal. */
    void beside(Goal goal, String unit, Map<String, Spread> figures, String other) {
        heading(goal.measure());
        header("", "Median, " + unit, "Least", "Most");
        figures.forEach((contender, spread) -> row(contender, spread.median(), spread.least(), spread.most()));
        if (figures.containsKey(Server.LAKEGATE) && figures.containsKey(other)) {
            figure(
                    goal,
                    figures.get(Server.LAKEGATE).median() / figures.get(other).median());
        }
    }

    void figure(Goal goal, double figure) {
        if (goal.unit().equals("x")) {
            ratios.put(goal, figure);
        }
        goals.add(format(
                "| %s | %.2f%s | %s %.2f%s | %s |",
                goal.measure(),
                figure,
                goal.unit(),
                goal.isFloor() ? "at least" : "at most",
                goal.bound(),
                goal.unit(),
                goal.isMetBy(figure) ? "met" : "MISSED"));
    }

    void failure(String contender, Throwable cause) {
        hasFailures = true;
        System.out.println("\n" + contender + " FAILED: " + cause);
    }

    Map<Goal, Double> ratios() {
        return ratios;
    }

    boolean hasFailures() {
        return hasFailures;
    }

    void summary() {
        System.out.println("\n| Measure | Lakegate | Goal | |\n|---|--:|---|---|");
        goals.forEach(System.out::println);
    }

    private static double ratio(Map<String, Spread> figures, String contender) {
        Spread postgres = figures.get(Server.POSTGRES);
        return postgres == null ? Double.NaN : figures.get(contender).median() / postgres.median();
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
