package io.lakegate.worker.sql.builtin.number;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;

/** Writes the result of a formula, in the form that the type of its vector asks for. */
final class NumberOutput {
    private static final int PART = Magnitude.LONG_DIGITS;
    private static final BigDecimal PART_UNIT = BigDecimal.TEN.pow(PART);

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private NumberOutput() {}

    static void write(Numbers numbers, int size, byte[] buffer, Vectors.Output out) {
        switch (out.kind()) {
            case LONG, PAIR -> writeDecimals(numbers, size, out);
            case DOUBLE -> {
                for (int row = 0; row < size; row++) {
                    numbers.low[row] =
                            numbers.scales[row] == Numbers.NULL ? 0 : Double.doubleToRawLongBits(real(numbers, row));
                }
                out.writeLongs(numbers.low);
            }
            case OTHER -> writeParts(numbers, size, out);
            case TEXT, BYTES -> {
                boolean packed = out.kind() == Vectors.Kind.BYTES;
                for (int row = 0; row < size; row++) {
                    if (numbers.scales[row] != Numbers.NULL && packed) {
                        PackedForm.write(numbers, row, buffer, out);
                    } else if (numbers.scales[row] != Numbers.NULL) {
                        writeText(numbers, row, buffer, out);
                    }
                }
            }
        }
        writeNulls(numbers, size, out);
    }

    static void writeKeys(Numbers numbers, int size, byte[] buffer, Vectors.Output out) {
        if (out.kind() != Vectors.Kind.BYTES) {
            throw Vectors.mismatch();
        }
        for (int row = 0; row < size; row++) {
            if (numbers.scales[row] != Numbers.NULL) {
                NumericKeys.write(numbers, row, buffer, out);
            }
        }
        writeNulls(numbers, size, out);
    }

    private static void writeNulls(Numbers numbers, int size, Vectors.Output out) {
        for (int row = 0; row < size; row++) {
            if (numbers.scales[row] == Numbers.NULL) {
                out.setNull(row);
            }
        }
    }

    /** The formula has given each value the decimal's scale. */
    private static void writeDecimals(Numbers numbers, int size, Vectors.Output out) {
        int scale = out.scale();
        int precision = out.precision();
        if (precision == 0) {
            throw Vectors.mismatch();
        }
        long limit = Magnitude.ten(Math.min(precision, PART));
        for (int row = 0; row < size; row++) {
            long low = numbers.low[row];
            boolean small = numbers.scales[row] == scale && numbers.fitsLong(row) && low < limit && low > -limit;
            if (!small
                    && numbers.scales[row] != Numbers.NULL
                    && !(numbers.scales[row] == scale && numbers.magnitude(row).fits(precision))) {
                throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("numeric field overflow");
            }
        }
        if (out.kind() == Vectors.Kind.LONG) {
            out.writeLongs(numbers.low);
        } else {
            out.writePairs(numbers.low, numbers.high);
        }
    }

    /** The nearest double. */
    private static double real(Numbers numbers, int row) {
        int scale = numbers.scales[row];
        if (scale >= 0) {
            long low = numbers.low[row];
            if (scale <= 22 && numbers.fitsLong(row) && low == low << 10 >> 10) {
                return low / DoubleDouble.ten(scale).high();
            }
            DoubleDouble value = numbers.real(row);
            if (value.high() + value.low() * (1 + 1e-9) == value.high()) {
                return value.high();
            }
        }
        Number exact = numbers.get(row);
        double nearest = exact.doubleValue();
        if (exact instanceof BigDecimal number
                && (Double.isInfinite(nearest) || (nearest == 0 && number.signum() != 0))) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(
                    "\"%s\" is out of range for type double precision", text(exact));
        }
        return nearest;
    }

    static String text(Number value) {
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    private static void writeText(Numbers numbers, int row, byte[] buffer, Vectors.Output out) {
        int scale = numbers.scales[row];
        if (scale == Numbers.LONG_FORM) {
            out.set(row, text(numbers.get(row)));
            return;
        }
        Magnitude size = numbers.magnitude(row);
        int end = buffer.length - Long.BYTES;
        int at = end;
        while (!size.isZero() || end - at <= scale) {
            at -= Long.BYTES;
            LONG.set(buffer, at, eightDigits(size.divide(100_000_000)));
        }
        int point = end - scale;
        while (at < point - 1 && buffer[at] == '0') {
            at++;
        }
        if (scale > 0) {
            System.arraycopy(buffer, at, buffer, at - 1, point - at);
            buffer[point - 1] = '.';
            at--;
        }
        if (numbers.isNegative(row)) {
            buffer[--at] = '-';
        }
        out.setBytes(row, buffer, at, end);
    }

    /** As text, with the first in the lowest byte. Each step halves all the groups of digits at once. */
    private static long eightDigits(long value) {
        long fours = (value / 10_000) | (value % 10_000) << 32;
        long hundreds = ((fours * 10_486) >>> 20) & 0x7f_0000_007fL;
        long twos = hundreds | (fours - 100 * hundreds) << 16;
        long tens = ((twos * 103) >>> 10) & 0x000f_000f_000f_000fL;
        return tens | (twos - 10 * tens) << 8 | 0x3030_3030_3030_3030L;
    }

    /**
     * The parts that DuckDB can sum: the whole number, three times 18 digits of the fraction, and the scale. A value
     * that has more digits is left as text, in a last field.
     */
    private static void writeParts(Numbers numbers, int size, Vectors.Output out) {
        long[][] parts = new long[JavaCall.NUMERIC_PARTS + 1][size];
        Vectors.Output rest = out.field(parts.length);
        for (int row = 0; row < size; row++) {
            if (numbers.scales[row] == Numbers.NULL
                    || splitShort(numbers, row, parts)
                    || splitLong(numbers, row, parts)) {
                rest.setNull(row);
            } else {
                rest.set(row, text(numbers.get(row)));
            }
        }
        for (int i = 0; i < parts.length; i++) {
            out.field(i).writeLongs(parts[i]);
        }
    }

    private static boolean splitShort(Numbers numbers, int row, long[][] parts) {
        int scale = numbers.scales[row];
        Magnitude size = numbers.magnitude(row);
        if (scale < 0
                || scale > PART * (JavaCall.NUMERIC_PARTS - 1)
                || !size.fits(Math.min(scale + PART, SqlType.MAX_DIGITS))) {
            return false;
        }
        long sign = numbers.isNegative(row) ? -1 : 1;
        for (int part = (scale + PART - 1) / PART; part > 0; part--) {
            int digits = Math.min(scale - PART * (part - 1), PART);
            parts[part][row] = sign * size.divide(Magnitude.ten(digits)) * Magnitude.ten(PART - digits);
        }
        parts[0][row] = sign * size.low;
        parts[JavaCall.NUMERIC_PARTS][row] = scale;
        return true;
    }

    private static boolean splitLong(Numbers numbers, int row, long[][] parts) {
        BigDecimal rest = numbers.finite(row);
        parts[JavaCall.NUMERIC_PARTS][row] = rest.scale();
        if (rest.scale() > PART * (JavaCall.NUMERIC_PARTS - 1) || rest.precision() - rest.scale() > PART) {
            return false;
        }
        for (int part = 0; part < JavaCall.NUMERIC_PARTS; part++) {
            parts[part][row] = rest.longValue();
            rest = rest.subtract(BigDecimal.valueOf(parts[part][row])).multiply(PART_UNIT);
        }
        return true;
    }
}
