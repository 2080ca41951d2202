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
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;

/** Between bytes and text: encode and decode, and the character sets of convert_to and convert_from. */
final class Encodings {
    private static final int BASE64_LINE = 76;

    /** PostgreSQL's names, without punctuation, apart from the WIN and ISO_8859 families. */
    private static final Map<String, String> CHARACTER_SETS = Map.ofEntries(
            Map.entry("utf8", "UTF-8"),
            Map.entry("unicode", "UTF-8"),
            Map.entry("sqlascii", "UTF-8"),
            Map.entry("latin1", "ISO-8859-1"),
            Map.entry("latin2", "ISO-8859-2"),
            Map.entry("latin3", "ISO-8859-3"),
            Map.entry("latin4", "ISO-8859-4"),
            Map.entry("latin5", "ISO-8859-9"),
            Map.entry("latin7", "ISO-8859-13"),
            Map.entry("latin9", "ISO-8859-15"),
            Map.entry("latin10", "ISO-8859-16"),
            Map.entry("koi8", "KOI8-R"),
            Map.entry("koi8r", "KOI8-R"),
            Map.entry("koi8u", "KOI8-U"),
            Map.entry("win866", "IBM866"),
            Map.entry("sjis", "windows-31j"),
            Map.entry("eucjp", "EUC-JP"),
            Map.entry("euckr", "EUC-KR"),
            Map.entry("euccn", "GB2312"),
            Map.entry("gbk", "GBK"),
            Map.entry("gb18030", "GB18030"),
            Map.entry("big5", "Big5"));

    private Encodings() {}

    static void addTo(RuleBook rules) {
        JavaCall encode =
                rules.define("encode(bytea,text)", arguments -> encode(arguments.bytes(0), arguments.text(1)));
        rules.add(
                "encode(bytea,text)",
                call -> call.argument(1).constantText().orElse("").equals("hex")
                        ? call.sql("lower(hex($1))")
                        : encode.apply(call));
        rules.java("decode(text,text)", Encodings::decode);
        rules.java("convert_to(text,name)", arguments -> bytes(arguments.text(0), arguments.text(1)));
        rules.java("convert_from(bytea,name)", Encodings::text);
        rules.java("convert(bytea,name,name)", arguments -> bytes(text(arguments), arguments.text(2)));
        rules.java("length(bytea,name)", arguments -> StringTypes.length(text(arguments)));
    }

    static String printed(byte[] bytes, boolean hex) {
        WireBuffer out = new WireBuffer();
        ByteForms.byteaText(out, bytes, bytes.length, hex);
        return new String(out.array(), 0, out.size(), UTF_8);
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
                    throw new SqlException(SqlState.INVALID_TEXT_REPRESENTATION, "invalid input syntax for type bytea");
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
            throw SqlException.invalidParameter("invalid base64 end sequence");
        }
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException bad) {
            throw new SqlException(
                    SqlState.INVALID_PARAMETER_VALUE, "invalid symbol found while decoding base64 sequence", bad);
        }
    }

    private static SqlException unknownFormat(String format) {
        return SqlException.invalidParameter("unrecognized encoding: \"%s\"".formatted(format));
    }

    private static byte[] bytes(String text, String encoding) {
        try {
            ByteBuffer encoded = charset(encoding).newEncoder().encode(CharBuffer.wrap(text));
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (CharacterCodingException bad) {
            throw new SqlException(
                    SqlState.UNTRANSLATABLE_CHARACTER,
                    "a character in encoding \"UTF8\" has no equivalent in encoding \"%s\"".formatted(encoding),
                    bad);
        }
    }

    private static String text(Arguments arguments) {
        Charset charset = charset(arguments.text(1));
        byte[] bytes = arguments.bytes(0);
        try {
            if (!charset.equals(UTF_8)) {
                bytes = charset.newDecoder()
                        .decode(ByteBuffer.wrap(bytes))
                        .toString()
                        .getBytes(UTF_8);
            }
        } catch (CharacterCodingException bad) {
            throw new SqlException(
                    SqlState.CHARACTER_NOT_IN_REPERTOIRE,
                    "invalid byte sequence for encoding \"%s\"".formatted(arguments.text(1)),
                    bad);
        }
        Utf8.check(bytes, 0, bytes.length);
        return Utf8.string(bytes, 0, bytes.length);
    }

    private static Charset charset(String encoding) {
        String key = encoding.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
        String name = key.matches("(win|windows|iso8859)\\d+") && !CHARACTER_SETS.containsKey(key)
                ? key.replaceFirst("^win(dows)?", "windows-").replaceFirst("^iso8859", "ISO-8859-")
                : CHARACTER_SETS.get(key);
        if (name == null || !Charset.isSupported(name)) {
            throw SqlException.invalidParameter("invalid or unsupported encoding name \"%s\"".formatted(encoding));
        }
        return Charset.forName(name);
    }
}
