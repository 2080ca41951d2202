package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Cancellation;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether a jsonb value has another, or has a key. */
final class Containment {
    /** For more, it is quicker to index the object than to search it for each. */
    static final int FEW_KEYS = 4;

    private Containment() {}

    static void addTo(RuleBook rules) {
        rules.java(
                "jsonb_contains(jsonb,jsonb) @>(jsonb,jsonb)",
                a -> contains(a, 0, 1),
                (call, java) -> sifted(call, java.apply(call), false));
        rules.java("jsonb_contained(jsonb,jsonb) <@(jsonb,jsonb)", a -> contains(a, 1, 0));
        rules.java(
                "jsonb_exists(jsonb,text) ?(jsonb,text)",
                a -> keys(a, 1).test(a.text(1)),
                (call, java) -> call.constantText(1).isPresent()
                        ? MemberScan.of(call, Flavour.JSONB, MemberScan.Answer.HAS_KEY, List.of(call.argument(1)))
                        : java.apply(call));
        rules.java("jsonb_exists_any(jsonb,_text) ?|(jsonb,_text)", a -> anyKey(a, true));
        rules.java("jsonb_exists_all(jsonb,_text) ?&(jsonb,_text)", a -> !anyKey(a, false));
    }

    /** A column's document that has no escape must spell out each string that it contains. If it lacks one of a constant's, the answer is known. */
    static Value sifted(Invocation call, Value general, boolean ifLacking) {
        Sql document = call.argument(0).sql();
        String sought = call.constantText(1).orElse("");
        int closing = sought.lastIndexOf('"');
        if (closing < 0
                || sought.contains("\\")
                || !document.isShorterThan(EvaluateOnce.SPARE)
                || !document.text().endsWith("\"")) {
            return general;
        }
        Sql last = Sql.literal(sought.substring(sought.lastIndexOf('"', closing - 1), closing + 1));
        return call.sql(
                "CASE WHEN NOT (contains($1, $3) OR contains($1, '\\')) THEN $4 ELSE $5 END",
                last,
                Sql.of(ifLacking ? "true" : "false"),
                general);
    }

    private static boolean contains(Arguments arguments, int whole, int part) {
        Slice outer = Slice.of(arguments.text(whole));
        JsonValue inner = Documents.shared(arguments, part);
        // Only at the top does an array contain a bare scalar.
        return (outer.kind() == Kind.ARRAY && Kind.of(inner).isScalar())
                ? hasAll(outer.elements(), List.of(inner))
                : contains(outer, inner);
    }

    private static boolean contains(@Nullable Slice outer, JsonValue inner) {
        if (outer == null || outer.kind() != Kind.of(inner)) {
            return false;
        }
        return switch (inner) {
            case JsonValue.Members wanted -> hasAll(outer, wanted.values());
            case JsonValue.Elements wanted -> hasAll(outer.elements(), wanted.values());
            case JsonValue.Text(String text) -> outer.string().equals(text);
            case JsonValue.Literal(String text) ->
                outer.spelling().equals(text)
                        || (outer.kind() == Kind.NUMBER
                                && new BigDecimal(outer.normalised()).compareTo(Documents.number(inner)) == 0);
            case JsonValue.Null _ -> true;
        };
    }

    private static boolean hasAll(Slice object, Map<String, JsonValue> wanted) {
        Function<String, @Nullable Slice> members = wanted.size() <= FEW_KEYS ? object::member : byKey(object)::get;
        for (Map.Entry<String, JsonValue> member : wanted.entrySet()) {
            if (!contains(members.apply(member.getKey()), member.getValue())) {
                return false;
            }
        }
        return true;
    }

    private static boolean hasAll(List<Slice> elements, List<JsonValue> wanted) {
        for (JsonValue inner : wanted) {
            Cancellation.check();
            if (elements.stream().noneMatch(outer -> contains(outer, inner))) {
                return false;
            }
        }
        return true;
    }

    private static Map<String, Slice> byKey(Slice object) {
        Map<String, Slice> members = new HashMap<>();
        object.members().forEach(member -> members.put(member.key().string(), member.value()));
        return members;
    }

    /** Tests for an object's keys, or the strings of an array. */
    private static Predicate<String> keys(Arguments arguments, int sought) {
        return keys(Slice.of(arguments.text(0)), sought);
    }

    static Predicate<String> keys(Slice document, int sought) {
        if (document.kind() == Kind.OBJECT) {
            return sought <= FEW_KEYS ? key -> document.member(key) != null : byKey(document)::containsKey;
        }
        Stream<Slice> candidates = document.kind() == Kind.ARRAY ? document.elements().stream() : Stream.of(document);
        Stream<Slice> strings = candidates.filter(candidate -> candidate.kind() == Kind.STRING);
        return strings.map(Slice::string).collect(Collectors.toSet())::contains;
    }

    /** Whether any of the texts after the document is a key of it, or else whether any is not. NULLs do not count. */
    private static boolean anyKey(Arguments arguments, boolean present) {
        List<Datum> sought = Documents.steps(arguments, 1);
        Predicate<String> keys = keys(arguments, sought.size());
        for (Datum each : sought) {
            if (each instanceof Datum.Text(String key) && keys.test(key) == present) {
                return true;
            }
        }
        return false;
    }
}
