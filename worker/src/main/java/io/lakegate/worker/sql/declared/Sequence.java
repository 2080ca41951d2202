package io.lakegate.worker.sql.declared;

import io.lakegate.worker.sql.types.SqlType;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What DDL says of a sequence. How far it has counted is kept elsewhere, outside all transactions.
 *
 * @param id stays the same through every ALTER
 */
public record Sequence(
        UUID id, Options options, Series series, @Nullable Owner owner) {
    /** @param type int2, int4 or int8 */
    public record Options(
            String type, long start, long increment, long minimum, long maximum, long cache, boolean cycle) {
        public SqlType sqlType() {
            return SqlType.named(type).orElseThrow();
        }
    }

    /** One run of values. RESTART begins another, so a rollback finds the earlier one where it was. */
    public record Series(UUID id, long first) {
        public static Series from(UUID sequence, long first) {
            return new Series(SequenceIds.next(sequence + " " + first), first);
        }
    }

    /**
     * The column of OWNED BY. Its table is in the sequence's schema.
     *
     * @param identity whether the sequence is a part of that identity column
     */
    public record Owner(String table, String column, boolean identity) {}

    /** @param called false if the value itself comes next */
    public record Position(long value, boolean called) {}

    public Sequence ownedBy(@Nullable Owner other) {
        return new Sequence(id, options, series, other);
    }

    public Sequence restarted() {
        return new Sequence(id, options, Series.from(id, options.start()), owner);
    }

    public boolean isIdentity() {
        return owner != null && owner.identity();
    }
}
