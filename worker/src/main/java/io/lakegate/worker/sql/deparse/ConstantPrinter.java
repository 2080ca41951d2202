package io.lakegate.worker.sql.deparse;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.builtin.system.TypeText;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/**
 * Prints the literals of one expression as PostgreSQL prints constants.
 *
 * @param evaluator gives the text of a constant of DuckDB's
 * @param fixed by its position, the value of each string whose meaning depends on the session or the day, such as 'now'
 */
public record ConstantPrinter(Typing typing, Function<Sql, String> evaluator, Map<Integer, String> fixed) {
    public ConstantPrinter(Typing typing, Function<Sql, String> evaluator) {
        this(typing, evaluator, new HashMap<>());
    }

    static String name(SqlType type) {
        return TypeText.format(type.onWire());
    }

    DeparsedExpression print(Expression.Literal literal, SqlType type) {
        if (literal.kind() == Expression.LiteralKind.NULL) {
            return DeparsedExpression.atom(type.isUntyped() ? "NULL" : "NULL::" + name(type));
        }
        String text = switch (literal.kind()) {
            case NUMBER -> new BigDecimal(literal.value()).toPlainString();
            case STRING -> canonical(literal, type);
            default -> literal.value();
        };
        boolean bare = type.is(BaseType.BOOL)
                || (type.is(BaseType.INT4) && text.matches("\\d+"))
                || (type.is(BaseType.NUMERIC) && text.matches("\\d+\\.\\d+"));
        String quoted = Sql.literal(text).text();
        return DeparsedExpression.atom(
                bare ? text : type.isOpaque() || type.isUntyped() ? quoted : quoted + "::" + name(type));
    }

    private String canonical(Expression.Literal literal, SqlType type) {
        if (type.isArray()) {
            return literal.value();
        }
        return switch (type.base()) {
            case DATE, TIMESTAMP, TIMESTAMPTZ -> fixed.computeIfAbsent(literal.at(), _ -> evaluated(literal, type));
            case BOOL, TIME, INTERVAL, UUID, JSONB -> evaluated(literal, type);
            default -> literal.value();
        };
    }

    private String evaluated(Expression.Literal literal, SqlType type) {
        Value value = typing.convert(Value.untyped(literal.value()), type, Conversions.Context.EXPLICIT);
        return evaluator.apply(value.sql());
    }
}
