package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.SelectInto;
import java.util.Set;

/** Reads a statement's kind from its keywords. The kind is needed before translation, to begin the right transaction. */
final class KindSyntax {
    static final Set<String> QUERIES =
            Lexer.words("select values table from describe desc summarize show pivot unpivot pivot_wider pivot_longer");
    static final Set<String> WRITES = Set.of("insert", "update", "delete", "merge");
    private static final Set<String> AFTER_WITH =
            Lexer.words("select values table from pivot unpivot pivot_wider pivot_longer insert update delete merge");
    static final Set<String> MODIFIERS = Set.of(
            "or", "replace", "global", "local", "temp", "temporary", "unlogged", "unique", "recursive", "persistent");

    private KindSyntax() {}

    static StatementKind of(Source source) {
        StatementKind kind = read(new TokenCursor(source));
        boolean isQuery = kind == StatementKind.SELECT || kind == StatementKind.WRITING_SELECT;
        if (!isQuery || !LakeFunctions.changeLake(source)) {
            return kind;
        }
        return LakeFunctions.calls(source, LakeFunctions.MAINTENANCE).isEmpty()
                ? StatementKind.WRITING_SELECT
                : StatementKind.MAINTENANCE;
    }

    private static StatementKind read(TokenCursor in) {
        if (in.accept("with")) {
            skipCommonTables(in);
            if ((in.at("(") || in.atWord(QUERIES)) && writesBefore(in)) {
                return StatementKind.WRITING_SELECT;
            }
        }
        if (in.at("(") || in.atWord(QUERIES) || in.atEnd()) {
            return SelectInto.find(in) ? StatementKind.CREATE_TABLE_AS : StatementKind.SELECT;
        }
        String verb = in.expect(Token.Kind.WORD).value();
        return switch (verb) {
            case "truncate" ->
                in.skipTo(Set.of("restart")) ? StatementKind.TRUNCATE_RESTART : StatementKind.TRUNCATE_TABLE;
            case "refresh" -> StatementKind.REFRESH_MATERIALIZED_VIEW;
            case "reassign" -> StatementKind.REASSIGN_OWNED;
            case "grant", "revoke" ->
                StatementKind.named(verb + (in.skipTo(Set.of("on", "to", "from")) && in.at("on") ? "" : " role"))
                        .orElseThrow();
            case "analyse" -> StatementKind.ANALYZE;
            case "create", "alter", "drop" -> definition(verb, in);
            case "explain" -> explained(in);
            case "force" -> StatementKind.CHECKPOINT;
            case "call", "pragma" -> StatementKind.WRITING_SELECT;
            default -> StatementKind.named(verb).orElse(StatementKind.OTHER);
        };
    }

    /** Whether a common table before the cursor is a write. */
    private static boolean writesBefore(TokenCursor in) {
        TokenCursor common = new TokenCursor(in.source());
        while (common.index() < in.index()) {
            int open = common.index();
            boolean isBody = common.at("(")
                    && (common.previous().is("as") || common.previous().is("materialized"));
            common.skip();
            if (isBody
                    && WRITES.contains(StatementHead.of(in.source().slice(open + 1, common.index() - 1))
                            .verb())) {
                return true;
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

    private static StatementKind definition(String verb, TokenCursor in) {
        while (in.atWord(MODIFIERS)) {
            in.next();
        }
        boolean hasTwoWords = in.at("materialized", "view") || in.at("default", "privileges");
        String object = in.expect(Token.Kind.WORD).value()
                + (hasTwoWords ? " " + in.next().value() : "");
        StatementKind kind = StatementKind.named(
                        verb + " " + (object.equals("user") || object.equals("group") ? "role" : object))
                .orElse(StatementKind.OTHER_DEFINITION);
        return kind == StatementKind.CREATE_TABLE && in.skipTo(Set.of("as")) ? StatementKind.CREATE_TABLE_AS : kind;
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
    private static StatementKind explained(TokenCursor in) {
        int options = in.index();
        skipExplainOptions(in);
        boolean runs = in.source().tokens().subList(options, in.index()).stream()
                .anyMatch(token -> token.value().equalsIgnoreCase("analyze") || token.is("analyse"));
        if (in.at("explain")) {
            throw in.syntaxError();
        }
        return switch (runs ? read(in).effect() : StatementKind.Effect.READS) {
            case READS -> StatementKind.EXPLAIN;
            case CHANGES_ROWS -> StatementKind.EXPLAIN_WRITE;
            case CHANGES_SCHEMA, MAINTAINS -> StatementKind.EXPLAIN_DEFINITION;
        };
    }
}
