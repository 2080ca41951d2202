package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.types.Extensions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Refuses definitions of the kinds of object that a lake does not have, which DuckDB would call syntax errors. */
final class AbsentObjects {
    private static final Set<String> CONFIGURED = Set.of("database", "system");
    private static final Set<String> OTHERS = Lexer.words("""
            aggregate cast collation conversion extension language operator procedure publication routine rule server
            statistics subscription tablespace transform trigger""");
    private static final Set<String> FIRST_OF_TWO = Set.of("access", "constraint", "event", "foreign", "text");

    /** The kinds of which a lake has none, not even a built-in one. */
    private static final List<String> NEVER = List.of(
            "event trigger",
            "foreign data wrapper",
            "foreign table",
            "procedure",
            "publication",
            "rule",
            "server",
            "statistics",
            "subscription",
            "trigger");

    private static final Set<String> ROUTINES = Set.of("function", "procedure");
    private static final Set<String> ON_A_TABLE = Set.of("rule", "trigger");

    private AbsentObjects() {}

    /** After its verb, a statement about such objects that has nothing to do. Any other leaves the cursor alone. */
    static Optional<Command> skipped(TokenCursor in) {
        if (in.previous().is("create")) {
            return in.accept("extension") ? Optional.of(createExtension(in)) : Optional.empty();
        }
        if (in.previous().is("comment")) {
            return in.accept("on", "extension") ? Optional.of(commentOnExtension(in)) : Optional.empty();
        }
        // A macro is dropped by its name alone, so a list of types can only mean a function of PostgreSQL's kind.
        boolean hasTypes = in.at("function") && in.source().tokens().stream().anyMatch(token -> token.is("("));
        if (hasTypes || in.at("extension")) {
            return Optional.of(drop(in, in.next().value()));
        }
        return Commands.acceptPhrase(in, NEVER).map(kind -> drop(in, kind));
    }

    private static Command createExtension(TokenCursor in) {
        in.accept("if", "not", "exists");
        String name = in.name();
        in.accept("with");
        while (!in.atEnd()) {
            if (in.acceptWord(Set.of("schema", "version"))) {
                in.next();
            } else {
                in.expect("cascade");
            }
        }
        if (!Extensions.NAMES.contains(name)) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("extension \"%s\" is not available", name)
                    .withHint("Lakegate has parts of %s built in.".formatted(String.join(", ", Extensions.NAMES)));
        }
        return new Command.Skipped("CREATE EXTENSION", List.of(builtIn(name)));
    }

    private static Command commentOnExtension(TokenCursor in) {
        String name = in.name();
        in.expect("is");
        if (!in.accept("null")) {
            in.string();
        }
        if (!Extensions.NAMES.contains(name)) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, "extension", name);
        }
        return new Command.Skipped("COMMENT", List.of(builtIn(name)));
    }

    private static String builtIn(String extension) {
        return "what Lakegate has of extension \"%s\" is built in, skipping".formatted(extension);
    }

    private static Command drop(TokenCursor in, String kind) {
        boolean ifExists = in.accept("if", "exists");
        List<String> notices = in.separated(",", () -> {
            String name = String.join(".", in.qualifiedName());
            if (kind.equals("extension") && Extensions.NAMES.contains(name)) {
                return builtIn(name);
            }
            String place = "";
            if (ON_A_TABLE.contains(kind)) {
                in.expect("on");
                place = " for relation \"%s\"".formatted(String.join(".", in.qualifiedName()));
            } else if (ROUTINES.contains(kind) && in.at("(")) {
                in.skip();
                place = " with these argument types";
            }
            String missing = "%s \"%s\"%s does not exist".formatted(kind, name, place);
            if (!ifExists) {
                throw new SqlException(
                        ROUTINES.contains(kind) ? SqlState.UNDEFINED_FUNCTION : SqlState.UNDEFINED_OBJECT, missing);
            }
            return missing + ", skipping";
        });
        in.acceptWord(Set.of("cascade", "restrict"));
        return new Command.Skipped("DROP " + kind.toUpperCase(Locale.ROOT), notices);
    }

    static void refuse(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (!in.acceptWord(Set.of("create", "alter", "drop"))) {
            return;
        }
        String verb = in.previous().value() + " ";
        in.accept("or", "replace");

        if (in.atWord(CONFIGURED) && !(in.at("database") && in.peek(2).is("owner"))) {
            throw Commands.unsupported(verb + in.words(1))
                    .withHint("Tenants and their settings are in the server's configuration.");
        }
        if (in.atWord(OTHERS) || in.atWord(FIRST_OF_TWO)) {
            throw Commands.unsupported(verb + in.words(in.atWord(OTHERS) ? 1 : 2));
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
