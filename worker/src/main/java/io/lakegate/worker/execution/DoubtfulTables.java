package io.lakegate.worker.execution;

import io.lakegate.config.SqlText;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.JavaCall;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The tables that might get other rows if DuckDB ran the same statements again. Any query is suspect: it may read a file
 * or a volatile view, take some rows of many, add floats in another order, or pass on the rows of a doubtful table.
 */
final class DoubtfulTables {
    private static final Set<String> FILLS = Set.of("insert", "update", "delete", "merge", "copy");
    private static final Set<String> QUERY_WORDS = Set.of("select", "from", "using", "default");
    private static final List<String> VOLATILE =
            List.of("random", "uuid", "nextval", "statement_timestamp", JavaCall.VOLATILE_FUNCTION);

    private final Set<List<String>> tables = new LinkedHashSet<>();

    void follow(String sql) {
        Lexer.statements(sql).forEach(this::follow);
    }

    private void follow(Source source) {
        StatementHead head = StatementHead.of(source);
        List<String> target = head.target();
        boolean onTable = head.object().equals("table");
        TokenCursor rest = new TokenCursor(source);
        rest.moveTo(head.end());
        if (onTable && head.verb().equals("drop")) {
            tables.remove(target);
        } else if (onTable && rest.accept("rename", "to") && tables.remove(target)) {
            List<String> renamed = new ArrayList<>(target);
            renamed.set(renamed.size() - 1, rest.name());
            tables.add(renamed);
        } else if (FILLS.contains(head.verb()) || (onTable && head.verb().equals("create") && isFilled(rest))) {
            List<Token> tokens = source.tokens();
            if (head.verbIndex() > 0
                    || head.verb().equals("copy")
                    || tokens.subList(head.end(), tokens.size()).stream().anyMatch(DoubtfulTables::isSuspect)) {
                tables.add(target);
            }
        }
    }

    private static boolean isFilled(TokenCursor definition) {
        return definition.skipTo(Set.of("as"));
    }

    private static boolean isSuspect(Token token) {
        return (token.kind() == Token.Kind.WORD && QUERY_WORDS.contains(token.value()))
                || VOLATILE.stream().anyMatch(token.value()::contains);
    }

    /** As DuckDB names them. */
    List<String> names() {
        return tables.stream()
                .map(name -> name.stream().map(SqlText::identifier).collect(Collectors.joining(".")))
                .toList();
    }

    void clear() {
        tables.clear();
    }
}
