package io.lakegate.worker.sql.deparse;

import static io.lakegate.worker.sql.deparse.DeparsedExpression.atom;
import static io.lakegate.worker.sql.deparse.DeparsedExpression.joined;

import io.lakegate.worker.sql.deparse.DeparsedExpression.Shape;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Span;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints a call as PostgreSQL's catalog does. */
record CallPrinter(Context context, ExpressionPrinter printer) {
    private static final Set<String> CHOICES = Set.of("coalesce", "greatest", "least");

    DeparsedExpression print(Expression.Call call) {
        String name = call.name().getLast();
        List<Expression> values = call.values();
        if (CHOICES.contains(name)) {
            return call(name.toUpperCase(Locale.ROOT), "(", printer.list(values, printer.typeOf(call)), ")");
        }
        if (name.equals("nullif")) {
            return call("NULLIF(", joined(", ", printer.arguments("=", values)), ")");
        }
        String spelled = Keywords.quoteIfNeeded(name);
        if (call.arguments().stream().anyMatch(argument -> !argument.name().isEmpty() || argument.variadic())) {
            List<DeparsedExpression> marked =
                    call.arguments().stream().map(this::marked).toList();
            return call(spelled, "(", joined(", ", marked), ")");
        }
        List<DeparsedExpression> arguments = printer.arguments(name, values);
        DeparsedExpression special = special(call);
        return special == null ? call(spelled, "(", joined(", ", arguments), ")") : special;
    }

    private static DeparsedExpression call(Object... parts) {
        return DeparsedExpression.of(Shape.CALL, parts);
    }

    private DeparsedExpression marked(Expression.Argument argument) {
        String name = argument.name().isEmpty() ? "" : Keywords.quoteIfNeeded(argument.name()) + " => ";
        return atom(argument.variadic() ? "VARIADIC " : "", name, printer.plain(argument.value()));
    }

    /** A call that was written in the SQL standard's own syntax is printed in it, and without implicit casts. */
    private @Nullable DeparsedExpression special(Expression.Call call) {
        if (call.arguments().isEmpty() || !call.arguments().getFirst().span().equals(Span.NONE)) {
            return null;
        }
        List<DeparsedExpression> arguments =
                call.values().stream().map(printer::plain).toList();
        DeparsedExpression first = arguments.getFirst();
        DeparsedExpression last = arguments.getLast();
        Object characters = arguments.size() > 1 ? atom(" ", last) : "";
        return switch (call.name().getLast()) {
            case "btrim" -> call("TRIM(BOTH", characters, " FROM ", first, ")");
            case "ltrim" -> call("TRIM(LEADING", characters, " FROM ", first, ")");
            case "rtrim" -> call("TRIM(TRAILING", characters, " FROM ", first, ")");
            case "extract" ->
                call("EXTRACT(", ((Expression.Literal) call.values().getFirst()).value(), " FROM ", last, ")");
            case "substring" -> {
                Object length = arguments.size() > 2 ? atom(" FOR ", last) : "";
                yield hasKeywords(call) ? call("SUBSTRING(", first, " FROM ", arguments.get(1), length, ")") : null;
            }
            case "position" -> call("POSITION((", last, ") IN (", first, "))");
            case "timezone" -> call("(", last, " AT TIME ZONE ", first, ")");
            default -> null;
        };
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
