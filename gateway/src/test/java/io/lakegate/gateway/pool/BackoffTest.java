package io.lakegate.gateway.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private final Backoff backoff = new Backoff();

    private Duration waitAfterFailures(int failures, boolean isClientWaiting) {
        for (int i = 0; i < failures; i++) {
            backoff.failed(0);
        }
        return Duration.ofNanos(backoff.remainingNanos(0, isClientWaiting));
    }

    @Test
    void waitDoublesWithEachFailureUpToALimit() {
        assertThat(waitAfterFailures(0, false)).isZero();
        assertThat(waitAfterFailures(1, false)).hasMillis(100);
        assertThat(waitAfterFailures(2, false)).hasMillis(400);
        assertThat(waitAfterFailures(100, false)).hasSeconds(30);
    }

    @Test
    void waitingClientShortensTheWait() {
        assertThat(waitAfterFailures(100, true)).hasSeconds(2);
    }

    @Test
    void waitCountsFromTheLastFailureAndEndsWithAReset() {
        backoff.failed(-50);
        assertThat(backoff.remainingNanos(Duration.ofMillis(100).toNanos() - 51, false))
                .isOne();
        backoff.reset();
        assertThat(backoff.remainingNanos(-50, false)).isZero();
    }
}
