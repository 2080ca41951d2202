package io.lakegate.worker.history;

import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.Optional;
import java.util.Set;

/** DuckDB shows the syntax tree of a query only. This turns another statement into a query that reads the same. */
final class QueryForm {
    private static final Set<String> QUERY_STARTS =
            Set.of("select", "from", "with", "values", "table", "pivot", "unpivot");

    private static final Set<String> AFTER_DELETE = Set.of("using", "where", "returning");

    private QueryForm() {}

    /** Empty for a statement that reads nothing. A form that is not known here stays as it is, and does not parse. */
    static Optional<MappedSql> of(Source source, StatementHead head) {
        TokenCursor in = new TokenCursor(source, head.end());
        return switch (head.verb()) {
            case "insert" -> inserted(in, head);
            case "update" -> after("set", in, head, "SELECT ");
            case "delete" -> rest(in, head, in.skipTo(AFTER_DELETE) && in.accept("using") ? "FROM " : "SELECT 1 ");
            case "create" -> head.object().equals("table") ? after("as", in, head, "") : Optional.empty();
            case "set" -> assigned(in, head);
            case "call" -> rest(in, head, "FROM ");
            case "alter", "drop", "comment", "truncate", "reset", "copy" -> Optional.empty();
            default -> rest(new TokenCursor(source, head.verbIndex()), head, "");
        };
    }

    private static Optional<MappedSql> inserted(TokenCursor in, StatementHead head) {
        while (!in.atEnd() && !startsQuery(in)) {
            if (in.accept("default", "values")) {
                return rest(in, head, "SELECT 1 ");
            }
            in.skip();
        }
        return rest(in, head, in.at("with") && head.start() < head.verbIndex() ? "FROM (" : "");
    }

    private static boolean startsQuery(TokenCursor in) {
        int ahead = 0;
        while (in.peek(ahead).is("(")) {
            ahead++;
        }
        return QUERY_STARTS.stream().anyMatch(in.peek(ahead)::is);
    }

    private static Optional<MappedSql> assigned(TokenCursor in, StatementHead head) {
        in.accept("variable");
        in.name();
        if (!in.accept("=")) {
            in.accept("to");
        }
        return rest(in, head, "SELECT ");
    }

    private static Optional<MappedSql> after(String keyword, TokenCursor in, StatementHead head, String verb) {
        return in.skipTo(Set.of(keyword)) && in.accept(keyword) ? rest(in, head, verb) : Optional.empty();
    }

    /** The statement's WITH clause, then the verb, then the text from the cursor on. */
    private static Optional<MappedSql> rest(TokenCursor in, StatementHead head, String verb) {
        Source source = in.source();
        int from = in.peek().start();
        int start = source.tokens().get(head.start()).start();
        MappedSql.Builder query = new MappedSql.Builder(source.text());
        query.copy(start, source.tokens().get(head.verbIndex()).start()).add(verb, from);
        while (!in.atEnd() && !in.at("returning") && !in.at("with", "no", "data") && !in.at("with", "data")) {
            in.skip();
        }
        query.copy(from, in.peek().start()).add(verb.endsWith("(") ? ")" : "", from);
        if (in.accept("returning")) {
            query.add("; SELECT ", from).copy(in.peek().start(), source.end());
        }
        return Optional.of(query.build());
    }
}
