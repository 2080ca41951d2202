package io.lakegate.worker.sequence;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Sequence.Options;
import io.lakegate.worker.sql.declared.Sequence.Position;

/** The arithmetic of a sequence. Distances are unsigned, since they may not fit a bigint. */
public final class Progression {
    private Progression() {}

    public static long after(Position position, Options options, String name) {
        if (!position.called()) {
            return position.value();
        }
        if (stepsLeft(position.value(), options) != 0) {
            return position.value() + options.increment();
        }
        boolean ascending = options.increment() > 0;
        if (options.cycle()) {
            return ascending ? options.minimum() : options.maximum();
        }
        String bound = ascending ? "maximum" : "minimum";
        long limit = ascending ? options.maximum() : options.minimum();
        throw SqlState.SEQUENCE_GENERATOR_LIMIT_EXCEEDED.error(
                "nextval: reached %s value of sequence \"%s\" (%d)", bound, name, limit);
    }

    static long stepsLeft(long value, Options options) {
        if (options.increment() > 0) {
            return value >= options.maximum() ? 0 : Long.divideUnsigned(options.maximum() - value, options.increment());
        }
        return value <= options.minimum() ? 0 : Long.divideUnsigned(value - options.minimum(), -options.increment());
    }
}
