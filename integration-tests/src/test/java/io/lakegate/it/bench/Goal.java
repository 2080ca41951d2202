package io.lakegate.it.bench;

/** A bound that one of Lakegate's figures should keep. */
record Goal(String measure, boolean isFloor, double bound, String unit) {
    static Goal atLeast(String measure, double bound, String unit) {
        return new Goal(measure, true, bound, unit);
    }

    static Goal atMost(String measure, double bound, String unit) {
        return new Goal(measure, false, bound, unit);
    }

    boolean isMetBy(double figure) {
        return isFloor ? figure >= bound : figure <= bound;
    }
}
