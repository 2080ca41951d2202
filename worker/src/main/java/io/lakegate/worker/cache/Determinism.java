package io.lakegate.worker.cache;

import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.types.Volatility;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a snapshot and the settings fix a query's answer. An analysis does not see into what DuckDB resolves,
 * so this follows its names, without their schemas, into every view and macro that has one. It errs only towards no.
 */
public final class Determinism {
    private static final Set<String> GENERATORS =
            Set.of("range", "generate_series", "unnest", "json_each", "json_tree", "repeat", "repeat_row");

    /**
     * Each schema of a lake also has DuckLake's table functions without their prefix. DuckDB takes the functions that
     * are listed by name for constant, although they read the clock or a variable.
     */
    private static final String ENGINE_NAMES = """
            SELECT function_name, coalesce(macro_definition, '') FROM duckdb_functions()
            WHERE database_name = 'system' AND function_name <> 'error'
              AND (function_type IN ('table', 'table_macro', 'macro') OR stability <> 'CONSISTENT')
            UNION SELECT function_name[10:], '' FROM duckdb_functions() WHERE starts_with(function_name, 'ducklake_')
            UNION SELECT unnest(['table_changes', 'age', 'getvariable', 'current_localtime',
                                 'current_localtimestamp', 'today']), ''
            UNION SELECT view_name, '' FROM duckdb_views() WHERE database_name = 'system'""";

    private static final String LAKE_NAMES = """
            SELECT view_name, sql FROM {view} v WHERE $1
            UNION ALL SELECT macro_name, sql FROM {macro} m JOIN {macro_impl} USING (macro_id) WHERE $2""";

    private final @Nullable Determinism engine;

    /** By name. Something that changes by itself has no analysis. */
    private final Map<String, List<Lazy<Optional<Analysis>>>> definitions = new HashMap<>();

    /** A row is a name and its SQL, which is empty for something that changes. */
    private Determinism(@Nullable Determinism engine, List<Row> rows, String alias) {
        this.engine = engine;
        for (Row row : rows) {
            String sql = row.text(1);
            definitions
                    .computeIfAbsent(Lexer.fold(row.text(0)), _ -> new ArrayList<>())
                    .add(new Lazy<>(
                            () -> sql.isEmpty() ? Optional.empty() : Optional.of(TokenAnalysis.ofBody(sql, alias))));
        }
    }

    static Determinism ofEngine(Metadata metadata) {
        return new Determinism(
                null,
                metadata.query(ENGINE_NAMES).stream()
                        .filter(row -> !GENERATORS.contains(row.text(0)))
                        .toList(),
                metadata.alias());
    }

    Determinism withLake(Metadata metadata, long snapshot) {
        return new Determinism(
                this,
                metadata.query(LAKE_NAMES, Metadata.liveAt("v", snapshot), Metadata.liveAt("m", snapshot)),
                metadata.alias());
    }

    public boolean fixes(Analysis query) {
        return fixes(query, new HashSet<>());
    }

    private boolean fixes(Analysis analysis, Set<String> seen) {
        if (analysis.volatility() == Volatility.VOLATILE || analysis.has(Analysis.Trait.READS_OUTSIDE_SNAPSHOT)) {
            return false;
        }
        return Stream.concat(
                        analysis.reads().keySet().stream().map(relation -> Lexer.fold(relation.name())),
                        analysis.engineCalls().stream())
                .filter(seen::add)
                .flatMap(this::definitionsOf)
                .allMatch(definition -> definition.isPresent() && fixes(definition.get(), seen));
    }

    private Stream<Optional<Analysis>> definitionsOf(String name) {
        Stream<Optional<Analysis>> own =
                definitions.getOrDefault(name, List.of()).stream().map(Lazy::get);
        return engine == null ? own : Stream.concat(own, engine.definitionsOf(name));
    }
}
