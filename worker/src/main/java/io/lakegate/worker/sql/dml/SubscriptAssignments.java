package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.builtin.json.Subscripts;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** {@code SET a[i] = v}: the whole new value of an array or jsonb column, of which one part is assigned. */
record SubscriptAssignments(Typing typing, Expressions expressions, Declarations.Name table) {
    private static final int MAX_LENGTH = 134_217_727;

    Value assigned(String column, Value whole, List<Expression> subscripts, Expression written) {
        if (written instanceof Expression.Default) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("cannot set an array element to DEFAULT");
        }
        SqlType type = whole.type();
        if (type.is(BaseType.JSONB)) {
            Value value = typing.assign(expressions.value(written), new SqlType.Field(column, type));
            List<Value> path = subscripts.stream().map(this::step).toList();
            return Subscripts.assigned(whole, value, path);
        }
        if (!type.isArray()) {
            throw SqlState.DATATYPE_MISMATCH.error(
                    "cannot subscript type %s because it does not support subscripting", type.sqlName());
        }
        if (type.dimensions() > 1 || subscripts.size() > 1) {
            throw SqlException.unsupported("assigning to a part of a multidimensional array");
        }
        Value element = typing.assign(expressions.value(written), new SqlType.Field(column, type.element()), table)
                .castTo(type.element());
        Value index = expressions.as(SqlType.INT4, subscripts.getFirst(), "array subscript");
        return EvaluateOnce.of(List.of(whole, index, element), replaced(whole, index, element));
    }

    private Value step(Expression subscript) {
        Value step = typing.settled(expressions.value(subscript));
        if (!step.type().isInteger() && !InsertValues.isText(step.type())) {
            throw SqlState.DATATYPE_MISMATCH.error(
                    "subscript type %s is not supported", step.type().sqlName());
        }
        return step;
    }

    /** PostgreSQL would give the array another lower bound, which a list does not have. */
    private static Value replaced(Value array, Value index, Value element) {
        return Value.of(
                array.type(),
                "CASE WHEN $2 IS NULL THEN $4 WHEN $2 < 1 OR ($2 > 1 AND coalesce(len($1), 0) = 0) THEN $5"
                        + " WHEN $2 > $6 THEN $7 ELSE list_concat(list_resize($1, $2 - 1), [$3], ($1)[$2 + 1:]) END",
                array,
                index,
                element,
                Raise.error(SqlState.NULL_VALUE_NOT_ALLOWED, "array subscript in assignment must not be null"),
                Raise.error(SqlState.FEATURE_NOT_SUPPORTED, "an array that does not start at 1 is not supported"),
                Sql.number(MAX_LENGTH),
                Raise.error(SqlState.PROGRAM_LIMIT_EXCEEDED, "array size exceeds the maximum allowed"));
    }
}
