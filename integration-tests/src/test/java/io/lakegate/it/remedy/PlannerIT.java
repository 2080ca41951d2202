package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries that a plain DuckDB gets wrong, each named for its remedy. The siblings are in differential/planner.sql. */
class PlannerIT {
    private static final String TABLES = """
            CREATE TABLE item (id int, shelf int, price int, label text, weight float8, sold timestamp, tags int[]);
            INSERT INTO item VALUES (1, 1, 10, 'a', 1, '2031-03-15', ARRAY[1, NULL]), (2, 1, 20, 'b', 'NaN', 'infinity', ARRAY[1, 2]),
                (3, 2, NULL, 'c', 'NaN', NULL, NULL), (4, NULL, 0, 'd', NULL, '2031-04-02', ARRAY[3]);
            CREATE TABLE bid (shelf int, price int);
            INSERT INTO bid VALUES (1, 10), (1, 15), (2, 30), (NULL, 3);
            CREATE TABLE many AS SELECT i::int AS i, (i % 50)::int AS g FROM generate_series(1, 5000) s(i);
            CREATE TABLE blobs (b bytea);
            INSERT INTO blobs SELECT CASE WHEN g < 9 THEN '\\x01'::bytea ELSE '\\x02'::bytea END FROM many;
            CREATE VIEW duo AS SELECT x.id AS lo, y.id AS hi FROM item x, item y WHERE x.label < y.label""";

    private static final String CATALOG = Scratch.directory().resolve("lake.db").toString();

    private static WireClient postgres;
    private static WireClient lakegate;

    @BeforeAll
    static void fill() throws SQLException {
        postgres = Postgres.shared().freshSchema().wire();
        lakegate = SharedGateway.freshSchema().wire();
        postgres.query(TABLES).succeeded();
        lakegate.query(TABLES).succeeded();
        try (Connection duck = plainDuckDb()) {
            Jdbc.execute(duck, TABLES.split(";"));
        }
    }

    @AfterAll
    static void close() {
        postgres.close();
        lakegate.close();
    }

    private static Connection plainDuckDb() throws SQLException {
        return PlainDuckDb.attach(CATALOG, "DATA_INLINING_ROW_LIMIT 0");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            common_subplan # SELECT 1, lo, hi, '-' FROM duo JOIN item a ON a.id = lo JOIN item b ON b.id = hi \
                WHERE a.label < b.label UNION ALL SELECT 2, lo, hi, c.label || d.label FROM duo \
                JOIN item c ON c.id = lo JOIN item d ON d.id = hi WHERE c.label < d.label ORDER BY 1, 2, 3
            deliminator # SELECT count(*) FROM item i WHERE EXISTS (SELECT 1 FROM (SELECT i.id, price AS p FROM bid b \
                WHERE i.shelf > b.shelf) s WHERE p <> i.shelf)
            join_elimination # SELECT count(*) FROM item LEFT JOIN (SELECT shelf, unnest(ARRAY[1, 2, 3]) FROM bid \
                GROUP BY shelf) s ON s.shelf = item.shelf
            top_n_window_elimination # SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY shelf \
                ORDER BY nullif(id, 4)) AS n FROM item) s WHERE n <= 2 ORDER BY id
            window_self_join # SELECT sum(id) OVER (PARTITION BY shelf, id), sum(id) OVER (PARTITION BY shelf, shelf) \
                FROM item ORDER BY id
            Barriers.againstJoins # SELECT count(*) FROM (SELECT i FROM many ORDER BY i DESC LIMIT 50) s JOIN bid ON i = price
            Barriers.againstScans # SELECT max(label) FROM item WHERE tags IS DISTINCT FROM ARRAY[1, 2]
            Predicates, an outer column before IN # WITH c AS MATERIALIZED (SELECT price FROM bid) SELECT id FROM item i \
                WHERE EXISTS (SELECT 1 FROM bid WHERE i.price IN (SELECT price FROM c))
            Barriers.apart # SELECT (sum(random()) = sum(random()))::int FROM many
            Barriers.againstFilters # SELECT count(*) FROM (SELECT random() AS r FROM many GROUP BY 1) s \
                WHERE r < 0.5 AND r >= 0.5 + 0 * r
            FromClauses.closedToFilters # SELECT min(n) FROM (SELECT count(*) OVER (PARTITION BY g) AS n FROM many) s \
                WHERE random() < 0.5
            Correlations # SELECT count(DISTINCT (SELECT gen_random_uuid() WHERE g >= 0)) FROM many
            Queries, a volatile common table # WITH c AS NOT MATERIALIZED (SELECT gen_random_uuid() AS u FROM many) \
                SELECT count(*) FROM c x JOIN c y USING (u)
            Queries, a correlated common table # SELECT (WITH c AS (SELECT price AS p) \
                SELECT (SELECT 1 FROM (SELECT p FROM c) s WHERE p > 5 * id)) FROM item ORDER BY id
            Selects.totalsInSubquery # SELECT id, m FROM item, LATERAL (SELECT DISTINCT max(b.price) AS m FROM bid b \
                WHERE b.shelf = id) s ORDER BY id
            Scales # SELECT count(*) FROM item WHERE (price - 0.25)::numeric(8, 2) IN (SELECT price::numeric(38, 0) FROM bid)
            RowQuantifiers # SELECT id FROM item WHERE (shelf, price) NOT IN (SELECT shelf, price FROM bid) ORDER BY id
            RowQuantifiers, arrays # SELECT (tags <> ANY (SELECT ARRAY[1, NULL] FROM bid))::int FROM item ORDER BY id
            Predicates.allNull # SELECT id FROM item WHERE NOT (shelf = price OR (shelf IS NULL AND price IS NULL)) ORDER BY id
            Truncation # SELECT id FROM item WHERE date_trunc('month', sold) <> '2031-03-15' ORDER BY id
            Constants # SELECT id FROM item WHERE sold::date = 'infinity'::date
            Comparisons # SELECT id FROM item WHERE tags >= ARRAY[1] AND tags <= ARRAY[2] GROUP BY id, tags ORDER BY id
            FloatFilters, bytea # SELECT count(*) FROM blobs WHERE b = '\\x01'::bytea
            Windows, a repeated key # SELECT sum(id) OVER (PARTITION BY shelf, shelf ORDER BY id), \
                sum(id) OVER (PARTITION BY shelf, id ORDER BY id) FROM item ORDER BY id
            Windows, no keys # SELECT first_value(i) OVER (ROWS 1 PRECEDING) FROM generate_series(1, 3) s(i)
            Windows, a huge offset # SELECT count(*) OVER (ORDER BY id \
                ROWS BETWEEN 9223372036854775807 FOLLOWING AND 9223372036854775807 FOLLOWING) FROM item
            Windows, intervals # SELECT count(*) OVER (PARTITION BY x) \
                FROM (VALUES (interval '1 day -1 hour'), (interval '23 hours')) s(x)
            Aggregates.countRows # SELECT count(*) OVER (ORDER BY id ROWS BETWEEN 3 FOLLOWING AND 1 FOLLOWING) FROM item
            Statistics, regr_count # SELECT (SELECT regr_count(b.shelf, b.price) FROM bid b WHERE b.shelf = id) FROM item ORDER BY id
            Statistics.mode # SELECT count(*) FROM (SELECT mode() WITHIN GROUP (ORDER BY weight) AS m FROM item) s WHERE m = 1
            NumberCasts # SELECT (weight - 32769.4)::smallint FROM item WHERE id = 1
            FloatRules # SELECT sign(atanh(-weight))::int FROM item WHERE id = 1
            Writes # UPDATE item SET price = 0 WHERE (WITH c AS MATERIALIZED (SELECT 1 AS n) \
                SELECT EXISTS (SELECT 1 FROM c WHERE n = shelf) OR EXISTS (SELECT 1 FROM c WHERE n < id))
            """)
    void lakegateHasPostgresAnswerAndAPlainDuckDbHasNot(String remedy, String query) throws SQLException {
        List<String> expected = rolledBack(postgres, query);

        assertThat(rolledBack(lakegate, query)).isEqualTo(expected);
        try (Connection duck = plainDuckDb()) {
            // By chance it hides small integers from a join's filters. In Lakegate it has no statistics to work with.
            Jdbc.execute(duck, "SET disabled_optimizers = 'compressed_materialization'");
            duck.setAutoCommit(false);
            // Whether a join's filter reaches the scan in time is a race.
            await("the fault that needs " + remedy)
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(1))
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> !answerOf(duck, query).equals(expected));
        }
    }

    private static List<String> rolledBack(WireClient server, String query) {
        try {
            return server.query("BEGIN; " + query).lines();
        } finally {
            server.query("ROLLBACK");
        }
    }

    private static List<String> answerOf(Connection duck, String query) {
        try {
            if (query.startsWith("UPDATE")) {
                Jdbc.execute(duck, query);
                return List.of();
            }
            return Jdbc.lines(duck, query);
        } catch (SQLException e) {
            assertThat(e.getMessage()).doesNotContain("Parser Error", "Binder Error", "Catalog Error");
            return List.of(e.getMessage());
        }
    }

    @Test
    void aComparedTryCastLeavesOutWhatItCannotCast() throws SQLException {
        String query = "SELECT count(*) FROM many WHERE TRY_CAST(i AS TINYINT) > 100";

        assertThat(lakegate.query(query).value()).isEqualTo("27");
        try (Connection duck = plainDuckDb()) {
            assertThat(Jdbc.lines(duck, query)).doesNotContain("27");
        }
    }

    @Test
    void aComparedCastKeepsItsError() throws SQLException {
        String query = "SELECT count(*) FROM (SELECT i * 100 AS n FROM many) s WHERE n::smallint > 1";

        assertThat(lakegate.query(query).error().sqlState()).isEqualTo("22003");
        try (Connection duck = plainDuckDb()) {
            assertThat(Jdbc.lines(duck, query)).containsExactly("5000");
        }
    }

    @Test
    void theRowsThatOffsetSkipsUseUpNumbers() throws SQLException {
        String query = "SELECT nextval('turn') FROM generate_series(1, 9) LIMIT 1 OFFSET 2";

        lakegate.query("CREATE SEQUENCE turn").succeeded();
        assertThat(lakegate.query(query).value()).isEqualTo("3");
        try (Connection duck = plainDuckDb()) {
            Jdbc.execute(duck, "CREATE TEMP SEQUENCE turn");
            assertThat(Jdbc.lines(duck, query)).containsExactly("1");
        }
    }

    // A plain DuckDB takes half a minute to get this wrong.
    @Test
    void anOrderedSumOfWholePartitionsKeepsAMillionOfThemApart() {
        assertThat(lakegate.query("""
                SELECT count(*) FROM (SELECT i, sum(i::float8) OVER (PARTITION BY i::text ORDER BY i % 2
                    RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS total
                    FROM generate_series(1, 1100000) i) s WHERE total <> i""").value()).isEqualTo("0");
    }

    // Pairing the rows of each group would give 45 billion.
    @Test
    void existsDoesNotPairEachRowWithItsWholeGroup() {
        assertThat(lakegate.query("""
                SET LOCAL statement_timeout = '30s';
                WITH t AS (SELECT i, i % 2 AS g FROM generate_series(1, 300000) i)
                SELECT count(*) FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.g = a.g AND b.i <> a.i)""").lines()).containsExactly("300000");
    }

    @Test
    void deeplyNestedSetOperationsOnJsonbArePlannedAsOne() {
        String query = "SELECT '1'::jsonb";
        for (int i = 0; i < 15; i++) {
            query = "SELECT '1.0'::jsonb INTERSECT ((%s) EXCEPT SELECT '2' UNION ALL SELECT '3')".formatted(query);
        }
        assertThat(lakegate.query("SET LOCAL statement_timeout = '30s'; " + query)
                        .lines())
                .containsExactly("1.0");
    }

    @Test
    void aFilterOnAPeriodOfAColumnPrunesFiles() {
        lakegate.query(
                        "SET lakegate.table_cache = off; CREATE TABLE months (at timestamp, zoned timestamptz, day date)")
                .succeeded();
        for (String day : List.of("2030-12-31", "2031-02-01", "2032-01-01")) {
            lakegate.query("INSERT INTO months VALUES ('%1$s', '%1$s', '%1$s')".formatted(day))
                    .succeeded();
        }

        for (String column : List.of("at", "zoned", "day")) {
            for (String filter : List.of(
                    "date_trunc('month', @) = '2031-02-01'",
                    "@::date = '2031-02-01'",
                    "date(@) < date '2031-01-01' + 31",
                    "@::date BETWEEN '2031-01-05' AND '2031-12-31'",
                    "extract(year FROM @) = 2031",
                    "2031 < date_part('year', @)",
                    "extract(year FROM @) = extract(year FROM date '2031-05-05')")) {
                String query = "EXPLAIN ANALYZE SELECT * FROM months WHERE " + filter.replace("@", column);
                assertThat(String.join("\n", lakegate.query(query).lines()))
                        .as(query)
                        .containsPattern("Files Read: 1\\b");
            }
        }
    }
}
