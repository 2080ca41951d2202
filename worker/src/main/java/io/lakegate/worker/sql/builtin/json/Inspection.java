package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions that describe a document, list its parts, or write it out again. */
final class Inspection {
    private Inspection() {}

    static void addTo(RuleBook rules) {
        for (Flavour flavour : Flavour.values()) {
            // Only stored views call these two functions of single rows.
            JavaFunction kind = a -> Slice.of(a.text(0)).kind().word();
            rules.java(
                    flavour.named("%_typeof(%)"),
                    kind,
                    (call, _) -> MemberScan.of(call, flavour, MemberScan.Answer.KIND, List.of()));
            rules.java(
                    flavour.named("%_array_length(%)"),
                    a -> length(Slice.of(a.text(0))),
                    (call, _) -> MemberScan.of(call, flavour, MemberScan.Answer.LENGTH, List.of()));
            ofElements(rules, flavour, "%_array_elements", flavour::document);
            ofElements(rules, flavour, "%_array_elements_text", flavour::text);
            ofMembers(rules, flavour, "%_object_keys", (key, _) -> key);
            ofMembers(rules, flavour, "%_each", (key, value) -> List.of(key, value.spelling()));
            ofMembers(rules, flavour, "%_each_text", (key, value) -> Arrays.asList(key, flavour.text(value)));
            // Both readings bound the depth. jsonb must first drop a repeated key, whose last value may be null.
            rules.java(flavour.named("%_strip_nulls(%)"), a -> {
                String document =
                        flavour == Flavour.JSON ? JsonInput.checked(a.text(0)) : JsonInput.normalised(a.text(0));
                StringBuilder out = new StringBuilder(document.length());
                withoutNulls(flavour, Slice.of(document), out);
                return out.toString();
            });
        }
        rules.java("jsonb_pretty(jsonb)", arguments -> {
            StringBuilder out = new StringBuilder();
            pretty(Documents.argument(arguments, 0), "\n", out);
            return out.toString();
        });
    }

    static int length(Slice array) {
        if (array.kind() != Kind.ARRAY) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(
                    "cannot get array length of a " + (array.kind().isScalar() ? "scalar" : "non-array"));
        }
        return array.elements().size();
    }

    private static void ofElements(
            RuleBook rules, Flavour flavour, String name, Function<Slice, @Nullable String> row) {
        rules.java(flavour.named(name + "(%)"), arguments -> {
            Slice array = Slice.of(arguments.text(0));
            if (array.kind() == Kind.ARRAY) {
                List<@Nullable String> rows = new ArrayList<>();
                for (Slice element : array.elements()) {
                    rows.add(row.apply(element));
                }
                return rows;
            }
            boolean scalar = array.kind().isScalar();
            String message = flavour == Flavour.JSON
                    ? "cannot call %s on a %s".formatted(flavour.named(name), scalar ? "scalar" : "non-array")
                    : "cannot extract elements from " + (scalar ? "a scalar" : "an object");
            throw SqlState.INVALID_PARAMETER_VALUE.error(message);
        });
    }

    private static void ofMembers(RuleBook rules, Flavour flavour, String name, BiFunction<String, Slice, ?> row) {
        rules.java(flavour.named(name + "(%)"), arguments -> {
            Slice object = Slice.of(flavour.storedText(arguments.text(0)));
            if (object.kind() != Kind.OBJECT) {
                String found = object.kind().isScalar() ? "a scalar" : "an array";
                throw SqlState.INVALID_PARAMETER_VALUE.error("cannot call %s on %s", flavour.named(name), found);
            }
            return object.members().stream()
                    .map(member -> row.apply(member.key().string(), member.value()))
                    .toList();
        });
    }

    private static void withoutNulls(Flavour flavour, Slice value, StringBuilder out) {
        Kind kind = value.kind();
        if (flavour == Flavour.JSONB
                ? value.document().indexOf(": null", value.start(), value.end()) < 0 || kind.isScalar()
                : kind.isScalar()) {
            out.append(flavour == Flavour.JSON && kind == Kind.STRING ? value.normalised() : value.spelling());
            return;
        }
        boolean object = kind == Kind.OBJECT;
        int start = out.append(object ? '{' : '[').length();
        List<Slice> parts = value.elements();
        for (int i = object ? 1 : 0; i < parts.size(); i += object ? 2 : 1) {
            if (!object || parts.get(i).kind() != Kind.NULL) {
                out.append(out.length() > start ? flavour.separator() : "");
                if (object) {
                    withoutNulls(flavour, parts.get(i - 1), out);
                    out.append(flavour == Flavour.JSON ? ":" : ": ");
                }
                withoutNulls(flavour, parts.get(i), out);
            }
        }
        out.append(object ? '}' : ']');
    }

    private static void pretty(JsonValue value, String newLine, StringBuilder out) {
        String inner = newLine + "    ";
        String separator = "";
        if (value instanceof JsonValue.Members object) {
            out.append('{');
            for (Map.Entry<String, JsonValue> member : Documents.inKeyOrder(object)) {
                out.append(separator).append(inner).append(Documents.quoted(member.getKey()));
                pretty(member.getValue(), inner, out.append(": "));
                separator = ",";
            }
            out.append(newLine).append('}');
        } else if (value instanceof JsonValue.Elements array) {
            out.append('[');
            for (JsonValue element : array.values()) {
                pretty(element, inner, out.append(separator).append(inner));
                separator = ",";
            }
            out.append(newLine).append(']');
        } else {
            out.append(value.toJsonb());
        }
    }
}
