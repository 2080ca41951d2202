package io.lakegate.worker.sql.builtin.number;

import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Cancellation;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;

/** Reads the operands of a formula. */
final class NumberInput {
    private static final int EXACT_POWERS = 22;

    private NumberInput() {}

    /** From integers, decimals, packed numerics or texts, or from doubles, of which so many digits count. */
    static void read(Vectors.Input in, int size, int floatDigits, byte[] buffer, Numbers numbers) {
        switch (in.kind()) {
            case LONG -> {
                in.readLongs(numbers.low);
                for (int row = 0; row < size; row++) {
                    numbers.high[row] = numbers.low[row] >> 63;
                }
                Arrays.fill(numbers.scales, 0, size, in.scale());
            }
            case PAIR -> {
                in.readPairs(numbers.low, numbers.high);
                Arrays.fill(numbers.scales, 0, size, in.scale());
                for (int row = 0; row < size; row++) {
                    if (numbers.high[row] == Long.MIN_VALUE) {
                        numbers.set(row, numbers.get(row));
                    }
                }
            }
            default -> readEach(in, size, floatDigits, buffer, numbers);
        }
        if (in.mayHaveNulls()) {
            for (int row = 0; row < size; row++) {
                if (in.isNull(row)) {
                    numbers.scales[row] = Numbers.NULL;
                }
            }
        }
    }

    private static void readEach(Vectors.Input in, int size, int floatDigits, byte[] buffer, Numbers numbers) {
        Vectors.Kind kind = in.kind();
        if (kind == Vectors.Kind.DOUBLE) {
            in.readLongs(numbers.low);
        }
        for (int row = 0; row < size; row++) {
            if (in.isNull(row)) {
                continue;
            }
            if (kind == Vectors.Kind.DOUBLE) {
                readFloat(Double.longBitsToDouble(numbers.low[row]), floatDigits, numbers, row);
            } else if (kind == Vectors.Kind.BYTES) {
                PackedForm.read(in, row, buffer, numbers);
            } else if (kind != Vectors.Kind.TEXT || !readPlain(in, row, buffer, numbers)) {
                readDatum(in.get(row), numbers, row);
            }
        }
    }

    private static void readDatum(Datum value, Numbers numbers, int row) {
        switch (value) {
            case Datum.Null _ -> numbers.scales[row] = Numbers.NULL;
            case Datum.Int(long number) -> numbers.set(row, number, 0);
            case Datum.Numeric(BigDecimal number) -> numbers.set(row, number);
            case Datum.Text(String text) -> numbers.set(row, parse(text));
            default -> throw Vectors.mismatch();
        }
    }

    /** False unless the text is a few digits, with at most a minus sign and a point. */
    private static boolean readPlain(Vectors.Input in, int row, byte[] buffer, Numbers numbers) {
        if (in.length(row) > Magnitude.LONG_DIGITS) {
            return false;
        }
        int end = in.copy(row, buffer, 0);
        int start = end > 0 && buffer[0] == '-' ? 1 : 0;
        int point = -1;
        long value = 0;
        for (int at = start; at < end; at++) {
            if (buffer[at] >= '0' && buffer[at] <= '9') {
                value = 10 * value + (buffer[at] - '0');
            } else if (buffer[at] == '.' && point < 0 && at > start) {
                point = at;
            } else {
                return false;
            }
        }
        numbers.set(row, start == 0 ? value : -value, point < 0 ? 0 : end - point - 1);
        return end > start;
    }

    /** By the rules of a literal. */
    static Number parse(String text) {
        Datum value = Constants.read(SqlType.NUMERIC.onWire(), text, ValueStyle.DEFAULT);
        return value instanceof Datum.Numeric(BigDecimal number)
                ? number
                : Double.valueOf(((Datum.Real) value).value());
    }

    /** Each text is a list of numbers with commas between them, and stands for their sum. NULL is an empty list. */
    static void readSums(Vectors.Input in, int size, Numbers numbers) {
        for (int row = 0; row < size; row++) {
            numbers.set(row, 0, 0);
            if (!in.isNull(row) && in.get(row) instanceof Datum.Text(String list)) {
                BigDecimal sum = BigDecimal.ZERO;
                for (String term : list.split(",", -1)) {
                    Cancellation.check();
                    numbers.set(row, parse(term));
                    sum = sum.add(numbers.finite(row));
                }
                numbers.set(row, sum);
            }
        }
    }

    private static void readFloat(double value, int digits, Numbers numbers, int row) {
        double size = Math.abs(value);
        // From the binary exponent, it is right or one too large.
        int scale = digits - 1 - ((Math.getExponent(size) * 1233) >> 12);
        if (value == 0) {
            numbers.set(row, 0, 0);
        } else if (scale < 1 || scale > EXACT_POWERS) {
            numbers.set(row, ofFloat(value, digits));
        } else {
            scale -= size * DoubleDouble.ten(scale).high() >= Magnitude.ten(digits) ? 1 : 0;
            double unit = DoubleDouble.ten(scale).high();
            double product = size * unit;
            double nearest = Math.rint(product);
            double lost = Math.fma(size, unit, -product);
            // Only a product that was rounded to a half can be on the wrong side of one.
            if (Math.abs(product - nearest) == 0.5 && lost != 0) {
                nearest = product + Math.copySign(0.5, lost);
            }
            setTrimmed((long) Math.copySign(nearest, value), scale, numbers, row);
        }
    }

    /** Each divisor is a constant, which the compiler turns into a product. */
    private static void setTrimmed(long unscaled, int scale, Numbers numbers, int row) {
        long value = unscaled;
        int left = scale;
        while (left >= 4 && value % 10_000 == 0) {
            value /= 10_000;
            left -= 4;
        }
        while (left > 0 && value % 10 == 0) {
            value /= 10;
            left--;
        }
        numbers.set(row, value, left);
    }

    static Number ofFloat(double value, int digits) {
        return Double.isFinite(value)
                ? new BigDecimal(value, new MathContext(digits, RoundingMode.HALF_EVEN)).stripTrailingZeros()
                : Double.valueOf(value);
    }
}
