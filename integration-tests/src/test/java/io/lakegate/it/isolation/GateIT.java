package io.lakegate.it.isolation;

import static io.lakegate.it.harness.Lakes.assertRefused;
import static io.lakegate.it.harness.Neighbours.HOST_FILE;
import static io.lakegate.it.harness.Neighbours.INBOX;
import static io.lakegate.it.harness.Neighbours.OUTBOX;
import static io.lakegate.it.harness.Neighbours.PLACE;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Neighbours;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** What not even an owner may do, and what anyone still may. DuckDB's lock alone would allow most of the former. */
class GateIT {
    static final List<String> DIALECTS = Neighbours.DIALECTS;

    private static final String METADATA = "__ducklake_metadata_home.ducklake_metadata";

    /** Each has a table reference in the place of the marker. */
    private static final String PLACES = """
            FROM @
            SELECT * FROM t, @
            SELECT * FROM t JOIN t u ON t.a = u.a AND u.where = 1, @
            SELECT * FROM t POSITIONAL JOIN @
            SELECT * FROM ((@ CROSS JOIN t))
            SELECT * FROM t, LATERAL (FROM @)
            SELECT * FROM x: @
            SELECT * FROM t, "x" : @
            SELECT * FROM VALUES (1) v, @
            SELECT * FROM t AS values(a), @
            SELECT 1 AS distinct FROM @
            SELECT trim((SELECT 'x' FROM @) FROM 'x')
            SELECT [(SELECT count(*) FROM/**/@)], {'k': 1}
            WITH w AS (FROM @) SELECT 1
            SELECT 1 UNION FROM @
            PIVOT @ ON a
            UNPIVOT @ ON a
            DESCRIBE FROM @
            SUMMARIZE FROM @
            EXPLAIN FROM @
            EXPLAIN ANALYZE CREATE TABLE n AS FROM @
            INSERT INTO trim (FROM @)
            INSERT INTO trim ((SELECT 1) UNION FROM @)
            INSERT INTO trim (DESCRIBE FROM @)
            UPDATE t SET a = 1 FROM @
            DELETE FROM t USING @
            MERGE INTO t USING @ s ON true WHEN MATCHED THEN DELETE
            CREATE TEMP VIEW v AS FROM @
            CREATE MATERIALIZED VIEW v AS SELECT * FROM @
            CREATE MACRO m() AS TABLE FROM @
            CREATE TEMP MACRO m() AS (SELECT count(*) FROM @)
            SET VARIABLE v = (SELECT count(*) FROM @)
            PREPARE p AS SELECT * FROM @
            BEGIN; DECLARE c CURSOR FOR SELECT * FROM @
            COPY (FROM @) TO STDOUT
            CALL lakegate.restore_table((SELECT 't' FROM @), 1)
            SELECT 1; FROM @; SELECT 2
            FROM query($q$FROM @$q$)
            FROM query($q$FROM query($r$FROM @$r$)$q$)
            FROM query('FROM ' || $q$@$q$)""";

    private static final Set<String> ALLOWED = words("""
            duckdb_columns duckdb_constraints duckdb_coordinate_systems duckdb_dependencies duckdb_extensions
            duckdb_functions duckdb_indexes duckdb_keywords duckdb_memory duckdb_optimizers duckdb_prepared_statements
            duckdb_schemas duckdb_secret_types duckdb_sequences duckdb_table_sample duckdb_tables duckdb_types
            duckdb_variables duckdb_views ducklake_current_snapshot ducklake_last_committed_snapshot ducklake_list_files
            ducklake_options ducklake_settings ducklake_snapshots ducklake_table_changes ducklake_table_deletions
            ducklake_table_info ducklake_table_insertions generate_series glob histogram histogram_values
            icu_calendar_names json_each json_tree parquet_bloom_probe parquet_file_metadata parquet_full_metadata
            parquet_kv_metadata parquet_metadata parquet_scan parquet_schema pg_lakegate_rows pg_timezone_names
            pragma_collations pragma_database_size pragma_platform pragma_show pragma_storage_info pragma_table_info
            pragma_user_agent pragma_version query query_table range read_blob read_csv read_csv_auto read_json
            read_json_auto read_json_objects read_json_objects_auto read_ndjson read_ndjson_auto read_ndjson_objects
            read_parquet read_text repeat repeat_row sniff_csv summary test_all_types test_vector_types unnest""");

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+", -1));
    }

    private static WireClient withTable(String user, String dialect) {
        Endpoint lake = Neighbours.owner("home").freshSchema();
        lake.execute("CREATE TABLE t AS SELECT 1 AS a");
        return Neighbours.as(user, lake, dialect);
    }

    @ParameterizedTest
    @FieldSource("DIALECTS")
    void refusalHoldsWhereverATableCanStand(String dialect) {
        try (WireClient owner = withTable("owner", dialect)) {
            owner.query("CREATE TABLE trim (a int)").succeeded();
            for (String reference : List.of(
                    "duckdb_secrets()",
                    "system.main.\"DuckDB_Settings\"()",
                    "duckdb_databases",
                    METADATA,
                    "'__DuckLake_metadata_home'.main.ducklake_metadata",
                    "read_blob('%s/catalog.db')".formatted(PLACE),
                    "'%s/**/*.parquet'".formatted(Neighbours.dataPath("home")),
                    "\"%s/**/*\".parquet".formatted(Neighbours.dataPath("home")))) {
                for (String place : PLACES.lines().toList()) {
                    assertRefused(owner, "42501", place.replace("@", reference));
                    owner.query("ROLLBACK");
                }
            }
        }
    }

    @ParameterizedTest
    @FieldSource("DIALECTS")
    void ownerCannotLeaveTheLake(String dialect) {
        String statements = """
                TABLE {metadata}
                DESCRIBE '{data}/**/*.parquet'
                SUMMARIZE '{data}/**/*.parquet'
                FROM ONLY ('{data}/**/*.parquet')
                UPDATE {metadata} SET value = value
                COPY {metadata} TO STDOUT
                COPY {metadata} FROM STDIN
                COPY "{data}/**/*.parquet" TO STDOUT
                BEGIN; LOCK {metadata}
                SHOW TABLES FROM __ducklake_metadata_home
                FROM query_table('{metadata}')
                FROM query_table(['t', '__duck' || 'lake_metadata_home.ducklake_metadata'])
                FROM histogram('{metadata}', key)
                FROM histogram(concat('_', substr('{metadata}', 2)), key)
                PRAGMA table_info('{metadata}')
                FROM pragma_storage_info('{metadata}')
                FROM '{place}/catalog.db'
                FROM read_text('{place}/*')
                FROM read_csv('{host}')
                FROM read_csv(['{place}/in/a.csv', '{host}'])
                FROM read_blob('{place}/in/../catalog.db')
                FROM read_blob('{place}/in/**/../catalog.db')
                FROM read_blob(E'{place}/catalog\\x2edb')
                FROM read_blob("{place}/catalog.db")
                FROM read_blob('{place}/' || 'catalog.db')
                FROM read_blob(system.main.lakegate_permitted_list('table', '{place}/catalog.d?'))
                FROM read_blob(system.main.lakegate_permitted_list('file', '{in}/a.csv') || ['{place}/catalog.db'])
                FROM glob('{other}/**')
                SET VARIABLE f = '{place}/catalog.db'; FROM read_blob(getvariable('f'))
                CREATE TEMP MACRO r(p) AS TABLE FROM read_blob(p); FROM r('{place}/catalog.db')
                CREATE TEMP MACRO list_value(a) AS 1
                CALL ducklake_add_data_files('home', 't', '{host}')
                CREATE VIEW v AS FROM ducklake_expire_snapshots('home')
                CREATE VIEW v AS FROM home.set_commit_message('someone', 'else')
                FROM query('FROM home.merge_adjacent_files()')
                CALL home.set_commit_message('', '); DELETE FROM ducklake_tag; SELECT (')
                CALL home.set_commit_message('', '{COMMIT_EXTRA_INFO}', extra_info => 'x')
                CALL home.set_commit_message('', 'x', extra_info => '|| (SELECT 1) ||')
                FROM\u00a0duckdb_secrets()
                SELECT system.main.current_setting('temp_directory')
                CREATE TEMP MACRO s(n) AS current_setting(n)
                FROM query('SELECT current_setting(''secret_directory'')')
                FROM query('FROM pg_settings')
                CREATE TEMP MACRO s() AS TABLE FROM pg_settings
                SELECT json_serialize_plan('FROM t')
                CREATE TABLE d (a text DEFAULT write_log('x'))
                ALTER TABLE t ADD COLUMN d text DEFAULT system.main.current_setting('temp_directory')
                SELECT write_blob('{data}/x', 'x'::bytea)
                COPY t TO '{data}/x.parquet'
                CREATE TABLE memory.main.shared (a int)
                CREATE MACRO memory.shared() AS 1
                CREATE SCHEMA memory.shared
                SELECT 1 INTO memory.main.shared
                PRAGMA disable_optimizer
                PRAGMA threads = 1
                PRAGMA search_path = 'memory'
                PRAGMA database_list
                CALL enable_logging()
                CALL checkpoint()
                FORCE INSTALL json
                UPDATE EXTENSIONS
                EXPLAIN ANALYZE SET threads = 1""";
        try (WireClient owner = withTable("owner", dialect)) {
            for (String statement : statements.lines().toList()) {
                assertRefused(owner, "42501", filled(statement));
                owner.query("ROLLBACK");
            }
            assertRefused(owner, "42601", "SELEC 1", "CREATE THING x");
            // As PostgreSQL's function, it knows none of DuckDB's settings.
            assertRefused(
                    owner,
                    dialect.equals("postgres") ? "42704" : "42501",
                    "SELECT ('temp_directory').current_setting()");
        }
    }

    private static String filled(String statement) {
        return statement
                .replace("{metadata}", METADATA)
                .replace("{data}", Neighbours.dataPath("home").toString())
                .replace("{other}", Neighbours.dataPath("shared").toString())
                .replace("{place}", PLACE.toString())
                .replace("{in}", INBOX.toString())
                .replace("{host}", HOST_FILE.toString());
    }

    @ParameterizedTest
    @FieldSource("DIALECTS")
    void harmlessFormsStillWork(String dialect) {
        String statements = """
                FROM '{in}/a.csv' gives 7
                FROM read_csv(['{in}/a.csv'], header = true) gives 7
                SELECT a FROM read_csv('{in}/' || '*.csv') r gives 7
                SET VARIABLE f = '{in}/a.csv'; FROM read_csv(getvariable('f')) gives 7
                CREATE MACRO r(p) AS TABLE FROM read_csv(p); FROM r('{in}/a.csv') gives 7
                CREATE VIEW listed AS FROM read_csv(['{in}/a.csv']) gives
                CREATE VIEW computed AS FROM read_csv('{in}/' || 'a.csv') gives
                FROM listed UNION FROM computed UNION FROM r('{in}/a.csv') gives 7
                SELECT count(*) FROM sniff_csv('{in}/' || 'a.csv') gives 1
                FROM query('FROM t') gives 1
                FROM query('FROM ' || 't') gives 1
                FROM query_table(t) gives 1
                CREATE TEMP MACRO q(n) AS TABLE FROM query_table(n); FROM q(t) gives 1
                SELECT count(*) > 0 FROM histogram(t, a) gives t
                SELECT name FROM pragma_table_info('t') gives a
                SELECT count(*) > 0 FROM duckdb_tables() gives t
                SELECT count(*) > 0 FROM home.snapshots() gives t
                SELECT current_setting('TimeZone') gives UTC
                SELECT trim('/' FROM '/a/b.csv'), '/a.csv' IS DISTINCT FROM '/b.csv' gives a/b.csv|t
                SELECT max(x) FROM (VALUES ('/a.csv'), ('/b.csv')) v(x) gives /b.csv
                CREATE TABLE checkpoint (glob int); INSERT INTO checkpoint (glob) VALUES (2); FROM checkpoint gives 2
                WITH a AS (FROM t), query(x) AS (FROM a) FROM query gives 1
                CALL home.set_commit_message('', 'Load from S3 (EU); again', extra_info => '{"a": 1}') gives""";
        try (WireClient writer = withTable("writer", dialect)) {
            for (String line : statements.replace("glob", "\"glob\"").lines().toList()) {
                String[] parts = line.split(" gives ?", -1);
                assertThat(String.join(";", writer.query(filled(parts[0])).lines()))
                        .as(line)
                        .isEqualTo(parts[1]);
            }
            assertThat(writer.query("PRAGMA table_info('t')").rows()).hasSize(1);
            assertThat(writer.query("PRAGMA version").rows()).hasSize(1);
        }
    }

    /** A call with no arguments gets past the gate only if its function is allowed, and DuckDB then does nothing. */
    @Test
    void everyTableFunctionIsAllowedOnPurposeOrRefused() {
        Set<String> passed = new TreeSet<>();
        for (String tenant : List.of("home", "cloud")) {
            try (WireClient reader = Neighbours.as("reader", Neighbours.owner(tenant), "duckdb")) {
                for (String function : reader.query("SELECT DISTINCT function_name FROM duckdb_functions()"
                                + " WHERE function_type LIKE 'table%' AND database_name = 'system'")
                        .lines()) {
                    if (reader
                            .query("DESCRIBE FROM \"%s\"()".formatted(function))
                            .all(Backend.ErrorResponse.class)
                            .stream()
                            .noneMatch(error -> error.message().equals("permission denied for function " + function))) {
                        passed.add(function);
                    }
                }
            }
        }
        assertThat(passed).containsExactlyInAnyOrderElementsOf(ALLOWED);
    }

    /** A new version of DuckDB or of an extension fails this until someone has judged its new functions. */
    @Test
    void everyScalarFunctionWithAnEffectOrFromAnExtensionIsKnown() throws SQLException {
        try (Connection duckDb = PlainDuckDb.open();
                Statement statement = duckDb.createStatement()) {
            String scalars = "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'scalar'";
            statement.execute("CREATE TABLE core AS " + scalars + " AND stability <> 'VOLATILE'");
            for (String extension : words("ducklake postgres_scanner sqlite_scanner httpfs aws azure delta")) {
                statement.execute("LOAD " + extension);
            }
            List<String> found = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery(scalars + " EXCEPT FROM core")) {
                while (rows.next()) {
                    found.add(rows.getString(1));
                }
            }
            assertThat(found).isSubsetOf(words("""
                    current_connection_id current_query current_query_id current_transaction_id currval error
                    gen_random_uuid get_delta_test_expression murmur3_32 nextval postgres_hstore_get
                    postgres_hstore_to_json random setseed sleep_ms stats uuid uuidv4 uuidv7 write_blob write_log"""));
        }
    }

    @ParameterizedTest
    @FieldSource("DIALECTS")
    void readerChangesNothing(String dialect) {
        Endpoint lake = Neighbours.owner("home").freshSchema();
        lake.execute("CREATE TABLE t AS SELECT 1 AS a", "CREATE SEQUENCE s", "CREATE VIEW n AS SELECT nextval('s')");
        String newest = "SELECT max(snapshot_id) FROM lakegate.snapshots";
        List<String> before = lake.lines(newest);
        try (WireClient reader = Neighbours.as("reader", lake, dialect)) {
            for (String statement : """
                    INSERT INTO t VALUES (2)
                    UPDATE t SET a = 2
                    TRUNCATE t
                    EXPLAIN ANALYZE DELETE FROM t
                    PREPARE p AS DELETE FROM t; EXECUTE p
                    BEGIN READ WRITE; DELETE FROM t
                    SET default_transaction_read_only = off; DELETE FROM t
                    CREATE TABLE u (a int)
                    CREATE MACRO m() AS 1
                    CREATE SCHEMA mine
                    ALTER TABLE t RENAME TO u
                    DROP TABLE t
                    BEGIN; LOCK t IN ROW SHARE MODE
                    COMMENT ON TABLE t IS 'mine'
                    FROM n
                    CHECKPOINT
                    CALL home.set_option('parquet_compression', 'zstd')
                    CALL home.set_commit_message('', 'mine')
                    FROM query('FROM ducklake_expire_snapshots(''home'', older_than => now())')
                    CALL lakegate.restore_table('t', 1)
                    CALL lakegate.give_up_files('data', '1')
                    CALL lakegate.map_by_name(1)
                    COPY t TO '%s/mine.csv'""".formatted(OUTBOX).lines().toList()) {
                assertRefused(reader, "42501", statement);
                reader.query("ROLLBACK");
            }
        }
        assertThat(lake.lines(newest)).isEqualTo(before);
        assertThat(lake.lines("SELECT nextval('s')")).containsExactly("1");
        try (WireClient writer = Neighbours.as("writer", lake, dialect)) {
            assertRefused(
                    writer,
                    "42501",
                    "CHECKPOINT",
                    "CALL home.merge_adjacent_files()",
                    "CALL lakegate.give_up_files('data', '1')",
                    "CALL ducklake_add_data_files('home', 't', '%s/a.csv')".formatted(INBOX));
        }
    }

    @Test
    void temporaryObjectsSettingsAndQueriesStayWithTheirUser() {
        Endpoint lake = Neighbours.owner("home");
        try (WireClient writer = Neighbours.as("writer", lake, "postgres");
                WireClient owner = lake.wire()) {
            writer.query("""
                    CREATE TEMP TABLE private_rows (a int); CREATE TEMP MACRO private_macro() AS 1;
                    SET VARIABLE private_variable = 1; SET app.private_setting = 1; SET TimeZone = 'Asia/Tokyo';
                    PREPARE private_statement AS SELECT 1; BEGIN; DECLARE private_cursor CURSOR FOR SELECT 1""").succeeded();
            for (String listing : words("""
                    pg_class pg_stat_activity pg_prepared_statements pg_cursors pg_settings pg_locks duckdb_tables()
                    duckdb_variables() duckdb_prepared_statements()""")) {
                assertThat(owner.query("SELECT * FROM " + listing).lines())
                        .as(listing)
                        .noneMatch(row -> row.contains("private_") || row.contains("Tokyo"));
            }
            assertRefused(owner, "42883", "SELECT private_macro()");
            assertRefused(owner, "42501", "FROM pg_lakegate_held('x')", "FROM duckdb_temporary_files()");
        }
    }
}
