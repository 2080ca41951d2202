package io.lakegate.gateway.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LastCheckpointTest {
    private static final Instant NOW = Instant.parse("2026-01-31T12:00:00Z");
    private static final Duration DAY = Duration.ofDays(1);

    @Test
    void retriesBackOffToAnHour() {
        assertThat(Stream.iterate(LastCheckpoint.success(NOW), last -> last.failure(NOW, "no"))
                        .limit(100)
                        .map(last -> last.remaining(DAY, NOW).toSeconds())
                        .distinct())
                .containsExactly(86_400L, 15L, 30L, 60L, 120L, 240L, 480L, 960L, 1920L, 3600L);
    }

    @Test
    void aRecordFromAWrongClockDoesNotStopUpkeep() {
        assertThat(LastCheckpoint.success(NOW.plus(DAY.multipliedBy(365))).remaining(DAY, NOW))
                .isZero();
    }
}
