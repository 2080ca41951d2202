package io.lakegate.worker.catalog;

import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.declared.SequenceIds;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A statement of DDL that DuckDB has run.
 *
 * @param path the schemas that DuckDB searched then
 * @param oid that of what it creates, if anything
 */
record ExecutedDdl(Source source, StatementHead head, List<String> path, long oid) {
    private static final List<String> VERBS = List.of("create", "alter", "drop", "comment", "explain");
    private static final Set<String> OBJECTS = Set.of("schema", "table", "view", "column");

    /** A quick test, for every statement. */
    static boolean mayBeIn(String sql) {
        for (String verb : VERBS) {
            if (sql.regionMatches(true, 0, verb, 0, verb.length())) {
                return true;
            }
        }
        return false;
    }

    static Optional<ExecutedDdl> of(Source source, List<String> path) {
        StatementHead head = StatementHead.of(source);
        boolean ran = source.tokens().subList(0, head.start()).stream()
                        .anyMatch(token -> token.is("analyze") || token.is("analyse"))
                || head.start() == 0;
        return ran && OBJECTS.contains(head.object()) && !head.target().isEmpty()
                ? Optional.of(new ExecutedDdl(
                        source, head, path, SequenceIds.oid(head.target().toString(), SessionRelation::newOid)))
                : Optional.empty();
    }

    String name() {
        return head.target().getLast();
    }

    List<String> qualifiers() {
        return head.target().subList(0, head.target().size() - 1);
    }

    boolean is(String verb) {
        return head.verb().equals(verb);
    }

    boolean replaces() {
        return source.tokens().get(head.verbIndex() + 1).is("or");
    }

    /** What follows the name. */
    TokenCursor rest() {
        TokenCursor in = new TokenCursor(source);
        in.moveTo(head.end());
        return in;
    }

    /** The query of CREATE VIEW. */
    @Nullable
    String viewSql() {
        TokenCursor in = rest();
        if (!head.object().equals("view") || !in.skipTo(Set.of("as"))) {
            return null;
        }
        in.next();
        List<Token> tokens = source.tokens();
        return source.text()
                .substring(in.peek().start(), tokens.get(tokens.size() - 2).end());
    }

    /** The column of COMMENT ON COLUMN. */
    String column() {
        return source.tokens().get(head.end() - 1).value();
    }

    /** The text of COMMENT. */
    @Nullable
    String comment() {
        Token text = rest().peek(1);
        return text.kind() == Token.Kind.STRING && !text.value().isEmpty() ? text.value() : null;
    }
}
