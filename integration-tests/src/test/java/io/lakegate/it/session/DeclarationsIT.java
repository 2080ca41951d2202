package io.lakegate.it.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What DDL remembers, and what it refuses. Under DuckDB's dialect a session changes the lake as a plain DuckDB does. */
class DeclarationsIT {
    private static List<String> types(Endpoint lake, String table) {
        return lake.lines("SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '" + table
                + "'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum");
    }

    @ParameterizedTest
    @EnumSource
    void whatDuckDbHasReplacedLosesItsDeclaredType(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.execute("CREATE TABLE t (a varchar(7), b varchar(3))");

        lake.execute("SET lakegate.dialect = duckdb", "ALTER TABLE t DROP b", "ALTER TABLE t ADD b varchar");
        assertThat(types(lake, "t")).containsExactly("character varying(7)", "text");

        lake.execute("SET lakegate.dialect = duckdb", "CREATE OR REPLACE TABLE t (a varchar)");
        assertThat(types(lake, "t")).containsExactly("text");
    }

    @ParameterizedTest
    @EnumSource
    void transactionsOnDifferentTablesBothCommitTheirDeclarations(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        try (WireClient one = lake.wire();
                WireClient other = lake.wire()) {
            one.query("BEGIN; CREATE TABLE one (a jsonb)").succeeded();
            other.query("BEGIN; CREATE TABLE other (a char(2))").succeeded();
            one.query("COMMIT").succeeded();
            other.query("COMMIT").succeeded();
        }
        assertThat(types(lake, "one")).containsExactly("jsonb");
        assertThat(types(lake, "other")).containsExactly("character(2)");
    }

    @Test
    void copyRespectsDeclaredTypes() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("CREATE TABLE t (a varchar(2), b jsonb)").succeeded();

            client.copyIn("COPY t FROM STDIN", "ab\t{\"b\":1,\"a\":2}\n".getBytes(UTF_8))
                    .succeeded();

            assertThat(client.copyIn("COPY t FROM STDIN", "abc\t1\n".getBytes(UTF_8))
                            .error()
                            .sqlState())
                    .isEqualTo("22001");
            assertThat(client.query("SELECT * FROM t").lines()).containsExactly("ab|{\"a\": 2, \"b\": 1}");
        }
    }

    @Test
    void whatALakeCannotDoIsRefusedRatherThanLeftOut() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("CREATE TABLE t (a int); CREATE VIEW v AS SELECT a FROM t")
                    .succeeded();
            for (String sql : List.of(
                    "CREATE TABLE u (b int) INHERITS (t)",
                    "SELECT (SELECT x.a FROM t \"X\") FROM v x",
                    "CREATE TABLE u (a int) PARTITION BY RANGE (a)",
                    "CREATE TABLE IF NOT EXISTS \"T\" (b int)")) {
                assertThat(client.query(sql).error().sqlState()).as(sql).isEqualTo("0A000");
            }
        }
    }

    @Test
    void duckLakesHiddenColumnsAreFoundAndHideNoOther() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t AS SELECT 1 AS a", "CREATE TABLE u AS SELECT -5 AS snapshot_id");

        assertThat(lake.lines("SELECT snapshot_id > 0, t.snapshot_id > 0 FROM t"))
                .containsExactly("t|t");
        assertThat(lake.lines("SELECT (SELECT snapshot_id FROM t) FROM u")).containsExactly("-5");
    }

    @Test
    void explainOfADefinitionWithNothingToDoHasNoPlan() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            String explain = "EXPLAIN ANALYZE CREATE TABLE IF NOT EXISTS made AS SELECT 7 AS n";

            assertThat(client.query(explain).succeeded().lines()).isNotEmpty();
            assertThat(client.query(explain).succeeded().lines()).isEmpty();
            assertThat(client.query("SELECT n FROM made").lines()).containsExactly("7");
        }
    }

    @Test
    void explainInDuckDbsDialectAnalyzesADefinition() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("SET lakegate.dialect = duckdb").succeeded();

            assertThat(client.query("EXPLAIN ANALYZE CREATE TABLE made AS SELECT 7 AS n")
                            .succeeded()
                            .rows()
                            .getFirst()
                            .getFirst())
                    .isEqualTo("analyzed_plan");
            assertThat(client.query("SELECT n FROM made").lines()).containsExactly("7");
        }
    }

    @Test
    void explainGivesLinesInTheClientsNames() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("CREATE TABLE sales AS SELECT i AS n FROM generate_series(1, 20) i")
                    .succeeded();

            List<String> lines = client.query(
                            "EXPLAIN (ANALYZE, TIMING off) SELECT n / 3.0 FROM sales WHERE to_hex(n) <> '' ORDER BY n")
                    .lines();

            assertThat(lines.getFirst()).startsWith("Sort").endsWith("(actual rows=20 loops=1)");
            assertThat(lines.getLast()).startsWith("Execution Time: ");
            assertThat(String.join("\n", lines)).contains("Seq Scan on sales").doesNotContain("lakegate_", "__", "#");
        }
    }
}
