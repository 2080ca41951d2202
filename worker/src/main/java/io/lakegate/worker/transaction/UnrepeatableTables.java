package io.lakegate.worker.transaction;

import io.lakegate.config.SqlText;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.JavaCall;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The tables that might get other rows if DuckDB ran the same statements again. Any query is suspect: it may read a file
 * or a volatile view or macro, take some rows of many, add floats in another order, or pass on the rows of a doubtful table.
 */
final class UnrepeatableTables {
    private static final Set<String> FILLS = Set.of("insert", "update", "delete", "merge", "copy");
    private static final Set<String> QUERY_WORDS = Set.of("select", "from", "using", "default");
    private static final List<String> VOLATILE = List.of(
            "random", "uuid", "nextval", "currval", "statement_timestamp", "txid_current", JavaCall.VOLATILE_FUNCTION);

    private final Set<List<String>> tables = new LinkedHashSet<>();

    /** For each table that was written, the functions that were called. Any of them may be a macro. */
    private final Map<List<String>, Set<String>> calls = new LinkedHashMap<>();

    private final Set<List<String>> inserted = new HashSet<>();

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
            calls.remove(target);
        } else if (onTable && rest.accept("rename", "to")) {
            List<String> renamed = new ArrayList<>(target);
            renamed.set(renamed.size() - 1, rest.name());
            if (tables.remove(target)) {
                tables.add(renamed);
            }
            if (inserted.remove(target)) {
                inserted.add(renamed);
            }
            Optional.ofNullable(calls.remove(target)).ifPresent(called -> calls.put(renamed, called));
        } else if (FILLS.contains(head.verb()) || (onTable && head.verb().equals("create") && isFilled(rest))) {
            List<Token> body =
                    source.tokens().subList(head.end(), source.tokens().size());
            if (head.verbIndex() > 0
                    || head.verb().equals("copy")
                    || body.stream().anyMatch(UnrepeatableTables::isSuspect)) {
                tables.add(target);
            }
            calls.computeIfAbsent(target, _ -> new HashSet<>()).addAll(called(body));
            if (head.verb().equals("insert")) {
                inserted.add(target);
            }
        } else if (onTable && head.verb().equals("alter")) {
            // A default that has been used may be gone by the next look, and a new column's fills the table.
            if (inserted.contains(target) && source.tokens().stream().anyMatch(token -> token.is("default"))) {
                tables.add(target);
            }
            calls.computeIfAbsent(target, _ -> new HashSet<>()).addAll(called(source.tokens()));
        }
    }

    private static Set<String> called(List<Token> tokens) {
        return IntStream.range(0, tokens.size() - 1)
                .filter(i -> tokens.get(i).isName()
                        && tokens.get(i + 1).is("(")
                        && !tokens.get(i).is("values"))
                .mapToObj(i -> Lexer.fold(tokens.get(i).value()))
                .collect(Collectors.toSet());
    }

    private static boolean isFilled(TokenCursor definition) {
        return definition.skipTo(Set.of("as"));
    }

    private static boolean isSuspect(Token token) {
        return (token.kind() == Token.Kind.WORD && QUERY_WORDS.contains(token.value()))
                || VOLATILE.stream().anyMatch(token.value()::contains);
    }

    /**
     * As DuckDB names them.
     *
     * @param defaults gives the SQL of the defaults that DuckDB has for a table
     */
    List<String> names(Predicate<String> isMacro, Function<String, List<String>> defaults) {
        calls.forEach((table, called) -> {
            if (!tables.contains(table)) {
                Set<String> all = new HashSet<>(called);
                if (inserted.contains(table)) {
                    defaults.apply(sql(table))
                            .forEach(text ->
                                    Lexer.statements(text).forEach(source -> all.addAll(called(source.tokens()))));
                }
                if (all.stream().anyMatch(name -> VOLATILE.stream().anyMatch(name::contains) || isMacro.test(name))) {
                    tables.add(table);
                }
            }
        });
        return tables.stream().map(UnrepeatableTables::sql).toList();
    }

    private static String sql(List<String> name) {
        return name.stream().map(SqlText::identifier).collect(Collectors.joining("."));
    }

    void clear() {
        tables.clear();
        calls.clear();
        inserted.clear();
    }
}
