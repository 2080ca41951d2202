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
import org.jspecify.annotations.Nullable;

/** The operators and functions that take one part of a document. */
final class Extraction {
    /** The longest SQL of an operand that is worth writing three times: that of a column. */
    private static final int COLUMN_LENGTH = 60;

    private Extraction() {}

    static void addTo(RuleBook rules) {
        for (Flavour flavour : Flavour.values()) {
            JavaCall scan = MemberScan.define(rules, flavour, false);
            JavaCall scanText = MemberScan.define(rules, flavour, true);
            rules.java(
                    flavour.named("%_object_field(%,text) ->(%,text)"),
                    a -> flavour.document(member(a)),
                    (call, java) -> scanned(call, scan, java));
            rules.java(
                    flavour.named("%_object_field_text(%,text) ->>(%,text)"),
                    a -> flavour.text(member(a)),
                    (call, java) -> flavour == Flavour.JSONB && call.typing().mayBeStored()
                            ? memberText(call, java.apply(call))
                            : scanned(call, scanText, java));
            rules.java(flavour.named("%_array_element(%,int4) ->(%,int4)"), a -> flavour.document(element(flavour, a)));
            rules.java(
                    flavour.named("%_array_element_text(%,int4) ->>(%,int4)"), a -> flavour.text(element(flavour, a)));
            rules.java(
                    flavour.named("%_extract_path(%,_text) #>(%,_text)"),
                    a -> flavour.document(path(a)),
                    (call, java) -> scanned(call, scan, java));
            rules.java(
                    flavour.named("%_extract_path_text(%,_text) #>>(%,_text)"),
                    a -> flavour.text(path(a)),
                    (call, java) -> scanned(call, scanText, java));
        }
    }

    /** The scan takes constant keys, of which none could be an array's index. */
    private static Value scanned(Invocation call, JavaCall scan, JavaCall general) {
        List<Value> passed = new ArrayList<>(List.of(call.argument(0)));
        for (Value steps : call.arguments().subList(1, call.arguments().size())) {
            for (Datum step : Documents.flat(Objects.requireNonNullElse(steps.constant(), Datum.NULL))) {
                if (!(step instanceof Datum.Text(String key)) || Documents.index(key) != null) {
                    return general.apply(call);
                }
                passed.add(Constants.text(key));
            }
        }
        return passed.size() == 1 ? general.apply(call) : scan.of(call.result(), passed);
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

    private static @Nullable Slice element(Flavour flavour, Arguments arguments) {
        Slice document = Slice.of(arguments.text(0));
        int index = arguments.int4(1);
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
