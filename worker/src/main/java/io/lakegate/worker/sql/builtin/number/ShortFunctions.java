package io.lakegate.worker.sql.builtin.number;

/**
 * The operations of {@link NumericMath} on one row of short {@link Numbers}, with the same scales. Each is computed as
 * a {@link DoubleDouble} with a bound on its error, and is kept only if all values within that bound round alike.
 * Otherwise it returns false and has changed nothing.
 */
final class ShortFunctions {
    private static final int SIGNIFICANT = NumericMath.SIGNIFICANT;

    private static final int UNSURE = Integer.MIN_VALUE;
    private static final int LARGEST_EXPONENT = 100;

    private ShortFunctions() {}

    static boolean divide(Numbers left, Numbers right, int row) {
        if (right.isZero(row)) {
            return false;
        }
        long first = leadingGroup(left, row);
        long second = leadingGroup(right, row);
        int weight = (int) ((first >> 32) - (second >> 32)) - ((int) first <= (int) second ? 1 : 0);
        int scale = Math.max(SIGNIFICANT - 4 * weight, Math.max(left.scales[row], right.scales[row]));
        if (scale > Numbers.MAX_SCALE) {
            return false;
        }
        int shift = scale + right.scales[row] - left.scales[row];
        if (ShortArithmetic.divide(left, right, row, shift, scale)) {
            return true;
        }
        DoubleDouble units = left.unscaled(row).over(right.unscaled(row)).times(DoubleDouble.ten(shift));
        return keepUnits(left, row, units, Math.abs(units.high()) * DoubleDouble.ERROR, scale);
    }

    /** In digits of base 10,000: the power of the first one in the upper half, and that digit in the lower. */
    private static long leadingGroup(Numbers numbers, int row) {
        Magnitude size = numbers.magnitude(row);
        if (size.isZero()) {
            return 0;
        }
        int weight = (size.digits() - 1 - numbers.scales[row]) >> 2;
        int after = numbers.scales[row] + 4 * weight;
        if (after < 0) {
            return (long) weight << 32 | size.low * Magnitude.ten(-after);
        }
        size.shiftRight(after);
        return (long) weight << 32 | size.low;
    }

    static boolean root(Numbers numbers, int row, boolean keepsScale) {
        int least = keepsScale ? 0 : SIGNIFICANT - (2 * (int) (leadingGroup(numbers, row) >> 32) + 1);
        int scale = Math.max(least, numbers.scales[row]);
        return !numbers.isNegative(row) && keep(numbers, row, numbers.real(row).root(), 1, scale);
    }

    static boolean exp(Numbers numbers, int row) {
        DoubleDouble value = numbers.real(row);
        int scale = Math.max(SIGNIFICANT - (int) (value.high() * NumericMath.LOG_E), numbers.scales[row]);
        return Math.abs(value.high()) < LARGEST_EXPONENT
                && keep(numbers, row, value.exp(), 1 + Math.abs(value.high()), scale);
    }

    static boolean ln(Numbers numbers, int row) {
        if (numbers.isNegative(row) || numbers.isZero(row)) {
            return false;
        }
        DoubleDouble ln = numbers.real(row).ln();
        int weight = weightOfLn(numbers, row, ln.high());
        int scale = Math.max(SIGNIFICANT - weight, numbers.scales[row]);
        return weight != UNSURE && keepWithin(numbers, row, ln, 1 + Math.abs(ln.high()), scale);
    }

    static boolean log(Numbers bases, Numbers values, int row) {
        if (bases.isNegative(row) || bases.isZero(row) || values.isNegative(row) || values.isZero(row)) {
            return false;
        }
        DoubleDouble ofBase = bases.real(row).ln();
        DoubleDouble ofValue = values.real(row).ln();
        int baseWeight = weightOfLn(bases, row, ofBase.high());
        int weight = weightOfLn(values, row, ofValue.high());
        int scale = Math.max(SIGNIFICANT - weight + baseWeight, Math.max(bases.scales[row], values.scales[row]));
        DoubleDouble log = ofValue.over(ofBase);
        double error = (1 + Math.abs(log.high()) + 2 * Math.abs(ofValue.high())) / Math.abs(ofBase.high());
        return baseWeight != UNSURE && weight != UNSURE && keepWithin(bases, row, log, error, scale);
    }

    /** The power of ten of the logarithm's first digit, as PostgreSQL estimates it. */
    private static int weightOfLn(Numbers numbers, int row, double ln) {
        double size = Math.abs(ln);
        if (size > 0.106) {
            return size < 9.99 ? 0 : size > 10.01 && size < 99.9 ? 1 : UNSURE;
        }
        int scale = numbers.scales[row];
        if (scale > Magnitude.LONG_DIGITS) {
            // Away from the powers of ten, the distance from one has the same first digit as its double.
            double power = Math.log10(Math.abs(Math.expm1(ln)));
            return power > -12 && power < -1 && Math.abs(power - Math.rint(power)) > 1e-9
                    ? (int) Math.floor(power)
                    : UNSURE;
        }
        long distance = Math.abs(numbers.low[row] - Magnitude.ten(scale));
        if (distance == 0) {
            return 0;
        }
        return 10 * distance <= Magnitude.ten(scale)
                ? numbers.magnitude(row).of(distance, 0).digits() - 1 - scale
                : UNSURE;
    }

    static boolean power(Numbers bases, Numbers exponents, int row) {
        Magnitude count = exponents.magnitude(row);
        boolean whole = !count.shiftRight(exponents.scales[row]);
        if (bases.isZero(row) || !count.fits(9) || (bases.isNegative(row) && !whole)) {
            return false;
        }
        int wholeScale = Math.max(SIGNIFICANT, bases.scales[row]);
        if (whole && !exponents.isNegative(row) && count.low <= 4 && product(bases, row, (int) count.low, wholeScale)) {
            return true;
        }
        Magnitude size = bases.magnitude(row);
        DoubleDouble exponent = exponents.real(row);
        DoubleDouble ln = DoubleDouble.of(size.low, size.high)
                .over(DoubleDouble.ten(bases.scales[row]))
                .ln()
                .times(exponent);
        double weight = ln.high() * NumericMath.LOG_E;
        // PostgreSQL takes the scale from an estimate of about eight digits.
        boolean unsure = !whole && Math.abs(weight) > 0.5 && Math.abs(weight - Math.rint(weight)) < 1e-5;
        if (unsure || Math.abs(ln.high()) >= LARGEST_EXPONENT) {
            return false;
        }
        int scale = whole
                ? wholeScale
                : Math.max(SIGNIFICANT - (int) weight, Math.max(bases.scales[row], exponents.scales[row]));
        boolean negative = bases.isNegative(row) && (count.low & 1) == 1;
        double error = 1 + Math.abs(exponent.high()) + 2 * Math.abs(ln.high());
        return keep(bases, row, ln.exp(), error, scale) && ShortArithmetic.withSign(bases, row, negative);
    }

    /** A small power, exactly. */
    private static boolean product(Numbers bases, int row, int count, int scale) {
        Magnitude size = bases.magnitude(row);
        long base = size.low;
        boolean fits = size.fitsLong() && count * bases.scales[row] <= scale;
        size.of(1, 0);
        for (int i = 0; fits && i < count; i++) {
            fits = size.multiply(base);
        }
        if (!fits || !size.shiftLeft(scale - count * bases.scales[row])) {
            return false;
        }
        bases.set(row, size, bases.isNegative(row) && count % 2 == 1, scale);
        return true;
    }

    /** The error is relative, in units of {@link DoubleDouble#ERROR}. */
    private static boolean keep(Numbers numbers, int row, DoubleDouble value, double error, int scale) {
        return keepWithin(numbers, row, value, error * Math.abs(value.high()), scale);
    }

    /** The error is absolute, in the same units. */
    private static boolean keepWithin(Numbers numbers, int row, DoubleDouble value, double error, int scale) {
        if (scale < 0 || scale > Numbers.MAX_SCALE) {
            return false;
        }
        DoubleDouble unit = DoubleDouble.ten(scale);
        return keepUnits(numbers, row, value.times(unit), error * DoubleDouble.ERROR * unit.high(), scale);
    }

    private static boolean keepUnits(Numbers numbers, int row, DoubleDouble units, double error, int scale) {
        double top = Math.rint(units.high() * 0x1p-48);
        double rest = units.high() - top * 0x1p48;
        double middle = Math.rint(rest);
        double fraction = (rest - middle) + units.low();
        double last = Math.rint(fraction);
        // Written so that NaN fails too.
        if (!(0.5 - Math.abs(fraction - last) > error + 1e-12)) {
            return false;
        }
        long upper = (long) top;
        long lower = (long) middle + (long) last;
        long low = (upper << 48) + lower;
        long carry = Long.compareUnsigned(low, lower) < 0 ? 1 : 0;
        numbers.set(row, low, (upper >> 16) + (lower >> 63) + carry, scale);
        return true;
    }
}
