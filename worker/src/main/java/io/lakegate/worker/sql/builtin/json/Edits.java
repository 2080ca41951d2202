package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The functions that change a jsonb value. They cut and join its normal text, and build no tree. */
final class Edits {
    private enum Change {
        REPLACE,
        CREATE,
        INSERT_BEFORE,
        INSERT_AFTER,
        DELETE;

        boolean adds() {
            return this != REPLACE && this != DELETE;
        }
    }

    private static final String TREATMENTS = "null_value_treatment must be \"delete_key\", \"return_target\","
            + " \"use_json_null\", or \"raise_exception\"";

    private Edits() {}

    static void addTo(RuleBook rules) {
        rules.define(Subscripts.ASSIGN);
        rules.java("jsonb_concat(jsonb,jsonb) ||(jsonb,jsonb)", Edits::joined);
        rules.java(
                "jsonb_delete(jsonb,text) jsonb_delete(jsonb,_text) -(jsonb,text) -(jsonb,_text)", Edits::withoutKeys);
        rules.java("jsonb_delete(jsonb,int4) -(jsonb,int4)", Edits::withoutElement);
        rules.java("jsonb_delete_path(jsonb,_text) #-(jsonb,_text)", Edits::withoutPath);
        rules.java("jsonb_set(jsonb,_text,jsonb,bool)", Edits::set);
        rules.java("jsonb_insert(jsonb,_text,jsonb,bool)", arguments -> {
            Change change = arguments.bool(3) ? Change.INSERT_AFTER : Change.INSERT_BEFORE;
            return changed(arguments, change, newValue(arguments));
        });
        rules.add("jsonb_set_lax(*)", rules.define(JavaCall.lenient("jsonb_set_lax", Edits::setLax))::apply);
    }

    private static Slice normal(String document) {
        return Slice.of(JsonInput.normalised(document));
    }

    private static String newValue(Arguments arguments) {
        return arguments.parsed(2, JsonInput::normalised);
    }

    private static String joined(Arguments arguments) {
        Slice left = normal(arguments.text(0));
        Slice right = arguments.parsed(1, Edits::normal);
        String joined;
        if (left.kind() == Kind.OBJECT && right.kind() == Kind.OBJECT) {
            joined = merged(left, right);
        } else {
            String first = inside(left);
            String second = inside(right);
            joined = "[" + first + (first.isEmpty() || second.isEmpty() ? "" : ", ") + second + "]";
        }
        JsonInput.checkLength(joined.length());
        return joined;
    }

    /** The text of an array's elements, or else of the value itself. */
    private static String inside(Slice value) {
        return value.kind() == Kind.ARRAY
                ? value.document().substring(value.start() + 1, value.end() - 1)
                : value.spelling();
    }

    /** Both objects have their keys in order. Of equal keys the second one's counts. */
    private static String merged(Slice first, Slice second) {
        StringBuilder out = new StringBuilder(first.end() - first.start() + second.end() - second.start()).append('{');
        List<Slice.Member> older = first.members();
        int next = 0;
        for (Slice.Member added : second.members()) {
            String key = added.key().string();
            for (; next < older.size(); next++) {
                int order = JsonValue.compareKeys(older.get(next).key().string(), key);
                if (order > 0) {
                    break;
                }
                if (order < 0) {
                    append(out, older.get(next).key(), older.get(next).value());
                }
            }
            append(out, added.key(), added.value());
        }
        if (next < older.size()) {
            append(out, older.get(next).key(), older.getLast().value());
        }
        return out.append('}').toString();
    }

    /** Adds the text from one part to another to an array or object that has been begun. */
    private static void append(StringBuilder out, Slice from, Slice to) {
        out.append(out.length() > 1 ? ", " : "").append(from.document().substring(from.start(), to.end()));
    }

    private static String withoutKeys(Arguments arguments) {
        Slice document = normal(arguments.text(0));
        if (document.kind().isScalar()) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("cannot delete from scalar");
        }
        List<Datum> listed = Documents.steps(arguments, 1);
        if (document.kind() == Kind.OBJECT
                && listed.size() == 1
                && listed.getFirst() instanceof Datum.Text(String key)) {
            return withMember(document, key, Change.DELETE, "null");
        }
        Collection<Datum> keys = listed.size() <= Containment.FEW_KEYS ? listed : new HashSet<>(listed);
        boolean object = document.kind() == Kind.OBJECT;
        StringBuilder out = new StringBuilder(document.end()).append(object ? '{' : '[');
        List<Slice> parts = document.elements();
        for (int i = 0; i < parts.size(); i += object ? 2 : 1) {
            Slice key = parts.get(i);
            if (key.kind() != Kind.STRING || !keys.contains(new Datum.Text(key.string()))) {
                append(out, key, object ? parts.get(i + 1) : key);
            }
        }
        return out.append(object ? '}' : ']').toString();
    }

    private static String withoutElement(Arguments arguments) {
        Slice document = normal(arguments.text(0));
        if (document.kind() != Kind.ARRAY) {
            String from = document.kind().isScalar() ? "scalar" : "object using integer index";
            throw SqlState.INVALID_PARAMETER_VALUE.error("cannot delete from " + from);
        }
        Slice element = document.element(arguments.int4(1));
        return element == null ? document.document() : without(element, element);
    }

    private static String withoutPath(Arguments arguments) {
        return changed(arguments, Change.DELETE, "null");
    }

    private static String set(Arguments arguments) {
        return set(arguments, newValue(arguments));
    }

    private static String set(Arguments arguments, String value) {
        return changed(arguments, arguments.bool(3) ? Change.CREATE : Change.REPLACE, value);
    }

    private static @Nullable String setLax(Arguments arguments) {
        if (arguments.isNull(0) || arguments.isNull(1) || arguments.isNull(3)) {
            return null;
        }
        if (arguments.isNull(4)) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(TREATMENTS);
        }
        if (!arguments.isNull(2)) {
            return set(arguments);
        }
        return switch (arguments.text(4)) {
            case "use_json_null" -> set(arguments, "null");
            case "delete_key" -> withoutPath(arguments);
            case "return_target" -> Flavour.JSONB.storedText(arguments.text(0));
            case "raise_exception" -> throw SqlState.NULL_VALUE_NOT_ALLOWED.error("JSON value must not be null");
            default -> throw SqlState.INVALID_PARAMETER_VALUE.error(TREATMENTS);
        };
    }

    private static String changed(Arguments arguments, Change change, String value) {
        Slice document = normal(arguments.text(0));
        List<Datum> path = arguments.array(1);
        if (!path.isEmpty() && path.getFirst() instanceof Datum.Array) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("wrong number of array subscripts");
        }
        if (document.kind().isScalar()) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(
                    "cannot %s path in scalar", change == Change.DELETE ? "delete" : "set");
        }
        Slice part = document.end() == "[]".length() && !change.adds() ? null : document;
        for (int level = 0; level < path.size() && part != null; level++) {
            if (!(path.get(level) instanceof Datum.Text(String step))) {
                throw SqlState.NULL_VALUE_NOT_ALLOWED.error("path element at position %d is null", level + 1);
            }
            boolean last = level == path.size() - 1;
            if (part.kind() == Kind.ARRAY) {
                List<Slice> elements = part.elements();
                int place = place(step, level, elements.size());
                Slice element = place >= 0 && place < elements.size() ? elements.get(place) : null;
                if (last) {
                    return checked(
                            element == null
                                    ? withOuterElement(part, place < 0, change, value)
                                    : withElement(element, change, value),
                            value);
                }
                part = element;
            } else if (last && part.kind() == Kind.OBJECT) {
                return checked(withMember(part, step, change, value), value);
            } else {
                part = part.member(step);
            }
        }
        return document.document();
    }

    /** The new value may take the document past the limits of length and depth. */
    private static String checked(String document, String value) {
        JsonInput.checkLength(document.length());
        return Kind.startingWith(value.charAt(0)).isScalar() ? document : JsonInput.checked(document);
    }

    static int place(String step, int level, int size) {
        Integer index = Documents.index(step);
        if (index == null) {
            throw SqlState.INVALID_TEXT_REPRESENTATION.error(
                    "path element at position %d is not an integer: \"%s\"", level + 1, step);
        }
        return index < 0 ? index + size : index;
    }

    /** Each of these gives the whole document that the part is in. */
    private static String withMember(Slice object, String key, Change change, String value) {
        Slice old = object.member(key);
        if (old == null) {
            return change.adds()
                    ? replaced(object, merged(object, Slice.of("{" + Documents.quoted(key) + ": " + value + "}")))
                    : object.document();
        }
        return switch (change) {
            case DELETE -> {
                int keyStart =
                        old.start() - ": ".length() - Documents.quoted(key).length();
                yield without(new Slice(old.document(), keyStart, old.start()), old);
            }
            case REPLACE, CREATE -> replaced(old, value);
            case INSERT_BEFORE, INSERT_AFTER ->
                throw SqlState.INVALID_PARAMETER_VALUE.error("cannot replace existing key");
        };
    }

    private static String withElement(Slice old, Change change, String value) {
        return switch (change) {
            case DELETE -> without(old, old);
            case REPLACE, CREATE -> replaced(old, value);
            case INSERT_BEFORE -> replaced(old, value + ", " + old.spelling());
            case INSERT_AFTER -> replaced(old, old.spelling() + ", " + value);
        };
    }

    /** For a place before an array's start or after its end. */
    private static String withOuterElement(Slice array, boolean before, Change change, String value) {
        String old = inside(array);
        String elements = old.isEmpty() ? value : before ? value + ", " + old : old + ", " + value;
        return change.adds() ? replaced(array, "[" + elements + "]") : array.document();
    }

    /** A separator goes too. */
    private static String without(Slice from, Slice to) {
        String document = from.document();
        boolean last = document.charAt(to.end()) != ',';
        int start = from.start() - (last && document.charAt(from.start() - 1) == ' ' ? 2 : 0);
        return document.substring(0, start) + document.substring(to.end() + (last ? 0 : 2));
    }

    private static String replaced(Slice part, String text) {
        return part.document().substring(0, part.start())
                + text
                + part.document().substring(part.end());
    }
}
