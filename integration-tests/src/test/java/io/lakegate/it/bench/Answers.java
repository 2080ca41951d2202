package io.lakegate.it.bench;

import java.util.List;

/** A fast wrong answer is not a result. */
final class Answers {
    private Answers() {}

    static void expect(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError("wrong answer: %s instead of %s".formatted(actual, expected));
        }
    }

    /** DuckDB divides and averages in floats, and a sum of floats depends on its order, so numbers need agree only to nine digits. */
    static void expectRows(List<String> expected, List<String> actual) {
        expect(expected.size(), actual.size());
        for (int row = 0; row < expected.size(); row++) {
            if (expected.get(row).equals(actual.get(row))) {
                continue;
            }
            String[] wanted = expected.get(row).split("\\|", -1);
            String[] given = actual.get(row).split("\\|", -1);
            expect(wanted.length, given.length);
            for (int i = 0; i < wanted.length; i++) {
                if (!near(wanted[i], given[i])) {
                    expect(wanted[i], given[i]);
                }
            }
        }
    }

    private static boolean near(String wanted, String given) {
        try {
            double number = Double.parseDouble(wanted);
            return Math.abs(Double.parseDouble(given) - number) <= Math.abs(number) * 1e-9;
        } catch (NumberFormatException _) {
            return false;
        }
    }
}
