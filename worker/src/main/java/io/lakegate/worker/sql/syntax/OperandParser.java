package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.Token.Kind;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Expression.Literal;
import io.lakegate.worker.sql.syntax.Expression.LiteralKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads what stands between operators, with the casts, subscripts and fields that follow it. */
final class OperandParser {
    private static final Set<String> VALUE_KEYWORDS = Keywords.setOf("""
            current_date current_time current_timestamp localtime localtimestamp
            current_user current_role session_user user current_catalog current_schema""");
    private static final Set<String> LONG_TYPE_NAMES = Keywords.setOf(
            "timestamp timestamptz time interval double character char national bit varchar numeric decimal");
    private static final Set<String> TYPE_WORDS =
            Set.of("with", "without", "time", "zone", "precision", "varying", "character", "char");

    private final TokenCursor in;
    private final ExpressionParser expressions;
    private final QueryParser queries;
    private final DuckDbOperandParser duckDb;
    final CallParser calls;

    OperandParser(TokenCursor in, ExpressionParser expressions, QueryParser queries) {
        this.in = in;
        this.expressions = expressions;
        this.queries = queries;
        duckDb = new DuckDbOperandParser(in, expressions);
        calls = new CallParser(in, expressions, queries, duckDb);
    }

    Expression operand() {
        Expression operand = primary();
        int levels = 0;
        for (; in.at("::") || in.at("[") || in.at("."); levels++) {
            expressions.descend();
            Token mark = in.next();
            operand = switch (mark.value()) {
                case "::" -> new Expression.Cast(operand, TypeParser.parse(in), false, mark.start());
                case "[" -> subscript(operand);
                default ->
                    in.peek(1).is("(")
                            ? calls.method(operand)
                            : new Expression.Field(operand, in.accept("*") ? "*" : in.name(), operand.at());
            };
        }
        expressions.ascend(levels);
        return operand;
    }

    private Expression subscript(Expression operand) {
        Expression lower = in.at(":") ? null : expressions.expression();
        if (lower != null && in.accept("]")) {
            return new Expression.Subscript(operand, lower, operand.at());
        }
        in.expect(":");
        Expression upper = in.at("]") ? null : expressions.expression();
        in.expect("]");
        return new Expression.Slice(operand, lower, upper, operand.at());
    }

    private Expression primary() {
        Token token = in.peek();
        int at = token.start();
        return switch (token.kind()) {
            case NUMBER -> new Literal(LiteralKind.NUMBER, in.next().value().replace("_", ""), at);
            case STRING -> string(in.next());
            case BIT_STRING -> new Literal(LiteralKind.BITS, in.next().value(), at);
            case PARAMETER ->
                new Expression.Parameter(Integer.parseInt(in.next().value()), at);
            case WORD -> word(token);
            case QUOTED_NAME -> named();
            case OPERATOR, PUNCTUATION, END -> {
                if (in.accept("*")) {
                    yield in.at("columns", "(") ? duckDb.columns(true) : duckDb.star(List.of(), at);
                }
                yield in.at("[") ? duckDb.list() : in.at("{") ? duckDb.braces() : parenthesised();
            }
        };
    }

    private Expression string(Token token) {
        int at = token.start();
        Expression text = new Literal(LiteralKind.STRING, token.value(), at);
        return in.source().isNational(token)
                ? new Expression.Cast(text, new TypeName("bpchar", List.of(), "", 0, true, Span.NONE, at), false, at)
                : text;
    }

    /** A subquery, a row, or an expression. */
    Expression parenthesised() {
        int at = in.peek().start();
        if (queries.atQueryInParentheses()) {
            return new Expression.Subquery(queries.inParentheses(), at);
        }
        List<Expression> fields = expressions.row();
        if (fields.size() > 1) {
            return new Expression.Row(fields, at);
        }
        Expression only = fields.getFirst();
        boolean indexed = only instanceof Expression.Subscript || only instanceof Expression.Slice;
        return indexed ? new Expression.Enclosed(only, at) : only;
    }

    private Expression word(Token token) {
        int at = token.start();
        boolean called = in.peek(1).is("(");
        if (VALUE_KEYWORDS.contains(token.value()) && !(called && token.is("current_schema"))) {
            return keyword();
        }
        if (in.accept("null")) {
            return new Literal(LiteralKind.NULL, "", at);
        }
        if (in.accept("true") || in.accept("false")) {
            return new Literal(LiteralKind.BOOLEAN, token.value(), at);
        }
        if (in.accept("default")) {
            return new Expression.Default(at);
        }
        if (in.accept("case")) {
            return choice(at);
        }
        if (in.accept("array")) {
            return in.at("[") ? array(at) : new Expression.ArrayQuery(queries.inParentheses(), at);
        }
        if (called && in.accept("exists")) {
            return new Expression.Exists(queries.inParentheses(), at);
        }
        if (in.accept("row", "(")) {
            return new Expression.Row(expressions.listUntil(")"), at);
        }
        if (in.accept("cast", "(") || in.accept("try_cast", "(")) {
            Expression operand = in.followedBy(expressions.expression(), "as");
            return new Expression.Cast(operand, in.followedBy(TypeParser.parse(in), ")"), token.is("try_cast"), at);
        }
        if (in.at("map", "{")) {
            return duckDb.braces();
        }
        if (called && (token.is("columns") || (token.is("unpack") && in.peek(2).is("columns")))) {
            return duckDb.columns(false);
        }
        return duckDb.atInterval() && !(called && atTypedLiteral()) ? duckDb.interval() : named();
    }

    private Expression keyword() {
        Token word = in.next();
        int precision = -1;
        if (in.at("(") && in.peek(1).value().matches("\\d") && in.peek(2).is(")")) {
            precision = Integer.parseInt(in.peek(1).value());
            in.skip();
        }
        return new Expression.Keyword(word.value(), precision, word.start());
    }

    private Expression named() {
        Token first = in.peek();
        if (atTypedLiteral()) {
            TypeName type = TypeParser.beforeLiteral(in);
            Token text = in.expect(Kind.STRING);
            TypeName whole = type.name().equals("interval") ? TypeParser.withFields(type, in) : type;
            return new Expression.Cast(
                    new Literal(LiteralKind.STRING, text.value(), text.start()), whole, false, first.start());
        }
        if (!(in.peek(1).is("(") ? Keywords.namesFunction(first) : Keywords.namesColumn(first))) {
            throw in.syntaxError();
        }
        List<String> parts = new ArrayList<>(List.of(in.next().value()));
        while (in.accept(".")) {
            if (in.accept("*")) {
                return duckDb.star(parts, first.start());
            }
            parts.add(in.name());
        }
        return in.at("(") ? calls.call(parts, first) : new Expression.Name(parts, first.start());
    }

    private boolean atTypedLiteral() {
        int ahead = in.at("pg_catalog", ".") ? 3 : 1;
        if (in.atWord(LONG_TYPE_NAMES)) {
            while (in.peek(ahead).kind() == Kind.NUMBER
                    || (in.peek(ahead).is("(") && in.peek(ahead + 1).kind() == Kind.NUMBER)
                    || (in.peek(ahead - 1).kind() == Kind.NUMBER
                            && (in.peek(ahead).is(")") || in.peek(ahead).is(",")))
                    || in.peek(ahead).isWord(TYPE_WORDS)) {
                ahead++;
            }
        }
        return in.peek(ahead).kind() == Kind.STRING && Keywords.namesFunction(in.peek());
    }

    private Expression array(int at) {
        in.expect("[");
        return expressions.nested(
                () -> new Expression.ArrayOf(in.at("[") ? innerArrays(at) : expressions.listUntil("]"), at));
    }

    private List<Expression> innerArrays(int at) {
        return in.followedBy(in.separated(",", () -> array(at)), "]");
    }

    private Expression choice(int at) {
        Expression operand = in.at("when") ? null : expressions.expression();
        List<Expression.When> branches = new ArrayList<>();
        do {
            in.expect("when");
            Expression condition = in.followedBy(expressions.expression(), "then");
            branches.add(new Expression.When(condition, expressions.expression()));
        } while (in.at("when"));
        Expression otherwise = in.accept("else") ? expressions.expression() : null;
        in.expect("end");
        return new Expression.Case(operand, branches, otherwise, at);
    }
}
