package io.lakegate.worker.sql.builtin.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.protocol.value.output.JsonbText;
import io.lakegate.worker.sql.rules.Arguments;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of the JSON functions, and the parts of a jsonb value. */
final class Documents {
    private Documents() {}

    static JsonValue argument(Arguments arguments, int index) {
        return JsonInput.parse(arguments.text(index));
    }

    /** The arguments from this one on, or their elements: a path comes as an array or as a variadic list. */
    static List<Datum> steps(Arguments arguments, int first) {
        List<Datum> rest = arguments.values().subList(first, arguments.count());
        return rest.size() == 1 && rest.getFirst() instanceof Datum.Array array ? flat(array) : rest;
    }

    static List<Datum> flat(Datum datum) {
        return datum instanceof Datum.Array(List<Datum> elements)
                ? elements.stream().map(Documents::flat).flatMap(List::stream).toList()
                : List.of(datum);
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
        return object.values().entrySet().stream()
                .sorted(Comparator.comparing(member -> member.getKey().getBytes(UTF_8), JsonbText.KEY_ORDER))
                .toList();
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
        return new JsonValue.Text(text).toJsonb();
    }
}
