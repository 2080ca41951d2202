package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The arguments and the result of one call of a {@link VectorFunction}. A client can make such a call by hand, so each
 * method refuses a vector of another kind than it is for.
 *
 * @param size the number of rows, from 1 to {@link #CAPACITY}
 * @param environment the session's. Its connection is busy with this very call, so DuckDB cannot be asked anything
 */
public record Vectors(int size, List<Input> arguments, Output result, Environment environment) {
    public static final int CAPACITY = 2048;

    /** How DuckDB holds the values of a vector. */
    public enum Kind {
        /** A signed integer of up to 64 bits: also a boolean, a short decimal, and a date or time, from 1970. */
        LONG,
        /** Sixteen bytes: a long decimal or a hugeint, an interval or a UUID. */
        PAIR,
        DOUBLE,
        TEXT,
        BYTES,
        OTHER
    }

    /** What is read for a NULL is undefined, except that a string is empty. */
    public interface Input {
        Kind kind();

        /** A decimal's digits after the point, and otherwise zero. */
        int scale();

        /** False only if no row is NULL. */
        boolean mayHaveNulls();

        boolean isNull(int row);

        /** Copies all rows of a LONG, or the bits of a DOUBLE. */
        void readLongs(long[] out);

        /** Copies all rows of a PAIR. */
        void readPairs(long[] low, long[] high);

        /** A string's length in bytes. */
        int length(int row);

        /** Copies a string and returns its end. Up to twelve bytes after that may be overwritten. */
        int copy(int row, byte[] out, int at);

        /** One value of any kind, as a {@link JavaFunction} gets it. */
        Datum get(int row);

        /** Of a list of LONGs or DOUBLEs. A NULL has none. */
        Elements elements(int row);
    }

    /** One list, read in place. */
    public interface Elements {
        Kind kind();

        int size();

        boolean isNull(int index);

        /** A LONG, or the bits of a DOUBLE. */
        long get(int index);
    }

    public interface Output {
        Kind kind();

        /** A decimal's digits after the point, and otherwise zero. */
        int scale();

        /** A decimal's number of digits, and otherwise zero. */
        int precision();

        void setNull(int row);

        /** Writes all rows of a LONG, or the bits of a DOUBLE. */
        void writeLongs(long[] values);

        /** Writes all rows of a PAIR. */
        void writePairs(long[] low, long[] high);

        /** A TEXT must be given valid UTF-8. */
        void setBytes(int row, byte[] bytes, int from, int to);

        /** One value of any kind, as a {@link JavaFunction} returns it. */
        void set(int row, @Nullable Object value);

        Output field(int index);
    }

    public Input argument(int index) {
        if (index >= arguments.size()) {
            throw SqlState.UNDEFINED_FUNCTION.error("a function of Lakegate's was given too few arguments");
        }
        return arguments.get(index);
    }

    /** An argument that the rule has written as a literal. */
    public String constantText(int index) {
        if (argument(index).get(0) instanceof Datum.Text(String text)) {
            return text;
        }
        throw mismatch();
    }

    public static SqlException mismatch() {
        return SqlState.DATATYPE_MISMATCH.error("a function of Lakegate's was called with other types than it is for");
    }
}
