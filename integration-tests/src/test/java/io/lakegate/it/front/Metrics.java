package io.lakegate.it.front;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Gateway;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Watches a gateway through its metrics. */
final class Metrics {
    private Metrics() {}

    /** The sum of the series whose lines start like this. */
    static double value(Gateway gateway, String series) {
        return gateway.adminGet("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    static void awaitSessions(Gateway gateway, String state, int count) {
        eventually(() -> value(gateway, "lakegate_client_sessions{state=\"" + state + "\"") == count);
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(25))
                .until(condition);
    }
}
