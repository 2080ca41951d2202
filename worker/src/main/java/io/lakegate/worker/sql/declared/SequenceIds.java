package io.lakegate.worker.sql.declared;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.function.Supplier;

/** New ids for sequences and series. A statement that is run again for a savepoint gets the same, and so counts on. */
public final class SequenceIds {
    private static final ScopedValue<SequenceIds> RUNNING = ScopedValue.newInstance();

    private final UUID seed = UUID.randomUUID();

    public <T> T during(Supplier<T> statement) {
        return ScopedValue.where(RUNNING, this).call(statement::get);
    }

    /** @param purpose tells apart the ids of one statement */
    public static UUID next(String purpose) {
        return RUNNING.isBound()
                ? UUID.nameUUIDFromBytes((RUNNING.get().seed + purpose).getBytes(UTF_8))
                : UUID.randomUUID();
    }
}
