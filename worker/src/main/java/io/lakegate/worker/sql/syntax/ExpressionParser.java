package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.Token.Kind;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Expression.Call;
import io.lakegate.worker.sql.syntax.Expression.Junction;
import io.lakegate.worker.sql.syntax.Expression.Literal;
import io.lakegate.worker.sql.syntax.Expression.LiteralKind;
import io.lakegate.worker.sql.syntax.Expression.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/** Reads operators, by PostgreSQL's precedence. */
final class ExpressionParser {
    /** The deepest nesting of expressions and queries. DuckDB's own limit is 1,000, and a rewrite adds levels. */
    static final int DEEPEST = 400;

    private static final int OR = 1;
    private static final int AND = 2;
    private static final int NOT = 3;
    private static final int IS = 4;
    private static final int COMPARISON = 5;
    private static final int MEMBERSHIP = 6;
    private static final int OTHER = 7;
    private static final int SUM = 8;
    private static final int PRODUCT = 9;
    private static final int POWER = 10;
    private static final int ZONE = 11;
    private static final int COLLATION = 12;
    private static final int SIGN = 13;

    private static final Set<String> MEMBERSHIPS = Set.of("between", "in", "like", "ilike", "similar");
    private static final Set<String> QUANTIFIERS = Set.of("any", "some", "all");

    private static final Set<String> AFTER_LISTS =
            Set.of("from", "where", "group", "having", "order", "limit", "using");

    private final TokenCursor in;
    private final QueryParser queries;
    final OperandParser operands;
    private int depth;

    ExpressionParser(TokenCursor in, QueryParser queries) {
        this.in = in;
        this.queries = queries;
        operands = new OperandParser(in, this, queries);
    }

    Expression expression() {
        return above(0);
    }

    /** An expression that stops before AND, IN and their like, as the operands of BETWEEN and POSITION do. */
    Expression restricted() {
        return above(MEMBERSHIP);
    }

    Expression.Part part() {
        int from = in.index();
        Expression value = expression();
        return new Expression.Part(value, new Span(from, in.index()));
    }

    /** One item or more. DuckDB allows a comma after the last. */
    <T> List<T> commaList(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (in.accept(",") && !in.atEnd() && !in.at(")") && !in.atWord(AFTER_LISTS));
        return items;
    }

    /** The same between parentheses. */
    <T> List<T> enclosedList(Supplier<T> item) {
        in.expect("(");
        return in.followedBy(commaList(item), ")");
    }

    /** An expression with one comparison allowed, as in the key of a PIVOT. */
    Expression beforeIn() {
        Expression left = restricted();
        int at = in.peek().start();
        return level() == COMPARISON ? new Operator(symbol(), List.of(left, restricted()), at) : left;
    }

    /** Expressions up to the closing bracket, which is passed. DuckDB allows a comma before it. */
    List<Expression> listUntil(String close) {
        List<Expression> list = new ArrayList<>();
        while (!in.accept(close)) {
            list.add(expression());
            if (!in.at(close)) {
                in.expect(",");
            }
        }
        return list;
    }

    /** One expression or more between parentheses. */
    List<Expression> row() {
        in.expect("(");
        if (in.at(")")) {
            throw in.syntaxError();
        }
        return listUntil(")");
    }

    void descend() {
        if (++depth > DEEPEST) {
            throw in.error(
                    SqlState.STATEMENT_TOO_COMPLEX, "statement is nested more than %d levels deep".formatted(DEEPEST));
        }
    }

    void ascend(int levels) {
        depth -= levels;
    }

    /** Reads something one level deeper. */
    <T> T nested(Supplier<T> item) {
        descend();
        T read = item.get();
        depth--;
        return read;
    }

    private Expression above(int floor) {
        int depthBefore = depth;
        descend();
        Expression left = prefixed();
        for (int level = level(); level > floor; level = level()) {
            descend();
            left = infix(left, level);
            if (level == COMPARISON && level() == COMPARISON) {
                throw in.syntaxError();
            }
        }
        depth = depthBefore;
        return left;
    }

    private Expression prefixed() {
        Token token = in.peek();
        if (in.accept("not")) {
            return new Expression.Not(above(NOT - 1), token.start());
        }
        if ((token.kind() != Kind.OPERATOR || token.is("*")) && !in.at("operator", "(")) {
            return operands.operand();
        }
        String symbol = symbol();
        Expression operand = above(token.is("-") || token.is("+") ? SIGN : OTHER);
        // The sign is part of a number, so that -2147483648 is an integer.
        if (token.is("-")
                && operand instanceof Literal(LiteralKind kind, String value, int _)
                && kind == LiteralKind.NUMBER) {
            return new Literal(kind, value.startsWith("-") ? value.substring(1) : "-" + value, token.start());
        }
        return new Operator(symbol, List.of(operand), token.start());
    }

    /** The precedence of the operator that comes next, or zero. */
    private int level() {
        Token token = in.peek();
        if (token.kind() == Kind.OPERATOR) {
            return switch (token.value()) {
                case "=", "<", ">", "<=", ">=", "<>", "!=", "==" -> COMPARISON;
                case "+", "-" -> SUM;
                case "*", "/", "%", "//" -> PRODUCT;
                case "^", "**" -> POWER;
                case "=>" -> 0;
                default -> OTHER;
            };
        }
        if (token.kind() != Kind.WORD) {
            return 0;
        }
        return switch (token.value()) {
            case "or" -> OR;
            case "and" -> AND;
            case "is", "isnull", "notnull" -> IS;
            case "not" -> in.peek(1).isWord(MEMBERSHIPS) ? MEMBERSHIP : 0;
            case "between", "in", "like", "ilike", "overlaps" -> MEMBERSHIP;
            case "similar" -> in.peek(1).is("to") ? MEMBERSHIP : 0;
            case "glob" -> in.peek(1).kind() == Kind.STRING ? MEMBERSHIP : 0;
            case "operator" -> in.peek(1).is("(") ? OTHER : 0;
            case "at" -> in.at("at", "time", "zone") ? ZONE : 0;
            case "collate" -> COLLATION;
            default -> 0;
        };
    }

    private Expression infix(Expression left, int level) {
        int at = in.peek().start();
        return switch (level) {
            case OR, AND -> junction(left, level, at);
            case IS -> test(left, at);
            case MEMBERSHIP -> membership(left, at);
            case ZONE -> {
                in.expect("at", "time", "zone");
                yield Call.of("timezone", at, List.of(above(ZONE), left));
            }
            case COLLATION -> {
                in.next();
                yield new Expression.Collate(left, in.qualifiedName().getLast(), at);
            }
            default -> binary(symbol(), left, level, at);
        };
    }

    private Expression junction(Expression first, int level, int at) {
        String word = in.peek().value();
        List<Expression> members = new ArrayList<>(List.of(first));
        while (in.accept(word)) {
            members.add(above(level));
        }
        return new Junction(word.toUpperCase(Locale.ROOT), members, at);
    }

    private Expression binary(String symbol, Expression left, int level, int at) {
        if (in.atWord(QUANTIFIERS) && in.peek(1).is("(")) {
            boolean all = in.next().is("all");
            return new Expression.Quantified(symbol, all, left, operands.parenthesised(), at);
        }
        return new Operator(symbol, List.of(left, above(level)), at);
    }

    private String symbol() {
        boolean qualified = in.accept("operator", "(");
        if (qualified) {
            in.accept("pg_catalog", ".");
        }
        String symbol = in.expect(Kind.OPERATOR).value();
        if (qualified) {
            in.expect(")");
        }
        return symbol.equals("!=") ? "<>" : symbol.equals("==") ? "=" : symbol;
    }

    private Expression test(Expression left, int at) {
        if (in.accept("isnull") || in.accept("notnull")) {
            return new Expression.Is(left, in.previous().is("notnull"), "NULL", at);
        }
        in.expect("is");
        boolean negated = in.accept("not");
        if (in.accept("distinct", "from")) {
            return new Expression.Distinct(left, above(IS), negated, at);
        }
        if (in.acceptWord(Set.of("null", "true", "false", "unknown"))) {
            return new Expression.Is(left, negated, in.previous().value().toUpperCase(Locale.ROOT), at);
        }
        String form = in.followedBy(in.at("normalized") ? "nfc" : in.name(), "normalized");
        Expression named = new Literal(LiteralKind.STRING, form.toUpperCase(Locale.ROOT), at);
        return negate(Call.of("is_normalized", at, List.of(left, named)), negated);
    }

    private Expression membership(Expression left, int at) {
        boolean negated = in.accept("not");
        String not = negated ? "!" : "";
        return switch (in.next().value()) {
            case "between" -> negate(between(left, at), negated);
            case "in" -> negate(among(left, at), negated);
            case "like" -> like(not + "~~", left, at);
            case "ilike" -> like(not + "~~*", left, at);
            case "glob" -> binary("~~~", left, MEMBERSHIP, at);
            case "overlaps" -> overlaps(left, operands.operand(), at);
            default -> {
                in.expect("to");
                Expression pattern = restricted();
                List<Expression> arguments = in.accept("escape") ? List.of(pattern, restricted()) : List.of(pattern);
                yield new Operator(not + "~", List.of(left, Call.of("similar_to_escape", at, arguments)), at);
            }
        };
    }

    private Expression overlaps(Expression left, Expression right, int at) {
        if (left instanceof Expression.Row first && right instanceof Expression.Row second) {
            List<Expression> bounds = new ArrayList<>(first.fields());
            bounds.addAll(second.fields());
            return Call.of("overlaps", at, bounds);
        }
        throw in.syntaxError();
    }

    private Expression like(String symbol, Expression left, int at) {
        Expression match = binary(symbol, left, MEMBERSHIP, at);
        if (match instanceof Operator operator && in.accept("escape")) {
            Expression pattern =
                    Call.of("like_escape", at, List.of(operator.operands().getLast(), restricted()));
            return new Operator(symbol, List.of(left, pattern), at);
        }
        return match;
    }

    private Expression between(Expression value, int at) {
        in.accept("asymmetric");
        boolean symmetric = in.accept("symmetric");
        Expression low = in.followedBy(restricted(), "and");
        Expression high = restricted();
        return symmetric
                ? new Junction("OR", List.of(range(value, low, high, at), range(value, high, low, at)), at)
                : range(value, low, high, at);
    }

    private static Expression range(Expression value, Expression low, Expression high, int at) {
        Expression atLeast = new Operator(">=", List.of(value, low), at);
        return new Junction("AND", List.of(atLeast, new Operator("<=", List.of(value, high), at)), at);
    }

    private Expression among(Expression left, int at) {
        if (queries.atQueryInParentheses()) {
            return new Expression.Quantified(
                    "=", false, left, new Expression.Subquery(queries.inParentheses(), at), at);
        }
        if (in.at("[") || Keywords.namesColumn(in.peek())) {
            // DuckDB's IN with a list.
            return new Expression.Quantified("=", false, left, operands.operand(), at);
        }
        return new Expression.InList(left, row(), at);
    }

    private static Expression negate(Expression test, boolean negated) {
        return negated ? new Expression.Not(test, test.at()) : test;
    }
}
