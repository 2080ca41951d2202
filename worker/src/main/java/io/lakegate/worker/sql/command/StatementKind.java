package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.SelectInto;
import java.util.Locale;
import java.util.Set;

/**
 * What a statement for DuckDB does, as far as its keywords tell.
 *
 * @param name PostgreSQL's name for it, such as INSERT or CREATE TABLE AS
 */
public record StatementKind(String name, Effect effect, boolean returnsRows) {
    public static final StatementKind SELECT = new StatementKind("SELECT", Effect.READS, true);

    private static final StatementKind MAINTENANCE = new StatementKind("maintenance", Effect.MAINTAINS, true);

    static final Set<String> QUERIES = Set.of(
            "select",
            "values",
            "table",
            "from",
            "describe",
            "desc",
            "summarize",
            "show",
            "pivot",
            "unpivot",
            "pivot_wider",
            "pivot_longer");
    private static final Set<String> AFTER_WITH = Set.of(
            "select",
            "values",
            "table",
            "from",
            "pivot",
            "unpivot",
            "pivot_wider",
            "pivot_longer",
            "insert",
            "update",
            "delete",
            "merge");
    static final Set<String> MODIFIERS = Set.of(
            "or", "replace", "global", "local", "temp", "temporary", "unlogged", "unique", "recursive", "persistent");

    public enum Effect {
        READS,
        CHANGES_ROWS,
        CHANGES_SCHEMA,
        /** Upkeep of the lake, which commits by itself. */
        MAINTAINS
    }

    /** The tag of CommandComplete. */
    public String tag(long rows) {
        return switch (name) {
            case "INSERT" -> "INSERT 0 " + rows;
            case "CREATE TABLE AS", "CREATE MATERIALIZED VIEW", "maintenance" -> "SELECT " + rows;
            case "SELECT", "UPDATE", "DELETE", "MERGE", "COPY" -> name + " " + rows;
            default -> name;
        };
    }

    static StatementKind of(Source source) {
        StatementKind kind = read(new TokenCursor(source));
        if (!kind.name().equals("SELECT") || !LakeFunctions.changeLake(source)) {
            return kind;
        }
        boolean maintains =
                !LakeFunctions.calls(source, LakeFunctions.MAINTENANCE).isEmpty();
        return maintains ? MAINTENANCE : new StatementKind("SELECT", Effect.CHANGES_ROWS, true);
    }

    private static StatementKind read(TokenCursor in) {
        if (in.accept("with")) {
            skipCommonTables(in);
            if ((in.at("(") || in.atWord(QUERIES)) && writesBefore(in)) {
                return new StatementKind("SELECT", Effect.CHANGES_ROWS, true);
            }
        }
        if (in.at("(") || in.atWord(QUERIES) || in.atEnd()) {
            return SelectInto.find(in) ? new StatementKind("CREATE TABLE AS", Effect.CHANGES_SCHEMA, false) : SELECT;
        }
        String verb = in.expect(Token.Kind.WORD).value();
        String name = verb.toUpperCase(Locale.ROOT);
        return switch (verb) {
            case "insert", "update", "delete", "merge" ->
                new StatementKind(name, Effect.CHANGES_ROWS, in.skipTo(Set.of("returning")));
            case "truncate" ->
                new StatementKind(
                        "TRUNCATE TABLE",
                        in.skipTo(Set.of("restart")) ? Effect.CHANGES_SCHEMA : Effect.CHANGES_ROWS,
                        false);
            case "refresh" -> new StatementKind("REFRESH MATERIALIZED VIEW", Effect.CHANGES_SCHEMA, false);
            case "vacuum", "reindex", "cluster", "grant", "revoke" -> new StatementKind(name, Effect.READS, false);
            case "analyze", "analyse" -> new StatementKind("ANALYZE", Effect.READS, false);
            case "create", "alter", "drop" -> new StatementKind(definition(name, in), Effect.CHANGES_SCHEMA, false);
            case "comment" -> new StatementKind(name, Effect.CHANGES_SCHEMA, false);
            case "explain" -> new StatementKind(name, explained(in), true);
            case "checkpoint", "force" -> new StatementKind("CHECKPOINT", Effect.MAINTAINS, false);
            case "set", "reset" -> new StatementKind(name, Effect.READS, false);
            case "call", "pragma" -> new StatementKind("SELECT", Effect.CHANGES_ROWS, true);
            default -> new StatementKind(name, Effect.CHANGES_ROWS, false);
        };
    }

    /** Whether a common table before the cursor is a write. */
    private static boolean writesBefore(TokenCursor in) {
        TokenCursor common = new TokenCursor(in.source());
        while (common.index() < in.index()) {
            int next = common.index();
            if (common.at("(")
                    && next > 0
                    && (common.previous().is("as") || common.previous().is("materialized"))) {
                common.skip();
                Source body = in.source().slice(next + 1, common.index() - 1);
                if (Set.of("insert", "update", "delete", "merge")
                        .contains(StatementHead.of(body).verb())) {
                    return true;
                }
            } else {
                common.skip();
            }
        }
        return false;
    }

    /** The main verb follows the parenthesis that closes a common table; a table may itself be named like a verb. */
    static void skipCommonTables(TokenCursor in) {
        while (!in.atEnd() && !(in.previous().is(")") && (in.atWord(AFTER_WITH) || in.at("(")))) {
            in.skip();
        }
    }

    private static String definition(String verb, TokenCursor in) {
        if (in.at("default", "privileges")) {
            return verb + " DEFAULT PRIVILEGES";
        }
        while (in.atWord(MODIFIERS)) {
            in.next();
        }
        String object = in.accept("materialized", "view")
                ? "MATERIALIZED VIEW"
                : in.expect(Token.Kind.WORD).value().toUpperCase(Locale.ROOT);
        String name = verb + " " + object;
        return name.equals("CREATE TABLE") && in.skipTo(Set.of("as")) ? "CREATE TABLE AS" : name;
    }

    static void skipExplainOptions(TokenCursor in) {
        if (in.at("(")
                && !AFTER_WITH.contains(in.peek(1).value())
                && !in.peek(1).is("with")) {
            in.skip();
        }
        in.acceptWord(Set.of("analyze", "analyse"));
        in.accept("verbose");
    }

    /** With ANALYZE, the statement runs. */
    private static Effect explained(TokenCursor in) {
        int options = in.index();
        skipExplainOptions(in);
        boolean runs = in.source().tokens().subList(options, in.index()).stream()
                .anyMatch(token -> token.value().equalsIgnoreCase("analyze") || token.is("analyse"));
        if (in.at("explain")) {
            throw in.syntaxError();
        }
        return runs ? read(in).effect() : Effect.READS;
    }

    public boolean changesExistingRows() {
        return name.equals("UPDATE") || name.equals("DELETE") || name.equals("MERGE");
    }
}
