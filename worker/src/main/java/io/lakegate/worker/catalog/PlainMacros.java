package io.lakegate.worker.catalog;

import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The lake's macros that read no table, at any depth. They are the only ones that a restricted user may call. */
public record PlainMacros(Map<String, List<Macro>> byName) {
    private static final Set<String> QUERY_WORDS = Lexer.words("select pivot unpivot describe summarize show");
    private static final Set<String> AFTER_PARENTHESIS = Lexer.words("from table values with");

    private static final String MACROS = """
            SELECT macro_name, schema_name, sql FROM {macro} m JOIN {macro_impl} USING (macro_id) JOIN {schema} s USING (schema_id)
            WHERE $1 AND $2""";

    /** One implementation of a name. */
    public record Macro(String schema, List<Token> body) {}

    public static PlainMacros at(long snapshot, Metadata metadata) {
        return new PlainMacros(
                metadata.query(MACROS, Metadata.liveAt("m", snapshot), Metadata.liveAt("s", snapshot)).stream()
                        .collect(Collectors.groupingBy(
                                row -> Lexer.fold(row.text(0)),
                                Collectors.mapping(
                                        row -> new Macro(
                                                row.text(1),
                                                Lexer.statement(row.text(2).replace("{DUCKLAKE_CATALOG}", "lake"))
                                                        .tokens()),
                                        Collectors.toList()))));
    }

    /** DuckDB takes any other qualifier than the macro's schema for a column, and passes that as the first argument. */
    public boolean exists(List<String> name) {
        return name.size() < 3
                && byName.getOrDefault(Lexer.fold(name.getLast()), List.of()).stream()
                        .anyMatch(macro -> name.size() == 1 || macro.schema().equals(name.getFirst()));
    }

    /** @param isShadowed whether the session has made a macro of a name itself */
    public boolean isPlain(List<String> name, Predicate<String> isShadowed) {
        Set<String> seen = new HashSet<>(Set.of(Lexer.fold(name.getLast())));
        Deque<String> open = new ArrayDeque<>(seen);
        while (!open.isEmpty()) {
            String next = open.remove();
            List<Macro> macros = byName.getOrDefault(next, List.of());
            if (isShadowed.test(next) || macros.stream().anyMatch(PlainMacros::hasQuery)) {
                return false;
            }
            macros.stream()
                    .flatMap(macro -> macro.body().stream())
                    .filter(Token::isName)
                    .map(token -> Lexer.fold(token.value()))
                    .filter(seen::add)
                    .forEach(open::add);
        }
        return exists(name);
    }

    private static boolean hasQuery(Macro macro) {
        List<Token> body = macro.body();
        return IntStream.range(0, body.size())
                .anyMatch(i -> body.get(i).isWord(QUERY_WORDS)
                        || (body.get(i).isWord(AFTER_PARENTHESIS)
                                && (i == 0 || body.get(i - 1).is("("))));
    }
}
