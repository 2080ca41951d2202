package io.lakegate.worker.sql.dml;

import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The conditions of a WHERE clause that equate parameters with columns which the statement does not change. The rows that
 * meet them are the same before and after any other run of the statement, so runs that share none of those rows cannot
 * see each other's effects.
 */
record BatchKey(List<Expression> conditions) {

    /** @param changed the columns that the statement assigns */
    static BatchKey of(Relation table, Set<String> changed, @Nullable Expression where) {
        Set<String> steady = table.columns().stream()
                .filter(column -> changed.isEmpty() || !(column.generated() || changed.contains(column.name())))
                .map(Attribute::name)
                .collect(Collectors.toSet());
        return new BatchKey(Stream.ofNullable(where)
                .flatMap(BatchKey::conjuncts)
                .filter(test -> {
                    List<Expression> sides = sides(test);
                    return sides.size() == 2
                            && (equates(sides.getFirst(), sides.getLast(), steady)
                                    || equates(sides.getLast(), sides.getFirst(), steady));
                })
                .toList());
    }

    private static Stream<Expression> conjuncts(Expression test) {
        return test instanceof Expression.Junction all && all.word().equals("AND")
                ? all.operands().stream().flatMap(BatchKey::conjuncts)
                : Stream.of(test);
    }

    private static List<Expression> sides(Expression test) {
        return switch (test) {
            case Expression.Operator operator when operator.symbol().equals("=") -> operator.operands();
            case Expression.Distinct same when same.negated() -> List.of(same.left(), same.right());
            case Expression.InList in
            when in.values().size() == 1 -> List.of(in.operand(), in.values().getFirst());
            default -> List.of();
        };
    }

    private static boolean equates(Expression columns, Expression values, Set<String> steady) {
        return !names(columns).isEmpty()
                && steady.containsAll(names(columns))
                && parameters(List.of(columns)).isEmpty()
                && names(values).isEmpty()
                && !parameters(List.of(values)).isEmpty();
    }

    private static List<String> names(Expression expression) {
        return expression.nodes().stream()
                .flatMap(node -> switch (node) {
                    case Expression.Name name -> Stream.of(name.parts().getLast());
                    case Expression.Star _ -> Stream.of("");
                    default -> Stream.empty();
                })
                .toList();
    }

    static List<Integer> parameters(List<Expression> expressions) {
        return expressions.stream()
                .flatMap(expression -> expression.nodes().stream())
                .flatMap(node ->
                        node instanceof Expression.Parameter parameter ? Stream.of(parameter.number()) : Stream.empty())
                .distinct()
                .toList();
    }

    Expression condition() {
        return conditions.size() == 1 ? conditions.getFirst() : new Expression.Junction("AND", conditions, -1);
    }
}
