package io.lakegate.protocol.value.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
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
        StringBuilder out = new StringBuilder(128);
        append(this, out);
        return out.toString();
    }

    private static void append(JsonValue value, StringBuilder out) {
        String separator = "";
        switch (value) {
            case Null _ -> out.append("null");
            case Literal(String text) ->
                out.append(
                        NormalJsonb.is(text) ? text : NumericInput.decimal(text).toPlainString());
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
                List<Map.Entry<String, JsonValue>> members = new ArrayList<>(values.entrySet());
                members.sort((one, other) -> compareKeys(one.getKey(), other.getKey()));
                out.append('{');
                for (Map.Entry<String, JsonValue> member : members) {
                    appendQuoted(member.getKey(), out.append(separator));
                    append(member.getValue(), out.append(": "));
                    separator = ", ";
                }
                out.append('}');
            }
        }
        JsonInput.checkLength(out.length());
    }

    /** jsonb's order: shorter keys come first, and keys of one length go by their bytes. */
    static int compareKeys(String one, String other) {
        if (isAscii(one) && isAscii(other)) {
            return one.length() == other.length() ? one.compareTo(other) : one.length() - other.length();
        }
        byte[] first = one.getBytes(UTF_8);
        byte[] second = other.getBytes(UTF_8);
        return first.length == second.length ? Arrays.compareUnsigned(first, second) : first.length - second.length;
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0x7f) {
                return false;
            }
        }
        return true;
    }

    static void appendQuoted(String text, StringBuilder out) {
        out.append('"');
        int plain = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c == '"' || c == '\\') {
                int named = "\"\\\b\f\n\r\t".indexOf(c);
                out.append(text, plain, i)
                        .append(named >= 0 ? "\\" + "\"\\bfnrt".charAt(named) : "\\u%04x".formatted((int) c));
                plain = i + 1;
            }
        }
        out.append(plain == 0 ? text : text.substring(plain)).append('"');
    }
}
