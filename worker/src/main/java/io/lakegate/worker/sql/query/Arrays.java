package io.lakegate.worker.sql.query;

import static io.lakegate.worker.sql.types.Conversions.Context.EXPLICIT;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Scales;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Array constructors, subscripts and slices. */
record Arrays(Context context, Typing typing, Expressions expressions) {

    /** Under a cast, each element takes the cast's type. */
    Value constructor(Expression.ArrayOf array, @Nullable SqlType wanted) {
        List<Value> elements = new ArrayList<>();
        for (Expression element : array.elements()) {
            Value value = element instanceof Expression.ArrayOf inner
                    ? constructor(inner, wanted)
                    : expressions.value(element);
            int dimensions = value.type().dimensions();
            elements.add(wanted == null ? value : typing.convert(value, wanted.withDimensions(dimensions), EXPLICIT));
        }
        if (elements.isEmpty()) {
            if (wanted == null) {
                throw SqlState.INDETERMINATE_DATATYPE
                        .error("cannot determine type of empty array")
                        .withHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].");
            }
            return typing.convert(Value.untyped("{}"), wanted, EXPLICIT);
        }
        return of(elements);
    }

    /** DuckDB's list is an array, but it may be empty, and its strings take their type from a column that stores it. */
    Value list(Expression.ListOf list) {
        List<Value> elements = expressions.values(expressions.stars().unpacked(list.elements()));
        boolean untyped = elements.stream().allMatch(element -> element.type().isUntyped());
        if (untyped
                && elements.stream().allMatch(element -> element.constantText().isEmpty())) {
            return Value.of(SqlType.OPAQUE, "[$1]", Sql.list(elements));
        }
        Value array = of(elements);
        SqlType type = array.type();
        return untyped ? array.as(new SqlType(type.base(), 1, type.modifier(), SqlType.Detail.Mark.LITERALS)) : array;
    }

    private Value of(List<Value> elements) {
        List<Value> alike = typing.unify(elements, "ARRAY");
        Value list = Value.of(alike.getFirst().type().array(), "[$1]", Sql.list(alike));
        return alike.stream().anyMatch(Value::hasOwnScale)
                ? list.scaledAs(Sql.of("[$1]", Sql.list(alike, Value::packed)))
                : list;
    }

    Value ofQuery(Query query) {
        boolean isOrdered = !query.order().isEmpty();
        QueryRows rows =
                isOrdered ? Correlations.ordered(context, query, expressions.scope()) : expressions.subquery(query);
        return Value.of(rows.settled(typing).onlyType().array(), "ARRAY($1)", rows.sql(typing));
    }

    /** A run of subscripts and slices. If any is a slice, PostgreSQL takes each subscript n as 1:n. */
    Value part(Expression outermost) {
        List<Expression> steps = new ArrayList<>();
        Expression base = outermost;
        while (base instanceof Expression.Subscript || base instanceof Expression.Slice) {
            steps.addFirst(base);
            base = base instanceof Expression.Subscript subscript
                    ? subscript.operand()
                    : ((Expression.Slice) base).operand();
        }
        Value value = typing.asArray(typing.settled(expressions.value(base)));
        boolean sliced = steps.stream().anyMatch(Expression.Slice.class::isInstance);
        // PostgreSQL has no subscript after DuckDB's syntax for a list, so there -1 is still the last element.
        boolean list =
                base instanceof Expression.ListOf || (base instanceof Expression.Call call && Lambdas.hasOne(call));
        if (value.type().isArray() && !list) {
            return sliced ? slice(value, steps) : element(value, steps);
        }
        if (value.type().is(BaseType.NAME) && steps.size() == 1 && outermost instanceof Expression.Subscript letter) {
            // A name is an array of "char" that counts from zero, which is how pg_dump tells array types.
            Value position = expressions.as(SqlType.INT4, letter.index(), "array subscript");
            Sql character = Sql.of("CASE WHEN $2 BETWEEN 0 AND 63 THEN substr($1, $2 + 1, 1) END", value, position);
            return Value.of(character, SqlType.of(BaseType.CHAR));
        }
        for (Expression step : steps) {
            value = value.type().is(BaseType.JSONB) && step instanceof Expression.Subscript subscript
                    ? jsonbPart(value, expressions.value(subscript.index()))
                    : byDuckDb(value, step);
        }
        return value;
    }

    /** A subscript is a step of a path: a key or an index, by what it meets. */
    private Value jsonbPart(Value document, Value subscript) {
        Value step = subscript.type().isInteger() ? subscript.castTo(SqlType.TEXT) : subscript;
        return typing.call("jsonb_extract_path", List.of(document, step));
    }

    private Value element(Value given, List<Expression> steps) {
        Value array = Scales.forElements(given);
        SqlType type = array.type().element();
        if (steps.size() != array.type().dimensions()) {
            return Value.NULL.castTo(type);
        }
        Sql sql = array.sql();
        for (Expression step : steps) {
            // DuckDB counts a negative subscript from the end, and gives NULL for zero.
            sql = Sql.of("($1)[greatest($2, 0)]", sql, index(array, ((Expression.Subscript) step).index(), 0));
        }
        return Value.of(sql, type);
    }

    private Value slice(Value given, List<Expression> steps) {
        Value array = Scales.forElements(given);
        if (steps.isEmpty()) {
            return array;
        }
        SqlType type = array.type();
        if (!type.isArray()) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("wrong number of array subscripts");
        }
        Expression step = steps.getFirst();
        Value lower = index(array, step instanceof Expression.Slice slice ? slice.lower() : null, 1);
        Expression last =
                step instanceof Expression.Slice slice ? slice.upper() : ((Expression.Subscript) step).index();
        Value upper = index(array, last, Integer.MAX_VALUE);
        Sql bounds = Sql.of("CASE WHEN $1 < 1 THEN 1 ELSE $1 END, CASE WHEN $2 < 0 THEN 0 ELSE $2 END", lower, upper);
        Value rows = Value.of(type.element().withDimensions(type.dimensions()), "list_slice($1, $2)", array, bounds);
        if (steps.size() == 1) {
            return rows;
        }
        Value row = array.element("_s");
        return Value.of(
                type, "list_transform($1, lambda $2: $3)", rows, row, slice(row, steps.subList(1, steps.size())));
    }

    private Value index(Value array, @Nullable Expression index, int omitted) {
        if (index == null) {
            return Constants.integer(omitted);
        }
        Value parsed = expressions.as(SqlType.INT4, index, "array subscript");
        return array.type().countsFromZero() ? Value.of(SqlType.INT4, "($1 + 1)", parsed) : parsed;
    }

    /** DuckDB also subscripts its structs and maps, strings and JSON. */
    private Value byDuckDb(Value value, Expression step) {
        List<Value> operands = step instanceof Expression.Slice slice
                ? List.of(value, bound(slice.lower(), 1), bound(slice.upper(), -1))
                : List.of(value, expressions.value(((Expression.Subscript) step).index()));
        Function<List<? extends Fragment>, Sql> form =
                parts -> Sql.of(parts.size() == 2 ? "($1)[$2]" : "($1)[$2:$3]", parts.toArray(Fragment[]::new));
        SqlType type = value.type();
        SqlType result = type.isArray()
                ? type.withDimensions(type.dimensions() - (operands.size() == 2 ? 1 : 0))
                : typing.typeOf(operands, form::apply);
        return Value.of(form.apply(operands), result);
    }

    private Value bound(@Nullable Expression parsed, int omitted) {
        return parsed == null ? Constants.integer(omitted) : expressions.value(parsed);
    }
}
