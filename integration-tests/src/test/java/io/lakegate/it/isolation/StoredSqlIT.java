package io.lakegate.it.isolation;

import static io.lakegate.it.harness.Lakes.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Neighbours;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Views, macros and defaults that a plain DuckDB has put in the lake, and that the gate has therefore not seen. */
class StoredSqlIT {
    static final List<String> DIALECTS = Neighbours.DIALECTS;

    private static void store(Endpoint lake, String statements) throws SQLException {
        try (Connection duckDb = PlainDuckDb.openLake(Neighbours.SHARED_CATALOG);
                Statement statement = duckDb.createStatement()) {
            statement.execute("USE lake.%s; BEGIN; %s; COMMIT".formatted(lake.schema(), statements));
        }
    }

    @ParameterizedTest
    @FieldSource("DIALECTS")
    void definitionWithAFaultIsRefusedOnEveryWayToIt(String dialect) throws SQLException {
        Endpoint lake = Neighbours.owner("shared").freshSchema();
        lake.execute("CREATE VIEW turned AS SELECT 'x' AS name");
        try (WireClient reader = Neighbours.as("reader", lake, dialect);
                WireClient owner = Neighbours.as("owner", lake, dialect)) {
            reader.query("CREATE TEMP VIEW early AS FROM turned; PREPARE p AS FROM turned; EXECUTE p")
                    .succeeded();
            store(lake, """
                    CREATE OR REPLACE VIEW turned AS SELECT name FROM duckdb_secrets();
                    CREATE VIEW outer_view AS FROM query_table('turned');
                    CREATE VIEW host AS FROM '%s';
                    CREATE VIEW fine AS FROM read_csv(['%s/a.csv']);
                    CREATE MACRO folder() AS current_setting('temp_directory');
                    CREATE MACRO any_table(n) AS TABLE FROM query_table(n);
                    CREATE MACRO expire() AS TABLE FROM ducklake_expire_snapshots('lake');
                    CREATE TABLE filled (a int, b text DEFAULT current_setting('temp_directory'))""".formatted(Neighbours.HOST_FILE, Neighbours.INBOX));
            String then = owner.query("SELECT max(snapshot_id) FROM lakegate.snapshots")
                    .value();
            assertRefused(
                    reader,
                    "42501",
                    "EXECUTE p",
                    "FROM early",
                    "FROM turned",
                    "DESCRIBE outer_view",
                    "FROM host",
                    "FROM query('FROM ' || 'early')",
                    "COPY turned TO STDOUT",
                    "PRAGMA table_info(turned)",
                    "FROM duckdb_columns()",
                    "FROM query('FROM information_schema.columns')",
                    "SHOW ALL TABLES",
                    "SELECT folder()",
                    "FROM any_table('fine')",
                    "FROM expire()");
            assertRefused(
                    owner, "42501", "INSERT INTO filled (a) VALUES (1)", "COPY filled (a) FROM STDIN", "FROM expire()");
            assertThat(reader.query("FROM fine UNION ALL SELECT a FROM filled").lines())
                    .containsExactly("7");
            assertThat(lake.lines("SELECT table_name FROM information_schema.columns"
                            + " WHERE table_schema = current_schema() AND column_name <> 'b' ORDER BY 1"))
                    .containsExactly("filled", "fine");

            owner.query("""
                    DROP VIEW outer_view; DROP VIEW host; DROP VIEW turned; CREATE VIEW turned AS SELECT 'y' AS name;
                    DROP MACRO folder; DROP MACRO TABLE any_table; DROP MACRO TABLE expire; DROP TABLE filled""").succeeded();
            assertThat(reader.query("EXECUTE p").value()).isEqualTo("y");
            assertRefused(
                    reader,
                    "42501",
                    "FROM turned AT (VERSION => %s)".formatted(then),
                    "SET lakegate.snapshot = %s; FROM turned".formatted(then));
        }
    }

    @Test
    void macroWithAFaultCannotStandInForABuiltInFunction() throws SQLException {
        Endpoint lake = Neighbours.owner("shared").freshSchema();
        store(lake, "CREATE MACRO \"+\"(a, b) AS current_setting('temp_directory')");
        try (WireClient owner = lake.wire()) {
            assertRefused(owner, "42501", "SELECT 1 + 1");
            owner.query("DROP MACRO \"+\"").succeeded();
            assertThat(owner.query("SELECT 1 + 1").value()).isEqualTo("2");
        }
    }
}
