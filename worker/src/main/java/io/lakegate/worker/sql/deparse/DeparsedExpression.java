package io.lakegate.worker.sql.deparse;

import java.util.List;
import java.util.stream.Stream;

/**
 * An expression as PostgreSQL prints it: with every parenthesis, and with only those that its pretty form keeps.
 *
 * @param shape what decides whether the pretty form needs parentheses inside another
 */
public record DeparsedExpression(String plain, String pretty, Shape shape) {
    enum Shape {
        ATOM,
        CALL,
        SUM,
        PRODUCT,
        /** Any other operator, or a test with IS. */
        OPERATOR,
        /** ANY, ALL or COLLATE, which are always put in parentheses. */
        QUANTIFIED,
        NOT,
        AND,
        OR
    }

    static DeparsedExpression atom(Object... parts) {
        return of(Shape.ATOM, parts);
    }

    /** Parts that are strings are the same in both forms. */
    static DeparsedExpression of(Shape shape, Object... parts) {
        StringBuilder plain = new StringBuilder();
        StringBuilder pretty = new StringBuilder();
        for (Object part : parts) {
            plain.append(part instanceof DeparsedExpression printed ? printed.plain() : part);
            pretty.append(part instanceof DeparsedExpression printed ? printed.pretty() : part);
        }
        return new DeparsedExpression(plain.toString(), pretty.toString(), shape);
    }

    /** The plain form has parentheses round the whole. */
    static DeparsedExpression enclosed(Shape shape, Object... parts) {
        DeparsedExpression inner = of(shape, parts);
        return new DeparsedExpression("(" + inner.plain() + ")", inner.pretty(), shape);
    }

    static DeparsedExpression joined(String separator, List<DeparsedExpression> items) {
        return atom(items.stream()
                .flatMap(item -> Stream.of(separator, item))
                .skip(1)
                .toArray());
    }

    DeparsedExpression cast(String type) {
        return new DeparsedExpression(
                "(" + plain + ")::" + type, within(Shape.OPERATOR, false).pretty() + "::" + type, Shape.ATOM);
    }

    /** As the left operand of an operator or a test. */
    DeparsedExpression asLeft() {
        return within(Shape.OPERATOR, true);
    }

    /** As an operand of something of that shape. */
    DeparsedExpression within(Shape parent, boolean isLeft) {
        boolean logical = parent == Shape.NOT || parent == Shape.AND || parent == Shape.OR;
        boolean bare = switch (shape) {
            case ATOM, CALL -> true;
            case SUM -> logical || (parent == Shape.SUM && isLeft);
            case PRODUCT -> logical || parent == Shape.SUM || (parent == Shape.PRODUCT && isLeft);
            case OPERATOR -> logical;
            case QUANTIFIED -> false;
            case NOT, AND -> parent == Shape.AND || parent == Shape.OR;
            case OR -> parent == Shape.OR;
        };
        return bare ? this : new DeparsedExpression(plain, "(" + pretty + ")", shape);
    }
}
