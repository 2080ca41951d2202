package io.lakegate.gateway.upkeep;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a lake's scheduled CHECKPOINT last went.
 *
 * @param attempted when the last run ended, or else when the lake was first seen
 * @param succeeded null if no run has
 * @param failures how many runs have failed since the last success
 * @param error the last failure's message, or empty after a success
 */
public record LastCheckpoint(Instant attempted, @Nullable Instant succeeded, int failures, String error) {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(15);
    private static final Duration LONGEST_RETRY = Duration.ofHours(1);

    static LastCheckpoint firstSeen(Instant now) {
        return new LastCheckpoint(now, null, 0, "");
    }

    static LastCheckpoint success(Instant now) {
        return new LastCheckpoint(now, now, 0, "");
    }

    LastCheckpoint failure(Instant now, String message) {
        return new LastCheckpoint(now, succeeded, failures + 1, message);
    }

    /** How long until the next run; zero if it is due. */
    Duration remaining(Duration interval, Instant now) {
        Duration wait = interval;
        if (failures > 0) {
            long doubled = FIRST_RETRY.toMillis() << Math.min(failures - 1, 20);
            wait = Duration.ofMillis(Math.min(doubled, Math.min(LONGEST_RETRY.toMillis(), interval.toMillis())));
        }
        Duration left = Duration.between(now, attempted.plus(wait));
        // A record from far in the future was written by a wrong clock, and must not stop upkeep until then.
        return left.isNegative() || left.compareTo(wait.plusHours(1)) > 0 ? Duration.ZERO : left;
    }
}
