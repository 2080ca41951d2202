package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Cancellation;
import io.lakegate.worker.sql.rules.RuleBook;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether a jsonb value has another, or has a key. */
final class Containment {
    private Containment() {}

    static void addTo(RuleBook rules) {
        rules.java("jsonb_contains(jsonb,jsonb) @>(jsonb,jsonb)", a -> contains(a, 0, 1));
        rules.java("jsonb_contained(jsonb,jsonb) <@(jsonb,jsonb)", a -> contains(a, 1, 0));
        rules.java("jsonb_exists(jsonb,text) ?(jsonb,text)", a -> keys(a).contains(a.text(1)));
        rules.java(
                "jsonb_exists_any(jsonb,_text) ?|(jsonb,_text)", a -> wanted(a).anyMatch(keys(a)::contains));
        rules.java(
                "jsonb_exists_all(jsonb,_text) ?&(jsonb,_text)", a -> wanted(a).allMatch(keys(a)::contains));
    }

    private static boolean contains(Arguments arguments, int whole, int part) {
        JsonValue outer = Documents.argument(arguments, whole);
        JsonValue inner = Documents.argument(arguments, part);
        // Only at the top does an array contain a bare scalar.
        return Kind.of(inner).isScalar() ? hasAll(Documents.unwrapped(outer), List.of(inner)) : contains(outer, inner);
    }

    private static boolean contains(JsonValue outer, JsonValue inner) {
        Cancellation.check();
        if (outer instanceof JsonValue.Members object && inner instanceof JsonValue.Members wanted) {
            return wanted.values().entrySet().stream().allMatch(member -> {
                JsonValue found = object.values().get(member.getKey());
                return found != null && contains(found, member.getValue());
            });
        }
        if (outer instanceof JsonValue.Elements array && inner instanceof JsonValue.Elements wanted) {
            return hasAll(array.values(), wanted.values());
        }
        boolean numbers = Kind.of(outer) == Kind.NUMBER && Kind.of(inner) == Kind.NUMBER;
        return numbers ? Documents.number(outer).compareTo(Documents.number(inner)) == 0 : outer.equals(inner);
    }

    private static boolean hasAll(List<JsonValue> elements, List<JsonValue> wanted) {
        return wanted.stream().allMatch(inner -> elements.stream().anyMatch(outer -> contains(outer, inner)));
    }

    /** An object's keys, or the strings of an array. */
    private static Set<String> keys(Arguments arguments) {
        Slice document = Slice.of(arguments.text(0));
        Stream<Slice> candidates = switch (document.kind()) {
            case OBJECT -> document.members().stream().map(Slice.Member::key);
            case ARRAY -> document.elements().stream();
            default -> Stream.of(document);
        };
        Stream<Slice> strings = candidates.filter(candidate -> candidate.kind() == Kind.STRING);
        return strings.map(Slice::string).collect(Collectors.toSet());
    }

    /** The texts after the document, without NULLs. */
    static Stream<String> wanted(Arguments arguments) {
        return Documents.steps(arguments, 1).stream()
                .filter(Datum.Text.class::isInstance)
                .map(key -> ((Datum.Text) key).value());
    }
}
