package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The functions that change a jsonb value. Each reads its own tree, and changes that in place. */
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
            return changed(arguments, change, Documents.shared(arguments, 2));
        });
        rules.add("jsonb_set_lax(*)", rules.define(JavaCall.lenient("jsonb_set_lax", Edits::setLax))::apply);
    }

    private static String joined(Arguments arguments) {
        JsonValue left = Documents.argument(arguments, 0);
        JsonValue right = Documents.shared(arguments, 1);
        if (left instanceof JsonValue.Members first && right instanceof JsonValue.Members second) {
            first.values().putAll(second.values());
            return first.toJsonb();
        }
        List<JsonValue> elements = new ArrayList<>(Documents.unwrapped(left));
        elements.addAll(Documents.unwrapped(right));
        return new JsonValue.Elements(elements).toJsonb();
    }

    private static String withoutKeys(Arguments arguments) {
        JsonValue document = Documents.argument(arguments, 0);
        Set<String> keys = Containment.wanted(arguments).collect(Collectors.toSet());
        switch (document) {
            case JsonValue.Members object -> object.values().keySet().removeAll(keys);
            case JsonValue.Elements(List<JsonValue> elements) ->
                elements.removeIf(each -> each instanceof JsonValue.Text(String key) && keys.contains(key));
            default -> throw SqlState.INVALID_PARAMETER_VALUE.error("cannot delete from scalar");
        }
        return document.toJsonb();
    }

    private static String withoutElement(Arguments arguments) {
        JsonValue document = Documents.argument(arguments, 0);
        if (!(document instanceof JsonValue.Elements array)) {
            String from = Kind.of(document).isScalar() ? "scalar" : "object using integer index";
            throw SqlState.INVALID_PARAMETER_VALUE.error("cannot delete from " + from);
        }
        int index = arguments.int4(1);
        changeElement(array.values(), index < 0 ? index + array.values().size() : index, Change.DELETE, document);
        return document.toJsonb();
    }

    private static String withoutPath(Arguments arguments) {
        return changed(arguments, Change.DELETE, new JsonValue.Null());
    }

    /** A member that is there already is replaced in the text, with no tree. */
    private static String set(Arguments arguments) {
        String document = Flavour.JSONB.storedText(arguments.text(0));
        Slice part = arguments.array(1).isEmpty() ? null : Slice.of(document);
        for (Datum step : arguments.array(1)) {
            part = part != null && step instanceof Datum.Text(String key) ? part.member(key) : null;
        }
        if (part == null) {
            return set(arguments, Documents.shared(arguments, 2));
        }
        String value = arguments.parsed(2, JsonInput::normalised);
        String changed = document.substring(0, part.start()) + value + document.substring(part.end());
        return Kind.startingWith(value.charAt(0)).isScalar() ? changed : JsonInput.checked(changed);
    }

    private static String set(Arguments arguments, JsonValue value) {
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
            return set(arguments, Documents.shared(arguments, 2));
        }
        return switch (arguments.text(4)) {
            case "use_json_null" -> set(arguments, new JsonValue.Null());
            case "delete_key" -> withoutPath(arguments);
            case "return_target" -> Flavour.JSONB.storedText(arguments.text(0));
            case "raise_exception" -> throw SqlState.NULL_VALUE_NOT_ALLOWED.error("JSON value must not be null");
            default -> throw SqlState.INVALID_PARAMETER_VALUE.error(TREATMENTS);
        };
    }

    private static String changed(Arguments arguments, Change change, JsonValue value) {
        JsonValue document = Documents.argument(arguments, 0);
        List<Datum> path = arguments.array(1);
        if (new Datum.Array(path).dimensions() > 1) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("wrong number of array subscripts");
        }
        if (Kind.of(document).isScalar()) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(
                    "cannot %s path in scalar", change == Change.DELETE ? "delete" : "set");
        }
        boolean empty =
                document.equals(new JsonValue.Elements(List.of())) || document.equals(new JsonValue.Members(Map.of()));
        JsonValue part = empty && !change.adds() ? null : document;
        for (int level = 0; level < path.size() && part != null; level++) {
            if (!(path.get(level) instanceof Datum.Text(String step))) {
                throw SqlState.NULL_VALUE_NOT_ALLOWED.error("path element at position %d is null", level + 1);
            }
            boolean last = level == path.size() - 1;
            if (part instanceof JsonValue.Members object) {
                part = object.values().get(step);
                if (last) {
                    changeMember(object.values(), step, change, value);
                }
            } else if (part instanceof JsonValue.Elements(List<JsonValue> elements)) {
                int place = place(step, level, elements.size());
                part = place >= 0 && place < elements.size() ? elements.get(place) : null;
                if (last) {
                    changeElement(elements, place, change, value);
                }
            } else {
                part = null;
            }
        }
        // The new value may take the document past the limit of depth.
        return JsonInput.checked(document.toJsonb());
    }

    static int place(String step, int level, int size) {
        Integer index = Documents.index(step);
        if (index == null) {
            throw SqlState.INVALID_TEXT_REPRESENTATION.error(
                    "path element at position %d is not an integer: \"%s\"", level + 1, step);
        }
        return index < 0 ? index + size : index;
    }

    private static void changeMember(Map<String, JsonValue> members, String key, Change change, JsonValue value) {
        switch (change) {
            case DELETE -> members.remove(key);
            case REPLACE -> members.replace(key, value);
            case CREATE -> members.put(key, value);
            case INSERT_BEFORE, INSERT_AFTER -> {
                if (members.putIfAbsent(key, value) != null) {
                    throw SqlState.INVALID_PARAMETER_VALUE.error("cannot replace existing key");
                }
            }
        }
    }

    private static void changeElement(List<JsonValue> elements, int place, Change change, JsonValue value) {
        if (place >= 0 && place < elements.size()) {
            switch (change) {
                case DELETE -> elements.remove(place);
                case REPLACE, CREATE -> elements.set(place, value);
                case INSERT_BEFORE -> elements.add(place, value);
                case INSERT_AFTER -> elements.add(place + 1, value);
            }
        } else if (change.adds()) {
            elements.add(place < 0 ? 0 : elements.size(), value);
        }
    }
}
