package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Cancellation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.VectorFunction;
import io.lakegate.worker.sql.rules.Vectors;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds a percentile or the mode of a list of numbers or times without sorting it. Each pass counts the values into ranges and keeps the range that holds the wanted one, so a long list is never copied to the heap.
 */
final class Selection {
    /** The arguments of both are a list, a fraction and whether the order is descending. This gives an index, from one. */
    static final JavaCall PLACE =
            new JavaCall("percentile_place", (VectorFunction) vectors -> run(vectors, false), false, false);

    static final JavaCall INTERPOLATED =
            new JavaCall("percentile_between", (VectorFunction) vectors -> run(vectors, true), false, false);

    /** The index of a list's most frequent value, given the order that settles a tie. NULL for a long list of a wide range. */
    static final JavaCall MODE = new JavaCall("mode_place", (VectorFunction) Selection::modes, false, false);

    static final String OUT_OF_RANGE = "percentile value is not between 0 and 1";

    private static final int RANGE_BITS = 11;

    /** So many values are sorted. */
    private static final int FEW = 1024;

    private final Vectors.Elements list;
    private final boolean real;

    /** All bits are set for a descending order. */
    private final long inversion;

    private int count;
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;

    /** The keys from one rank on, in order, as the last search left them. */
    private long[] sorted = new long[0];

    private int firstSorted;

    private Selection(Vectors.Elements list, boolean descending) {
        this.list = list;
        real = list.kind() == Vectors.Kind.DOUBLE;
        inversion = descending ? -1 : 0;
        for (int i = 0; i < list.size(); i++) {
            if (!list.isNull(i)) {
                long key = key(i);
                least = Math.min(least, key);
                greatest = Math.max(greatest, key);
                count++;
            }
        }
    }

    private static void run(Vectors vectors, boolean interpolated) {
        boolean descending = vectors.argument(2).get(0) instanceof Datum.Bool(boolean flag) && flag;
        for (int row = 0; row < vectors.size(); row++) {
            if (!(vectors.argument(1).get(row) instanceof Datum.Real(double fraction))) {
                vectors.result().setNull(row);
                continue;
            }
            if (!(fraction >= 0 && fraction <= 1)) {
                throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(OUT_OF_RANGE);
            }
            Selection values = new Selection(vectors.argument(0).elements(row), descending);
            if (values.count == 0) {
                vectors.result().setNull(row);
            } else if (interpolated) {
                vectors.result().set(row, values.interpolate(fraction));
            } else {
                vectors.result()
                        .set(
                                row,
                                values.placeOf(
                                        values.keyAt(Math.max((int) Math.ceil(fraction * values.count), 1) - 1)));
            }
        }
    }

    private static void modes(Vectors vectors) {
        boolean descending = vectors.argument(1).get(0) instanceof Datum.Bool(boolean flag) && flag;
        for (int row = 0; row < vectors.size(); row++) {
            vectors.result().set(row, new Selection(vectors.argument(0).elements(row), descending).mode());
        }
    }

    private @Nullable Integer mode() {
        long span = greatest - least;
        if (count == 0 || (count > FEW && span >>> RANGE_BITS != 0)) {
            return null;
        }
        if (count > FEW) {
            int[] counts = counts(least, span, 0);
            int best = 0;
            for (int i = 1; i < counts.length; i++) {
                best = counts[i] > counts[best] ? i : best;
            }
            return placeOf(least + best);
        }
        long best = keyAt(0);
        for (int i = 0, longest = 0; i < sorted.length; i++) {
            if (sorted[i] == sorted[i - longest]) {
                best = sorted[i];
                longest++;
            }
        }
        return placeOf(best);
    }

    private int placeOf(long key) {
        int index = 0;
        while (list.isNull(index) || key(index) != key) {
            index++;
        }
        return index + 1;
    }

    private double interpolate(double fraction) {
        double rank = fraction * (count - 1);
        int below = (int) rank;
        double first = real(keyAt(below));
        return rank > below ? first + (rank - below) * (real(keyAt(below + 1)) - first) : first;
    }

    /** Keys sort as signed integers. Every NaN has the same one, above infinity's. */
    private long key(int index) {
        long value = list.get(index);
        return (real ? flipped(Double.doubleToLongBits(Double.longBitsToDouble(value))) : value) ^ inversion;
    }

    private double real(long key) {
        return Double.longBitsToDouble(flipped(key ^ inversion));
    }

    private static long flipped(long bits) {
        return bits ^ (bits >> 63 & Long.MAX_VALUE);
    }

    /** The rank counts from zero. */
    private long keyAt(int rank) {
        if (rank >= firstSorted && rank - firstSorted < sorted.length) {
            return sorted[rank - firstSorted];
        }
        // The candidates are the keys from low to low + span, which is unsigned.
        long low = least;
        long span = greatest - least;
        int before = 0;
        int candidates = count;
        while (candidates > FEW && span != 0) {
            int shift = Math.max(Long.SIZE - Long.numberOfLeadingZeros(span) - RANGE_BITS, 0);
            int[] counts = counts(low, span, shift);
            int range = 0;
            while (before + counts[range] <= rank) {
                before += counts[range++];
            }
            candidates = counts[range];
            long skipped = (long) range << shift;
            low += skipped;
            span = range == span >>> shift ? span - skipped : (1L << shift) - 1;
        }
        if (span == 0) {
            return low;
        }
        sorted = new long[candidates];
        firstSorted = before;
        for (int i = 0, found = 0; found < candidates; i++) {
            if (!list.isNull(i) && Long.compareUnsigned(key(i) - low, span) <= 0) {
                sorted[found++] = key(i);
            }
        }
        Arrays.sort(sorted);
        return sorted[rank - before];
    }

    private int[] counts(long low, long span, int shift) {
        Cancellation.check();
        int[] counts = new int[1 << RANGE_BITS];
        for (int i = 0; i < list.size(); i++) {
            long offset = key(i) - low;
            if (Long.compareUnsigned(offset, span) <= 0 && !list.isNull(i)) {
                counts[(int) (offset >>> shift)]++;
            }
        }
        return counts;
    }
}
