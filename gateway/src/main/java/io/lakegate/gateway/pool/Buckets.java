package io.lakegate.gateway.pool;

import java.time.Duration;
import java.util.stream.LongStream;

/** The bounds of every histogram of times. They are few, because each tenant has several. */
public final class Buckets {
    private Buckets() {}

    public static Duration[] seconds() {
        return LongStream.of(1, 5, 25, 100, 250, 1_000, 2_500, 10_000, 60_000)
                .mapToObj(Duration::ofMillis)
                .toArray(Duration[]::new);
    }
}
