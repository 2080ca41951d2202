package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;

/** Reads integers of any width up to 64 bits. */
public final class IntegerInput {
    private IntegerInput() {}

    /** {@code typeName} is for messages. */
    public static long parse(byte[] bytes, int from, int to, long min, long max, String typeName) {
        int at = Ascii.trimStart(bytes, from, to);
        boolean negative = at < to && bytes[at] == '-';
        if (negative || (at < to && bytes[at] == '+')) {
            at++;
        }
        int first = at;
        // The sum is kept negative, because that half of the range is the larger.
        long sum = 0;
        for (; at < to && Ascii.isDigit(bytes[at]); at++) {
            long next = sum * 10 - (bytes[at] - '0');
            if (sum < Long.MIN_VALUE / 10 || next > 0) {
                throw outOfRange(Utf8.string(bytes, from, to), typeName);
            }
            sum = next;
        }
        long value = negative ? sum : -sum;
        if (value < min || value > max || (!negative && value < 0)) {
            throw outOfRange(Utf8.string(bytes, from, to), typeName);
        }
        if (at == first || Ascii.trimStart(bytes, at, to) < to) {
            throw TextInput.invalid(typeName, bytes, from, to);
        }
        return value;
    }

    public static SqlException outOfRange(String value, String typeName) {
        return new SqlException(
                SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
                "value \"%s\" is out of range for type %s".formatted(value, typeName));
    }
}
