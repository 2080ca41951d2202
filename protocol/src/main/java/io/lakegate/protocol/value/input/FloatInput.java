package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;

/** Reads real and double precision. */
public final class FloatInput {
    private static final double[] POWERS_OF_TEN =
            DoubleStream.iterate(1, power -> power * 10).limit(19).toArray();
    private static final int EXACT_FLOAT_POWER = 10;

    private FloatInput() {}

    public static double parseDouble(byte[] bytes, int from, int to) {
        return parse(bytes, from, to, false);
    }

    public static float parseFloat(byte[] bytes, int from, int to) {
        return (float) parse(bytes, from, to, true);
    }

    private static double parse(byte[] bytes, int from, int to, boolean single) {
        boolean negative = from < to && bytes[from] == '-';
        long mantissa = 0;
        int digits = 0;
        int point = -1;
        for (int at = negative ? from + 1 : from; at < to; at++) {
            if (Ascii.isDigit(bytes[at]) && digits < POWERS_OF_TEN.length - 1) {
                mantissa = mantissa * 10 + (bytes[at] - '0');
                digits++;
            } else if (bytes[at] == '.' && point < 0) {
                point = digits;
            } else {
                return parseAnyForm(bytes, from, to, single);
            }
        }
        int scale = point < 0 ? 0 : digits - point;
        if (digits == 0 || mantissa > 1L << (single ? 24 : 53) || (single && scale > EXACT_FLOAT_POWER)) {
            return parseAnyForm(bytes, from, to, single);
        }
        // Both operands are exact, so the one division rounds correctly.
        double value = (double) mantissa / POWERS_OF_TEN[scale];
        return negative ? -value : value;
    }

    private static double parseAnyForm(byte[] bytes, int from, int to, boolean single) {
        String typeName = (single ? BaseType.FLOAT4 : BaseType.FLOAT8).sqlName();
        String text = Ascii.trimmed(bytes, from, to);
        if (!NumericInput.isDecimal(text)) {
            return nonFinite(text).orElseThrow(() -> TextInput.invalid(typeName, bytes, from, to));
        }
        double value = single ? Float.parseFloat(text) : Double.parseDouble(text);
        if (Double.isInfinite(value) || (value == 0 && !isZero(text))) {
            throw new SqlException(
                    SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
                    "\"%s\" is out of range for type %s".formatted(text, typeName));
        }
        return value;
    }

    private static boolean isZero(String text) {
        return text.chars().takeWhile(c -> !Ascii.isLetter(c)).noneMatch(c -> c >= '1' && c <= '9');
    }

    static OptionalDouble nonFinite(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "nan", "+nan", "-nan" -> OptionalDouble.of(Double.NaN);
            case "infinity", "+infinity", "inf", "+inf" -> OptionalDouble.of(Double.POSITIVE_INFINITY);
            case "-infinity", "-inf" -> OptionalDouble.of(Double.NEGATIVE_INFINITY);
            default -> OptionalDouble.empty();
        };
    }
}
