package io.lakegate.worker.sql.deparse;

import io.lakegate.worker.sql.deparse.DeparsedExpression.Shape;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Span;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Prints a call as PostgreSQL's catalog does. */
record CallPrinter(Context context, ExpressionPrinter printer) {
    private static final Set<String> CHOICES = Set.of("coalesce", "greatest", "least");
    private static final Map<String, String> TRIMS = Map.of("btrim", "BOTH", "ltrim", "LEADING", "rtrim", "TRAILING");

    DeparsedExpression print(Expression.Call call) {
        String name = call.name().getLast();
        List<Expression> values = call.values();
        if (CHOICES.contains(name)) {
            return DeparsedExpression.of(
                    Shape.CALL, name.toUpperCase(Locale.ROOT), "(", printer.list(values, printer.typeOf(call)), ")");
        }
        if (name.equals("nullif")) {
            return DeparsedExpression.of(
                    Shape.CALL, "NULLIF(", DeparsedExpression.joined(", ", printer.arguments("=", values)), ")");
        }
        if (call.arguments().stream().anyMatch(argument -> !argument.name().isEmpty() || argument.variadic())) {
            List<DeparsedExpression> marked =
                    call.arguments().stream().map(this::marked).toList();
            return DeparsedExpression.of(
                    Shape.CALL, Keywords.quoteIfNeeded(name), "(", DeparsedExpression.joined(", ", marked), ")");
        }
        List<DeparsedExpression> arguments = printer.arguments(name, values);
        return special(call)
                .orElseGet(() -> DeparsedExpression.of(
                        Shape.CALL,
                        Keywords.quoteIfNeeded(name),
                        "(",
                        DeparsedExpression.joined(", ", arguments),
                        ")"));
    }

    private DeparsedExpression marked(Expression.Argument argument) {
        return DeparsedExpression.of(
                Shape.ATOM,
                argument.variadic() ? "VARIADIC " : "",
                argument.name().isEmpty() ? "" : Keywords.quoteIfNeeded(argument.name()) + " => ",
                printer.plain(argument.value()));
    }

    /** A call that was written in the SQL standard's own syntax is printed in it, and without implicit casts. */
    private Optional<DeparsedExpression> special(Expression.Call call) {
        String name = call.name().getLast();
        if (call.arguments().isEmpty() || !call.arguments().getFirst().span().equals(Span.NONE)) {
            return Optional.empty();
        }
        List<DeparsedExpression> arguments =
                call.values().stream().map(printer::plain).toList();
        DeparsedExpression first = arguments.getFirst();
        DeparsedExpression last = arguments.getLast();
        Object[] parts = switch (name) {
            case "btrim", "ltrim", "rtrim" ->
                new Object[] {
                    "TRIM(",
                    TRIMS.get(name),
                    arguments.size() > 1 ? DeparsedExpression.of(Shape.ATOM, " ", last) : "",
                    " FROM ",
                    first,
                    ")"
                };
            case "extract" ->
                new Object[] {"EXTRACT(", ((Expression.Literal) call.values().getFirst()).value(), " FROM ", last, ")"};
            case "substring" ->
                hasKeywords(call)
                        ? new Object[] {
                            "SUBSTRING(",
                            first,
                            " FROM ",
                            arguments.get(1),
                            arguments.size() > 2 ? DeparsedExpression.of(Shape.ATOM, " FOR ", last) : "",
                            ")"
                        }
                        : new Object[0];
            case "position" -> new Object[] {"POSITION((", last, ") IN (", first, "))"};
            case "timezone" -> new Object[] {"(", last, " AT TIME ZONE ", first, ")"};
            default -> new Object[0];
        };
        return parts.length == 0 ? Optional.empty() : Optional.of(DeparsedExpression.of(Shape.CALL, parts));
    }

    /** Whether a word rather than a comma follows the first argument. */
    private boolean hasKeywords(Expression.Call call) {
        TokenCursor in = new TokenCursor(context.source());
        while (in.peek().start() <= call.at()) {
            in.next();
        }
        in.expect("(");
        new Parser(in).expression();
        return in.at("from") || in.at("for");
    }
}
