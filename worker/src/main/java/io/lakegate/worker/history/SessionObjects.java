package io.lakegate.worker.history;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.remedy.DeepJson;
import io.lakegate.worker.sql.fragment.Sql;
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
            list(Sql.of("""
                    SELECT view_name, sql FROM system.main.duckdb_views() WHERE database_name = 'temp'
                    UNION ALL SELECT table_name, NULL FROM system.main.duckdb_tables() WHERE database_name = 'temp'"""))
                    .forEach(row -> found.put(Lexer.fold(row.text(0)), Optional.ofNullable(row.textOrNull(1))));
            relations = found;
        }
        return relations;
    }

    /** In lower case. Those that the session has not committed yet are among them. */
    Set<String> macros(String lakeAlias) {
        return list(Sql.of("""
                SELECT function_name FROM system.main.duckdb_functions()
                WHERE NOT internal AND database_name IN ('temp', $1)""", Sql.literal(lakeAlias))).stream()
                .map(row -> Lexer.fold(row.text(0)))
                .filter(name -> !DeepJson.isMacro(name))
                .collect(Collectors.toSet());
    }

    private List<Row> list(Sql query) {
        return mayExist ? connection.query(query) : List.of();
    }
}
