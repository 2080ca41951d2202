package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.Arrays;
import java.util.HexFormat;

/** Reads bytea, in the hex form and the older escape form. */
public final class ByteaInput {
    private ByteaInput() {}

    public static byte[] parse(byte[] bytes, int from, int to) {
        boolean hex = to - from >= 2 && bytes[from] == '\\' && bytes[from + 1] == 'x';
        return hex ? hex(bytes, from + 2, to) : escaped(bytes, from, to);
    }

    private static byte[] hex(byte[] bytes, int from, int to) {
        byte[] value = new byte[(to - from) / 2];
        int length = 0;
        int at = from;
        while (at < to) {
            if (bytes[at] == ' ' || bytes[at] == '\n' || bytes[at] == '\t' || bytes[at] == '\r') {
                at++;
                continue;
            }
            int high = hexDigit(bytes, at++, to);
            if (at == to) {
                throw new SqlException(
                        SqlState.INVALID_PARAMETER_VALUE, "invalid hexadecimal data: odd number of digits");
            }
            value[length++] = (byte) (high << 4 | hexDigit(bytes, at++, to));
        }
        return length == value.length ? value : Arrays.copyOf(value, length);
    }

    private static int hexDigit(byte[] bytes, int at, int to) {
        if (!HexFormat.isHexDigit(bytes[at])) {
            throw new SqlException(
                    SqlState.INVALID_PARAMETER_VALUE,
                    "invalid hexadecimal digit: \"%s\"".formatted(TextInput.characterAt(bytes, at, to)));
        }
        return HexFormat.fromHexDigit(bytes[at]);
    }

    private static byte[] escaped(byte[] bytes, int from, int to) {
        byte[] value = new byte[to - from];
        int length = 0;
        int at = from;
        while (at < to) {
            if (bytes[at] != '\\') {
                value[length++] = bytes[at++];
            } else if (at + 1 < to && bytes[at + 1] == '\\') {
                value[length++] = '\\';
                at += 2;
            } else if (at + 3 < to
                    && isUpTo('3', bytes[at + 1])
                    && isUpTo('7', bytes[at + 2])
                    && isUpTo('7', bytes[at + 3])) {
                value[length++] = (byte) ((bytes[at + 1] & 7) << 6 | (bytes[at + 2] & 7) << 3 | (bytes[at + 3] & 7));
                at += 4;
            } else {
                throw new SqlException(SqlState.INVALID_TEXT_REPRESENTATION, "invalid input syntax for type bytea");
            }
        }
        return Arrays.copyOf(value, length);
    }

    private static boolean isUpTo(char highest, byte digit) {
        return digit >= '0' && digit <= highest;
    }
}
