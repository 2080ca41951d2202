package io.lakegate.protocol.value.input;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.concurrent.atomic.AtomicLong;

/** The clock, for reading values such as 'today'. It counts its uses, which shows that an answer may depend on it. */
public final class Present {
    private static final AtomicLong USES = new AtomicLong();

    private Present() {}

    public static Instant now() {
        USES.incrementAndGet();
        return Instant.now();
    }

    public static LocalDate today(ZoneId zone) {
        return LocalDate.ofInstant(now(), zone);
    }

    public static long uses() {
        return USES.get();
    }
}
