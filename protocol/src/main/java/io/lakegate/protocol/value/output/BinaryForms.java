package io.lakegate.protocol.value.output;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;

/** The binary forms of numbers, dates and times. The arguments mean what they do for the text forms. */
public final class BinaryForms {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private static final int DAYS_TO_2000 = 10_957;
    private static final long MICROS_TO_2000 = DAYS_TO_2000 * 86_400_000_000L;
    private static final int NUMERIC_BASE = 10_000;
    private static final int NUMERIC_NEGATIVE = 0x4000;

    /** Below this, three more digits still fit a long. */
    private static final long SMALL_NUMERIC = 1_000_000_000_000_000L;

    private BinaryForms() {}

    public static int int2(byte[] out, int at, int value) {
        SHORT.set(out, at, (short) value);
        return at + 2;
    }

    public static int int4(byte[] out, int at, int value) {
        INT.set(out, at, value);
        return at + 4;
    }

    public static int int8(byte[] out, int at, long value) {
        LONG.set(out, at, value);
        return at + 8;
    }

    public static int date(byte[] out, int at, int days) {
        if (days == Integer.MAX_VALUE || days <= -Integer.MAX_VALUE) {
            return int4(out, at, days > 0 ? Integer.MAX_VALUE : Integer.MIN_VALUE);
        }
        if (days <= Integer.MIN_VALUE + DAYS_TO_2000) {
            throw new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "date out of range");
        }
        return int4(out, at, days - DAYS_TO_2000);
    }

    /** With or without a time zone. */
    public static int timestamp(byte[] out, int at, long micros) {
        if (DateTimeText.isInfinite(micros)) {
            return int8(out, at, micros > 0 ? Long.MAX_VALUE : Long.MIN_VALUE);
        }
        if (micros <= Long.MIN_VALUE + MICROS_TO_2000) {
            throw new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "timestamp out of range");
        }
        return int8(out, at, micros - MICROS_TO_2000);
    }

    public static int timetz(byte[] out, int at, long micros, int offset) {
        return int4(out, int8(out, at, micros), -offset);
    }

    public static int interval(byte[] out, int at, int months, int days, long micros) {
        return int4(out, int4(out, int8(out, at, micros), days), months);
    }

    /** A numeric is a count, the first digit's weight, a sign and the scale, then digits in base 10,000. */
    public static int numeric(byte[] out, int at, long unscaled, int scale) {
        if (unscaled <= -SMALL_NUMERIC || unscaled >= SMALL_NUMERIC) {
            return numeric(out, at, BigDecimal.valueOf(unscaled, scale));
        }
        if (unscaled == 0) {
            return int8(out, at, scale);
        }
        int padding = -scale & 3;
        long rest = Math.abs(unscaled) * Digits.POWERS[padding];
        int lastWeight = -((scale + padding) >> 2);
        while (rest % NUMERIC_BASE == 0) {
            rest /= NUMERIC_BASE;
            lastWeight++;
        }
        int count = (Digits.count(rest) + 3) >> 2;
        int digits = numericHeader(out, at, count, lastWeight + count - 1, unscaled < 0, scale);
        for (int i = count - 1; i >= 0; i--) {
            int2(out, digits + 2 * i, (int) (rest % NUMERIC_BASE));
            rest /= NUMERIC_BASE;
        }
        return digits + 2 * count;
    }

    /** For a value of any size whose scale is not negative. */
    public static void numeric(WireBuffer out, BigDecimal value) {
        out.resize(numeric(out.reserve(Digits.ROOM + value.precision() / 2), out.size(), value));
    }

    /** For a value of up to 200 digits whose scale is not negative. */
    public static int numeric(byte[] out, int at, BigDecimal value) {
        if (value.signum() == 0) {
            return int8(out, at, value.scale());
        }
        int padding = -value.scale() & 3;
        String text = value.unscaledValue().abs() + "0".repeat(padding);
        int groups = (text.length() + 3) / 4;
        int weight = groups - 1 - (value.scale() + padding) / 4;
        if (weight > Short.MAX_VALUE) {
            throw new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "value overflows numeric format");
        }
        int count = 0;
        for (int i = 0; i < groups; i++) {
            int end = text.length() - 4 * (groups - 1 - i);
            int digit = Integer.parseInt(text, Math.max(end - 4, 0), end, 10);
            int2(out, at + 8 + 2 * i, digit);
            count = digit == 0 ? count : i + 1;
        }
        return numericHeader(out, at, count, weight, value.signum() < 0, value.scale()) + 2 * count;
    }

    private static int numericHeader(byte[] out, int at, long count, int weight, boolean negative, int scale) {
        return int8(out, at, count << 48 | (weight & 0xFFFFL) << 32 | (negative ? NUMERIC_NEGATIVE << 16 : 0) | scale);
    }
}
