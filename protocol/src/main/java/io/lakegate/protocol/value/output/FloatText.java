package io.lakegate.protocol.value.output;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * Floats as text.
 *
 * <p>The shortest form is found with Giulietti's Schubfach method. {@link Double#toString} cannot serve: PostgreSQL
 * never picks a decimal that lies exactly between two floats, so it prints 1e23 as 9.999999999999999e+22.
 */
public final class FloatText {
    private static final int DOUBLE_DIGITS = 15;
    private static final int FLOAT_DIGITS = 6;
    private static final int SMALLEST_POWER = -292;
    private static final int LARGEST_POWER = 324;

    /** Filled on demand. Threads may race to store equal values, whose fields are final. */
    private static final Power[] POWERS = new Power[LARGEST_POWER - SMALLEST_POWER + 1];

    private FloatText() {}

    public static int float8(byte[] out, int at, double value, int extraDigits) {
        if (value == 0 || !Double.isFinite(value)) {
            return special(out, at, value);
        }
        out[at] = '-';
        int start = value < 0 ? at + 1 : at;
        if (extraDigits <= 0) {
            return rounded(out, start, Math.abs(value), DOUBLE_DIGITS + extraDigits);
        }
        long bits = Double.doubleToRawLongBits(Math.abs(value));
        return shortest(out, start, bits, 52, 1075, DOUBLE_DIGITS);
    }

    public static int float4(byte[] out, int at, float value, int extraDigits) {
        if (value == 0 || !Float.isFinite(value)) {
            return special(out, at, value);
        }
        out[at] = '-';
        int start = value < 0 ? at + 1 : at;
        if (extraDigits <= 0) {
            return rounded(out, start, Math.abs(value), FLOAT_DIGITS + extraDigits);
        }
        return shortest(out, start, Float.floatToRawIntBits(Math.abs(value)), 23, 150, FLOAT_DIGITS);
    }

    private static int special(byte[] out, int at, double value) {
        if (value == 0) {
            return Digits.ascii(out, at, Double.doubleToRawLongBits(value) == 0 ? "0" : "-0");
        }
        if (Double.isNaN(value)) {
            return Digits.ascii(out, at, "NaN");
        }
        return Digits.ascii(out, at, value > 0 ? "Infinity" : "-Infinity");
    }

    /** C's %g. */
    private static int rounded(byte[] out, int at, double value, int wanted) {
        int precision = Math.max(wanted, 1);
        BigDecimal decimal = new BigDecimal(value).round(new MathContext(precision, RoundingMode.HALF_EVEN));
        return layOut(out, at, decimal.unscaledValue().longValueExact(), -decimal.scale(), precision);
    }

    private static int shortest(byte[] out, int at, long bits, int fractionBits, int bias, int plainDigits) {
        long fraction = bits & (1L << fractionBits) - 1;
        int biased = (int) (bits >>> fractionBits);
        long significand = biased == 0 ? fraction : fraction | 1L << fractionBits;
        int binaryExponent = Math.max(biased, 1) - bias;
        boolean nearerBelow = fraction == 0 && biased > 1;

        // Scale the value and the midpoints to its neighbours, in quarters, so that 1 to 10 units lie between those.
        int exponent = (binaryExponent * 1_262_611 - (nearerBelow ? 524_031 : 0)) >> 22;
        int shift = binaryExponent + ((-exponent * 1_741_647) >> 19) + 1;
        Power power = power(-exponent);
        long lowest = power.times((4 * significand - (nearerBelow ? 1 : 2)) << shift) + 1;
        long exact = power.times((4 * significand) << shift);
        long highest = power.times((4 * significand + 2) << shift) - 1;

        long units = exact >> 2;
        long tens = units / 10;
        boolean tenAbove = 40 * tens + 40 <= highest;
        if (tens > 0 && (lowest <= 40 * tens) != tenAbove) {
            return layOut(out, at, tenAbove ? tens + 1 : tens, exponent + 1, plainDigits);
        }
        boolean up = 4 * units + 4 <= highest;
        if ((lowest <= 4 * units) == up) {
            long middle = 4 * units + 2;
            up = exact > middle || (exact == middle && (units & 1) == 1);
        }
        return layOut(out, at, up ? units + 1 : units, exponent, plainDigits);
    }

    /** Writes {@code significand * 10^power}, with an exponent if it has more than {@code plainDigits} whole digits. */
    private static int layOut(byte[] out, int at, long significand, int power, int plainDigits) {
        long digits = significand;
        int exponent = power;
        while (digits % 10_000 == 0) {
            digits /= 10_000;
            exponent += 4;
        }
        while (digits % 10 == 0) {
            digits /= 10;
            exponent++;
        }
        int count = Digits.count(digits);
        int magnitude = exponent + count - 1;
        if (magnitude >= -4 && magnitude < plainDigits) {
            return exponent >= 0
                    ? Digits.integer(out, at, digits * Digits.POWERS[exponent])
                    : Digits.decimal(out, at, digits, -exponent);
        }
        int end = Digits.ascii(out, Digits.decimal(out, at, digits, count - 1), magnitude < 0 ? "e-" : "e+");
        return Digits.padded(out, end, Math.abs(magnitude), 2);
    }

    private static Power power(int exponent) {
        Power power = POWERS[exponent - SMALLEST_POWER];
        if (power == null) {
            power = Power.ofTen(exponent);
            POWERS[exponent - SMALLEST_POWER] = power;
        }
        return power;
    }

    /** The leading 128 bits of a power of ten, rounded up. */
    private record Power(long high, long low) {
        static Power ofTen(int exponent) {
            BigInteger ten = BigInteger.TEN.pow(Math.abs(exponent));
            BigInteger bits = exponent >= 0
                    ? ten.negate().shiftLeft(128 - ten.bitLength()).negate()
                    : BigInteger.ONE
                            .shiftLeft(127 + ten.bitLength())
                            .divide(ten)
                            .add(BigInteger.ONE);
            return new Power(bits.shiftRight(64).longValue(), bits.longValue());
        }

        /** The top word of the product, made odd if it is not exact. */
        long times(long factor) {
            long carried = Math.unsignedMultiplyHigh(low, factor);
            long middle = high * factor + carried;
            long top = Math.unsignedMultiplyHigh(high, factor) + (Long.compareUnsigned(middle, carried) < 0 ? 1 : 0);
            return middle >>> 1 == 0 ? top : top | 1;
        }
    }
}
