package io.lakegate.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.gateway.admin.History.Sample;
import io.lakegate.gateway.pool.Buckets;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private static final long SECOND = 1_000_000_000;

    private final MeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final History history = new History(registry, 0);

    private void ended(String tenant, String outcome, int count, int millis) {
        Timer timer = Timer.builder("lakegate.statements")
                .tags("tenant", tenant, "outcome", outcome)
                .serviceLevelObjectives(Buckets.seconds())
                .register(registry);
        for (int i = 0; i < count; i++) {
            timer.record(Duration.ofMillis(millis));
        }
    }

    @Test
    void sampleHoldsOnlyItsOwnStepOfAllTenants() {
        ended("a", "ok", 1, 90_000);
        history.sample(SECOND);
        ended("a", "ok", 90, 2);
        ended("b", "error", 10, 52);
        registry.counter("lakegate.rows", "tenant", "a").increment(30);
        history.sample(3 * SECOND);
        history.sample(5 * SECOND);

        assertThat(history.samples())
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("time")
                .containsExactly(
                        new Sample("", 1, 0, 0, 90_000.0, 60_000.0, 0),
                        new Sample("", 50, 5, 15, 7.0, 62.5, 0),
                        new Sample("", 0, 0, 0, null, null, 0));
    }

    @Test
    void oldSamplesAreDropped() {
        for (int step = 1; step <= History.SAMPLES + 5; step++) {
            history.sample(step * SECOND);
        }

        assertThat(history.samples()).hasSize(History.SAMPLES);
    }
}
