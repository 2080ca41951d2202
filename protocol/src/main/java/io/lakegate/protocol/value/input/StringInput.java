package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import java.util.HexFormat;

/** The string types that do more than keep their text: those with a length, and bit strings. */
final class StringInput {
    private static final int NAME_BYTES = 63;

    private StringInput() {}

    static String name(byte[] bytes, int from, int to) {
        return Utf8.string(bytes, from, Utf8.clip(bytes, from, to, NAME_BYTES));
    }

    /** The type "char" holds one byte, and shows one that is not ASCII as an octal escape. */
    static String singleByte(int value) {
        if (value == 0) {
            return "";
        }
        return value > 0 ? Character.toString(value) : "\\%03o".formatted(value & 0xff);
    }

    /** Applies the length of varchar(n) or char(n): only spaces may be cut off. */
    static String fit(String text, PgType type) {
        if (type.modifier() == PgType.NO_MODIFIER) {
            return text;
        }
        int limit = type.modifier() - 4;
        int length = text.codePointCount(0, text.length());
        if (length <= limit) {
            return type.base() == BaseType.BPCHAR ? text + " ".repeat(limit - length) : text;
        }
        int end = text.offsetByCodePoints(0, limit);
        if (text.chars().skip(end).anyMatch(c -> c != ' ')) {
            throw new SqlException(
                    SqlState.STRING_DATA_RIGHT_TRUNCATION,
                    "value too long for type %s(%d)".formatted(type.sqlName(), limit));
        }
        return text.substring(0, end);
    }

    static String bits(byte[] bytes, int from, int to) {
        int prefix = from < to ? bytes[from] | 0x20 : 0;
        boolean hex = prefix == 'x';
        StringBuilder bits = new StringBuilder();
        for (int at = hex || prefix == 'b' ? from + 1 : from; at < to; at++) {
            if (hex && HexFormat.isHexDigit(bytes[at])) {
                bits.append(Integer.toBinaryString(16 | HexFormat.fromHexDigit(bytes[at])), 1, 5);
            } else if (bytes[at] == '0' || bytes[at] == '1') {
                bits.append((char) bytes[at]);
            } else {
                throw new SqlException(
                        SqlState.INVALID_TEXT_REPRESENTATION,
                        "\"%s\" is not a valid %s digit"
                                .formatted(TextInput.characterAt(bytes, at, to), hex ? "hexadecimal" : "binary"));
            }
        }
        return bits.toString();
    }
}
