package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Expression.Argument;
import io.lakegate.worker.sql.syntax.Expression.Bound;
import io.lakegate.worker.sql.syntax.Expression.Call;
import io.lakegate.worker.sql.syntax.Expression.Literal;
import io.lakegate.worker.sql.syntax.Expression.LiteralKind;
import io.lakegate.worker.sql.syntax.Expression.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a call from its opening parenthesis on, with the SQL standard's special forms, and windows. */
record CallParser(TokenCursor in, ExpressionParser expressions, QueryParser queries, DuckDbOperandParser duckDb) {
    private static final Set<String> SPECIAL =
            Set.of("extract", "position", "substring", "overlay", "trim", "normalize");
    private static final Pattern TAKES_LAMBDA = Pattern.compile("(list_|array_)?(transform|apply|filter|reduce)");
    private static final Set<String> FRAME_UNITS = Set.of("rows", "range", "groups");

    Expression call(List<String> name, Token first) {
        in.expect("(");
        if (name.size() == 1 && first.isWord(SPECIAL)) {
            return in.followedBy(special(first.value(), first.start()), ")");
        }
        return plain(name, first, name.size() > 1 && !name.contains("main"));
    }

    /** From the name on, after the dot that follows the receiver. */
    Expression method(Expression receiver) {
        Token first = in.peek();
        List<String> name = List.of(in.followedBy(in.name(), "("));
        return plain(name, first, true).on(receiver);
    }

    private Call plain(List<String> name, Token first, boolean method) {
        boolean star = in.at("*", ")") && in.accept("*");
        boolean distinct = !in.accept("all") && in.accept("distinct");
        List<Argument> arguments = new ArrayList<>();
        while (!in.at(")") && !in.at("order", "by") && (arguments.isEmpty() || (in.accept(",") && !in.at(")")))) {
            arguments.add(argument(arguments.size() == (method ? 0 : 1)
                    && TAKES_LAMBDA.matcher(name.getLast()).matches()));
        }
        List<Query.Sort> order = queries.orderBy();
        int nullsFrom = in.index();
        boolean _ = in.accept("ignore", "nulls") || in.accept("respect", "nulls");
        Span nulls = in.index() == nullsFrom ? Span.NONE : new Span(nullsFrom, in.index());
        in.expect(")");
        boolean withinGroup = in.accept("within", "group", "(");
        if (withinGroup && !order.isEmpty()) {
            throw in.source()
                    .error(SqlState.SYNTAX_ERROR, "cannot use multiple ORDER BY clauses with WITHIN GROUP", first);
        }
        if (withinGroup) {
            order = in.followedBy(queries.orderBy(), ")");
        }
        Expression filter = null;
        if (in.accept("filter", "(")) {
            in.accept("where");
            filter = in.followedBy(expressions.expression(), ")");
        }
        Window over =
                !in.accept("over") ? null : in.at("(") ? window() : new Window(in.name(), List.of(), List.of(), null);
        Expression.Aggregation how = new Expression.Aggregation(star, distinct, order, withinGroup, filter, nulls);
        return new Call(name, arguments, how, over, first.start());
    }

    private Argument argument(boolean mayBeLambda) {
        boolean variadic = in.accept("variadic");
        String name = "";
        if (in.peek().isName() && (in.peek(1).is("=>") || in.peek(1).is(":="))) {
            name = in.name();
            in.next();
        }
        int from = in.index();
        Expression value = duckDb.argument(mayBeLambda);
        return new Argument(name, value, variadic, new Span(from, in.index()));
    }

    private Expression special(String word, int at) {
        return switch (word) {
            case "extract" -> {
                Expression field = new Literal(LiteralKind.STRING, in.next().value(), at);
                in.expect("from");
                yield Call.of(word, at, List.of(field, expressions.expression()));
            }
            case "position" -> {
                Expression sought = in.followedBy(expressions.restricted(), "in");
                yield Call.of(word, at, List.of(expressions.restricted(), sought));
            }
            case "substring" -> Call.of(word, at, substring(at));
            case "overlay" -> Call.of(word, at, separatedBy(Set.of("placing", "from", "for")));
            case "normalize" -> {
                Expression text = expressions.expression();
                String form = in.accept(",") ? in.name().toUpperCase(Locale.ROOT) : "NFC";
                yield Call.of(word, at, List.of(text, new Literal(LiteralKind.STRING, form, at)));
            }
            default -> trim(at);
        };
    }

    private List<Expression> substring(int at) {
        Expression text = expressions.expression();
        if (in.accept("for")) {
            Expression length = expressions.expression();
            Expression start = in.accept("from") ? expressions.expression() : new Literal(LiteralKind.NUMBER, "1", at);
            return List.of(text, start, length);
        }
        if (!in.accept(",") && !in.accept("similar")) {
            in.expect("from");
        }
        List<Expression> arguments = separatedBy(Set.of("for", "escape"));
        arguments.addFirst(text);
        return arguments;
    }

    private List<Expression> separatedBy(Set<String> words) {
        List<Expression> arguments = new ArrayList<>();
        do {
            arguments.add(expressions.expression());
        } while (in.accept(",") || in.acceptWord(words));
        return arguments;
    }

    private Expression trim(int at) {
        String name = in.accept("leading") ? "ltrim" : in.accept("trailing") ? "rtrim" : "btrim";
        in.accept("both");
        List<Expression> characters = in.at("from") ? List.of() : separatedBy(Set.of());
        List<Expression> arguments = in.accept("from") ? separatedBy(Set.of()) : new ArrayList<>();
        arguments.addAll(characters);
        return Call.of(name, at, arguments);
    }

    Window window() {
        in.expect("(");
        boolean named = Keywords.namesColumn(in.peek()) && !in.at("partition", "by") && !in.atWord(FRAME_UNITS);
        String base = named ? in.name() : "";
        List<Expression> partition = in.accept("partition", "by") ? separatedBy(Set.of()) : List.of();
        List<Query.Sort> order = queries.orderBy();
        Expression.Frame frame = in.atWord(FRAME_UNITS) ? frame() : null;
        in.expect(")");
        return new Window(base, partition, order, frame);
    }

    private Expression.Frame frame() {
        String unit = in.next().value();
        boolean between = in.accept("between");
        Bound start = between ? in.followedBy(bound(), "and") : bound();
        Bound end = between ? bound() : new Bound(null, "current row");
        int from = in.index();
        while (!in.at(")") && (in.index() > from || in.at("exclude"))) {
            in.expect(Token.Kind.WORD);
        }
        return new Expression.Frame(unit, start, end, new Span(from, in.index()));
    }

    private Bound bound() {
        if (in.accept("current", "row")) {
            return new Bound(null, "current row");
        }
        Expression offset = in.accept("unbounded") ? null : expressions.restricted();
        return new Bound(
                offset, (offset == null ? "unbounded " : "") + in.expectWord(Set.of("preceding", "following")));
    }
}
