package io.lakegate.protocol.value.output;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.stream.LongStream;

/** Integers and fixed-point numbers as text. Eight digits are made at once in one word, and stored at once. */
public final class Digits {
    /** Enough for any value of a fixed-size type in either form, with the whole words that are stored past its end. */
    public static final int ROOM = 128;

    /** Enough for {@link #integer} and {@link #decimal}. */
    public static final int NUMBER_ROOM = 56;

    static final long ZEROS = 0x3030303030303030L;
    static final long[] POWERS = LongStream.iterate(1, p -> p * 10).limit(19).toArray();

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EIGHT_DIGITS = 100_000_000;

    private Digits() {}

    public static int integer(byte[] out, int at, long value) {
        return value >= 0 && value < EIGHT_DIGITS ? small(out, at, value) : large(out, at, value);
    }

    /** Writes {@code unscaled} with {@code scale} digits after the point, where the scale is at most 38. */
    public static int decimal(byte[] out, int at, long unscaled, int scale) {
        if (scale == 0) {
            return integer(out, at, unscaled);
        }
        if (scale > 7 || unscaled <= -EIGHT_DIGITS || unscaled >= EIGHT_DIGITS) {
            return largeDecimal(out, at, unscaled, scale);
        }
        out[at] = '-';
        int start = at + (int) (unscaled >>> 63);
        long digits = eight(Math.abs(unscaled));
        int whole = 8 - scale;
        int leadingZeros = Long.numberOfTrailingZeros(digits | 1L << (whole - 1) * 8) >>> 3;
        int point = start + whole - leadingZeros;
        word(out, start, (digits | ZEROS) >>> leadingZeros * 8);
        word(out, point, (digits | ZEROS) >>> whole * 8 << 8 | '.');
        return point + 1 + scale;
    }

    /** Writes text that is known to be ASCII. */
    public static int ascii(byte[] out, int at, String text) {
        for (int i = 0; i < text.length(); i++) {
            out[at + i] = (byte) text.charAt(i);
        }
        return at + text.length();
    }

    /** Writes a value that is not negative, with leading zeros up to {@code width}. */
    static int padded(byte[] out, int at, long value, int width) {
        int start = at;
        for (int missing = width - count(value); missing > 0; missing--) {
            out[start++] = '0';
        }
        return integer(out, start, value);
    }

    static int pair(byte[] out, int at, int value) {
        out[at] = (byte) ('0' + value / 10);
        out[at + 1] = (byte) ('0' + value % 10);
        return at + 2;
    }

    /** The number of digits in a value that is not negative. */
    static int count(long value) {
        int estimate = (64 - Long.numberOfLeadingZeros(value | 1)) * 1233 >>> 12;
        return (value | 1) >= POWERS[estimate] ? estimate + 1 : estimate;
    }

    /** The digits of a value below 10^8, one in each byte, with the first in the lowest. */
    static long eight(long value) {
        long high = value * 109_951_163 >>> 40;
        long fours = high | (value - high * 10_000) << 32;
        long hundreds = (fours * 10_486 >>> 20) & 0x0000007F0000007FL;
        long pairs = hundreds | (fours - hundreds * 100) << 16;
        long tens = (pairs * 103 >>> 10) & 0x000F000F000F000FL;
        return tens | (pairs - tens * 10) << 8;
    }

    /** Stores eight characters, the first from the lowest byte. */
    static void word(byte[] out, int at, long characters) {
        WORD.set(out, at, characters);
    }

    private static int small(byte[] out, int at, long value) {
        long digits = eight(value);
        int leadingZeros = Long.numberOfTrailingZeros(digits | 1L << 56) >>> 3;
        word(out, at, (digits | ZEROS) >>> leadingZeros * 8);
        return at + 8 - leadingZeros;
    }

    private static int large(byte[] out, int at, long value) {
        out[at] = '-';
        int start = at + (int) (value >>> 63);
        // Dividing first keeps Long.MIN_VALUE in range.
        long high = Math.abs(value / EIGHT_DIGITS);
        long low = Math.abs(value % EIGHT_DIGITS);
        if (high == 0) {
            return small(out, start, low);
        }
        int end = integer(out, start, high);
        word(out, end, eight(low) | ZEROS);
        return end + 8;
    }

    private static int largeDecimal(byte[] out, int at, long unscaled, int scale) {
        out[at] = '-';
        int start = at + (int) (unscaled >>> 63);
        // The last digit goes apart, because Long.MIN_VALUE has no absolute value.
        long head = Math.abs(unscaled / 10);
        long whole = scale > POWERS.length ? 0 : head / POWERS[scale - 1];
        int end = integer(out, start, whole);
        out[end++] = '.';
        if (scale > 1) {
            end = padded(out, end, whole == 0 ? head : head - whole * POWERS[scale - 1], scale - 1);
        }
        out[end] = (byte) ('0' + Math.abs(unscaled % 10));
        return end + 1;
    }
}
