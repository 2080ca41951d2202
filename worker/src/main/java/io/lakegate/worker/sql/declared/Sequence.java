package io.lakegate.worker.sql.declared;

import org.jspecify.annotations.Nullable;

/**
 * The options of a sequence.
 *
 * @param id names its counter, and stays the same when the sequence is renamed
 * @param type smallint, integer or bigint
 */
public record Sequence(
        String id,
        String type,
        long start,
        long increment,
        long minimum,
        long maximum,
        long cache,
        boolean cycle,
        @Nullable Owner owner) {
    /** The column of OWNED BY. Its table is in the sequence's schema. */
    public record Owner(String table, String column) {}

    public Sequence ownedBy(@Nullable Owner other) {
        return new Sequence(id, type, start, increment, minimum, maximum, cache, cycle, other);
    }
}
