package io.lakegate.gateway.admin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.CountAtBucket;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The last ten minutes of all tenants' work, so that the status page has charts from the moment that it opens. */
public final class History {
    static final int SAMPLES = 300;
    private static final int STEP_SECONDS = 2;

    /** The step that ended at this time. It has no latency if no statement ended in it. */
    record Sample(
            String time,
            @JsonProperty("statements_per_second") double statements,
            @JsonProperty("errors_per_second") double errors,
            @JsonProperty("rows_per_second") double rows,
            @JsonProperty("mean_ms") @Nullable Double mean,
            @JsonProperty("p95_ms") @Nullable Double p95,
            long waiting) {}

    private final MeterRegistry registry;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private Totals last = new Totals();
    private long lastNanos;

    History(MeterRegistry registry, long nanos) {
        this.registry = registry;
        this.lastNanos = nanos;
    }

    /** It keeps sampling until the timer is shut down. */
    public static History kept(MeterRegistry registry, ScheduledExecutorService timer) {
        History history = new History(registry, System.nanoTime());
        var _ = timer.scheduleWithFixedDelay(
                () -> history.sample(System.nanoTime()), STEP_SECONDS, STEP_SECONDS, TimeUnit.SECONDS);
        return history;
    }

    synchronized void sample(long nanos) {
        Totals now = new Totals();
        registry.forEachMeter(now::add);
        double seconds = (nanos - lastNanos) / 1e9;
        double ended = now.statements - last.statements;
        if (samples.size() == SAMPLES) {
            samples.removeFirst();
        }
        samples.add(new Sample(
                Instant.ofEpochMilli(System.currentTimeMillis()).toString(),
                rounded(ended / seconds),
                rounded((now.errors - last.errors) / seconds),
                rounded((now.rows - last.rows) / seconds),
                ended == 0 ? null : rounded((now.millis - last.millis) / ended),
                ended == 0 ? null : rounded(now.timeOfRank(0.95 * ended, last)),
                now.waiting));
        last = now;
        lastNanos = nanos;
    }

    /** Oldest first. */
    synchronized List<Sample> samples() {
        return List.copyOf(samples);
    }

    private static double rounded(double value) {
        return Math.rint(value * 1e3) / 1e3;
    }

    /** Sums over all tenants, since the start. */
    private static final class Totals {
        private final NavigableMap<Double, Double> endedWithin = new TreeMap<>();
        private double statements;
        private double errors;
        private double millis;
        private double rows;
        private long waiting;

        void add(Meter meter) {
            Meter.Id id = meter.getId();
            switch (meter) {
                case Timer timer
                when id.getName().equals("lakegate.statements") ->
                    add(timer.takeSnapshot(), "error".equals(id.getTag("outcome")));
                case Counter counter when id.getName().equals("lakegate.rows") -> rows += counter.count();
                case Gauge gauge
                when id.getName().equals("lakegate.client.sessions") ->
                    waiting += "waiting".equals(id.getTag("state")) ? (long) gauge.value() : 0;
                default -> {}
            }
        }

        private void add(HistogramSnapshot times, boolean failed) {
            statements += (double) times.count();
            errors += failed ? (double) times.count() : 0;
            millis += times.total(MILLISECONDS);
            for (CountAtBucket bucket : times.histogramCounts()) {
                endedWithin.merge(bucket.bucket(MILLISECONDS), bucket.count(), Double::sum);
            }
        }

        /** Estimates as Prometheus does: evenly within a bucket, and no higher than the last bound. */
        double timeOfRank(double rank, Totals before) {
            double lower = 0;
            double below = 0;
            for (Map.Entry<Double, Double> bucket : endedWithin.entrySet()) {
                double count = bucket.getValue() - before.endedWithin.getOrDefault(bucket.getKey(), 0.0);
                if (count >= rank) {
                    return lower + (bucket.getKey() - lower) * (rank - below) / (count - below);
                }
                lower = bucket.getKey();
                below = count;
            }
            return lower;
        }
    }
}
