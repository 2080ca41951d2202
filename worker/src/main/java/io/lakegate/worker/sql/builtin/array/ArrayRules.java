package io.lakegate.worker.sql.builtin.array;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.LongLists;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;

/** Every array starts at 1, and an empty one has no dimensions. */
public final class ArrayRules {
    private ArrayRules() {}

    public static void addTo(RuleBook rules) {
        rules.add("cardinality(anyarray)", call -> call.returning("len($1)", flat(call)));
        rules.add("array_length(anyarray,int4) array_upper(anyarray,int4)", call -> call.returning(length(call)));
        rules.add("array_lower(anyarray,int4)", call -> call.returning("sign($1)", length(call)));
        final String counted = "CASE WHEN len($1) > 0 THEN $2 END";
        rules.add("array_ndims(anyarray)", call -> call.returning(counted, flat(call), Sql.number(dimensions(call))));
        Rule bounds =
                call -> call.returning(Sql.join(" || ", lengths(call), each -> Sql.of("'[1:' || $1 || ']'", each)));
        rules.add("array_dims(anyarray)", bounds);
        rules.add("unnest(anyarray)", call -> Value.of(flat(call), call.type(0).element()));
        rules.add("generate_subscripts(*)", call -> {
            final String upwards = "generate_series(1, $1)";
            final String eitherWay = "CASE WHEN $2 THEN generate_series($1, 1, -1) ELSE " + upwards + " END";
            List<Value> arguments = call.arguments();
            return call.returning(arguments.size() == 2 ? upwards : eitherWay, length(call), arguments.getLast());
        });

        rules.add("@>(anyarray,anyarray)", call -> contains(call, 0, 1));
        rules.add("<@(anyarray,anyarray)", call -> contains(call, 1, 0));
        final String anyOfFew =
                "list_contains($1, ($2)[1]) OR (len($2) > 1 AND list_contains($1, ($2)[2])) OR (len($2) > 2 AND list_contains($1, ($2)[3]))";
        Rule overlap = call -> oneByOne(
                call, 0, 1, anyOfFew, call.returning("list_has_any($1, $2)", flatKeys(call, 0), flatKeys(call, 1)));
        rules.add("&&(anyarray,anyarray)", overlap);
        rules.add("array_position(anycompatiblearray,anycompatible)", call -> search(call, "list_position($1, $2)"));
        Rule positionFrom = call -> search(call, "list_position(($1)[greatest($3, 1):], $2) + greatest($3, 1) - 1");
        rules.add("array_position(anycompatiblearray,anycompatible,int4)", positionFrom);
        final String places = "list_transform($1, lambda _a, _n: CASE WHEN _a IS NOT DISTINCT FROM $2 THEN _n END)";
        rules.add("array_positions(*)", call -> search(call, "list_filter(" + places + ", lambda _n: _n > 0)"));
        final String bucket = "CASE WHEN $1 IS NOT NULL THEN len(list_filter($2, lambda _a: _a <= $1)) END";
        Rule bucketOf = call -> call.returning(bucket, call.sortKey(0), call.sortKey(1));
        rules.add("width_bucket(anycompatible,anycompatiblearray)", bucketOf);

        rules.add("||(anycompatiblearray,anycompatiblearray) array_cat(*)", ArrayRules::concatenation);
        Rule append = call -> alike(call, "list_append($1, $2)", oneDimension(call), call.argument(1));
        rules.add("||(anycompatiblearray,anycompatible) array_append(*)", append);
        Rule prepend = call -> alike(call, "list_prepend($2, $1)", call.argument(1), call.argument(0));
        rules.add("||(anycompatible,anycompatiblearray) array_prepend(*)", prepend);
        rules.add("array_remove(*)", call -> {
            final String others = "list_filter($1, lambda _a: $2 IS DISTINCT FROM $3)";
            return Value.of(
                    call.bareType(0), others, oneDimension(call), elementKey(call, Sql.of("_a")), call.equalityKey(1));
        });
        rules.add("array_replace(*)", call -> call.returning(replaced(call, call.argument(0), dimensions(call))));
        final String trimmed = "CASE WHEN $2 NOT BETWEEN 0 AND len($1) THEN $3 ELSE ($1)[1:len($1) - $2] END";
        Sql tooMany = Raise.error(
                SqlState.ARRAY_SUBSCRIPT_ERROR, "number of elements to trim must be between 0 and the array's length");
        Rule trim = call -> Value.of(call.bareType(0), trimmed, call.argument(0), call.argument(1), tooMany);
        rules.add("trim_array(anyarray,int4)", trim);
        rules.add("array_fill(anyelement,_int4)", ArrayRules::filled);
        CompositeText.addTo(rules);
    }

    private static int dimensions(Invocation call) {
        return call.type(0).dimensions();
    }

    private static Sql flat(Invocation call) {
        return call.argument(0).flat();
    }

    private static Sql flatKeys(Invocation call, int index) {
        return call.equalityKey(index).flat();
    }

    /** The template takes the keys of the array and of what is sought, and where to start if that is given. */
    private static Value search(Invocation call, @CompileTimeConstant String template) {
        Value keys = call.typing().equalityKey(oneDimension(call));
        return call.returning(
                template, keys, call.equalityKey(1), call.arguments().getLast());
    }

    /** Of an element of the first argument. */
    private static Value elementKey(Invocation call, Fragment element) {
        SqlType type = call.type(0).element().withoutModifier();
        return call.typing().equalityKey(Value.of(element.sql(), type));
    }

    private static List<Sql> lengths(Invocation call) {
        List<Sql> lengths = new ArrayList<>();
        Sql first = Sql.of("($1)", call.argument(0));
        for (int i = 0; i < dimensions(call); i++) {
            lengths.add(Sql.of("nullif(len($1), 0)", first));
            first = Sql.of("$1[1]", first);
        }
        return lengths;
    }

    /** Of the dimension that the second argument names. */
    private static Sql length(Invocation call) {
        return Sql.of("([$1])[greatest($2, 0)]", Sql.list(lengths(call)), call.argument(1));
    }

    private static Value oneDimension(Invocation call) {
        if (dimensions(call) > 1) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(call.name() + " does not take multidimensional arrays");
        }
        return call.argument(0);
    }

    /** DuckDB passes over a NULL that is sought. To PostgreSQL it is in no array. */
    private static Value contains(Invocation call, int whole, int part) {
        final String test = "CASE WHEN $1 IS NOT NULL THEN list_has_all($1, $2) AND list_count($2) = len($2) END";
        final String allOfFew =
                "list_contains($1, ($2)[1]) AND (len($2) < 2 OR list_contains($1, ($2)[2])) AND (len($2) < 3 OR list_contains($1, ($2)[3]))";
        return oneByOne(call, whole, part, allOfFew, call.returning(test, flatKeys(call, whole), flatKeys(call, part)));
    }

    /** DuckDB builds a hash table for each row. Up to three elements are found sooner by looking for each. */
    private static Value oneByOne(
            Invocation call, int whole, int part, @CompileTimeConstant String template, Value general) {
        Value sought = call.argument(part);
        if (call.arguments().stream()
                        .anyMatch(array -> EvaluateOnce.matters(array)
                                || array.type().dimensions() > 1
                                || array.type().base() == BaseType.RECORD
                                || call.typing().needsEqualityKey(array))
                || !sought.sql().isShorterThan(EvaluateOnce.SPARE)) {
            return general;
        }
        return call.returning(
                "CASE WHEN len($1) BETWEEN 1 AND 3 AND list_count($1) = len($1) THEN $2 ELSE $3 END",
                sought,
                Sql.of(template, call.argument(whole), sought),
                general);
    }

    /** An array and an element, whose numerics must have one scale. */
    private static Value alike(Invocation call, @CompileTimeConstant String template, Value array, Value element) {
        List<Value> both =
                call.typing().unify(List.of(array, Value.of(element.type().array(), "[$1]", element)), call.name());
        SqlType type = both.getFirst().type().withoutModifier();
        return Value.of(type, template, both.getFirst(), element.castTo(type.element()));
    }

    private static Value concatenation(Invocation call) {
        int dimensions = Math.max(dimensions(call), call.type(1).dimensions());
        List<Value> level = call.arguments().stream()
                .map(array -> array.type().dimensions() == dimensions
                        ? array
                        : Value.of(array.type().array(), "CASE WHEN len($1) > 0 THEN [$1] END", array))
                .toList();
        List<Value> both = call.typing().unify(level, call.name());
        final String joined = "CASE WHEN $1 IS NOT NULL OR $2 IS NOT NULL THEN list_concat($1, $2) END";
        return Value.of(both.getFirst().type().withoutModifier(), joined, both.getFirst(), both.getLast());
    }

    private static Sql replaced(Invocation call, Fragment value, int dimensions) {
        if (dimensions == 0) {
            final String element = "CASE WHEN $4 IS NOT DISTINCT FROM $2 THEN $3 ELSE $1 END";
            return Sql.of(element, value, call.equalityKey(1), call.argument(2), elementKey(call, value));
        }
        Sql each = Sql.of("_a$1", Sql.number(dimensions));
        return Sql.of("list_transform($1, lambda $2: $3)", value, each, replaced(call, each, dimensions - 1));
    }

    private static Value filled(Invocation call) {
        Sql length = Sql.of("coalesce(($1)[1], 0)", call.argument(1));
        Sql error = Raise.error(SqlState.FEATURE_NOT_SUPPORTED, "array_fill makes arrays of one dimension only");
        Sql places = LongLists.checked("an array", length, Sql.of("range($1)", length));
        final String filled = "CASE WHEN len($2) > 1 THEN $3 ELSE list_transform($4, lambda _a: $1) END";
        return Value.of(call.bareType(0).array(), filled, call.argument(0), call.argument(1), error, places);
    }
}
