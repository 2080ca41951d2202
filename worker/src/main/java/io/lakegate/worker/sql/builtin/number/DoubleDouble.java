package io.lakegate.worker.sql.builtin.number;

import ch.obermuhlner.math.big.BigDecimalMath;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real number as the sum of two doubles, which together have about 31 digits. */
record DoubleDouble(double high, double low) {
    /** A bound on the relative error of a few operations. */
    static final double ERROR = 1e-30;

    static final int MAX_POWER = 160;

    private static final DoubleDouble[] TENS = IntStream.rangeClosed(0, MAX_POWER)
            .mapToObj(power -> of(new BigDecimal(BigInteger.TEN.pow(power))))
            .toArray(DoubleDouble[]::new);
    private static final long PIECE = (1L << 43) - 1;

    /** Powers of two in steps of 1/256 and of 1/65536. They are computed when exp or ln is first used. */
    private static final class Roots {
        static final MathContext DIGITS = new MathContext(40);
        static final BigDecimal LN_2 = BigDecimalMath.log(BigDecimal.TWO, DIGITS);
        static final DoubleDouble STEP = of(LN_2.divide(BigDecimal.valueOf(65536), DIGITS));
        static final DoubleDouble[] COARSE = powers(256);
        static final DoubleDouble[] FINE = powers(65536);

        private static DoubleDouble[] powers(int root) {
            BigDecimal step = BigDecimalMath.exp(LN_2.divide(BigDecimal.valueOf(root), DIGITS), DIGITS);
            return Stream.iterate(BigDecimal.ONE, power -> power.multiply(step, DIGITS))
                    .limit(256)
                    .map(DoubleDouble::of)
                    .toArray(DoubleDouble[]::new);
        }
    }

    private static DoubleDouble of(BigDecimal exact) {
        double high = exact.doubleValue();
        return new DoubleDouble(high, exact.subtract(new BigDecimal(high)).doubleValue());
    }

    /** Of an integer of 128 bits in two's complement. */
    static DoubleDouble of(long low, long high) {
        double top = (high >> 22) * 0x1p86;
        double middle = ((high << 21 | low >>> 43) & PIECE) * 0x1p43;
        double upper = top + middle;
        double bottom = (double) (low & PIECE);
        double sum = upper + bottom;
        return ordered(sum, lost(top, middle, upper) + lost(upper, bottom, sum));
    }

    static DoubleDouble ten(int power) {
        return TENS[power];
    }

    /** What the rounded sum of two doubles lacks. */
    private static double lost(double first, double second, double sum) {
        double part = sum - first;
        return (first - (sum - part)) + (second - part);
    }

    private static DoubleDouble ordered(double larger, double smaller) {
        double sum = larger + smaller;
        return new DoubleDouble(sum, smaller - (sum - larger));
    }

    DoubleDouble plus(double otherHigh, double otherLow) {
        double sum = high + otherHigh;
        return ordered(sum, lost(high, otherHigh, sum) + (low + otherLow));
    }

    DoubleDouble times(DoubleDouble other) {
        double product = high * other.high;
        return ordered(product, Math.fma(high, other.high, -product) + (high * other.low + low * other.high));
    }

    DoubleDouble over(DoubleDouble other) {
        double first = high / other.high;
        double rest = Math.fma(-first, other.high, high) + (low - first * other.low);
        return ordered(first, rest / other.high);
    }

    DoubleDouble root() {
        double first = Math.sqrt(high);
        return high == 0 ? this : ordered(first, (Math.fma(-first, first, high) + low) / (2 * first));
    }

    /** For an argument within 200 of zero. The relative error grows in step with the argument. */
    DoubleDouble exp() {
        int steps = (int) Math.rint(high / Roots.STEP.high);
        DoubleDouble taken = Roots.STEP.times(new DoubleDouble(steps, 0));
        DoubleDouble rest = plus(-taken.high, -taken.low);
        DoubleDouble square = rest.times(rest);
        double x = rest.high;
        double later = square.high * x * (1.0 / 6 + x * (1.0 / 24 + x / 120));
        DoubleDouble series = rest.plus(square.high / 2, square.low / 2 + later).plus(1, 0);
        DoubleDouble power =
                Roots.COARSE[steps >> 8 & 255].times(Roots.FINE[steps & 255]).times(series);
        double twos = Double.longBitsToDouble((1023L + (steps >> 16)) << 52);
        return new DoubleDouble(power.high * twos, power.low * twos);
    }

    /** The error is within {@link #ERROR} times one more than the result's size. It corrects the double's logarithm. */
    DoubleDouble ln() {
        double first = Math.log(high);
        DoubleDouble nearOne = times(new DoubleDouble(-first, 0).exp());
        DoubleDouble miss = new DoubleDouble(nearOne.high - 1, 0).plus(nearOne.low, 0);
        return new DoubleDouble(first, 0).plus(miss.high, miss.low - miss.high * miss.high / 2);
    }
}
