package io.lakegate.protocol.value.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A JSON document that has been read. */
public sealed interface JsonValue {
    record Null() implements JsonValue {}

    /** A number, true or false, as it was written. */
    record Literal(String text) implements JsonValue {}

    record Text(String value) implements JsonValue {}

    record Elements(List<JsonValue> values) implements JsonValue {}

    /** In the order written. Of a repeated key, the last value counts. */
    record Members(Map<String, JsonValue> values) implements JsonValue {}

    /** The text that jsonb keeps: shorter keys first, numbers as numeric prints them, one space after a separator. */
    default String toJsonb() {
        StringBuilder out = new StringBuilder();
        append(this, out);
        return out.toString();
    }

    private static void append(JsonValue value, StringBuilder out) {
        String separator = "";
        switch (value) {
            case Null _ -> out.append("null");
            case Literal(String text) ->
                out.append(
                        Ascii.isLetter(text.charAt(0))
                                ? text
                                : NumericInput.decimal(text).toPlainString());
            case Text(String text) -> appendQuoted(text, out);
            case Elements(List<JsonValue> values) -> {
                out.append('[');
                for (JsonValue element : values) {
                    append(element, out.append(separator));
                    separator = ", ";
                }
                out.append(']');
            }
            case Members(Map<String, JsonValue> values) -> {
                Comparator<String> keyOrder = Comparator.comparing(
                        key -> key.getBytes(UTF_8),
                        Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned));
                out.append('{');
                for (Map.Entry<String, JsonValue> member : values.entrySet().stream()
                        .sorted(Map.Entry.comparingByKey(keyOrder))
                        .toList()) {
                    appendQuoted(member.getKey(), out.append(separator));
                    append(member.getValue(), out.append(": "));
                    separator = ", ";
                }
                out.append('}');
            }
        }
        JsonInput.checkLength(out.length());
    }

    private static void appendQuoted(String text, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int named = "\"\\\b\f\n\r\t".indexOf(c);
            if (named >= 0) {
                out.append('\\').append("\"\\bfnrt".charAt(named));
            } else if (c < ' ') {
                out.append("\\u%04x".formatted((int) c));
            } else {
                out.append(c);
            }
        }
        out.append('"');
    }
}
