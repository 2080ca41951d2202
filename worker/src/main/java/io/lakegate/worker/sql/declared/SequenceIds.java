package io.lakegate.worker.sql.declared;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * New ids for sequences and series, and OIDs for uncommitted relations. A statement that is run again for a savepoint
 * gets the same. So a sequence counts on, and the write set still knows its tables.
 */
public final class SequenceIds {
    private static final ScopedValue<SequenceIds> RUNNING = ScopedValue.newInstance();

    private final UUID seed = UUID.randomUUID();

    private final Map<String, Long> oids = new HashMap<>();
    private final Map<String, Integer> uses = new HashMap<>();

    /** A statement may make several relations of one name, one after another. */
    public static long oid(String relation, LongSupplier fresh) {
        if (!RUNNING.isBound()) {
            return fresh.getAsLong();
        }
        SequenceIds ids = RUNNING.get();
        return ids.oids.computeIfAbsent(
                ids.uses.merge(relation, 1, Integer::sum) + " " + relation, _ -> fresh.getAsLong());
    }

    public <T> T during(Supplier<T> statement) {
        uses.clear();
        return ScopedValue.where(RUNNING, this).call(statement::get);
    }

    /** @param purpose tells apart the ids of one statement */
    public static UUID next(String purpose) {
        return RUNNING.isBound()
                ? UUID.nameUUIDFromBytes((RUNNING.get().seed + purpose).getBytes(UTF_8))
                : UUID.randomUUID();
    }
}
