package io.lakegate.worker.cache;

import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.gate.StoredBodies;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.types.Volatility;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
              AND (function_type IN ('table', 'table_macro', 'macro') OR stability = 'VOLATILE'
                OR (stability <> 'CONSISTENT' AND NOT starts_with(function_name, 'lakegate_')))
            UNION SELECT function_name[10:], '' FROM duckdb_functions() WHERE starts_with(function_name, 'ducklake_')
            UNION SELECT unnest(['table_changes', 'age', 'getvariable', 'current_localtime',
                                 'current_localtimestamp', 'today']), ''
            UNION SELECT view_name, '' FROM duckdb_views() WHERE database_name = 'system'""";

    private static final String LAKE_NAMES = """
            SELECT view_name, sql FROM {view} v WHERE $1
            UNION ALL SELECT macro_name, sql FROM {macro} m JOIN {macro_impl} USING (macro_id) WHERE $2""";

    /** DuckDB's functions and views whose answers change by themselves. */
    private final Set<String> changing;

    private final List<Row> engineMacros;
    private final StoredBodies bodies;

    /** A row is a name and its SQL. */
    private Determinism(Set<String> changing, List<Row> engineMacros, List<Row> ofLake, String alias) {
        this.changing = changing;
        this.engineMacros = engineMacros;
        bodies = new StoredBodies(alias);
        Stream.concat(engineMacros.stream(), ofLake.stream())
                .forEach(row -> bodies.add(new RelationName("", row.text(0)), row.text(1)));
    }

    static Determinism ofEngine(Metadata metadata) {
        List<Row> rows = metadata.query(ENGINE_NAMES).stream()
                .filter(row -> !GENERATORS.contains(row.text(0)))
                .toList();
        Set<String> changing = rows.stream()
                .filter(row -> row.text(1).isEmpty())
                .map(row -> Lexer.fold(row.text(0)))
                .collect(Collectors.toSet());
        List<Row> macros = rows.stream().filter(row -> !row.text(1).isEmpty()).toList();
        return new Determinism(changing, macros, List.of(), metadata.alias());
    }

    Determinism withLake(Metadata metadata, long snapshot) {
        List<Row> ofLake = metadata.query(LAKE_NAMES, Metadata.liveAt("v", snapshot), Metadata.liveAt("m", snapshot));
        return new Determinism(changing, engineMacros, ofLake, metadata.alias());
    }

    public boolean fixes(Analysis query) {
        return isFixed(query) && bodies.reachedFrom(query.names()).stream().allMatch(this::isFixed);
    }

    private boolean isFixed(Analysis analysis) {
        return analysis.volatility() != Volatility.VOLATILE
                && !analysis.has(Analysis.Trait.READS_OUTSIDE_SNAPSHOT)
                && (analysis.complete()
                        || analysis.names().stream().noneMatch(name -> changing.contains(Lexer.fold(name.name()))));
    }
}
