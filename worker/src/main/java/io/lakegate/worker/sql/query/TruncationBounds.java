package io.lakegate.worker.sql.query;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Lets a filter on date_trunc of a column prune files. DuckDB turns such a comparison into bounds for the column, which
 * the function's rule prevents, because they are wrong for NULL and infinity. Here it gets a second comparison to turn.
 */
final class TruncationBounds {
    private static final Set<String> SYMBOLS = Set.of("=", "<", "<=", ">", ">=");
    private static final Set<String> OF_CALENDAR = Set.of("day", "week", "month", "quarter", "year");
    private static final Set<String> OF_CLOCK = Set.of("second", "minute", "hour");

    private TruncationBounds() {}

    /** @param test the comparison, in a place where NULL has the same effect as false */
    static Value addedTo(Value test, Expression.Operator parsed, Expressions expressions, Typing typing) {
        List<Expression> sides = parsed.operands();
        for (int side = 0; side < 2 && SYMBOLS.contains(parsed.symbol()); side++) {
            if (sides.get(side) instanceof Expression.Call call
                    && Calls.builtInName(call).equals(Optional.of("date_trunc"))
                    && call.arguments().size() == 2
                    && call.values().getFirst() instanceof Expression.Literal literal
                    && call.values().getLast() instanceof Expression.Name name) {
                String unit = literal.value().toLowerCase(Locale.ROOT);
                Value column = expressions.value(name);
                Value bound = typing.operands(parsed.symbol(), expressions.values(sides))
                        .get(1 - side);
                boolean local = column.type().is(BaseType.TIMESTAMP);
                if ((local || column.type().is(BaseType.TIMESTAMPTZ))
                        && (OF_CALENDAR.contains(unit) || (local && OF_CLOCK.contains(unit)))
                        && !bound.sql().isVolatile()
                        && bound.sql().isShorterThan(EvaluateOnce.SPARE)) {
                    Sql truncated = Sql.of("date_trunc($1, $2)", Sql.literal(unit), column);
                    Sql turned =
                            Sql.of(side == 0 ? "$1 $2 $3" : "$3 $2 $1", truncated, Sql.word(parsed.symbol()), bound);
                    return Value.test("($1 AND ($2 OR NOT isfinite($3)))", test, turned, bound);
                }
            }
        }
        return test;
    }
}
