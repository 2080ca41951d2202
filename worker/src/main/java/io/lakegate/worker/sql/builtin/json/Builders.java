package io.lakegate.worker.sql.builtin.json;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Aggregation;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Direction;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Gatherers;

/**
 * The functions and aggregates that make JSON of SQL values. The first argument of their Java functions lists the
 * {@link Shape} of each other one. Each writes json's text, of which jsonb's is the normal form.
 */
final class Builders {
    private Builders() {}

    static void addTo(RuleBook rules) {
        rules.define(PlainObjects.QUOTE);
        for (Flavour flavour : Flavour.values()) {
            JavaCall convert = define(rules, flavour, "to_%", true, a -> converted(flavour, a));
            String converting = flavour == Flavour.JSON ? "row_to_json(*) array_to_json(*)" : "to_jsonb(opaque)";
            rules.add(flavour.named("to_%(*) ") + converting, call -> apply(convert, call));
            JavaCall array = define(rules, flavour, "%_build_array", false, a -> array(flavour, a));
            rules.add(flavour.named("%_build_array(*) %_build_array(opaque)"), call -> apply(array, call));
            JavaCall object = define(rules, flavour, "%_build_object", false, a -> object(flavour, a));
            rules.add(flavour.named("%_build_object(*) %_build_object(opaque)"), written -> {
                Invocation call = flavour == Flavour.JSONB ? inKeyOrder(written) : written;
                return PlainObjects.of(flavour, call).orElseGet(() -> apply(object, call));
            });
            JavaCall ofTexts = define(rules, flavour, "%_object", true, a -> objectOfTexts(flavour, a));
            rules.add(flavour.named("%_object(*)"), ofTexts::apply);
            JavaCall rows = define(rules, flavour, "%_agg", true, Builders::aggregatedArray);
            // Only stored views call it.
            define(rules, flavour, "%_agg_distinct", true, Builders::distinctDocuments);
            rules.add(flavour.named("%_agg(*) %_agg(opaque)"), call -> aggregate(rows, call));
            JavaCall pairs = define(rules, flavour, "%_object_agg", true, Builders::aggregatedObject);
            rules.add(flavour.named("%_object_agg(*) %_object_agg(opaque)"), call -> aggregate(pairs, call));
        }
    }

    private static JavaCall define(
            RuleBook rules, Flavour flavour, String name, boolean strict, Function<Arguments, String> json) {
        JavaFunction function = a -> {
            String text = json.apply(a);
            if (flavour == Flavour.JSONB) {
                return flavour.storedText(text);
            }
            // Only a document among the values can make the text invalid, or too deep.
            return a.get(0) instanceof Datum.Text(String shapes) && shapes.contains("JSON")
                    ? JsonInput.checked(text)
                    : text;
        };
        return rules.define(new JavaCall(flavour.named(name), function, strict, false));
    }

    /** With constant keys in jsonb's order, the text is in its normal form as it is written. */
    private static Invocation inKeyOrder(Invocation call) {
        List<List<Value>> pairs =
                call.arguments().stream().gather(Gatherers.windowFixed(2)).toList();
        if (!pairs.stream()
                .allMatch(pair -> pair.size() == 2
                        && pair.getFirst().type().is(BaseType.TEXT)
                        && pair.getFirst().constantText().isPresent()
                        && !pair.getLast().sql().isVolatile())) {
            return call;
        }
        List<Value> sorted = pairs.stream()
                .sorted(Comparator.comparing(
                        pair -> pair.getFirst().constantText().orElseThrow(), JsonValue::compareKeys))
                .flatMap(List::stream)
                .toList();
        return new Invocation(call.name(), sorted, call.result(), false, call.aggregation(), call.typing());
    }

    private static Value apply(JavaCall function, Invocation call) {
        List<Value> values = writable(call);
        List<Value> passed = new ArrayList<>(List.of(describe(values)));
        passed.addAll(values);
        return function.of(result(call), passed);
    }

    /** DuckDB collects the rows in a list, so that DISTINCT, ORDER BY, FILTER and OVER stay its own work. */
    private static Value aggregate(JavaCall function, Invocation call) {
        Aggregation clauses = call.aggregation();
        List<Value> values = writable(call);
        List<Sql> operands = values.stream()
                .map(value -> value.needsText()
                                && (!call.aggregation().distinct()
                                        || value.type().hasPacked())
                        ? value.exactText()
                        : value.sql())
                .toList();
        Sql row = operands.size() == 1 ? operands.getFirst() : Sql.of("row($1)", Sql.list(operands));
        boolean keyed =
                clauses.distinct() && values.size() == 1 && call.typing().needsSortKey(values.getFirst());
        if (clauses.distinct() && clauses.order().isEmpty()) {
            // PostgreSQL sorts to find what is distinct, and queries rely on the order.
            clauses = clauses.orderedBy(List.of(new Aggregation.Key(Value.of(row, SqlType.OPAQUE), Direction.DEFAULT)));
        }
        Value rows = keyed
                ? Value.of(
                        call.list(values.getFirst()), values.getFirst().type().array())
                : Value.of(clauses.call("list", List.of(row)), SqlType.OPAQUE);
        return function.of(result(call), describe(values), rows);
    }

    /** A call on one of DuckDB's own types has matched no signature that would say. */
    private static SqlType result(Invocation call) {
        return SqlType.of(call.name().contains("jsonb") ? BaseType.JSONB : BaseType.JSON);
    }

    private static List<Value> writable(Invocation call) {
        return call.arguments().stream().map(value -> writable(call, value)).toList();
    }

    private static Value writable(Invocation call, Value value) {
        if (Shape.isObjectName(value.type())) {
            return call.cast(value, SqlType.TEXT);
        }
        return hasOpaquePart(value.type())
                ? Value.of(SqlType.of(BaseType.JSON), "to_json($1)", value.unpacked())
                : value;
    }

    private static boolean hasOpaquePart(SqlType type) {
        return type.isOpaque()
                || (type.base() == BaseType.RECORD && type.fields().isEmpty())
                || type.fields().stream().anyMatch(field -> hasOpaquePart(field.type()));
    }

    private static Value describe(List<Value> values) {
        return Constants.text(
                values.stream().map(value -> Shape.describe(value.type())).collect(joining(",", "[", "]")));
    }

    private static List<Shape> shapes(Arguments arguments) {
        return arguments.parsed(
                0, text -> Slice.of(text).elements().stream().map(Shape::read).toList());
    }

    private static String converted(Flavour flavour, Arguments arguments) {
        boolean pretty = arguments.flag(2);
        return shapes(arguments)
                .getFirst()
                .json(arguments.get(1), arguments.style(), pretty ? ",\n " : flavour.separator());
    }

    private static String array(Flavour flavour, Arguments arguments) {
        List<Shape> shapes = shapes(arguments);
        StringJoiner out = new StringJoiner(", ", "[", "]");
        for (int i = 0; i < shapes.size(); i++) {
            out.add(shapes.get(i).json(arguments.get(i + 1), arguments.style(), flavour.separator()));
        }
        return out.toString();
    }

    private static String object(Flavour flavour, Arguments arguments) {
        List<Shape> shapes = shapes(arguments);
        if (shapes.size() % 2 != 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("argument list must have even number of elements");
        }
        ValueStyle style = arguments.style();
        StringBuilder out = new StringBuilder(32 * shapes.size()).append('{');
        for (int i = 0; i < shapes.size(); i += 2) {
            if (arguments.isNull(i + 1)) {
                String problem = flavour == Flavour.JSON ? " cannot be null" : ": key must not be null";
                throw SqlState.INVALID_PARAMETER_VALUE.error("argument " + (i + 1) + problem);
            }
            Datum key = arguments.get(i + 1);
            out.append(i == 0 ? "" : ", ")
                    .append(
                            key instanceof Datum.Text && shapes.get(i) == Shape.Scalar.QUOTED
                                    ? arguments.parsed(i + 1, Documents::quoted)
                                    : shapes.get(i).key(key, style))
                    .append(flavour.colon())
                    .append(shapes.get(i + 1).json(arguments.get(i + 2), style, flavour.separator()));
        }
        return out.append('}').toString();
    }

    private static String objectOfTexts(Flavour flavour, Arguments arguments) {
        List<Datum> texts = arguments.count() == 1 ? alternating(arguments) : interleaved(arguments);
        StringJoiner out = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < texts.size(); i += 2) {
            if (!(texts.get(i) instanceof Datum.Text(String key))) {
                throw SqlState.NULL_VALUE_NOT_ALLOWED.error("null value not allowed for object key");
            }
            out.add(Documents.quoted(key)
                    + flavour.colon()
                    + Shape.Scalar.QUOTED.json(texts.get(i + 1), arguments.style()));
        }
        return out.toString();
    }

    private static List<Datum> alternating(Arguments arguments) {
        Datum.Array array = (Datum.Array) arguments.get(0);
        List<Datum> texts = Documents.flat(array);
        if (array.dimensions() > 2) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("wrong number of array subscripts");
        }
        if (array.dimensions() == 2 && texts.size() != 2 * array.elements().size()) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("array must have two columns");
        }
        if (texts.size() % 2 != 0) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("array must have even number of elements");
        }
        return texts;
    }

    private static List<Datum> interleaved(Arguments arguments) {
        if (arguments.values().stream().anyMatch(array -> ((Datum.Array) array).dimensions() > 1)) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("wrong number of array subscripts");
        }
        if (arguments.array(0).size() != arguments.array(1).size()) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("mismatched array dimensions");
        }
        List<Datum> texts = new ArrayList<>();
        for (int i = 0; i < arguments.array(0).size(); i++) {
            texts.add(arguments.array(0).get(i));
            texts.add(arguments.array(1).get(i));
        }
        return texts;
    }

    private static String aggregatedArray(Arguments arguments) {
        Shape shape = shapes(arguments).getFirst();
        StringBuilder out = new StringBuilder("[");
        for (Datum row : arguments.array(1)) {
            if (out.length() > 1) {
                out.append(row instanceof Datum.Array ? ", \n " : ", ");
            }
            out.append(shape.json(row, arguments.style()));
        }
        return out.append(']').toString();
    }

    private static String distinctDocuments(Arguments arguments) {
        Map<byte[], String> sorted = new TreeMap<>(Arrays::compareUnsigned);
        for (Datum row : arguments.array(1)) {
            byte[] key = row instanceof Datum.Text text ? JsonbOrder.key(text.value()) : new byte[] {Byte.MAX_VALUE};
            sorted.putIfAbsent(key, Shape.Scalar.JSONB.json(row, arguments.style()));
        }
        return "[" + String.join(", ", sorted.values()) + "]";
    }

    private static String aggregatedObject(Arguments arguments) {
        List<Shape> shapes = shapes(arguments);
        StringJoiner out = new StringJoiner(", ", "{ ", " }");
        for (Datum row : arguments.array(1)) {
            List<Datum> pair = ((Datum.Array) row).elements();
            if (pair.getFirst() instanceof Datum.Null) {
                throw SqlState.INVALID_PARAMETER_VALUE.error("field name must not be null");
            }
            out.add(shapes.getFirst().key(pair.getFirst(), arguments.style()) + " : "
                    + shapes.getLast().json(pair.getLast(), arguments.style()));
        }
        return out.toString();
    }
}
