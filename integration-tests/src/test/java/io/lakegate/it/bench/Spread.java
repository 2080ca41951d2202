package io.lakegate.it.bench;

import java.util.stream.DoubleStream;

/** One figure over the measured rounds. */
record Spread(double median, double least, double most) {
    static Spread of(DoubleStream figures) {
        double[] sorted = figures.sorted().toArray();
        int last = sorted.length - 1;
        return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
    }
}
