package io.lakegate.worker.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.BinaryForms;
import io.lakegate.protocol.value.output.ByteForms;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.rows.StringWriter.Form;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;

/** The forms of the types that DuckDB stores as strings. */
final class StringForms {
    private static final int BIGNUM_HEADER = 3;
    private static final Form VERBATIM = (out, bytes, length) -> out.putBytes(bytes, 0, length);

    private StringForms() {}

    static Form of(DuckType.Id id, Format format, ValueStyle style) {
        boolean text = format == Format.TEXT;
        return switch (id) {
            case VARCHAR -> VERBATIM;
            case BLOB ->
                text ? (out, bytes, length) -> ByteForms.byteaText(out, bytes, length, style.hexBytea()) : VERBATIM;
            // The first byte counts the unused bits at the start of the second.
            case BIT ->
                text
                        ? (out, bytes, length) -> ByteForms.bitText(out, bytes, 8 + bytes[0], bitCount(bytes, length))
                        : (out, bytes, length) ->
                                ByteForms.bitBinary(out, bytes, 8 + bytes[0], bitCount(bytes, length));
            case BIGNUM ->
                text
                        ? (out, bytes, length) ->
                                out.putText(bignum(bytes, length).toString())
                        : (out, bytes, length) -> BinaryForms.numeric(out, new BigDecimal(bignum(bytes, length)));
            // Well-known binary in hexadecimal, which is how PostGIS prints a geometry.
            case GEOMETRY ->
                (out, bytes, length) ->
                        out.putText(HexFormat.of().withUpperCase().formatHex(bytes, 0, length));
            default -> throw new IllegalArgumentException(id + " is not stored as a string");
        };
    }

    /** The type "char": one byte, where zero stands for the empty string. */
    static Form singleByte(Format format) {
        return (out, bytes, length) -> {
            if (format == Format.BINARY) {
                out.putByte(length == 0 ? 0 : bytes[0]);
            } else if (length > 0 && bytes[0] < 0) {
                ByteForms.byteaText(out, bytes, 1, false);
            } else {
                out.putBytes(bytes, 0, Math.min(length, 1));
            }
        };
    }

    /** The type character(n). */
    static Form padded(int characters) {
        return (out, bytes, length) -> {
            int missing = characters;
            for (int i = 0; i < length; i++) {
                missing -= (bytes[i] & 0xC0) == 0x80 ? 0 : 1;
            }
            out.putBytes(bytes, 0, length);
            for (int i = 0; i < missing; i++) {
                out.putByte(' ');
            }
        };
    }

    /** A numeric that is stored as its text. NaN and the infinities have no digits, and a sign word of their own. */
    static void binaryNumeric(WireBuffer out, byte[] bytes, int length) {
        String text = new String(bytes, 0, length, US_ASCII);
        switch (text) {
            case "NaN" -> out.putInt(0).putShort(0xC000).putShort(0);
            case "Infinity" -> out.putInt(0).putShort(0xD000).putShort(32);
            case "-Infinity" -> out.putInt(0).putShort(0xF000).putShort(32);
            default -> BinaryForms.numeric(out, new BigDecimal(text));
        }
    }

    private static long bitCount(byte[] bytes, int length) {
        return (length - 1) * 8L - bytes[0];
    }

    /** A header whose first bit is set unless the value is negative, then the magnitude, inverted if it is. */
    private static BigInteger bignum(byte[] bytes, int length) {
        boolean negative = bytes[0] >= 0;
        byte[] magnitude = Arrays.copyOfRange(bytes, BIGNUM_HEADER, length);
        for (int i = 0; negative && i < magnitude.length; i++) {
            magnitude[i] = (byte) ~magnitude[i];
        }
        return new BigInteger(negative ? -1 : 1, magnitude);
    }
}
