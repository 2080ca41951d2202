package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The operators and functions that take one part of a document. */
final class Extraction {
    /** The longest SQL of an operand that is worth writing three times: that of a column. */
    private static final int COLUMN_LENGTH = 60;

    private Extraction() {}

    static void addTo(RuleBook rules) {
        MemberScan.addTo(rules);
        for (Flavour flavour : Flavour.values()) {
            BiFunction<Invocation, JavaCall, Value> document =
                    (call, java) -> scanned(call, flavour, MemberScan.Answer.DOCUMENT, java);
            BiFunction<Invocation, JavaCall, Value> text =
                    (call, java) -> scanned(call, flavour, MemberScan.Answer.TEXT, java);
            rules.java(flavour.named("%_object_field(%,text) ->(%,text)"), a -> flavour.document(member(a)), document);
            rules.java(
                    flavour.named("%_object_field_text(%,text) ->>(%,text)"),
                    a -> flavour.text(member(a)),
                    (call, java) -> flavour == Flavour.JSONB && call.typing().mayBeStored()
                            ? memberText(call, java.apply(call))
                            : text.apply(call, java));
            rules.java(
                    flavour.named("%_array_element(%,int4) ->(%,int4)"),
                    a -> flavour.document(element(flavour, Slice.of(a.text(0)), a.int4(1))),
                    document);
            rules.java(
                    flavour.named("%_array_element_text(%,int4) ->>(%,int4)"),
                    a -> flavour.text(element(flavour, Slice.of(a.text(0)), a.int4(1))),
                    text);
            rules.java(flavour.named("%_extract_path(%,_text) #>(%,_text)"), a -> flavour.document(path(a)), document);
            rules.java(flavour.named("%_extract_path_text(%,_text) #>>(%,_text)"), a -> flavour.text(path(a)), text);
        }
    }

    /** The scan takes an index from the start, or constant keys of which none could be an array's index. */
    private static Value scanned(Invocation call, Flavour flavour, MemberScan.Answer answer, JavaCall general) {
        List<Value> passed = new ArrayList<>();
        for (Value steps : call.arguments().subList(1, call.arguments().size())) {
            for (Datum step : Documents.flat(Objects.requireNonNullElse(steps.constant(), Datum.NULL))) {
                if (step instanceof Datum.Int(long index) && index >= 0) {
                    passed.add(steps);
                } else if (step instanceof Datum.Text(String key) && Documents.index(key) == null) {
                    passed.add(Constants.text(key));
                } else {
                    return general.apply(call);
                }
            }
        }
        return passed.isEmpty() ? general.apply(call) : MemberScan.of(call, flavour, answer, passed);
    }

    /** DuckDB is exact for strings, integers and booleans, where no key is repeated. It respells the rest, and is slower. */
    private static Value memberText(Invocation call, Value general) {
        Value document = call.argument(0);
        final String member =
                "CASE WHEN json_type($1, $2) IN ('DOUBLE', 'ARRAY', 'OBJECT') THEN $3 ELSE json_extract_string($1, $2) END";
        return call.constantText(1)
                .filter(key -> key.matches("[\\w .-]+") && document.sql().isShorterThan(COLUMN_LENGTH))
                .map(key -> call.returning(member, document, Sql.literal("$.\"" + key + "\""), general))
                .orElse(general);
    }

    private static @Nullable Slice member(Arguments arguments) {
        return Slice.of(arguments.text(0)).member(arguments.text(1));
    }

    static @Nullable Slice element(Flavour flavour, Slice document, int index) {
        // PostgreSQL keeps a jsonb scalar as an array of one, and it shows here.
        boolean itself = flavour == Flavour.JSONB && document.kind().isScalar() && (index == 0 || index == -1);
        return itself ? document : document.element(index);
    }

    private static @Nullable Slice path(Arguments arguments) {
        Slice part = Slice.of(arguments.text(0));
        for (Datum step : Documents.steps(arguments, 1)) {
            if (part == null || !(step instanceof Datum.Text(String key))) {
                return null;
            }
            Integer index = part.kind() == Kind.ARRAY ? Documents.index(key) : null;
            part = index == null ? part.member(key) : part.element(index);
        }
        return part;
    }
}
