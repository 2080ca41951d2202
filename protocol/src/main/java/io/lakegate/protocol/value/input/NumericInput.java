package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.PgType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Reads numeric. The result is a {@link Datum.Numeric}, or a {@link Datum.Real} for NaN and the infinities. */
public final class NumericInput {
    /** What {@link #unscaled} answers for text that needs {@link #parse}. */
    public static final long NOT_PLAIN = Long.MIN_VALUE;

    private static final int LONG_DIGITS = 18;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?");
    private static final int MAX_INTEGER_DIGITS = 131_072;
    private static final int MAX_SCALE = 16_383;
    private static final int GROUP_DIGITS = 4;
    private static final int GROUP_BASE = 10_000;
    private static final int HEADER_BYTES = 8;
    private static final int NEGATIVE = 0x4000;

    private NumericInput() {}

    /** The value times 10^scale, without allocating, if it is plain digits that fit a long and need no rounding. */
    public static long unscaled(byte[] bytes, int from, int to, int precision, int scale) {
        boolean negative = from < to && bytes[from] == '-';
        long value = 0;
        int digits = 0;
        int point = -1;
        for (int at = negative ? from + 1 : from; at < to; at++) {
            if (Ascii.isDigit(bytes[at])) {
                value = value * 10 + (bytes[at] - '0');
                digits++;
            } else if (bytes[at] == '.' && point < 0) {
                point = digits;
            } else {
                return NOT_PLAIN;
            }
        }
        int padding = scale - (point < 0 ? 0 : digits - point);
        if (digits == 0 || padding < 0 || digits + padding > LONG_DIGITS) {
            return NOT_PLAIN;
        }
        value *= POWERS_OF_TEN[padding];
        if (value >= POWERS_OF_TEN[Math.min(precision, LONG_DIGITS)]) {
            return NOT_PLAIN;
        }
        return negative ? -value : value;
    }

    /** The same short cut for the binary form. */
    public static long unscaledBinary(byte[] bytes, int from, int to, int precision, int scale) {
        int count = (to - from - HEADER_BYTES) / 2;
        if (to - from < HEADER_BYTES
                || count > LONG_DIGITS / GROUP_DIGITS
                || to - from != HEADER_BYTES + 2 * shortAt(bytes, from)) {
            return NOT_PLAIN;
        }
        int sign = shortAt(bytes, from + 4);
        int shownScale = shortAt(bytes, from + 6);
        int padding = scale - (count - (short) shortAt(bytes, from + 2) - 1) * GROUP_DIGITS;
        if ((sign & ~NEGATIVE) != 0
                || shownScale != scale
                || padding <= -GROUP_DIGITS
                || count * GROUP_DIGITS + padding > LONG_DIGITS) {
            return NOT_PLAIN;
        }
        long value = 0;
        for (int at = from + HEADER_BYTES; at < to; at += 2) {
            if (shortAt(bytes, at) >= GROUP_BASE) {
                return NOT_PLAIN;
            }
            value = value * GROUP_BASE + shortAt(bytes, at);
        }
        value = padding < 0 ? value / POWERS_OF_TEN[-padding] : value * POWERS_OF_TEN[padding];
        if (value >= POWERS_OF_TEN[Math.min(precision, LONG_DIGITS)]) {
            return NOT_PLAIN;
        }
        return sign == NEGATIVE ? -value : value;
    }

    private static int shortAt(byte[] bytes, int at) {
        return (bytes[at] & 0xff) << 8 | (bytes[at + 1] & 0xff);
    }

    public static Datum parse(byte[] bytes, int from, int to, int modifier) {
        String text = Ascii.trimmed(bytes, from, to);
        if (!isDecimal(text)) {
            double value = FloatInput.nonFinite(text).orElse(0);
            if (value == 0 || (Double.isNaN(value) && !Ascii.isLetter(text.charAt(0)))) {
                throw TextInput.invalid("numeric", bytes, from, to);
            }
            return nonFinite(value, modifier);
        }
        return new Datum.Numeric(fit(decimal(text), modifier));
    }

    static boolean isDecimal(String text) {
        return DECIMAL.matcher(text).matches();
    }

    /** Converts text of the right form, within the limits of PostgreSQL's storage. */
    static BigDecimal decimal(String text) {
        // Conversion takes quadratic time, so the length is checked first.
        if (text.length() > MAX_INTEGER_DIGITS + MAX_SCALE + 2) {
            throw overflowsFormat();
        }
        BigDecimal value;
        try {
            value = new BigDecimal(text);
        } catch (NumberFormatException _) {
            throw overflowsFormat();
        }
        if (value.scale() > MAX_SCALE
                || (value.signum() != 0 && (long) value.precision() - value.scale() > MAX_INTEGER_DIGITS)) {
            throw overflowsFormat();
        }
        return value.scale() < 0 ? value.setScale(0, RoundingMode.UNNECESSARY) : value;
    }

    /** The binary form: a count of base-10000 digits, the first one's weight, the sign, the scale, the digits. */
    static Datum read(WireReader in, int modifier) {
        int count = in.readUnsignedShort();
        int weight = (short) in.readUnsignedShort();
        int sign = in.readUnsignedShort();
        int scale = in.readUnsignedShort();
        if (scale > MAX_SCALE) {
            throw invalidExternal("scale");
        }
        StringBuilder digits = new StringBuilder("0");
        for (int i = 0; i < count; i++) {
            int group = in.readUnsignedShort();
            if (group >= GROUP_BASE) {
                throw invalidExternal("digit");
            }
            digits.append(Integer.toString(GROUP_BASE + group), 1, GROUP_DIGITS + 1);
        }
        BigDecimal size = new BigDecimal(new BigInteger(digits.toString()), (count - weight - 1) * GROUP_DIGITS)
                .setScale(scale, RoundingMode.DOWN);
        return switch (sign) {
            case 0 -> new Datum.Numeric(fit(size, modifier));
            case NEGATIVE -> new Datum.Numeric(fit(size.negate(), modifier));
            case 0xc000 -> nonFinite(Double.NaN, modifier);
            case 0xd000 -> nonFinite(Double.POSITIVE_INFINITY, modifier);
            case 0xf000 -> nonFinite(Double.NEGATIVE_INFINITY, modifier);
            default -> throw invalidExternal("sign");
        };
    }

    /** Rounds to the scale of a typmod, and refuses what then exceeds its precision. */
    public static BigDecimal fit(BigDecimal value, int modifier) {
        if (modifier == PgType.NO_MODIFIER) {
            return value;
        }
        BigDecimal rounded = value.setScale(scale(modifier), RoundingMode.HALF_UP);
        if (rounded.precision() > precision(modifier)) {
            int integerDigits = precision(modifier) - scale(modifier);
            throw fieldOverflow(
                    modifier,
                    "must round to an absolute value less than " + (integerDigits == 0 ? "1" : "10^" + integerDigits));
        }
        return rounded;
    }

    public static int precision(int modifier) {
        return (modifier - 4) >>> 16;
    }

    /** The scale is the low eleven bits, with a sign. */
    public static int scale(int modifier) {
        return (modifier - 4) << 21 >> 21;
    }

    private static Datum nonFinite(double value, int modifier) {
        if (Double.isInfinite(value) && modifier != PgType.NO_MODIFIER) {
            throw fieldOverflow(modifier, "cannot hold an infinite value");
        }
        return new Datum.Real(value);
    }

    private static SqlException fieldOverflow(int modifier, String rule) {
        return new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "numeric field overflow")
                .withDetail("A field with precision %d, scale %d %s."
                        .formatted(precision(modifier), scale(modifier), rule));
    }

    private static SqlException overflowsFormat() {
        return new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "value overflows numeric format");
    }

    private static SqlException invalidExternal(String part) {
        return new SqlException(
                SqlState.INVALID_BINARY_REPRESENTATION, "invalid %s in external \"numeric\" value".formatted(part));
    }
}
