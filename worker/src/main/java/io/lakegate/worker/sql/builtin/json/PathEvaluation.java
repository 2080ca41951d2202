package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Cancellation;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Runs a path over one document. Items are handed on one by one, since a test of existence stops at the first. */
final class PathEvaluation {
    final boolean lax;
    private final PathPredicates predicates = new PathPredicates(this);
    private final JsonValue root;
    private final Map<String, JsonValue> variables;
    private final IdentityHashMap<JsonValue, Integer> objectIds = new IdentityHashMap<>(0);
    private JsonValue current;
    private int last;
    /** Whether a missing part gives nothing, and not an error: in lax mode, and after {@code .**}. */
    private boolean forgiving;

    PathEvaluation(boolean lax, JsonValue root, Map<String, JsonValue> variables) {
        this.lax = lax;
        this.root = root;
        this.variables = variables;
        current = root;
        forgiving = lax;
    }

    /** Errors in the data are unknown to a predicate, and nothing to a silent function. The others always count. */
    static void ignore(SqlException error) {
        if (!error.state().code().startsWith("22")) {
            throw error;
        }
    }

    /** Strict mode looks at every item, so that no error is missed. */
    boolean exists(Path path) {
        return lax ? run(path, _ -> true) : !items(path).isEmpty();
    }

    /** The sink takes each item and says whether that is enough. Returns whether the sink stopped it. */
    boolean run(Path path, Predicate<JsonValue> sink) {
        return switch (path) {
            case Path.Place place ->
                sink.test(
                        switch (place) {
                            case ROOT -> root;
                            case CURRENT -> current;
                            case LAST -> Documents.of(BigDecimal.valueOf(last));
                        });
            case Path.Constant constant -> sink.test(constant.value());
            case Path.Variable variable -> sink.test(variable(variable.name()));
            case Path.Access access -> run(access.base(), item -> step(access.step(), item, true, sink));
            case Path.Arithmetic(String operator, Path left, Path right) ->
                sink.test(PathOperations.arithmetic(operator, operands(left), operands(right)));
            case Path.Signed(String sign, Path operand) ->
                each(operands(operand), item -> sink.test(PathOperations.signed(sign, item)));
            case Path.Predicate test -> sink.test(predicates.test(test).asItem());
        };
    }

    /** The items, with arrays unwrapped in lax mode. */
    List<JsonValue> operands(Path path) {
        List<JsonValue> items = new ArrayList<>(1);
        run(path, item -> {
            if (lax && item instanceof JsonValue.Elements array) {
                items.addAll(array.values());
            } else {
                items.add(item);
            }
            return false;
        });
        return items;
    }

    List<JsonValue> items(Path path) {
        List<JsonValue> items = new ArrayList<>();
        run(path, item -> !items.add(item));
        return items;
    }

    private JsonValue variable(String name) {
        JsonValue value = variables.get(name);
        if (value == null) {
            throw SqlState.UNDEFINED_OBJECT.error("could not find jsonpath variable \"%s\"", name);
        }
        return value;
    }

    private boolean step(Path.Step step, JsonValue item, boolean unwrap, Predicate<JsonValue> sink) {
        if (lax && unwrap && item instanceof JsonValue.Elements array && !takesArrays(step)) {
            return each(array.values(), element -> step(step, element, false, sink));
        }
        return switch (step) {
            case Path.Key key -> member(key.name(), item, sink);
            case Path.Wildcard wildcard
            when wildcard == Path.Wildcard.MEMBERS ->
                item instanceof JsonValue.Members
                        ? each(children(item), sink)
                        : misplaced(SqlState.SQL_JSON_OBJECT_NOT_FOUND, "wildcard member accessor", "an object");
            case Path.Wildcard _ -> isIndexed(item, "wildcard array accessor") && each(Documents.unwrapped(item), sink);
            case Path.Subscripts subscripts ->
                isIndexed(item, "array accessor")
                        && subscripts.ranges().stream()
                                .anyMatch(range -> each(slice(range, Documents.unwrapped(item)), sink));
            case Path.Descendants levels -> forgivingly(levels, item, sink);
            case Path.Filter filter -> passes(filter.condition(), item) && sink.test(item);
            case Path.Method method ->
                (method != Path.Method.SIZE || isIndexed(item, "item method .size()"))
                        && each(PathOperations.method(method, item, () -> objectId(item)), sink);
        };
    }

    /** PostgreSQL's id is an offset in its own binary form. This one too is 0 for the document, and tells objects apart. */
    private int objectId(JsonValue object) {
        objectIds.putIfAbsent(root, 0);
        return objectIds.computeIfAbsent(object, _ -> objectIds.size());
    }

    private static boolean takesArrays(Path.Step step) {
        return step == Path.Wildcard.ELEMENTS
                || step == Path.Method.TYPE
                || step == Path.Method.SIZE
                || step instanceof Path.Subscripts
                || step instanceof Path.Descendants;
    }

    private boolean isIndexed(JsonValue item, String accessor) {
        return lax
                || item instanceof JsonValue.Elements
                || misplaced(SqlState.SQL_JSON_ARRAY_NOT_FOUND, accessor, "an array");
    }

    private boolean member(String key, JsonValue item, Predicate<JsonValue> sink) {
        if (!(item instanceof JsonValue.Members object)) {
            return misplaced(SqlState.SQL_JSON_MEMBER_NOT_FOUND, "member accessor", "an object");
        }
        JsonValue value = object.values().get(key);
        if (value == null && !forgiving) {
            throw SqlState.SQL_JSON_MEMBER_NOT_FOUND.error("JSON object does not contain key \"%s\"", key);
        }
        return value != null && sink.test(value);
    }

    private boolean misplaced(SqlState state, String accessor, String kind) {
        if (!forgiving) {
            throw state.error("jsonpath %s can only be applied to %s", accessor, kind);
        }
        return false;
    }

    private List<JsonValue> slice(Path.Range range, List<JsonValue> elements) {
        Path end = range.to();
        int from = index(range.from(), elements.size());
        int to = end == null ? from : index(end, elements.size());
        if (!forgiving && (from < 0 || from > to || to >= elements.size())) {
            throw SqlState.INVALID_SQL_JSON_SUBSCRIPT.error("jsonpath array subscript is out of bounds");
        }
        int first = Math.max(from, 0);
        int after = Math.min(to, elements.size() - 1) + 1;
        return first < after ? elements.subList(first, after) : List.of();
    }

    private int index(Path subscript, int size) {
        int outer = last;
        last = size - 1;
        try {
            List<JsonValue> items = items(subscript);
            if (items.size() != 1 || Kind.of(items.getFirst()) != Kind.NUMBER) {
                throw SqlState.INVALID_SQL_JSON_SUBSCRIPT.error(
                        "jsonpath array subscript is not a single numeric value");
            }
            BigInteger index = PathOperations.numeric(items.getFirst()).toBigInteger();
            if (index.bitLength() >= Integer.SIZE) {
                throw SqlState.INVALID_SQL_JSON_SUBSCRIPT.error("jsonpath array subscript is out of integer range");
            }
            return index.intValue();
        } finally {
            last = outer;
        }
    }

    private boolean passes(Path.Predicate condition, JsonValue item) {
        JsonValue outer = current;
        current = item;
        try {
            return predicates.test(condition) == PathPredicates.Truth.TRUE;
        } finally {
            current = outer;
        }
    }

    private boolean forgivingly(Path.Descendants levels, JsonValue item, Predicate<JsonValue> sink) {
        boolean outer = forgiving;
        forgiving = true;
        try {
            return descend(levels, item, 0, sink);
        } finally {
            forgiving = outer;
        }
    }

    private static boolean descend(Path.Descendants levels, JsonValue item, int depth, Predicate<JsonValue> sink) {
        boolean scalar = Kind.of(item).isScalar();
        boolean leaf = scalar && depth > 0 && levels.first() == Path.Descendants.DEEPEST;
        if ((leaf || depth >= levels.first()) && sink.test(item)) {
            return true;
        }
        return depth < levels.last() && each(children(item), child -> descend(levels, child, depth + 1, sink));
    }

    private static List<JsonValue> children(JsonValue item) {
        return switch (item) {
            case JsonValue.Members object ->
                Documents.inKeyOrder(object).stream().map(Map.Entry::getValue).toList();
            case JsonValue.Elements array -> array.values();
            default -> List.of();
        };
    }

    private static boolean each(List<JsonValue> items, Predicate<JsonValue> sink) {
        for (JsonValue item : items) {
            Cancellation.check();
            if (sink.test(item)) {
                return true;
            }
        }
        return false;
    }
}
