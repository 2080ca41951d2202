package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.Set;

/** Refuses definitions of the kinds of object that a lake does not have, which DuckDB would call syntax errors. */
final class AbsentObjects {
    private static final Set<String> CONFIGURED = Set.of("role", "user", "group", "database", "system");
    private static final Set<String> OTHERS = Set.of(
            "aggregate",
            "cast",
            "collation",
            "conversion",
            "extension",
            "language",
            "operator",
            "procedure",
            "publication",
            "routine",
            "rule",
            "server",
            "statistics",
            "subscription",
            "tablespace",
            "transform",
            "trigger");
    private static final Set<String> FIRST_OF_TWO = Set.of("access", "constraint", "event", "foreign", "text");

    private AbsentObjects() {}

    static void refuse(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (!in.acceptWord(Set.of("create", "alter", "drop"))) {
            return;
        }
        String verb = in.previous().value() + " ";
        in.accept("or", "replace");
        String object = in.peek().value();
        if (in.atWord(CONFIGURED) && !(in.at("database") && in.peek(2).is("owner"))) {
            throw Commands.unsupported(verb + object)
                    .withHint("Users, tenants and their settings are in the server's configuration.");
        }
        if (in.atWord(OTHERS)) {
            throw Commands.unsupported(verb + object);
        }
        if (in.atWord(FIRST_OF_TWO)) {
            throw Commands.unsupported(verb + object + " " + in.peek(1).value());
        }
        if (in.accept("function") && hasPostgresBody(in)) {
            throw Commands.unsupported(verb + "function with RETURNS or LANGUAGE")
                    .withHint("CREATE MACRO defines a function in SQL.");
        }
    }

    private static boolean hasPostgresBody(TokenCursor in) {
        while (!in.atEnd() && !in.at("(")) {
            in.next();
        }
        if (!in.atEnd()) {
            in.skip();
        }
        return in.at("returns") || in.at("language");
    }
}
