package io.lakegate.worker.sql.gate;

import static io.lakegate.worker.sql.gate.SandboxRules.denied;

import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The kinds of statement that may reach DuckDB. A transaction then decides whether its role may write. */
final class AllowedStatements {
    private static final String ONE_LAKE = "A session has its tenant's lake and no other database.";
    private static final String EXTENSIONS = "The server loads the extensions that a tenant needs.";
    private static final String FILES = "Use COPY, with a place that is listed under the tenant's \"files\".";

    /** DuckDB's other verbs, with a hint for each. A word that is no one's verb is a syntax error. */
    private static final Map<String, String> REFUSED = Map.of(
            "attach", ONE_LAKE,
            "detach", ONE_LAKE,
            "export", FILES,
            "import", FILES,
            "install", EXTENSIONS,
            "force", EXTENSIONS,
            "load", EXTENSIONS);

    /** With ANALYZE, DuckDB would run any other statement too, behind the session's back. */
    private static final Set<String> EXPLAINABLE = Set.of("insert", "update", "delete", "merge", "create", "call");

    private static final Set<String> UNEXPLAINABLE = Lexer.words("abort alter analyse analyze begin checkpoint"
            + " comment commit copy deallocate declare drop end execute explain pragma prepare refresh reset rollback set"
            + " start truncate use vacuum");

    private static final Set<String> OBJECTS = Lexer.words(
            "table view schema index sequence type domain macro function default database policy role user group owned");

    private AllowedStatements() {}

    static void check(Source source, StatementHead head) {
        if (head.isQuery()) {
            return;
        }
        String verb = head.verb();
        Token verbToken = source.tokens().get(head.verbIndex());
        if (head.start() > 0 && !EXPLAINABLE.contains(verb)) {
            throw UNEXPLAINABLE.contains(verb) || REFUSED.containsKey(verb)
                    ? denied("EXPLAIN of " + upper(verb))
                    : source.syntaxError(verbToken);
        }
        TokenCursor in = new TokenCursor(source, head.verbIndex() + 1);
        boolean allowed = switch (verb) {
            case "insert", "delete", "merge", "truncate", "comment", "refresh", "call", "checkpoint" -> true;
            case "vacuum", "analyze", "analyse", "reindex", "cluster", "grant", "revoke", "reassign" -> true;

            case "pragma" -> checkPragma(in);
            case "create", "alter", "drop" -> checkObject(source, head);
            case "force" -> in.at("checkpoint");
            case "set", "reset" -> in.at("variable");
            case "update" -> {
                if (in.at("extensions") && !in.skipTo(Set.of("set"))) {
                    throw denied("UPDATE EXTENSIONS").withHint(EXTENSIONS);
                }
                yield true;
            }
            default -> false;
        };
        if (!allowed) {
            String hint = REFUSED.get(verb);
            String words = upper(verb.equals("force") ? "force install" : verb);
            throw hint != null ? denied(words).withHint(hint) : source.syntaxError(verbToken);
        }
    }

    private static boolean checkObject(Source source, StatementHead head) {
        if (head.object().equals("secret")) {
            throw denied("secrets").withHint("Credentials belong in the server's configuration.");
        }
        if (!OBJECTS.contains(head.object())) {
            throw source.syntaxError(source.tokens().stream()
                    .skip(head.verbIndex() + 1L)
                    .filter(token -> token.is(head.object()))
                    .findFirst()
                    .orElse(source.tokens().get(head.end())));
        }
        return true;
    }

    private static boolean checkPragma(TokenCursor in) {
        String name = Lexer.fold(in.name());
        boolean allowed = EngineFunctions.PRAGMAS_OF_A_TABLE.contains(name)
                ? in.accept("(") && !StatementHead.name(in).isEmpty() && in.accept(")")
                : EngineFunctions.PRAGMAS.contains(name);
        if (!allowed || !in.atEnd()) {
            throw denied("PRAGMA " + name);
        }
        return true;
    }

    private static String upper(String words) {
        return words.toUpperCase(Locale.ROOT);
    }
}
