package io.lakegate.worker.catalog;

import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.StoredBodies;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The lake's macros. Those that read no table, at any depth, are the only ones that a restricted user may call. */
public record LakeMacros(Map<String, List<Macro>> byName, StoredBodies bodies) {
    private static final Set<String> QUERY_WORDS = Lexer.words("select pivot unpivot describe summarize show");
    private static final Set<String> AFTER_PARENTHESIS = Lexer.words("from table values with");

    private static final String MACROS = """
            SELECT macro_name, schema_name, sql FROM {macro} m JOIN {macro_impl} USING (macro_id) JOIN {schema} s USING (schema_id)
            WHERE $1 AND $2""";

    /** One implementation of a name. */
    public record Macro(String schema, List<Token> body) {}

    public static LakeMacros at(long snapshot, Metadata metadata) {
        LakeMacros macros = new LakeMacros(new HashMap<>(), new StoredBodies(metadata.alias()));
        for (Row row : metadata.query(MACROS, Metadata.liveAt("m", snapshot), Metadata.liveAt("s", snapshot))) {
            String sql = row.text(2)
                    .replace("{DUCKLAKE_CATALOG}", Sql.name(metadata.alias()).text());
            macros.byName
                    .computeIfAbsent(Lexer.fold(row.text(0)), _ -> new ArrayList<>())
                    .add(new Macro(row.text(1), Lexer.statement(sql).tokens()));
            macros.bodies.add(new RelationName(row.text(1), row.text(0)), sql);
        }
        return macros;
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
            if (isShadowed.test(next) || macros.stream().anyMatch(LakeMacros::hasQuery)) {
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
