package io.lakegate.protocol.value.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;

/** The text of a jsonb value: sorted keys of which the last duplicate wins, fixed spacing, and plain numbers. */
public final class JsonbText {
    /** The first byte of jsonb's binary form. The text follows it. */
    public static final int BINARY_VERSION = 1;

    /** Shorter keys come first, and keys of one length go by their bytes. */
    public static final Comparator<byte[]> KEY_ORDER =
            Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

    private static final int DEEPEST = 1000;
    private static final int MOST_WHOLE_DIGITS = 131_072;
    private static final int MOST_FRACTION_DIGITS = 16_383;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .enable(StreamReadFeature.USE_FAST_BIG_NUMBER_PARSER)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(DEEPEST)
                    .maxNumberLength(MOST_WHOLE_DIGITS + MOST_FRACTION_DIGITS)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonbText() {}

    private sealed interface Node {}

    private record Members(Map<byte[], Node> byKey) implements Node {}

    private record Elements(List<Node> nodes) implements Node {}

    private record Text(String value) implements Node {}

    private record Numeric(BigDecimal value) implements Node {}

    private record Keyword(String word) implements Node {}

    /** What {@code json::jsonb::text} gives, or the error that it raises. */
    public static String normalise(String json) {
        byte[] bytes = json.getBytes(UTF_8);
        WireBuffer out = new WireBuffer();
        normalise(out, bytes, bytes.length);
        return out.toString();
    }

    public static void normalise(WireBuffer out, byte[] json, int length) {
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json, 0, length)) {
            if (parser.nextToken() == null) {
                throw invalid("The input string ended unexpectedly.");
            }
            Node root = read(parser);
            if (parser.nextToken() != null) {
                throw invalid("Expected end of input.");
            }
            write(out, root);
        } catch (StreamConstraintsException e) {
            throw new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "a jsonb value is past a limit", e)
                    .withDetail(e.getOriginalMessage());
        } catch (JacksonException e) {
            throw invalid(e.getOriginalMessage());
        } catch (NumberFormatException e) {
            throw overflow();
        }
    }

    /** Writes UTF-8 text as a JSON string. */
    public static void string(WireBuffer out, byte[] text, int length) {
        out.putByte('"');
        int plain = 0;
        for (int i = 0; i < length; i++) {
            int next = text[i] & 0xFF;
            if (next >= ' ' && next != '"' && next != '\\') {
                continue;
            }
            out.putBytes(text, plain, i - plain).putByte('\\');
            plain = i + 1;
            int named = "\"\\\b\f\n\r\t".indexOf(next);
            if (named >= 0) {
                out.putByte("\"\\bfnrt".charAt(named));
            } else {
                out.putByte('u');
                out.resize(ByteForms.hex(out.reserve(4), out.size(), next, 4));
            }
        }
        out.putBytes(text, plain, length - plain).putByte('"');
    }

    /** Starts an object's member, whose value the caller writes next. */
    public static void key(WireBuffer out, byte[] key, boolean first) {
        separator(out, first);
        string(out, key, key.length);
        out.putByte(':').putByte(' ');
    }

    public static void separator(WireBuffer out, boolean first) {
        if (!first) {
            out.putByte(',').putByte(' ');
        }
    }

    private static Node read(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<byte[], Node> members = new TreeMap<>(KEY_ORDER);
                while (parser.nextToken() != JsonToken.END_OBJECT) {
                    byte[] key = checked(parser.currentName()).getBytes(UTF_8);
                    parser.nextToken();
                    members.put(key, read(parser));
                }
                yield new Members(members);
            }
            case START_ARRAY -> {
                List<Node> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(read(parser));
                }
                yield new Elements(elements);
            }
            case VALUE_STRING -> new Text(checked(parser.getString()));
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Numeric(checked(parser.getDecimalValue()));
            default -> new Keyword(parser.getString());
        };
    }

    private static void write(WireBuffer out, Node node) {
        switch (node) {
            case Members(Map<byte[], Node> members) -> {
                int start = out.putByte('{').size();
                for (Map.Entry<byte[], Node> member : members.entrySet()) {
                    key(out, member.getKey(), out.size() == start);
                    write(out, member.getValue());
                }
                out.putByte('}');
            }
            case Elements(List<Node> elements) -> {
                int start = out.putByte('[').size();
                for (Node element : elements) {
                    separator(out, out.size() == start);
                    write(out, element);
                }
                out.putByte(']');
            }
            case Text(String value) -> {
                byte[] text = value.getBytes(UTF_8);
                string(out, text, text.length);
            }
            case Numeric(BigDecimal value) -> out.putText(value.toPlainString());
            case Keyword(String word) -> out.putText(word);
        }
    }

    private static String checked(String text) {
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int point = text.codePointAt(i);
            if (point == 0) {
                throw new SqlException(SqlState.UNTRANSLATABLE_CHARACTER, "unsupported Unicode escape sequence")
                        .withDetail("\\u0000 cannot be converted to text.");
            }
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw invalid("A Unicode surrogate must be one of a pair.");
            }
        }
        return text;
    }

    private static BigDecimal checked(BigDecimal number) {
        long wholeDigits = number.signum() == 0 ? 0 : (long) number.precision() - number.scale();
        if (number.scale() > MOST_FRACTION_DIGITS || wholeDigits > MOST_WHOLE_DIGITS) {
            throw overflow();
        }
        return number;
    }

    private static SqlException overflow() {
        return new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "value overflows numeric format");
    }

    private static SqlException invalid(String detail) {
        return new SqlException(SqlState.INVALID_TEXT_REPRESENTATION, "invalid input syntax for type json")
                .withDetail(detail);
    }
}
