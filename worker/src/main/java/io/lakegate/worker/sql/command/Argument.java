package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;

/**
 * One argument of a call.
 *
 * @param name empty for one that is given by position
 */
public record Argument(String name, Source value) {
    /** Reads a list in parentheses. */
    public static List<Argument> list(TokenCursor in) {
        in.expect("(");
        List<Argument> arguments = in.at(")") ? List.of() : in.separated(",", () -> read(in));
        in.expect(")");
        return arguments;
    }

    private static Argument read(TokenCursor in) {
        String name = "";
        if (in.peek().isName() && (in.peek(1).is("=>") || in.peek(1).is(":="))) {
            name = in.name();
            in.next();
        }
        int start = in.index();
        while (!in.at(",") && !in.at(")")) {
            in.skip();
        }
        if (in.index() == start) {
            throw in.syntaxError();
        }
        return new Argument(name, in.source().slice(start, in.index()));
    }

    public String text() {
        return value.written();
    }
}
