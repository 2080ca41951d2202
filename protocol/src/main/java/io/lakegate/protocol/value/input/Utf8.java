package io.lakegate.protocol.value.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;

/** What PostgreSQL accepts as text: well-formed UTF-8 without a zero byte. */
public final class Utf8 {
    private static final HexFormat BYTES = HexFormat.ofDelimiter(" ").withPrefix("0x");

    private Utf8() {}

    public static void check(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] > 0) {
            at++;
        }
        if (at == to) {
            return;
        }
        int zero = at;
        while (zero < to && bytes[zero] != 0) {
            zero++;
        }
        ByteBuffer rest = ByteBuffer.wrap(bytes, at, zero - at);
        try {
            UTF_8.newDecoder().decode(rest);
        } catch (CharacterCodingException _) {
            throw invalid(bytes, rest.position(), to);
        }
        if (zero < to) {
            throw invalid(bytes, zero, to);
        }
    }

    /** The text of bytes that have been checked. */
    public static String string(byte[] bytes, int from, int to) {
        return new String(bytes, from, to - from, UTF_8);
    }

    /** The last character boundary that leaves no more than {@code limit} bytes. */
    public static int clip(byte[] bytes, int from, int to, int limit) {
        if (to - from <= limit) {
            return to;
        }
        int end = from + limit;
        while (end > from && (bytes[end] & 0xc0) == 0x80) {
            end--;
        }
        return end;
    }

    private static SqlException invalid(byte[] bytes, int at, int to) {
        int announced = Integer.numberOfLeadingZeros(~bytes[at] << 24);
        int length = announced >= 2 && announced <= 4 ? announced : 1;
        return new SqlException(
                SqlState.CHARACTER_NOT_IN_REPERTOIRE,
                "invalid byte sequence for encoding \"UTF8\": "
                        + BYTES.formatHex(bytes, at, Math.min(to, at + length)));
    }
}
