package io.lakegate.worker.sql.builtin.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.Utf8;
import io.lakegate.protocol.value.output.ByteForms;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.RuleBook;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** Between bytes and text: encode and decode, and the character sets of convert_to and convert_from. */
public final class Encodings {
    private static final int BASE64_LINE = 76;

    private Encodings() {}

    static void addTo(RuleBook rules) {
        rules.java("encode(bytea,text)", a -> encode(a.bytes(0), a.text(1)), (call, java) -> {
            boolean hex = call.constantText(1).orElse("").equals("hex");
            return hex ? call.sql("lower(hex($1))") : java.apply(call);
        });
        rules.java("decode(text,text)", Encodings::decode);
        rules.java("convert_to(text,name)", a -> bytes(a.text(0), a, 1));
        rules.java("convert_from(bytea,name)", Encodings::text);
        rules.java("convert(bytea,name,name)", a -> bytes(text(a), a, 2));
        rules.java("length(bytea,name)", a -> StringTypes.length(text(a)));
    }

    public static String printed(byte[] bytes, boolean hex) {
        WireBuffer out = new WireBuffer();
        ByteForms.byteaText(out, bytes, bytes.length, hex);
        return out.toString();
    }

    private static String encode(byte[] bytes, String format) {
        return switch (format.toLowerCase(Locale.ROOT)) {
            case "hex" -> HexFormat.of().formatHex(bytes);
            case "base64" -> {
                String lines =
                        Base64.getMimeEncoder(BASE64_LINE, new byte[] {'\n'}).encodeToString(bytes);
                yield bytes.length > 0 && bytes.length % (BASE64_LINE / 4 * 3) == 0 ? lines + "\n" : lines;
            }
            case "escape" -> {
                StringBuilder out = new StringBuilder();
                for (byte each : bytes) {
                    if (each <= 0) {
                        out.append("\\%03o".formatted(each & 0xff));
                    } else {
                        out.append(each == '\\' ? "\\" : "").append((char) each);
                    }
                }
                yield out.toString();
            }
            default -> throw unknownFormat(format);
        };
    }

    private static byte[] decode(Arguments arguments) {
        String text = arguments.text(0);
        return switch (arguments.text(1).toLowerCase(Locale.ROOT)) {
            case "hex" -> literal("\\x" + text, arguments);
            case "base64" -> base64(text.replaceAll("[ \t\r\n]", ""));
            case "escape" -> {
                if (text.startsWith("\\x")) {
                    throw SqlState.INVALID_TEXT_REPRESENTATION.error("invalid input syntax for type bytea");
                }
                yield literal(text, arguments);
            }
            default -> throw unknownFormat(arguments.text(1));
        };
    }

    private static byte[] literal(String text, Arguments arguments) {
        return ((Datum.Bytes) Constants.read(PgType.of(BaseType.BYTEA), text, arguments.style())).array();
    }

    private static byte[] base64(String text) {
        if (text.length() % 4 != 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("invalid base64 end sequence");
        }
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException bad) {
            throw new SqlException(
                    SqlState.INVALID_PARAMETER_VALUE, "invalid symbol found while decoding base64 sequence", bad);
        }
    }

    private static SqlException unknownFormat(String format) {
        return SqlState.INVALID_PARAMETER_VALUE.error("unrecognized encoding: \"%s\"", format);
    }

    private static byte[] bytes(String text, Arguments arguments, int index) {
        String encoding = arguments.text(index);
        Charset charset = arguments.parsed(index, Encodings::charset);
        if (charset.equals(UTF_8)) {
            return text.getBytes(UTF_8);
        }
        try {
            ByteBuffer encoded = charset.newEncoder().encode(CharBuffer.wrap(text));
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (CharacterCodingException bad) {
            String message =
                    "a character in encoding \"UTF8\" has no equivalent in encoding \"%s\"".formatted(encoding);
            throw new SqlException(SqlState.UNTRANSLATABLE_CHARACTER, message, bad);
        }
    }

    private static String text(Arguments arguments) {
        Charset charset = arguments.parsed(1, Encodings::charset);
        byte[] bytes = arguments.bytes(0);
        try {
            if (!charset.equals(UTF_8)) {
                CharBuffer decoded = charset.newDecoder().decode(ByteBuffer.wrap(bytes));
                bytes = decoded.toString().getBytes(UTF_8);
            }
        } catch (CharacterCodingException bad) {
            String message = "invalid byte sequence for encoding \"%s\"".formatted(arguments.text(1));
            throw new SqlException(SqlState.CHARACTER_NOT_IN_REPERTOIRE, message, bad);
        }
        Utf8.check(bytes, 0, bytes.length);
        return Utf8.string(bytes, 0, bytes.length);
    }

    private static Charset charset(String encoding) {
        String key = encoding.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
        String name = switch (key) {
            case "utf8", "unicode", "sqlascii" -> "UTF-8";
            // Java knows these by PostgreSQL's names.
            case "latin1", "latin2", "latin3", "latin4", "latin5", "latin9", "latin10" -> key;
            case "eucjp", "euckr", "euccn", "gbk", "gb18030", "big5" -> key;
            case "latin7" -> "ISO-8859-13";
            case "koi8", "koi8r" -> "KOI8-R";
            case "koi8u" -> "KOI8-U";
            case "win866" -> "IBM866";
            case "sjis" -> "windows-31j";
            default ->
                key.matches("(win|windows|iso8859)\\d+")
                        ? key.replaceFirst("^win(dows)?", "windows-").replaceFirst("^iso8859", "ISO-8859-")
                        : null;
        };
        if (name == null || !Charset.isSupported(name)) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("invalid or unsupported encoding name \"%s\"", encoding);
        }
        return Charset.forName(name);
    }
}
