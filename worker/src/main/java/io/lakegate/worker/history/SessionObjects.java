package io.lakegate.worker.history;

import static io.lakegate.config.SqlText.literal;
import static java.util.Objects.requireNonNull;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.remedy.DeepJson;
import io.lakegate.worker.sql.lex.Lexer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The objects that only one session sees. Listing them is slow, so it is done only if the session has run DDL. */
final class SessionObjects {
    private static final Set<List<String>> EXPLICIT =
            Set.of(List.of("temp"), List.of("pg_temp"), List.of("temp", "main"));

    private final Connection connection;
    private final boolean mayExist;
    private @Nullable Map<String, Optional<String>> relations;

    SessionObjects(Connection connection, boolean mayExist) {
        this.connection = connection;
        this.mayExist = mayExist;
    }

    /** The qualifiers are in lower case. DuckDB looks among the temporary objects first, also for the schema main. */
    boolean isTemporary(List<String> qualifiers, String name) {
        return EXPLICIT.contains(qualifiers)
                || ((qualifiers.isEmpty() || qualifiers.equals(List.of("main")))
                        && relations().containsKey(Lexer.fold(name)));
    }

    /** The CREATE statement of the temporary view with this name. */
    Optional<String> view(String name) {
        return relations().getOrDefault(Lexer.fold(name), Optional.empty());
    }

    private Map<String, Optional<String>> relations() {
        if (relations == null) {
            Map<String, Optional<String>> found = new HashMap<>();
            list("""
                    SELECT view_name, sql FROM system.main.duckdb_views() WHERE database_name = 'temp'
                    UNION ALL SELECT table_name, NULL FROM system.main.duckdb_tables() WHERE database_name = 'temp'""")
                    .forEach(row -> found.put(Lexer.fold(requireNonNull(row.get(0))), Optional.ofNullable(row.get(1))));
            relations = found;
        }
        return relations;
    }

    /** In lower case. Those that the session has not committed yet are among them. */
    Set<String> macros(String lakeAlias) {
        return list("""
                SELECT function_name FROM system.main.duckdb_functions()
                WHERE NOT internal AND database_name IN ('temp', %s)""".formatted(literal(lakeAlias))).stream()
                .map(row -> Lexer.fold(requireNonNull(row.getFirst())))
                .filter(name -> !DeepJson.isMacro(name))
                .collect(Collectors.toSet());
    }

    private List<List<@Nullable String>> list(String query) {
        return mayExist ? connection.rows(query) : List.of();
    }
}
