package io.lakegate.worker.sql.gate;

import io.lakegate.worker.sql.lex.Lexer;
import java.util.Set;

/** What clients may call of DuckDB's. The functions with a {@link GuardedArgument} and DuckLake's upkeep are apart. */
final class EngineFunctions {
    /** Every other table function of DuckDB's is refused, and so is one that a later version adds. */
    static final Set<String> HARMLESS = Lexer.words("""
            range generate_series repeat repeat_row unnest json_each json_tree summary test_all_types test_vector_types
            icu_calendar_names pg_timezone_names pg_lakegate_rows
            duckdb_columns duckdb_constraints duckdb_coordinate_systems duckdb_dependencies duckdb_extensions
            duckdb_functions duckdb_indexes duckdb_keywords duckdb_memory duckdb_optimizers duckdb_prepared_statements
            duckdb_schemas duckdb_secret_types duckdb_sequences duckdb_tables duckdb_types duckdb_variables duckdb_views
            pragma_collations pragma_database_size pragma_platform pragma_user_agent pragma_version
            ducklake_current_snapshot ducklake_last_committed_snapshot ducklake_list_files ducklake_options
            ducklake_settings ducklake_snapshots ducklake_table_changes ducklake_table_deletions ducklake_table_info
            ducklake_table_insertions""");

    /** These write a file or the shared log, bind SQL that the gate has not seen, or are an extension's test hook. */
    static final Set<String> REFUSED_SCALARS =
            Lexer.words("write_blob write_log json_serialize_plan get_delta_test_expression");

    /** DuckDB's own views over functions that are refused. */
    static final Set<String> REFUSED_VIEWS = Lexer.words("duckdb_databases duckdb_logs pragma_database_list");

    /** Other settings hold the server's paths, and some hold keys. */
    static final Set<String> SETTINGS = Lexer.words("""
            timezone calendar search_path schema threads worker_threads memory_limit max_memory default_collation
            default_order default_null_order null_order integer_division ieee_floating_point_ops max_expression_depth
            preserve_identifier_case preserve_insertion_order enable_external_access lock_configuration access_mode""");

    static final Set<String> PRAGMAS = Lexer.words("""
            collations database_size functions platform show_databases show_tables show_tables_expanded user_agent
            version""");

    static final Set<String> PRAGMAS_OF_A_TABLE = Lexer.words("show storage_info table_info");

    private EngineFunctions() {}
}
