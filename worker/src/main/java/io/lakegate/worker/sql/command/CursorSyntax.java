package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.command.Command.Direction;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** DECLARE, FETCH and MOVE. Each method starts after the statement's first word. */
final class CursorSyntax {
    private static final Set<String> OPTIONS = Set.of("binary", "scroll", "insensitive", "asensitive");

    private CursorSyntax() {}

    static Command declare(TokenCursor in) {
        String name = in.name();
        Set<String> options = new HashSet<>();
        while (!in.accept("cursor")) {
            options.add(in.accept("no", "scroll") ? "no scroll" : in.expectWord(OPTIONS));
        }
        boolean hold = !in.accept("without", "hold") && in.accept("with", "hold");
        in.expect("for");
        if (!in.at("(") && !in.at("with") && !in.atWord(KindSyntax.QUERIES)) {
            throw in.syntaxError();
        }
        requireNotBoth(options, "scroll", "no scroll");
        requireNotBoth(options, "asensitive", "insensitive");
        Command.Engine query = Commands.engine(query(in));
        if (query.kind().effect() != StatementKind.Effect.READS) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("DECLARE CURSOR must not contain data-modifying statements");
        }
        return new Command.Declare(name, options.contains("binary"), !options.contains("no scroll"), hold, query);
    }

    private static void requireNotBoth(Set<String> options, String one, String other) {
        if (options.contains(one) && options.contains(other)) {
            throw SqlState.INVALID_CURSOR_DEFINITION.error(
                    "cannot specify both %s and %s", one.toUpperCase(Locale.ROOT), other.toUpperCase(Locale.ROOT));
        }
    }

    private static Source query(TokenCursor in) {
        int start = in.index();
        int end = in.source().tokens().size() - 1;
        in.moveTo(Math.max(start, end - 3));
        boolean readOnly = in.at("for", "read", "only");
        in.moveTo(end);
        return in.source().slice(start, readOnly ? end - 3 : end);
    }

    static void refuseCurrentOf(Source source) {
        for (TokenCursor in = new TokenCursor(source); !in.atEnd(); ) {
            if (in.next().is("where") && in.at("current", "of")) {
                throw Commands.unsupported("where current of").withHint("Name the row by its key.");
            }
        }
    }

    static Command fetch(TokenCursor in) {
        boolean moves = in.previous().is("move");
        Direction direction = Direction.FORWARD;
        long count = 1;
        // A cursor may be named like a direction.
        if (in.peek(1).kind() != Token.Kind.END) {
            if (in.accept("prior")) {
                direction = Direction.BACKWARD;
            } else if (in.accept("first") || in.accept("last")) {
                direction = Direction.ABSOLUTE;
                count = in.previous().is("first") ? 1 : -1;
            } else if (in.accept("absolute") || in.accept("relative")) {
                direction = in.previous().is("absolute") ? Direction.ABSOLUTE : Direction.RELATIVE;
                count = number(in);
            } else if (!in.accept("next")) {
                direction = !in.accept("forward") && in.accept("backward") ? Direction.BACKWARD : Direction.FORWARD;
                count = in.accept("all") ? Long.MAX_VALUE : in.peek().isName() ? 1 : number(in);
            }
            in.acceptWord(Set.of("from", "in"));
        }
        return new Command.Fetch(in.name(), direction, count, moves);
    }

    private static long number(TokenCursor in) {
        int sign = !in.accept("+") && in.accept("-") ? -1 : 1;
        Token digits = in.expect(Token.Kind.NUMBER);
        try {
            return (long) sign * Integer.parseInt(digits.value());
        } catch (NumberFormatException e) {
            throw in.source().syntaxError(digits);
        }
    }
}
