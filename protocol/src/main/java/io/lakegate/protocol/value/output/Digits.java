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
    private static final int[] FOURS = fours();

    private Digits() {}

    public static int integer(byte[] out, int at, long value) {
        return isSmall(value) ? small(out, at, (int) value) : large(out, at, value);
    }

    /** Writes {@code unscaled} with {@code scale} digits after the point, where the scale is at most 38. */
    public static int decimal(byte[] out, int at, long unscaled, int scale) {
        if (scale == 0) {
            return integer(out, at, unscaled);
        }
        if (scale >= 8 || !isSmall(Math.abs(unscaled))) {
            return largeDecimal(out, at, unscaled, scale);
        }
        out[at] = '-';
        return smallDecimal(out, at + (int) (unscaled >>> 63), (int) Math.abs(unscaled), scale);
    }

    /** Writes each of the first {@code count} values at its start, and notes where it ends. */
    public static void decimals(byte[] out, int[] starts, int[] ends, long[] unscaled, int count, int scale) {
        if (scale == 0) {
            for (int i = 0; i < count; i++) {
                long value = unscaled[i];
                ends[i] = isSmall(value) ? small(out, starts[i], (int) value) : large(out, starts[i], value);
            }
            return;
        }
        for (int i = 0; i < count; i++) {
            long value = unscaled[i];
            ends[i] = isSmall(value) && scale < 8
                    ? smallDecimal(out, starts[i], (int) value, scale)
                    : decimal(out, starts[i], value, scale);
        }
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
        int estimate = ((64 - Long.numberOfLeadingZeros(value | 1)) * 1233) >>> 12;
        return (value | 1) >= POWERS[estimate] ? estimate + 1 : estimate;
    }

    /** The digits of a value below 10^8, one in each byte, with the first in the lowest. */
    static long eight(long value) {
        int high = (int) ((value * 109_951_163) >>> 40);
        return FOURS[high] | (long) FOURS[(int) value - high * 10_000] << 32;
    }

    /** Stores eight characters, the first from the lowest byte. */
    static void word(byte[] out, int at, long characters) {
        WORD.set(out, at, characters);
    }

    private static int[] fours() {
        int[] fours = new int[10_000];
        for (int i = 0; i < fours.length; i++) {
            fours[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
        }
        return fours;
    }

    private static boolean isSmall(long value) {
        return value >= 0 && value < EIGHT_DIGITS;
    }

    private static int smallDecimal(byte[] out, int at, int unscaled, int scale) {
        long digits = eight(unscaled);
        int wholeBits = 64 - 8 * scale;
        int zeroBits = Long.numberOfTrailingZeros(digits | 1L << (wholeBits - 8)) & 56;
        int point = at + ((wholeBits - zeroBits) >> 3);
        word(out, at, (digits | ZEROS) >>> zeroBits);
        word(out, point, (digits | ZEROS) >>> wholeBits << 8 | '.');
        return point + 1 + scale;
    }

    private static int small(byte[] out, int at, int value) {
        long digits = eight(value);
        int leadingZeros = Long.numberOfTrailingZeros(digits | 1L << 56) >>> 3;
        word(out, at, (digits | ZEROS) >>> (leadingZeros * 8));
        return at + 8 - leadingZeros;
    }

    private static int large(byte[] out, int at, long value) {
        out[at] = '-';
        int start = at + (int) (value >>> 63);
        // Dividing first keeps Long.MIN_VALUE in range.
        long high = Math.abs(value / EIGHT_DIGITS);
        long low = Math.abs(value % EIGHT_DIGITS);
        if (high == 0) {
            return small(out, start, (int) low);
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
