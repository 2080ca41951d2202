package io.lakegate.it.generated;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/**
 * The seeds of a generator's rounds. A round depends on its seed alone, so {@code -Dlakegate.fuzz.seed=n} repeats the
 * one that failed. With {@code -Dlakegate.fuzz.seconds=n}, rounds follow each other for that long, from a new seed
 * unless one is given.
 */
final class Seeds {
    private Seeds() {}

    /** With neither property, the seeds from 1 to {@code quickRounds}. */
    static Iterable<Long> of(String generator, int quickRounds) {
        Long given = Long.getLong("lakegate.fuzz.seed");
        int seconds = Integer.getInteger("lakegate.fuzz.seconds", 0);
        if (seconds == 0) {
            return given == null
                    ? LongStream.rangeClosed(1, quickRounds).boxed().toList()
                    : LongStream.of(given).boxed().toList();
        }
        long first = given == null ? ThreadLocalRandom.current().nextLong(1_000_000, 1_000_000_000_000L) : given;
        System.out.printf("%s runs for %d s from seed %d%n", generator, seconds, first);
        Instant end = Instant.now().plus(Duration.ofSeconds(seconds));
        return () -> LongStream.iterate(
                        first, seed -> seed == first || Instant.now().isBefore(end), seed -> seed + 1)
                .iterator();
    }

    /** For a failure's message. */
    static String howToRepeat(String generator, long seed) {
        return "bin/test %s -Dlakegate.fuzz.seed=%d".formatted(generator, seed);
    }
}
