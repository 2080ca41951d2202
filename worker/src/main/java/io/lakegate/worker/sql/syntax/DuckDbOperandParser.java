package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Expression.Call;
import io.lakegate.worker.sql.syntax.Expression.Lambda;
import io.lakegate.worker.sql.syntax.Expression.Name;
import io.lakegate.worker.sql.syntax.Expression.Opaque;
import io.lakegate.worker.sql.syntax.Expression.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Reads the operands that only DuckDB has. The expressions inside them are read like any other. */
record DuckDbOperandParser(TokenCursor in, ExpressionParser expressions) {
    private static final Set<String> OWN_UNITS = Keywords.setOf("""
            years months days hours minutes seconds millisecond milliseconds microsecond microseconds week weeks
            quarter quarters decade decades century centuries millennium millennia""");

    /** A list, or a list comprehension. */
    Expression list() {
        int at = in.next().start();
        if (in.accept("]")) {
            return new Expression.ListOf(List.of(), at);
        }
        List<Expression> elements = new ArrayList<>(List.of(expressions.expression()));
        if (in.accept("for")) {
            return comprehension(elements.getFirst(), at);
        }
        if (!in.at("]")) {
            in.expect(",");
        }
        elements.addAll(expressions.listUntil("]"));
        return new Expression.ListOf(elements, at);
    }

    private Expression comprehension(Expression result, int at) {
        List<String> names = in.followedBy(in.separated(",", in::name), "in");
        Expression list = expressions.expression();
        Expression condition = in.accept("if") ? expressions.expression() : null;
        in.expect("]");
        if (condition == null) {
            return apply("list_transform", list, new Lambda(names, result, at));
        }
        if (names.size() == 1) {
            Expression kept = apply("list_filter", list, new Lambda(names, condition, at));
            return apply("list_transform", kept, new Lambda(names, result, at));
        }
        // The second name is the index, which filtering first would change.
        Expression.When kept = new Expression.When(condition, new Expression.ListOf(List.of(result), at));
        Lambda each = new Lambda(names, new Expression.Case(null, List.of(kept), null, at), at);
        return Call.unqualified("flatten", at, List.of(apply("list_transform", list, each)));
    }

    private static Expression apply(String function, Expression list, Lambda lambda) {
        return Call.unqualified(function, lambda.at(), List.of(list, lambda));
    }

    /** A struct or a map. */
    Expression braces() {
        int from = in.index();
        int at = in.peek().start();
        boolean map = in.accept("map");
        in.expect("{");
        List<Part> parts = new ArrayList<>();
        while (!in.accept("}")) {
            if (map) {
                parts.add(expressions.part());
            } else {
                nameOrString(in);
            }
            in.expect(":");
            parts.add(expressions.part());
            if (!in.at("}")) {
                in.expect(",");
            }
        }
        return new Opaque(new Span(from, in.index()), parts, at);
    }

    static String nameOrString(TokenCursor in) {
        return in.peek().kind() == Token.Kind.STRING ? in.next().value() : in.name();
    }

    /** INTERVAL 3 DAY, INTERVAL (n) DAY or INTERVAL '3' DAYS. */
    boolean atInterval() {
        Token count = in.peek(1);
        Token unit = in.peek(2);
        // PostgreSQL takes the other units for the column's name.
        boolean ownUnit = unit.isWord(OWN_UNITS) && (unit.value().endsWith("s") || unit.is("week"));
        return in.at("interval")
                && (count.kind() == Token.Kind.NUMBER
                        || count.is("(")
                        || (count.kind() == Token.Kind.STRING && ownUnit));
    }

    Expression interval() {
        int from = in.index();
        int at = in.next().start();
        List<Part> parts = in.next().is("(") ? List.of(in.followedBy(expressions.part(), ")")) : List.of();
        boolean _ = in.acceptWord(TypeParser.INTERVAL_FIELDS) || in.acceptWord(OWN_UNITS);
        return new Opaque(new Span(from, in.index()), parts, at);
    }

    /** COLUMNS(...), or UNPACK round it. */
    Expression columns(boolean unpacked) {
        int at = in.peek().start();
        boolean outer = in.accept("unpack", "(");
        in.expect("columns", "(");
        Expression selector = in.followedBy(byPattern(argument(true)), ")");
        if (outer) {
            in.expect(")");
        }
        return new Expression.Columns(
                selector instanceof Expression.Columns inner ? inner.selector() : selector, unpacked || outer, at);
    }

    /** In {@code * LIKE 'a%'} the pattern picks columns by their names. Any other expression stays. */
    static Expression byPattern(Expression parsed) {
        if (parsed instanceof Expression.Operator(String symbol, List<Expression> operands, int at)
                && symbol.contains("~")
                && operands.getFirst() instanceof Expression.Star star
                && star.qualifier().isEmpty()
                && star.modifiers().isEmpty()) {
            Expression test =
                    new Expression.Operator(symbol, List.of(new Name(List.of("name"), at), operands.getLast()), at);
            return new Expression.Columns(new Lambda(List.of("name"), test, at), false, at);
        }
        return parsed;
    }

    /**
     * A lambda, which in a view that DuckDB has stored is in parentheses, or else any expression.
     *
     * @param byArrow whether an arrow here would be a lambda's, rather than JSON's
     */
    Expression argument(boolean byArrow) {
        int start = in.index();
        if (atLambda(byArrow)) {
            return lambda();
        }
        if (in.accept("(") && atLambda(byArrow)) {
            return in.followedBy(lambda(), ")");
        }
        in.moveTo(start);
        return expressions.expression();
    }

    private boolean atLambda(boolean byArrow) {
        Token third = in.peek(2);
        if (in.at("lambda") && in.peek(1).isName() && (third.is(":") || third.is(","))) {
            return true;
        }
        int last = 0;
        if (in.at("(")) {
            do {
                last += 2;
            } while (in.peek(last - 1).isName() && in.peek(last).is(","));
        }
        boolean hasNames = last == 0 ? in.peek().isName() : in.peek(last).is(")");
        return byArrow && hasNames && in.peek(last + 1).is("->");
    }

    private Expression lambda() {
        int at = in.peek().start();
        boolean byWord = !in.peek(1).is("->") && in.accept("lambda");
        List<String> names = in.at("(") ? in.nameList() : in.separated(",", in::name);
        in.expect(byWord ? ":" : "->");
        return new Lambda(names, expressions.expression(), at);
    }

    /** What follows a star that has been passed. */
    Expression star(List<String> qualifier, int at) {
        int from = in.index();
        List<Name> excluded = in.accept("exclude") ? oneOrList(this::column) : List.of();
        List<Part> parts = new ArrayList<>();
        List<Query.Item> replaced = in.accept("replace")
                ? oneOrList(() -> {
                    parts.add(expressions.part());
                    return named(parts.getLast().value());
                })
                : List.of();
        List<Query.Item> renamed = in.accept("rename") ? oneOrList(() -> named(column())) : List.of();
        Opaque parsed = new Opaque(new Span(from, in.index()), parts, at);
        return new Expression.Star(qualifier, new Expression.Modifiers(excluded, replaced, renamed, parsed), at);
    }

    private Name column() {
        int at = in.peek().start();
        return new Name(in.separated(".", () -> nameOrString(in)), at);
    }

    private Query.Item named(Expression value) {
        in.expect("as");
        return new Query.Item(value, in.name());
    }

    private <T> List<T> oneOrList(Supplier<T> item) {
        return in.at("(") ? expressions.enclosedList(item) : List.of(item.get());
    }
}
