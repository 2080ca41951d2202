package io.lakegate.worker.sql.builtin.number;

import io.lakegate.worker.sql.types.SqlType;
import java.math.BigInteger;

/** The absolute value of a 128-bit integer, which is computed with in place. It is always below 2^127. */
final class Magnitude {
    /** The largest power of ten that a long holds. */
    static final int LONG_DIGITS = 18;

    private static final long[] TEN_LOW = new long[SqlType.MAX_DIGITS + 2];
    private static final long[] TEN_HIGH = new long[SqlType.MAX_DIGITS + 2];
    private static final long HALF_WORD = 0xffff_ffffL;

    static {
        for (int i = 0; i <= SqlType.MAX_DIGITS; i++) {
            TEN_LOW[i] = BigInteger.TEN.pow(i).longValue();
            TEN_HIGH[i] = BigInteger.TEN.pow(i).shiftRight(Long.SIZE).longValue();
        }
    }

    long low;
    long high;

    /** Ten to a power of up to {@link #LONG_DIGITS}. */
    static long ten(int power) {
        return TEN_LOW[power];
    }

    /** Takes the absolute value of an integer in two's complement. */
    Magnitude of(long signedLow, long signedHigh) {
        long sign = signedHigh >> 63;
        low = (signedLow ^ sign) - sign;
        high = (signedHigh ^ sign) + (signedLow == 0 ? -sign : 0);
        return this;
    }

    boolean isZero() {
        return (low | high) == 0;
    }

    boolean fitsLong() {
        return high == 0 && low >= 0;
    }

    /** Whether it has at most so many digits, of up to 38. */
    boolean fits(int digits) {
        return high != TEN_HIGH[digits] ? high < TEN_HIGH[digits] : Long.compareUnsigned(low, TEN_LOW[digits]) < 0;
    }

    /** Zero has none. */
    int digits() {
        int bits = high != 0 ? 128 - Long.numberOfLeadingZeros(high) : 64 - Long.numberOfLeadingZeros(low);
        int least = (bits * 1233) >> 12;
        return fits(least) ? least : least + 1;
    }

    int compare(Magnitude other) {
        return Integer.signum(
                high != other.high ? Long.compare(high, other.high) : Long.compareUnsigned(low, other.low));
    }

    /** Adds zero or one. */
    void add(int bit) {
        high += low == -1 ? bit : 0;
        low += bit;
    }

    /** False if the product is too large, and then the value is lost. The factor is not negative. */
    boolean multiply(long factor) {
        long carry = Math.unsignedMultiplyHigh(low, factor);
        long upper = high * factor;
        boolean fits = Math.multiplyHigh(high, factor) == 0 && upper >= 0;
        low *= factor;
        high = upper + carry;
        return fits && high >= 0;
    }

    /** Appends zeros, with the same result as {@link #multiply}. */
    boolean shiftLeft(int digits) {
        boolean fits = true;
        for (int left = digits; fits && left > 0; left -= LONG_DIGITS) {
            fits = multiply(ten(Math.min(left, LONG_DIGITS)));
        }
        return fits;
    }

    /** Drops the last digits, and returns whether any of them was not zero. */
    boolean shiftRight(int digits) {
        long lost = 0;
        for (int left = digits; left > 0; left -= LONG_DIGITS) {
            lost |= divide(ten(Math.min(left, LONG_DIGITS)));
        }
        return lost != 0;
    }

    /** Returns the remainder. The divisor is positive. */
    long divide(long divisor) {
        long before = low;
        if (fitsLong()) {
            low /= divisor;
        } else if (divisor <= Integer.MAX_VALUE) {
            // Each remainder leaves room for 32 more bits.
            long upper = high / divisor;
            long middle = (high - upper * divisor) << 32 | low >>> 32;
            long first = middle / divisor;
            low = first << 32 | ((middle - first * divisor) << 32 | (low & HALF_WORD)) / divisor;
            high = upper;
        } else {
            long upper = high < divisor ? 0 : high / divisor;
            low = quotient(high - upper * divisor, low, divisor);
            high = upper;
        }
        return before - low * divisor;
    }

    /** Long division in digits of 32 bits, by a divisor that is above the upper word. */
    private static long quotient(long upper, long lower, long divisor) {
        int shift = Long.numberOfLeadingZeros(divisor);
        long normal = divisor << shift;
        long top = upper << shift | lower >>> -shift;
        long rest = lower << shift;
        long first = digit(top, rest >>> 32, normal);
        long remainder = (top << 32 | rest >>> 32) - first * normal;
        return first << 32 | digit(remainder, rest & HALF_WORD, normal);
    }

    /** The guess from the divisor's upper half is at most two too large. */
    private static long digit(long top, long next, long divisor) {
        long upper = divisor >>> 32;
        long guess = Long.divideUnsigned(top, upper);
        long left = top - guess * upper;
        while (left <= HALF_WORD
                && (guess > HALF_WORD || Long.compareUnsigned(guess * (divisor & HALF_WORD), left << 32 | next) > 0)) {
            guess--;
            left += upper;
        }
        return guess;
    }

    /** Drops up to so many zeros from the end, and returns how many. */
    int trim(int most) {
        if (isZero()) {
            return most;
        }
        // Each decimal zero is a binary one too.
        int limit = Math.min(most, low == 0 ? SqlType.MAX_DIGITS : Long.numberOfTrailingZeros(low));
        int dropped = 0;
        int step = Math.min(Integer.highestOneBit(limit), 16);
        while (step > 0) {
            long oldLow = low;
            long oldHigh = high;
            if (dropped + step <= limit && divide(ten(step)) == 0) {
                dropped += step;
                step = step == 16 ? step : step / 2;
            } else {
                low = oldLow;
                high = oldHigh;
                step /= 2;
            }
        }
        return dropped;
    }
}
