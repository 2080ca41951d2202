package io.lakegate.worker.sql.builtin.number;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Vectors;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A vector of numerics. Nearly all are short: a 128-bit integer and a scale. Any other is a BigDecimal, or a Double if
 * it is NaN or infinite, and its scale is then a negative mark.
 */
final class Numbers {
    static final int NULL = -1;
    static final int LONG_FORM = -2;
    /** Of a short value. */
    static final int MAX_SCALE = 72;

    final long[] low = new long[Vectors.CAPACITY];
    final long[] high = new long[Vectors.CAPACITY];
    final int[] scales = new int[Vectors.CAPACITY];

    private final Magnitude magnitude = new Magnitude();
    private final Map<Integer, Number> longForms = new HashMap<>();

    boolean fitsLong(int row) {
        return high[row] == low[row] >> 63;
    }

    boolean isNegative(int row) {
        return high[row] < 0;
    }

    boolean isZero(int row) {
        return (low[row] | high[row]) == 0;
    }

    /** Of a short value's integer. Each call gives the same object. */
    Magnitude magnitude(int row) {
        return magnitude.of(low[row], high[row]);
    }

    DoubleDouble unscaled(int row) {
        return DoubleDouble.of(low[row], high[row]);
    }

    DoubleDouble real(int row) {
        return unscaled(row).over(DoubleDouble.ten(scales[row]));
    }

    void set(int row, long unscaled, int scale) {
        set(row, unscaled, unscaled >> 63, scale);
    }

    void set(int row, long unscaledLow, long unscaledHigh, int scale) {
        low[row] = unscaledLow;
        high[row] = unscaledHigh;
        scales[row] = scale;
    }

    void set(int row, Magnitude size, boolean negative, int scale) {
        long sign = negative ? -1 : 0;
        set(row, (size.low ^ sign) - sign, (size.high ^ sign) + (size.low == 0 ? -sign : 0), scale);
    }

    void set(int row, Number value) {
        Number number = value instanceof BigDecimal decimal ? NumericMath.limited(decimal) : value;
        if (number instanceof BigDecimal decimal
                && decimal.scale() <= MAX_SCALE
                && decimal.unscaledValue().abs().bitLength() < 128) {
            BigInteger unscaled = decimal.unscaledValue();
            set(row, unscaled.longValue(), unscaled.shiftRight(Long.SIZE).longValue(), decimal.scale());
        } else {
            scales[row] = LONG_FORM;
            longForms.put(row, number);
        }
    }

    /** Gives each of the first rows the value. */
    void fill(Number value, int size) {
        set(0, value);
        Arrays.fill(low, 0, size, low[0]);
        Arrays.fill(high, 0, size, high[0]);
        Arrays.fill(scales, 0, size, scales[0]);
        for (int row = 1; scales[0] == LONG_FORM && row < size; row++) {
            longForms.put(row, get(0));
        }
    }

    /** Of a row that is not NULL. */
    Number get(int row) {
        if (scales[row] == LONG_FORM) {
            return Objects.requireNonNull(longForms.get(row));
        }
        if (fitsLong(row)) {
            return BigDecimal.valueOf(low[row], scales[row]);
        }
        byte[] bytes =
                ByteBuffer.allocate(16).putLong(high[row]).putLong(low[row]).array();
        return new BigDecimal(new BigInteger(bytes), scales[row]);
    }

    BigDecimal finite(int row) {
        if (get(row) instanceof BigDecimal number) {
            return number;
        }
        throw SqlState.FEATURE_NOT_SUPPORTED.error("numeric %s is not supported here", get(row));
    }

    void copy(int row, Numbers other) {
        if (other.scales[row] == LONG_FORM) {
            set(row, other.get(row));
        } else {
            set(row, other.low[row], other.high[row], other.scales[row]);
        }
    }

    /** The sign of the difference between two values, neither of which is NULL. NaN is above all others. */
    int compare(int row, Numbers other) {
        if ((scales[row] | other.scales[row]) >= 0) {
            if (isNegative(row) != other.isNegative(row)) {
                return isNegative(row) ? -1 : 1;
            }
            Magnitude own = magnitude(row);
            Magnitude theirs = other.magnitude(row);
            int shift = other.scales[row] - scales[row];
            int order = !own.shiftLeft(shift) ? 1 : !theirs.shiftLeft(-shift) ? -1 : own.compare(theirs);
            return isNegative(row) ? -order : order;
        }
        Number own = get(row);
        Number theirs = other.get(row);
        return own instanceof BigDecimal first && theirs instanceof BigDecimal second
                ? first.compareTo(second)
                : Double.compare(own instanceof Double real ? real : 0, theirs instanceof Double real ? real : 0);
    }

    void forgetLongForms() {
        longForms.clear();
    }
}
