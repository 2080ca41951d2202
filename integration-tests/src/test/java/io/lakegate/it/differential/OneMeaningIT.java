package io.lakegate.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In the postgres dialect, operators and functions are PostgreSQL's also inside DuckDB's syntax. */
class OneMeaningIT {
    private static final String VISITS = """
            CREATE TABLE visit (id int, site text, url text, n int, price numeric(6,2), tags int[]);
            INSERT INTO visit VALUES (1, 'east', 'axe', 7, 1.50, '{2,3,7}'), (2, 'west', 'box', 3, 2.25, '{}'),
                (3, 'east', 'tree', 6, 4.00, NULL), (4, 'west', 'next', NULL, NULL, '{1}')""";

    private static WireClient withVisits() {
        WireClient client = SharedGateway.freshSchema().wire();
        client.query(VISITS).succeeded();
        return client;
    }

    @Test
    void duckDbSyntaxGivesWhatPostgresGivesForItsEquivalent() throws Exception {
        List<String> lines = Files.readAllLines(
                Path.of(OneMeaningIT.class.getResource("/one-meaning.sql").toURI()));
        try (Comparison servers = new Comparison("one_meaning")) {
            servers.run(VISITS).actual().succeeded();
            assertThat(lines.stream()
                            .filter(line -> !line.startsWith("--"))
                            .map(line -> line.split(" MEANS ", -1))
                            .map(pair -> servers.run(pair[0], pair[1])))
                    .isNotEmpty()
                    .filteredOn(outcome -> outcome.grade() != Grade.EXACT)
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 7 / 2 FROM range(4) LIMIT 50 PERCENT",
                "CREATE TABLE t AS SELECT 7 / 2, [1, 2, 3][1:3:2]",
                "CREATE TEMP TABLE t (a int, b AS (a / 2))"
            })
    void syntaxThatOnlyDuckDbReadsNeedsItsDialect(String sql) {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            Backend.ErrorResponse error = client.query(sql).error();
            assertThat(error.sqlState()).isEqualTo("42601");
            assertThat(error.toString()).contains("lakegate.dialect = duckdb");
            client.query("SET lakegate.dialect = duckdb; " + sql).succeeded();
        }
    }

    @Test
    void bodyOfAMacroStaysDuckDbsAndItsArgumentsDoNot() {
        try (WireClient client = withVisits()) {
            client.query("CREATE MACRO half(x) AS x / 2; SET VARIABLE v = 7 / 2")
                    .succeeded();
            assertThat(client.query("SELECT half(7), half(7 / 2), getvariable('v') / 2")
                            .lines())
                    .containsExactly("3.5|1.5|1");
            assertThat(client.query("CALL range(5 / 2)").lines()).containsExactly("0", "1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"MACRO length", "TEMP MACRO \"Abs\"", "OR REPLACE FUNCTION list_transform"})
    void macroCannotReplaceABuiltInFunction(String macro) {
        try (WireClient client = withVisits()) {
            assertThat(client.query("CREATE " + macro + "(x) AS 99").error().sqlState())
                    .isEqualTo("42723");
            assertThat(client.query("SELECT length('abc'), abs(-2)").lines()).containsExactly("3|2");
        }
    }

    @Test
    void membersOfStoredStructsAndMapsHaveTypes() {
        try (WireClient client = withVisits()) {
            client.query("""
                    CREATE TABLE t (s STRUCT(a int, b text), m MAP(text, int), l STRUCT(a int)[], days date[]);
                    INSERT INTO t VALUES ({'a': 15 / 2, 'b': 'xyz'}, MAP {'q': 5}, [{'a': 9}], ['2031-01-02'])""").succeeded();
            assertThat(client.query("SELECT s.a / 2, s.b ~ 'y', m['q'] / 2, l[1].a / 2, days FROM t")
                            .lines())
                    .containsExactly("3|t|2|4|{2031-01-02}");
            assertThat(client.query("DELETE FROM t WHERE s.a / 2 > 3").tags()).containsExactly("DELETE 0");
        }
    }

    @Test
    void pivotAtASnapshotHasTheColumnsOfThatTime() {
        try (WireClient client = withVisits()) {
            String then = client.query("SELECT max(snapshot_id) FROM lakegate.snapshots")
                    .value();
            client.query("INSERT INTO visit (site, n) VALUES ('north', 1)").succeeded();
            client.query("SET lakegate.snapshot = " + then).succeeded();
            assertThat(client.query("PIVOT (SELECT site, n FROM visit) ON site USING sum(n)")
                            .lines())
                    .containsExactly("13|3");
        }
    }

    @Test
    void viewKeepsTheColumnsOfAStarWithModifiers() {
        try (WireClient client = withVisits()) {
            client.query("""
                CREATE VIEW v AS SELECT * EXCLUDE (url, tags, x) REPLACE (n / x AS n) RENAME (site AS place)
                    FROM visit, (SELECT 2 AS x) s;
                ALTER TABLE visit ADD extra int""").succeeded();
            client.query("ALTER TABLE visit RENAME n TO hits").succeeded();
            assertThat(client.query("FROM v WHERE place = 'east' AND id = 1").lines())
                    .containsExactly("1|east|3|1.50");
        }
    }

    @Test
    void insertByNameMatchesColumnsAndConvertsAsPostgresDoes() {
        try (WireClient client = withVisits()) {
            assertThat(client.query("INSERT INTO visit BY NAME SELECT 7 / 2 AS n, 5 AS id RETURNING id, n, url")
                            .lines())
                    .containsExactly("5|3|NULL");
        }
    }

    @Test
    void pivotFindsItsValuesAgainAndAStoredOneKeepsItsColumns() {
        String pivot = "PIVOT (SELECT site, n FROM visit) ON site USING sum(n)";
        try (WireClient client = withVisits()) {
            assertThat(client.query("CREATE VIEW v AS " + pivot).error().sqlState())
                    .isEqualTo("0A000");
            client.query("CREATE MATERIALIZED VIEW m AS " + pivot).succeeded();
            client.query("UPDATE visit SET site = 'zone' WHERE site = 'east'").succeeded();
            assertThat(client.extended(pivot).lines()).containsExactly("3|13");
            assertThat(client.query("REFRESH MATERIALIZED VIEW m").error().sqlState())
                    .isEqualTo("0A000");
            assertThat(client.query("TABLE m").lines()).containsExactly("13|3");
        }
    }
}
