package io.lakegate.it.bench;

import java.util.Locale;
import java.util.Map;

/** A run's ratios as an SVG picture: a bar for each, and a mark at its goal. */
final class Chart {
    private static final int LABELS = 610;
    private static final int ROW = 22;
    private static final int TOP = 56;
    private static final int DECADE = 110;
    private static final int WIDTH = LABELS + 4 * DECADE + 20;

    private Chart() {}

    static String of(Map<Goal, Double> ratios) {
        int bottom = TOP + ROW * ratios.size();
        var svg = new StringBuilder(format("""
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="10.5">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="12" y="22" font-size="14">Each bar is a ratio from one run, on a log scale. The black mark is its \
                goal: blue bars meet it, and orange ones miss it.</text>
                """, WIDTH, bottom + 12));
        for (String tick : new String[] {"0.1", "1", "10", "100"}) {
            svg.append(format("""
                    <path d="M%1$.0f %2$dV%3$d" stroke="#ccc"/><text x="%1$.0f" y="%4$d" text-anchor="middle">%5$sx</text>
                    """, x(Double.parseDouble(tick)), TOP, bottom, TOP - 6, tick));
        }
        int y = TOP;
        for (var entry : ratios.entrySet()) {
            Goal goal = entry.getKey();
            double ratio = entry.getValue();
            svg.append(format(
                    """
                    <text x="%d" y="%d" text-anchor="end">%s: <tspan font-weight="bold">%.2fx</tspan></text>\
                    <path d="M%.0f %dH%.0f" stroke="%s" stroke-width="12"/><path d="M%.0f %dv18" stroke="#000" stroke-width="2"/>
                    """,
                    LABELS - 10,
                    y + 15,
                    goal.measure(),
                    ratio,
                    x(1),
                    y + 11,
                    x(ratio),
                    goal.isMetBy(ratio) ? "#2b6cb0" : "#dd6b20",
                    x(goal.bound()),
                    y + 2));
            y += ROW;
        }
        return svg.append("</svg>\n").toString();
    }

    private static double x(double ratio) {
        return LABELS + DECADE * Math.clamp(Math.log10(ratio) + 1.3, 0, 4);
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
