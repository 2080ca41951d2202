package io.lakegate.worker.functions;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.load.EngineForms;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One argument of a function of single rows. What depends only on its type is decided once for the batch. */
final class ArgumentColumn {

    private final DuckType type;
    private final DuckType.Id id;
    private final Vector vector;
    private final boolean hasNulls;

    /** Each row's cell, if that is one word. */
    private final long @Nullable [] words;

    /** A constant comes as a copy of one cell for each row, and need be read only once. */
    private final boolean[] repeats;

    ArgumentColumn(DuckType type, Vector vector, int size) {
        this.type = type;
        this.vector = vector;
        id = type.id();
        hasNulls = vector.mayHaveNulls(0, size);
        repeats = new boolean[size];
        words = words(type instanceof DuckType.Decimal decimal ? decimal.storage() : id, vector, size);
        if (words != null) {
            for (int row = 1; row < size; row++) {
                repeats[row] = words[row] == words[row - 1];
            }
        } else if (id == DuckType.Id.VARCHAR
                || id == DuckType.Id.LIST
                || id == DuckType.Id.INTERVAL
                || id == DuckType.Id.BIT) {
            markEqualPairs(size);
        }
        for (int row = 1; hasNulls && row < size; row++) {
            repeats[row] &= vector.isNull(row) == vector.isNull(row - 1);
        }
    }

    private static long @Nullable [] words(DuckType.Id storage, Vector vector, int size) {
        return switch (storage) {
            case BOOLEAN -> {
                long[] words = new long[size];
                Arrays.setAll(words, vector::getByte);
                yield words;
            }
            case INTEGER, DATE -> {
                long[] words = new long[size];
                for (int row = 0; row < size; row++) {
                    words[row] = vector.getInt(row);
                }
                yield words;
            }
            case BIGINT, DOUBLE, TIME, TIME_TZ, TIMESTAMP, TIMESTAMP_TZ -> {
                long[] words = new long[size];
                vector.copyLongs(0, size, words);
                yield words;
            }
            default -> null;
        };
    }

    private void markEqualPairs(int size) {
        long[] halves = new long[2 * size];
        vector.copyLongs(0, halves.length, halves);
        for (int row = 1; row < size; row++) {
            repeats[row] = halves[2 * row] == halves[2 * row - 2] && halves[2 * row + 1] == halves[2 * row - 1];
        }
    }

    /** True only if the row before has the same value. */
    boolean repeats(int row) {
        return repeats[row];
    }

    Datum get(int row) {
        if (hasNulls && vector.isNull(row)) {
            return Datum.NULL;
        }
        if (words == null) {
            return id == DuckType.Id.VARCHAR
                    ? new Datum.Text(vector.getString(row))
                    : VectorValues.read(type, vector, row);
        }
        return switch (id) {
            case INTEGER, BIGINT -> new Datum.Int(words[row]);
            case DOUBLE -> new Datum.Real(Double.longBitsToDouble(words[row]));
            case TIMESTAMP, TIMESTAMP_TZ -> EngineForms.readTimestamp(words[row]);
            default -> VectorValues.read(type, vector, row);
        };
    }
}
