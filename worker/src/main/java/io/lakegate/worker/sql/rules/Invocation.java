package io.lakegate.worker.sql.rules;

import io.lakegate.worker.sql.types.Conversions.Context;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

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

    /** The result, from a template whose $1 to $9 are the arguments. It is cast to the result's type. */
    public Value sql(String template) {
        return returning(Sql.of(template, arguments.toArray()));
    }

    /** The result, cast to its type. */
    public Value returning(Sql sql) {
        return Value.of(
                Value.of(sql, result)
                        .castTo(returnsSet ? result.array() : result)
                        .sql(),
                result);
    }

    /** A call of one of DuckDB's aggregates, with this call's DISTINCT, ORDER BY, FILTER and OVER. */
    public Sql aggregate(String function, Object... operands) {
        return aggregation.call(function, List.of(operands));
    }

    /** Another of PostgreSQL's functions, or an operator, through its own rule. */
    public Value call(String functionOrOperator, Value... operands) {
        return typing.call(functionOrOperator, List.of(operands));
    }

    public Value cast(Value value, SqlType target) {
        return typing.convert(value, target, Context.EXPLICIT);
    }
}
