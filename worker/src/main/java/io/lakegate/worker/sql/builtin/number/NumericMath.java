package io.lakegate.worker.sql.builtin.number;

import static java.math.BigDecimal.ZERO;
import static java.math.RoundingMode.HALF_UP;

import ch.obermuhlner.math.big.BigDecimalMath;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Cancellation;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/**
 * Numeric operations whose results have no end of digits. PostgreSQL gives at least 16 significant ones, and no fewer
 * after the point than an operand has. It estimates a result's size in digits of base 10,000, and so does this.
 */
public final class NumericMath {
    static final int SIGNIFICANT = 16;
    /** With as many digits as PostgreSQL has of it. */
    static final double LOG_E = 0.434294481903252;

    private static final int MOST_WHOLE_DIGITS = 131_072;
    private static final int MOST_FRACTION_DIGITS = 16_383;
    private static final int MAX_SCALE = 1000;
    private static final int MAX_WEIGHT = 2000;
    private static final int GUARD_DIGITS = 8;
    private static final int LONGEST_SERIES = 10_000_000;

    private NumericMath() {}

    /** Without PostgreSQL's limits, each product could double the digits, and the time that they take. */
    public static BigDecimal limited(BigDecimal number) {
        if (number.signum() != 0 && (long) number.precision() - number.scale() > MOST_WHOLE_DIGITS) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("value overflows numeric format");
        }
        return number.setScale(Math.clamp(number.scale(), 0, MOST_FRACTION_DIGITS), HALF_UP);
    }

    public static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
        requireNonZero(divisor);
        int weight = weight(dividend) - weight(divisor) - (firstDigit(dividend) <= firstDigit(divisor) ? 1 : 0);
        return dividend.divide(divisor, scale(SIGNIFICANT - 4 * weight, dividend, divisor), HALF_UP);
    }

    public static BigDecimal remainder(BigDecimal dividend, BigDecimal divisor) {
        requireNonZero(divisor);
        return dividend.remainder(divisor)
                .setScale(Math.max(dividend.scale(), divisor.scale()), RoundingMode.UNNECESSARY);
    }

    static BigDecimal quotient(BigDecimal dividend, BigDecimal divisor) {
        requireNonZero(divisor);
        return dividend.divide(divisor, 0, RoundingMode.DOWN);
    }

    static BigDecimal round(BigDecimal value, int digits, RoundingMode mode) {
        BigDecimal rounded = value.setScale(Math.clamp(digits, -MAX_WEIGHT, MAX_WEIGHT), mode);
        return rounded.scale() < 0 ? rounded.setScale(0) : rounded;
    }

    static BigDecimal root(BigDecimal value) {
        if (value.signum() < 0) {
            throw FloatRules.negativeRoot();
        }
        return root(value, scale(SIGNIFICANT - (2 * weight(value) + 1), value, value));
    }

    public static BigDecimal root(BigDecimal value, int scale) {
        return value.sqrt(digitsFor(scale, magnitude(value) / 2)).setScale(scale, HALF_UP);
    }

    static BigDecimal exp(BigDecimal value) {
        double weight = value.doubleValue() * LOG_E;
        requireInRange(weight);
        int scale = scale(SIGNIFICANT - (int) Math.max(weight, -MAX_WEIGHT), value, value);
        BigDecimal result = weight < -MAX_WEIGHT ? ZERO : BigDecimalMath.exp(value, digitsFor(scale, (int) weight));
        return result.setScale(scale, HALF_UP);
    }

    static BigDecimal ln(BigDecimal value) {
        int scale = scale(SIGNIFICANT - weightOfLn(value), value, value);
        return BigDecimalMath.log(value, digitsFor(scale, 6)).setScale(scale, HALF_UP);
    }

    static BigDecimal log(BigDecimal base, BigDecimal value) {
        int weight = weightOfLn(value) - weightOfLn(base);
        int scale = scale(SIGNIFICANT - weight, base, value);
        MathContext digits = digitsFor(scale, weight + 6);
        BigDecimal divisor = BigDecimalMath.log(base, digits);
        requireNonZero(divisor);
        return BigDecimalMath.log(value, digits).divide(divisor, scale, HALF_UP);
    }

    static BigDecimal power(BigDecimal base, BigDecimal exponent) {
        boolean whole = exponent.stripTrailingZeros().scale() <= 0;
        FloatRules.checkPower(base.signum(), exponent.signum(), whole);
        if (base.signum() == 0) {
            return (exponent.signum() == 0 ? BigDecimal.ONE : ZERO).setScale(SIGNIFICANT);
        }
        double weight = exponent.doubleValue() * Math.log10(base.abs().doubleValue());
        requireInRange(weight);
        int scale = whole
                ? scale(SIGNIFICANT, base, base)
                : scale(SIGNIFICANT - weightOfPower(base, exponent), base, exponent);
        BigDecimal result =
                weight < -MAX_WEIGHT ? ZERO : BigDecimalMath.pow(base, exponent, digitsFor(scale, (int) weight));
        return result.setScale(scale, HALF_UP);
    }

    /** PostgreSQL estimates it from a logarithm of about eight digits. */
    private static int weightOfPower(BigDecimal base, BigDecimal exponent) {
        int scale = Math.max(8 - weightOfLn(base), 0);
        BigDecimal ln =
                BigDecimalMath.log(base, new MathContext(2 * SIGNIFICANT)).setScale(scale, HALF_UP);
        return (int) Math.max(ln.multiply(exponent).setScale(scale, HALF_UP).doubleValue() * LOG_E, -MAX_WEIGHT);
    }

    static BigDecimal gcd(BigDecimal first, BigDecimal second) {
        int scale = Math.max(first.scale(), second.scale());
        BigInteger left = first.setScale(scale).unscaledValue();
        BigInteger right = second.setScale(scale).unscaledValue();
        if (Math.max(left.bitLength(), right.bitLength()) >= Long.SIZE - 1) {
            return new BigDecimal(left.gcd(right), scale);
        }
        long divisor = left.longValue();
        for (long rest = right.longValue(); rest != 0; ) {
            long next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        return BigDecimal.valueOf(Math.abs(divisor), scale);
    }

    static BigDecimal lcm(BigDecimal first, BigDecimal second) {
        BigDecimal divisor = gcd(first, second);
        BigDecimal product = first.multiply(second).abs();
        return divisor.signum() == 0 ? divisor : product.divide(divisor, divisor.scale(), RoundingMode.UNNECESSARY);
    }

    static BigDecimal factorial(long n) {
        if (n < 0) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("factorial of a negative number is undefined");
        }
        requireInRange(n > 32_177 ? Double.POSITIVE_INFINITY : 0);
        BigInteger product = BigInteger.ONE;
        for (long factor = 2; factor <= n; factor++) {
            Cancellation.check();
            product = product.multiply(BigInteger.valueOf(factor));
        }
        return new BigDecimal(product);
    }

    static int bucket(BigDecimal value, BigDecimal from, BigDecimal to, int count) {
        int direction = to.compareTo(from);
        if (count <= 0 || direction == 0) {
            throw SqlState.INVALID_ARGUMENT_FOR_WIDTH_BUCKET_FUNCTION.error(
                    count <= 0 ? "count must be greater than zero" : "lower bound cannot equal upper bound");
        }
        BigDecimal buckets = BigDecimal.valueOf(count);
        BigDecimal before = value.subtract(from).multiply(buckets).divide(to.subtract(from), 0, RoundingMode.FLOOR);
        return before.min(buckets).add(BigDecimal.ONE).max(ZERO).intValueExact();
    }

    static List<BigDecimal> series(BigDecimal from, BigDecimal to, BigDecimal step) {
        if (step.signum() == 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("step size cannot equal zero");
        }
        if (quotient(to.subtract(from), step).compareTo(BigDecimal.valueOf(LONGEST_SERIES)) > 0) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
                    "a series of numerics may have %d values at most", LONGEST_SERIES);
        }
        List<BigDecimal> values = new ArrayList<>();
        for (BigDecimal value = from; value.compareTo(to) != step.signum(); value = value.add(step)) {
            Cancellation.check();
            values.add(value);
        }
        return values;
    }

    private static int scale(int wanted, BigDecimal first, BigDecimal second) {
        return Math.clamp(Math.max(wanted, Math.max(first.scale(), second.scale())), 0, MAX_SCALE);
    }

    private static MathContext digitsFor(int scale, int magnitude) {
        return new MathContext(Math.max(scale + magnitude, 1) + GUARD_DIGITS);
    }

    /** The power of ten of the first digit. */
    private static int magnitude(BigDecimal value) {
        return value.signum() == 0 ? 0 : value.precision() - value.scale() - 1;
    }

    private static int weight(BigDecimal value) {
        return Math.floorDiv(magnitude(value), 4);
    }

    private static int firstDigit(BigDecimal value) {
        return value.abs().scaleByPowerOfTen(-4 * weight(value)).intValue();
    }

    private static int weightOfLn(BigDecimal value) {
        if (value.signum() <= 0) {
            throw FloatRules.badLogarithm();
        }
        BigDecimal distance = value.subtract(BigDecimal.ONE);
        if (distance.abs().compareTo(new BigDecimal("0.1")) <= 0) {
            return magnitude(distance);
        }
        // Only its first two digits of base 10,000 count.
        int power = 4 * (weight(value) - 1);
        double ln = Math.log(value.scaleByPowerOfTen(-power).intValue()) + power * Math.log(10);
        return (int) Math.log10(Math.abs(ln));
    }

    private static void requireNonZero(BigDecimal divisor) {
        if (divisor.signum() == 0) {
            throw SqlState.DIVISION_BY_ZERO.error("division by zero");
        }
    }

    private static void requireInRange(double weight) {
        if (weight > MAX_WEIGHT) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("value overflows numeric format");
        }
    }
}
