package io.lakegate.worker.sql.rules;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.syntax.Direction;
import io.lakegate.worker.sql.types.Conversions.Context;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A call that has been resolved, as its rule sees it.
 *
 * @param arguments converted to the parameters' types, with defaults added and a variadic list spread out. For a
 *     parameter of type "any", an argument keeps its type, and an untyped literal is text
 * @param result for a function that returns a set, the type of one row
 */
public record Invocation(
        String name,
        List<Value> arguments,
        SqlType result,
        boolean returnsSet,
        Aggregation aggregation,
        Typing typing) {
    public Value argument(int index) {
        return arguments.get(index);
    }

    /** For a function that may be called without its later arguments. */
    public Value argumentOr(int index, Value otherwise) {
        return index < arguments.size() ? argument(index) : otherwise;
    }

    public SqlType type(int index) {
        return argument(index).type();
    }

    /** An argument's type without its modifier. */
    public SqlType bareType(int index) {
        return type(index).withoutModifier();
    }

    public Optional<String> constantText(int index) {
        return argument(index).constantText();
    }

    public Value asText(int index) {
        return cast(argument(index), SqlType.TEXT);
    }

    public Value equalityKey(int index) {
        return typing.equalityKey(argument(index));
    }

    public Value sortKey(int index) {
        return typing.sortKey(argument(index));
    }

    /** The result, from SQL that has its type already and needs no cast. */
    public Value typed(@CompileTimeConstant String template, Fragment... fillings) {
        return Value.of(result, template, fillings);
    }

    /** The result, from a template whose $1 to $9 are the arguments and then the further fragments. */
    public Value sql(@CompileTimeConstant String template, Fragment... further) {
        return returning(
                template, Stream.concat(arguments.stream(), Stream.of(further)).toArray(Fragment[]::new));
    }

    /** The result, from a template with other fillings. */
    public Value returning(@CompileTimeConstant String template, Fragment... fillings) {
        return returning(Sql.of(template, fillings));
    }

    /** The result, cast to its type. */
    public Value returning(Sql sql) {
        return Value.of(result, "CAST($1 AS $2)", sql, returnsSet ? result.array() : result);
    }

    /** A call of one of DuckDB's aggregates, with this call's DISTINCT, ORDER BY, FILTER and OVER. */
    public Sql aggregate(String function, Fragment... operands) {
        return aggregation.call(function, List.of(operands));
    }

    /** The aggregate's values as a list. With DISTINCT, DuckDB sorts only by the argument, so the key goes in that. */
    public Sql list(Value value) {
        if (!aggregation.distinct() || !typing.needsSortKey(value)) {
            return aggregate("list", value);
        }
        Value pair = Value.of(typing.keyed(value), SqlType.OPAQUE);
        List<Aggregation.Key> order = aggregation.order();
        Direction direction =
                order.isEmpty() ? Direction.DEFAULT : order.getFirst().direction();
        Aggregation sorted = aggregation.orderedBy(List.of(new Aggregation.Key(pair, direction)));
        return Sql.of(
                "list_transform([$1], lambda _all: list_transform(list_filter(_all, lambda _p, _i: _i = 1 OR _p[1] IS DISTINCT FROM _all[_i - 1][1]), lambda _p: _p[2]))[1]",
                sorted.call("list", List.of(pair)));
    }

    /** Another of PostgreSQL's functions, or an operator, through its own rule. */
    public Value call(String functionOrOperator, Value... operands) {
        return typing.call(functionOrOperator, List.of(operands));
    }

    public Value cast(Value value, SqlType target) {
        return typing.convert(value, target, Context.EXPLICIT);
    }

    /** The value as its type prints it. That differs from a cast to text for a boolean and a char(n). */
    public Value printed(Value value) {
        if (value.type().is(BaseType.BOOL)) {
            return Value.of(SqlType.TEXT, "left(CAST($1 AS VARCHAR), 1)", value);
        }
        return value.type().is(BaseType.BPCHAR) ? value.as(SqlType.TEXT) : cast(value, SqlType.TEXT);
    }

    /** Makes the statement depend on the catalog, so that it is planned again when that changes. */
    public Invocation withCatalog() {
        typing.environment().catalog();
        return this;
    }
}
