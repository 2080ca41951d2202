package io.lakegate.worker.sql.deparse;

import static io.lakegate.worker.sql.deparse.DeparsedExpression.atom;
import static io.lakegate.worker.sql.deparse.DeparsedExpression.enclosed;
import static io.lakegate.worker.sql.deparse.DeparsedExpression.joined;

import io.lakegate.worker.sql.deparse.DeparsedExpression.Shape;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.TypeNames;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Expression.LiteralKind;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.Overloads;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Prints an expression over one row as PostgreSQL's catalog does, with the casts that it would add. Columns are always
 * in quotes. The expression must have passed {@link RowExpressions}, which admits only what is printed here.
 */
public record ExpressionPrinter(Context context, Expressions expressions, ConstantPrinter constants) {

    SqlType typeOf(Expression expression) {
        return expressions.value(expression).type();
    }

    private List<SqlType> typesOf(List<Expression> list) {
        return list.stream().map(this::typeOf).toList();
    }

    /** @param wanted untyped for no conversion */
    public DeparsedExpression as(Expression expression, SqlType wanted) {
        SqlType own = typeOf(expression);
        if (expression instanceof Expression.Literal literal && own.isUntyped()) {
            return constants.print(literal, wanted.isUntyped() ? SqlType.TEXT : wanted.withoutModifier());
        }
        boolean isOpen = wanted.isUntyped() || wanted.isOpaque() || own.isOpaque();
        boolean stays = isOpen || own.name().equals(wanted.name());
        return stays ? print(expression) : print(expression).cast(ConstantPrinter.name(wanted.withoutModifier()));
    }

    private DeparsedExpression print(Expression expression) {
        return switch (expression) {
            case Expression.Literal literal -> constants.print(literal, typeOf(literal));
            case Expression.Name name -> atom(Sql.name(name.parts().getLast()).text());
            case Expression.Operator operator -> operator(operator.symbol(), operator.operands());
            case Expression.Junction junction -> junction(junction);
            case Expression.Not not -> negation(not);
            case Expression.Is test ->
                postfix(Shape.OPERATOR, test.operand(), (test.negated() ? "IS NOT " : "IS ") + test.test());
            case Expression.Distinct test -> {
                DeparsedExpression differs = infix("=", "IS DISTINCT FROM", List.of(test.left(), test.right()));
                yield test.negated() ? not(differs) : differs;
            }
            case Expression.InList test -> among(test, "=", "ANY");
            case Expression.Quantified test -> quantified(test);
            case Expression.Case choice -> choice(choice);
            case Expression.Cast cast -> cast(cast);
            case Expression.Collate collate ->
                postfix(Shape.QUANTIFIED, collate.operand(), "COLLATE " + Keywords.quoteIfNeeded(collate.collation()));
            case Expression.ArrayOf array -> array(array.elements(), typeOf(array));
            case Expression.Row row -> atom("ROW(", list(row.fields(), SqlType.UNTYPED), ")");
            case Expression.Subscript part -> atom(subscripted(part.operand()), "[", plain(part.index()), "]");
            case Expression.Slice part ->
                atom(subscripted(part.operand()), "[", bound(part.lower()), ":", bound(part.upper()), "]");
            case Expression.Enclosed enclosed -> print(enclosed.part());
            case Expression.Field field ->
                atom("(", print(field.operand()), ").", Keywords.quoteIfNeeded(field.name()));
            case Expression.Keyword keyword ->
                atom(keyword.word().toUpperCase(Locale.ROOT)
                        + (keyword.precision() < 0 ? "" : "(" + keyword.precision() + ")"));
            case Expression.Call call -> new CallPrinter(context, this).print(call);
            default -> throw new IllegalStateException("not an expression over one row: " + expression);
        };
    }

    DeparsedExpression plain(Expression expression) {
        return as(expression, SqlType.UNTYPED);
    }

    private DeparsedExpression postfix(Shape shape, Expression operand, String words) {
        return enclosed(shape, plain(operand).asLeft(), " ", words);
    }

    private DeparsedExpression bound(@Nullable Expression bound) {
        return bound == null ? atom("") : plain(bound);
    }

    private DeparsedExpression subscripted(Expression operand) {
        return operand instanceof Expression.Name || operand instanceof Expression.Subscript
                ? print(operand)
                : atom("(", print(operand), ")");
    }

    DeparsedExpression list(List<Expression> items, SqlType type) {
        return joined(", ", items.stream().map(item -> as(item, type)).toList());
    }

    private DeparsedExpression array(List<Expression> elements, SqlType type) {
        String suffix = elements.isEmpty() ? "::" + ConstantPrinter.name(type) : "";
        return atom("ARRAY[", list(elements, type.withDimensions(type.dimensions() - 1)), "]", suffix);
    }

    /** Untyped where PostgreSQL has no such function or operator, and DuckDB's is meant. */
    private static List<SqlType> parameters(String name, List<SqlType> types) {
        List<Overloads.Match> matches = Overloads.resolve(Signature.named(name), types);
        return matches.size() == 1 && types.stream().noneMatch(SqlType::isOpaque)
                ? matches.getFirst().parameters()
                : Collections.nCopies(types.size(), SqlType.UNTYPED);
    }

    List<DeparsedExpression> arguments(String name, List<Expression> arguments) {
        List<SqlType> types = parameters(name, typesOf(arguments));
        return IntStream.range(0, types.size())
                .mapToObj(i -> as(arguments.get(i), types.get(i)))
                .toList();
    }

    private DeparsedExpression operator(String symbol, List<Expression> operands) {
        if (operands.getFirst() instanceof Expression.Row left
                && operands.getLast() instanceof Expression.Row right
                && (symbol.equals("=") || symbol.equals("<>"))) {
            List<DeparsedExpression> tests = new ArrayList<>();
            for (int i = 0; i < left.fields().size(); i++) {
                tests.add(operator(
                        symbol, List.of(left.fields().get(i), right.fields().get(i))));
            }
            return junction(symbol.equals("=") ? Shape.AND : Shape.OR, tests);
        }
        if (operands.size() == 2) {
            return infix(symbol, symbol, operands);
        }
        DeparsedExpression operand = arguments(symbol, operands).getFirst();
        return enclosed(Shape.OPERATOR, symbol + " ", operand.within(Shape.OPERATOR, false));
    }

    private DeparsedExpression infix(String symbol, String shown, List<Expression> operands) {
        Shape shape = switch (shown) {
            case "+", "-" -> Shape.SUM;
            case "*", "/", "%" -> Shape.PRODUCT;
            default -> Shape.OPERATOR;
        };
        List<DeparsedExpression> both = arguments(symbol, operands);
        DeparsedExpression left = both.getFirst().within(shape, true);
        return enclosed(shape, left, " " + shown + " ", both.getLast().within(shape, false));
    }

    private DeparsedExpression junction(Expression.Junction junction) {
        List<Expression> operands = new ArrayList<>(junction.operands());
        while (operands.getFirst() instanceof Expression.Junction first
                && first.word().equals(junction.word())
                && !first.isBetween()) {
            operands.removeFirst();
            operands.addAll(0, first.operands());
        }
        return junction(
                Shape.valueOf(junction.word()),
                operands.stream().map(operand -> as(operand, SqlType.BOOL)).toList());
    }

    private static DeparsedExpression junction(Shape word, List<DeparsedExpression> operands) {
        List<DeparsedExpression> parts =
                operands.stream().map(each -> each.within(word, false)).toList();
        return enclosed(word, joined(" " + word + " ", parts));
    }

    private DeparsedExpression negation(Expression.Not not) {
        boolean oneConstruct = not.operand().at() == not.at();
        if (oneConstruct && not.operand() instanceof Expression.InList test) {
            return among(test, "<>", "ALL");
        }
        if (oneConstruct
                && not.operand() instanceof Expression.Junction range
                && range.operands().getFirst() instanceof Expression.Operator low
                && range.operands().getLast() instanceof Expression.Operator high) {
            return junction(Shape.OR, List.of(operator("<", low.operands()), operator(">", high.operands())));
        }
        return not(as(not.operand(), SqlType.BOOL));
    }

    private static DeparsedExpression not(DeparsedExpression operand) {
        return enclosed(Shape.NOT, "NOT ", operand.within(Shape.NOT, false));
    }

    private DeparsedExpression among(Expression.InList test, String symbol, String quantifier) {
        List<Expression> all = new ArrayList<>(test.values());
        all.addFirst(test.operand());
        Optional<SqlType> common = Conversions.common(typesOf(all)).filter(type -> !type.isArray());
        boolean readsRow = test.values().stream()
                .flatMap(value -> value.nodes().stream())
                .anyMatch(Expression.Name.class::isInstance);
        if (test.values().size() == 1 || common.isEmpty() || readsRow) {
            List<DeparsedExpression> each = test.values().stream()
                    .map(value -> operator(symbol, List.of(test.operand(), value)))
                    .toList();
            return each.size() == 1 ? each.getFirst() : junction(quantifier.equals("ANY") ? Shape.OR : Shape.AND, each);
        }
        SqlType element = common.get().withoutModifier();
        List<SqlType> types = parameters(symbol, List.of(typeOf(test.operand()), element));
        DeparsedExpression array = array(test.values(), element.array());
        boolean stays = types.getLast().isUntyped() || types.getLast().name().equals(element.name());
        DeparsedExpression right =
                stays ? array : array.cast(ConstantPrinter.name(types.getLast().array()));
        return quantified(as(test.operand(), types.getFirst()), symbol + " " + quantifier, right);
    }

    private DeparsedExpression quantified(Expression.Quantified test) {
        List<SqlType> types = parameters(
                test.symbol(), List.of(typeOf(test.left()), typeOf(test.right()).element()));
        SqlType array =
                types.getLast().isUntyped() ? SqlType.UNTYPED : types.getLast().array();
        String words = test.symbol() + (test.all() ? " ALL" : " ANY");
        return quantified(as(test.left(), types.getFirst()), words, as(test.right(), array));
    }

    private static DeparsedExpression quantified(DeparsedExpression left, String words, DeparsedExpression array) {
        return enclosed(Shape.QUANTIFIED, left.asLeft(), " " + words + " (", array, ")");
    }

    private DeparsedExpression choice(Expression.Case choice) {
        SqlType type = typeOf(choice);
        Expression operand = choice.operand();
        List<Object> parts = new ArrayList<>(List.of("\nCASE"));
        if (operand != null) {
            parts.addAll(List.of(" ", plain(operand)));
        }
        for (Expression.When branch : choice.branches()) {
            DeparsedExpression test = operand == null
                    ? as(branch.condition(), SqlType.BOOL)
                    : arguments("=", List.of(operand, branch.condition())).getLast();
            parts.addAll(List.of("\n    WHEN ", test, " THEN ", as(branch.result(), type)));
        }
        Expression otherwise = choice.otherwise() == null
                ? new Expression.Literal(LiteralKind.NULL, "", choice.at())
                : choice.otherwise();
        parts.addAll(List.of("\n    ELSE ", as(otherwise, type), "\nEND"));
        return atom(parts.toArray());
    }

    private DeparsedExpression cast(Expression.Cast cast) {
        Optional<SqlType> known = TypeNames.resolve(context, cast.type());
        if (known.isEmpty()) {
            return plain(cast.operand()).cast(context.copy(cast.type().span()).text());
        }
        SqlType type = known.get();
        SqlType own = typeOf(cast.operand());
        if (cast.operand() instanceof Expression.Literal literal && own.isUntyped()) {
            return constants.print(literal, type);
        }
        if (cast.operand() instanceof Expression.ArrayOf array && type.isArray()) {
            return array(array.elements(), type);
        }
        return own.onWire().equals(type.onWire())
                ? print(cast.operand())
                : print(cast.operand()).cast(ConstantPrinter.name(type));
    }
}
