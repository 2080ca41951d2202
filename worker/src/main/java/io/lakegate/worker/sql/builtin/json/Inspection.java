package io.lakegate.worker.sql.builtin.json;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.RuleBook;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The functions that describe a document, list its parts, or write it out again. */
final class Inspection {
    private Inspection() {}

    static void addTo(RuleBook rules) {
        for (Flavour flavour : Flavour.values()) {
            rules.java(
                    flavour.named("%_typeof(%)"),
                    arguments -> Slice.of(arguments.text(0)).kind().word());
            rules.java(flavour.named("%_array_length(%)"), Inspection::length);
            rules.java(
                    flavour.named("%_array_elements(%)"),
                    arguments -> elements(flavour, arguments, "json_array_elements").stream()
                            .map(flavour::document)
                            .toList());
            rules.java(
                    flavour.named("%_array_elements_text(%)"),
                    arguments -> elements(flavour, arguments, "json_array_elements_text").stream()
                            .map(flavour::text)
                            .toList());
            rules.java(
                    flavour.named("%_object_keys(%)"),
                    arguments -> members(flavour, arguments, "%_object_keys").stream()
                            .map(member -> member.key().string())
                            .toList());
            rules.java(
                    flavour.named("%_each(%)"),
                    arguments -> members(flavour, arguments, "%_each").stream()
                            .map(member -> List.of(
                                    member.key().string(), member.value().spelling()))
                            .toList());
            rules.java(
                    flavour.named("%_each_text(%)"),
                    arguments -> members(flavour, arguments, "%_each_text").stream()
                            .map(member -> Arrays.asList(member.key().string(), flavour.text(member.value())))
                            .toList());
            // The check bounds the depth. jsonb must first drop a repeated key, whose last value may be null.
            rules.java(
                    flavour.named("%_strip_nulls(%)"),
                    arguments -> flavour.storedText(
                            withoutNulls(Slice.of(flavour.storedText(JsonInput.checked(arguments.text(0)))))));
        }
        rules.java("jsonb_pretty(jsonb)", arguments -> {
            StringBuilder out = new StringBuilder();
            pretty(Documents.argument(arguments, 0), "\n", out);
            return out.toString();
        });
    }

    private static int length(Arguments arguments) {
        Slice array = Slice.of(arguments.text(0));
        if (array.kind() != Kind.ARRAY) {
            throw SqlException.invalidParameter(
                    "cannot get array length of a " + (array.kind().isScalar() ? "scalar" : "non-array"));
        }
        return array.elements().size();
    }

    private static List<Slice> elements(Flavour flavour, Arguments arguments, String jsonFunction) {
        Slice array = Slice.of(arguments.text(0));
        if (array.kind() != Kind.ARRAY) {
            boolean scalar = array.kind().isScalar();
            throw SqlException.invalidParameter(
                    flavour == Flavour.JSON
                            ? "cannot call %s on a %s".formatted(jsonFunction, scalar ? "scalar" : "non-array")
                            : "cannot extract elements from " + (scalar ? "a scalar" : "an object"));
        }
        return array.elements();
    }

    private static List<Slice.Member> members(Flavour flavour, Arguments arguments, String function) {
        Slice object = Slice.of(flavour.storedText(arguments.text(0)));
        if (object.kind() != Kind.OBJECT) {
            throw SqlException.invalidParameter("cannot call %s on %s"
                    .formatted(flavour.named(function), object.kind().isScalar() ? "a scalar" : "an array"));
        }
        return object.members();
    }

    private static String withoutNulls(Slice value) {
        return switch (value.kind()) {
            case OBJECT ->
                value.members().stream()
                        .filter(member -> member.value().kind() != Kind.NULL)
                        .map(member -> member.key().normalised() + ":" + withoutNulls(member.value()))
                        .collect(joining(",", "{", "}"));
            case ARRAY ->
                value.elements().stream().map(Inspection::withoutNulls).collect(joining(",", "[", "]"));
            case STRING -> value.normalised();
            case NULL, NUMBER, BOOLEAN -> value.spelling();
        };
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
