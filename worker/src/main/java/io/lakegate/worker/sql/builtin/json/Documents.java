package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Arguments;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of the JSON functions, and the parts of a jsonb value. */
final class Documents {
    private Documents() {}

    static JsonValue argument(Arguments arguments, int index) {
        return JsonInput.parse(arguments.text(index));
    }

    /** The same for a caller that will not change it, so that a constant is read once. */
    static JsonValue shared(Arguments arguments, int index) {
        return arguments.parsed(index, JsonInput::parse);
    }

    /** The arguments from this one on, or their elements: a path comes as an array or as a variadic list. */
    static List<Datum> steps(Arguments arguments, int first) {
        List<Datum> rest = arguments.values().subList(first, arguments.count());
        return rest.size() == 1 && rest.getFirst() instanceof Datum.Array array
                ? arguments.kept(first, array, Documents::flat)
                : rest;
    }

    static List<Datum> flat(Datum datum) {
        if (!(datum instanceof Datum.Array(List<Datum> elements))) {
            return List.of(datum);
        }
        boolean nested = false;
        for (Datum element : elements) {
            nested |= element instanceof Datum.Array;
        }
        return nested
                ? elements.stream().map(Documents::flat).flatMap(List::stream).toList()
                : elements;
    }

    /** The array index that a step of a path spells, if it spells one. */
    static @Nullable Integer index(String step) {
        try {
            return Integer.valueOf(step.stripLeading());
        } catch (NumberFormatException _) {
            return null;
        }
    }

    static List<Map.Entry<String, JsonValue>> inKeyOrder(JsonValue.Members object) {
        List<Map.Entry<String, JsonValue>> members =
                new ArrayList<>(object.values().entrySet());
        members.sort(Map.Entry.comparingByKey(JsonValue::compareKeys));
        return members;
    }

    /** An array's elements, or else the value alone. */
    static List<JsonValue> unwrapped(JsonValue value) {
        return value instanceof JsonValue.Elements array ? array.values() : List.of(value);
    }

    static BigDecimal number(JsonValue number) {
        return new BigDecimal(((JsonValue.Literal) number).text());
    }

    static JsonValue of(BigDecimal number) {
        return new JsonValue.Literal(number.toPlainString());
    }

    static String quoted(String text) {
        StringBuilder out = new StringBuilder(text.length() + 2);
        JsonValue.appendQuoted(text, out);
        return out.toString();
    }
}
