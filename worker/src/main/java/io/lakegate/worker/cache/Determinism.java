package io.lakegate.worker.cache;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.schema.Lazy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells from DuckDB's SQL whether a snapshot and the settings fix a query's answer. It goes by names without their
 * schemas, into every view and macro that has one of them, so it errs only towards no.
 */
public final class Determinism {
    private static final Set<String> WORDS = Set.of(
            "current_date",
            "current_time",
            "current_timestamp",
            "localtime",
            "localtimestamp",
            "sample",
            "tablesample",
            "describe",
            "show",
            "summarize",
            "delta",
            "lakegate");

    private static final Set<String> GENERATORS =
            Set.of("range", "generate_series", "unnest", "json_each", "json_tree", "repeat", "repeat_row");

    /** DuckDB takes them for constant, though age has a form that reads the clock. AT may name a snapshot that expires. */
    private static final Set<String> ALSO_CHANGING =
            Set.of("age", "at", "getvariable", "current_localtime", "current_localtimestamp", "today");

    /** Each schema of a lake also has DuckLake's table functions without their prefix. */
    private static final String ENGINE_NAMES = """
            SELECT function_name, coalesce(macro_definition, '') FROM duckdb_functions()
            WHERE database_name = 'system' AND function_name <> 'error'
              AND (function_type IN ('table', 'table_macro', 'macro') OR stability <> 'CONSISTENT')
            UNION SELECT function_name[10:], '' FROM duckdb_functions() WHERE starts_with(function_name, 'ducklake_')
            UNION VALUES ('table_changes', '')
            UNION SELECT view_name, '' FROM duckdb_views() WHERE database_name = 'system'""";

    private static final String LAKE_NAMES = """
            SELECT view_name, sql FROM {catalog}.ducklake_view v WHERE %s
            UNION ALL SELECT macro_name, sql FROM {catalog}.ducklake_macro m
            JOIN {catalog}.ducklake_macro_impl USING (macro_id) WHERE %s""";

    /** What one text shows by itself. */
    private record Reading(boolean changes, Set<String> names) {}

    private static final Reading CHANGES = new Reading(true, Set.of());

    private final @Nullable Determinism engine;
    private final Map<String, List<Lazy<Reading>>> definitions = new HashMap<>();

    /** A row is a name and its SQL, which is empty for something that changes. */
    private Determinism(@Nullable Determinism engine, List<? extends List<@Nullable String>> rows) {
        this.engine = engine;
        for (List<@Nullable String> row : rows) {
            String sql = Objects.requireNonNullElse(row.get(1), "");
            definitions
                    .computeIfAbsent(Lexer.fold(String.valueOf(row.get(0))), _ -> new ArrayList<>())
                    .add(new Lazy<>(() -> sql.isEmpty() ? CHANGES : read(sql.replace("{DUCKLAKE_CATALOG}", "lake"))));
        }
    }

    static Determinism ofEngine(Database database) {
        try (Connection connection = database.connect()) {
            return new Determinism(
                    null,
                    connection.rows(ENGINE_NAMES).stream()
                            .filter(row -> !GENERATORS.contains(row.getFirst()))
                            .toList());
        }
    }

    Determinism withLake(Snapshots snapshots, long snapshot) {
        return new Determinism(
                this,
                snapshots.ask(LAKE_NAMES.formatted(Snapshots.live("v", snapshot), Snapshots.live("m", snapshot))));
    }

    public boolean fixes(String sql) {
        Set<String> seen = new HashSet<>();
        Deque<Reading> open = new ArrayDeque<>(List.of(read(sql)));
        while (!open.isEmpty()) {
            Reading next = open.remove();
            if (next.changes()) {
                return false;
            }
            next.names().stream().filter(seen::add).flatMap(this::definitionsOf).forEach(open::add);
        }
        return true;
    }

    private Stream<Reading> definitionsOf(String name) {
        Stream<Reading> own = definitions.getOrDefault(name, List.of()).stream().map(Lazy::get);
        return engine == null ? own : Stream.concat(own, engine.definitionsOf(name));
    }

    private static Reading read(String sql) {
        Set<String> names = new HashSet<>();
        try {
            for (Source source : Lexer.statements(sql)) {
                names.addAll(Mentions.in(source).names());
                List<Token> tokens = source.tokens();
                if (IntStream.range(0, tokens.size()).anyMatch(i -> changes(tokens, i))) {
                    return CHANGES;
                }
            }
        } catch (SqlException unreadable) {
            return CHANGES;
        }
        boolean namesAFile = names.stream().anyMatch(name -> name.contains("/"));
        return new Reading(namesAFile || !Collections.disjoint(names, ALSO_CHANGING), names);
    }

    /** A Java function has its name as its first argument, and those named pg_ tell of the server. */
    private static boolean changes(List<Token> tokens, int i) {
        Token token = tokens.get(i);
        if (token.kind() == Token.Kind.STRING) {
            return token.value().startsWith("delta.")
                    || (i >= 2
                            && token.value().startsWith("pg_")
                            && tokens.get(i - 2).value().startsWith("lakegate_"));
        }
        // DuckDB reads "folder/a".csv as a file.
        return token.isName()
                && (WORDS.contains(Lexer.fold(token.value()))
                        || (token.value().contains("/") && tokens.get(i + 1).is(".")));
    }
}
