package io.lakegate.worker.sql.builtin.array;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.LongLists;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;

/** Every array starts at 1, and an empty one has no dimensions. */
public final class ArrayRules {
    private ArrayRules() {}

    public static void addTo(RuleBook rules) {
        shape(rules);
        searching(rules);
        building(rules);
        CompositeText.addTo(rules);
    }

    private static void shape(RuleBook rules) {
        rules.add(
                "cardinality(anyarray)",
                call -> call.returning("len($1)", call.argument(0).flat()));
        rules.add("array_length(anyarray,int4) array_upper(anyarray,int4)", call -> call.returning(length(call)));
        rules.add("array_lower(anyarray,int4)", call -> call.returning("sign($1)", length(call)));
        rules.add(
                "array_ndims(anyarray)",
                call -> call.returning(
                        "CASE WHEN len($1) > 0 THEN $2 END",
                        call.argument(0).flat(),
                        Sql.number(call.argument(0).type().dimensions())));
        rules.add(
                "array_dims(anyarray)",
                call -> call.returning(
                        Sql.join(" || ", lengths(call.argument(0)), length -> Sql.of("'[1:' || $1 || ']'", length))));
        rules.add(
                "unnest(anyarray)",
                call -> Value.of(
                        call.argument(0).flat(), call.argument(0).type().element()));
        rules.add(
                "generate_subscripts(*)",
                call -> call.returning(
                        call.arguments().size() == 2
                                ? "generate_series(1, $1)"
                                : "CASE WHEN $2 THEN generate_series($1, 1, -1) ELSE generate_series(1, $1) END",
                        length(call),
                        call.arguments().getLast()));
    }

    private static void searching(RuleBook rules) {
        rules.add("@>(anyarray,anyarray)", call -> contains(call, call.argument(0), call.argument(1)));
        rules.add("<@(anyarray,anyarray)", call -> contains(call, call.argument(1), call.argument(0)));
        rules.add(
                "&&(anyarray,anyarray)",
                call -> call.returning(
                        "list_has_any($1, $2)",
                        key(call, call.argument(0)).flat(),
                        key(call, call.argument(1)).flat()));
        rules.add(
                "array_position(anycompatiblearray,anycompatible)",
                call -> call.returning(
                        "list_position($1, $2)", key(call, oneDimension(call)), key(call, call.argument(1))));
        rules.add(
                "array_position(anycompatiblearray,anycompatible,int4)",
                call -> call.returning(
                        "list_position(($1)[greatest($3, 1):], $2) + greatest($3, 1) - 1",
                        key(call, oneDimension(call)),
                        key(call, call.argument(1)),
                        call.argument(2)));
        rules.add(
                "array_positions(*)",
                call -> call.returning(
                        "list_filter(list_transform($1, lambda _a, _n: CASE WHEN _a IS NOT DISTINCT FROM $2 THEN _n END), lambda _n: _n > 0)",
                        key(call, oneDimension(call)),
                        key(call, call.argument(1))));
        rules.add(
                "width_bucket(anycompatible,anycompatiblearray)",
                call -> call.returning(
                        "CASE WHEN $1 IS NOT NULL THEN len(list_filter($2, lambda _a: _a <= $1)) END",
                        call.typing().sortKey(call.argument(0)),
                        call.typing().sortKey(call.argument(1))));
    }

    private static void building(RuleBook rules) {
        rules.add("||(anycompatiblearray,anycompatiblearray) array_cat(*)", ArrayRules::concatenation);
        rules.add(
                "||(anycompatiblearray,anycompatible) array_append(*)",
                call -> alike(call, "list_append($1, $2)", oneDimension(call), call.argument(1)));
        rules.add(
                "||(anycompatible,anycompatiblearray) array_prepend(*)",
                call -> alike(call, "list_prepend($2, $1)", call.argument(1), call.argument(0)));
        rules.add(
                "array_remove(*)",
                call -> Value.of(
                        call.argument(0).type().withoutModifier(),
                        "list_filter($1, lambda _a: $2 IS DISTINCT FROM $3)",
                        oneDimension(call),
                        elementKey(call, Sql.of("_a")),
                        key(call, call.argument(1))));
        rules.add(
                "array_replace(*)",
                call -> call.returning(replaced(
                        call, call.argument(0).sql(), call.argument(0).type().dimensions())));
        rules.add(
                "trim_array(anyarray,int4)",
                call -> Value.of(
                        call.argument(0).type().withoutModifier(),
                        "CASE WHEN $2 NOT BETWEEN 0 AND len($1) THEN $3 ELSE ($1)[1:len($1) - $2] END",
                        call.argument(0),
                        call.argument(1),
                        Raise.error(
                                SqlState.ARRAY_SUBSCRIPT_ERROR,
                                "number of elements to trim must be between 0 and the array's length")));
        rules.add("array_fill(anyelement,_int4)", ArrayRules::filled);
    }

    private static Value key(Invocation call, Value value) {
        return call.typing().equalityKey(value);
    }

    /** Of an element of the first argument. */
    private static Value elementKey(Invocation call, Sql element) {
        return key(call, Value.of(element, call.argument(0).type().element().withoutModifier()));
    }

    private static List<Sql> lengths(Value array) {
        List<Sql> lengths = new ArrayList<>();
        Sql first = Sql.of("($1)", array);
        for (int i = 0; i < array.type().dimensions(); i++) {
            lengths.add(Sql.of("nullif(len($1), 0)", first));
            first = Sql.of("$1[1]", first);
        }
        return lengths;
    }

    /** Of the dimension that the second argument names. */
    private static Sql length(Invocation call) {
        return Sql.of("([$1])[greatest($2, 0)]", Sql.list(lengths(call.argument(0))), call.argument(1));
    }

    private static Value oneDimension(Invocation call) {
        if (call.argument(0).type().dimensions() > 1) {
            throw new SqlException(
                    SqlState.FEATURE_NOT_SUPPORTED, call.name() + " does not take multidimensional arrays");
        }
        return call.argument(0);
    }

    /** DuckDB passes over a NULL that is sought. To PostgreSQL it is in no array. */
    private static Value contains(Invocation call, Value whole, Value part) {
        return call.returning(
                "CASE WHEN $1 IS NOT NULL THEN list_has_all($1, $2) AND list_count($2) = len($2) END",
                key(call, whole).flat(),
                key(call, part).flat());
    }

    /** An array and an element, whose numerics must have one scale. */
    private static Value alike(Invocation call, @CompileTimeConstant String template, Value array, Value element) {
        List<Value> both =
                call.typing().unify(List.of(array, Value.of(element.type().array(), "[$1]", element)), call.name());
        SqlType type = both.getFirst().type().withoutModifier();
        return Value.of(type, template, both.getFirst(), element.castTo(type.element()));
    }

    private static Value concatenation(Invocation call) {
        int dimensions = Math.max(
                call.argument(0).type().dimensions(), call.argument(1).type().dimensions());
        List<Value> both = call.typing()
                .unify(
                        call.arguments().stream()
                                .map(array -> array.type().dimensions() == dimensions
                                        ? array
                                        : Value.of(array.type().array(), "CASE WHEN len($1) > 0 THEN [$1] END", array))
                                .toList(),
                        call.name());
        return Value.of(
                both.getFirst().type().withoutModifier(),
                "CASE WHEN $1 IS NOT NULL OR $2 IS NOT NULL THEN list_concat($1, $2) END",
                both.getFirst(),
                both.getLast());
    }

    private static Sql replaced(Invocation call, Sql value, int dimensions) {
        if (dimensions == 0) {
            return Sql.of(
                    "CASE WHEN $4 IS NOT DISTINCT FROM $2 THEN $3 ELSE $1 END",
                    value,
                    key(call, call.argument(1)),
                    call.argument(2),
                    elementKey(call, value));
        }
        Sql each = Sql.of("_a$1", Sql.number(dimensions));
        return Sql.of("list_transform($1, lambda $2: $3)", value, each, replaced(call, each, dimensions - 1));
    }

    private static Value filled(Invocation call) {
        Sql length = Sql.of("coalesce(($1)[1], 0)", call.argument(1));
        Value element = call.argument(0);
        return Value.of(
                element.type().withoutModifier().array(),
                "CASE WHEN len($2) > 1 THEN $3 ELSE list_transform($4, lambda _a: $1) END",
                element,
                call.argument(1),
                Raise.error(SqlState.FEATURE_NOT_SUPPORTED, "array_fill makes arrays of one dimension only"),
                LongLists.checked("an array", length, Sql.of("range($1)", length)));
    }
}
