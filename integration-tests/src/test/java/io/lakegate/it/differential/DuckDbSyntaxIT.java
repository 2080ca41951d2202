package io.lakegate.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DuckDB's own syntax, functions and types, beside the rewrites and without them. */
class DuckDbSyntaxIT {
    private static WireClient client;

    @BeforeAll
    static void createTable() {
        client = SharedGateway.freshSchema().wire();
        client.query("""
                CREATE TABLE t (k text, n int, s STRUCT(a int, b text), m MAP(text, int), big hugeint);
                INSERT INTO t VALUES ('x', 7, {'a': 1, 'b': 'p'}, MAP {'q': 5}, 1), ('y', 9, {'a': 2, 'b': 'r'}, MAP {}, 2)""").succeeded();
    }

    @AfterAll
    static void disconnect() {
        client.close();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " gives ", quoteCharacter = '`', textBlock = """
            FROM t SELECT k, n / 2 ORDER BY ALL gives x|3;y|4
            SELECT * EXCLUDE (s, m, big) REPLACE (n + 1 AS n) FROM t ORDER BY 1 gives x|8;y|10
            SELECT k, row_number() OVER (ORDER BY n DESC) AS r FROM t QUALIFY r = 1 gives y|1
            SELECT k, sum(n) / 2 FROM t GROUP BY ALL ORDER BY k gives x|3;y|4
            SELECT max(COLUMNS('^(k|n)$')) FROM t gives y|9
            SELECT s.a, t.s.b, (s).a + 1, m['q'], big * 2 FROM t WHERE k = 'x' gives 1|p|2|5|2
            SELECT s.* FROM t ORDER BY 1 gives 1|p;2|r
            SELECT list_transform([1, 2], x -> x + n), [y * 2 FOR y IN [1]], list_filter([1, 2], lambda z: z > 1) FROM t WHERE n = 7 gives {8,9}|{2}|{2}
            SELECT arg_max(k, n), median(n), len(any_value(k)) / 2, if(true, 1, 2) FROM t gives y|8|0|1
            SELECT 7 // 2, 2 ** 3, 1_000, TRY_CAST('x' AS int), 3::utinyint gives 3|8|1000|NULL|3
            SELECT ('a').upper() gives A
            SELECT date '2030-01-01' + INTERVAL 2 DAY, strftime(date '2030-01-01', '%Y') gives 2030-01-03 00:00:00|2030
            SELECT half: range / 2, FROM range(3, 5) gives 1;2
            SELECT a.k FROM t a SEMI JOIN t b ON a.n < b.n gives x
            SELECT a.k, b.k FROM t a ASOF JOIN t b ON a.n > b.n gives y|x
            SELECT 1 AS a, 2 AS b UNION ALL BY NAME SELECT 3 AS b ORDER BY b gives 1|2;NULL|3
            SELECT x + y FROM (PIVOT (SELECT k, n FROM t) ON k USING sum(n)) gives 16
            SELECT column_name FROM (DESCRIBE t) LIMIT 1 gives k
            SELECT count(*) FROM t USING SAMPLE 1 gives 1
            """)
    void duckDbSyntaxWorksBesidePostgresRules(String sql, String rows) {
        assertThat(String.join(";", client.query(sql).lines())).isEqualTo(rows);
    }

    @Test
    void writeWithAPivotRunsOnceAndCountsItsRows() {
        try (WireClient own = SharedGateway.freshSchema().wire()) {
            own.query("CREATE TABLE sales AS SELECT 1 AS shop, 'tea' AS item; SET lakegate.dialect = duckdb")
                    .succeeded();
            String pivot = "PIVOT sales ON item USING count(*)";

            assertThat(own.query("CREATE TABLE wide AS " + pivot).succeeded().tags())
                    .containsExactly("SELECT 1");
            assertThat(own.extended("INSERT INTO wide " + pivot).succeeded().tags())
                    .containsExactly("INSERT 0 1");
            assertThat(own.query("BEGIN; INSERT INTO wide " + pivot + "; COMMIT")
                            .succeeded()
                            .tags())
                    .containsExactly("BEGIN", "INSERT 0 1", "COMMIT");
            assertThat(own.query("SELECT count(*) FROM wide").value()).isEqualTo("3");
        }
    }

    @Test
    void duckDbDialectTurnsTheRewritesOff() {
        assertThat(client.query("BEGIN; SET LOCAL lakegate.dialect = duckdb; SELECT 7 / 2 AS q, q + 1; COMMIT")
                        .lines())
                .containsExactly("3.5|4.5");
        assertThat(client.query("SELECT 7 / 2").value()).isEqualTo("3");
    }

    @Test
    void deepNestingIsRefusedAndLongListsAreNot() {
        assertThat(client.query("SELECT " + "(".repeat(100_000) + "1" + ")".repeat(100_000))
                        .error()
                        .sqlState())
                .isEqualTo("54001");
        assertThat(client.query("SELECT count(*) FROM t WHERE n = 0" + " OR n = 7".repeat(3000))
                        .value())
                .isEqualTo("1");
        assertThat(client.query("SELECT count(*) FROM (SELECT 1" + " UNION ALL SELECT 1".repeat(300) + ") s")
                        .value())
                .isEqualTo("301");
    }
}
