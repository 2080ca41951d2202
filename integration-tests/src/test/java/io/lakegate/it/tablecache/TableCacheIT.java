package io.lakegate.it.tablecache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A copy gives the answer that the files would, whatever has happened to its table. */
class TableCacheIT {
    private static final String ALL = "SELECT * FROM t";

    private static Endpoint catalog;
    private static Gateway gateway;

    private final Endpoint lake = gateway.endpoint("home", "u", "p").freshSchema();
    private final Reader reader = new Reader(lake);

    @BeforeAll
    static void start() {
        catalog = Postgres.shared().freshDatabase();
        gateway = Gateway.start("""
                users: {u: {password: p, tenants: {home: owner}}}
                tenants: {home: {catalog: %s, workers: {max: 1}}}
                """.formatted(catalog.catalogYaml()));
    }

    @BeforeEach
    void makeTable() {
        reader.run("""
                CREATE TABLE t (id int PRIMARY KEY, k int, word text);
                INSERT INTO t SELECT i, i % 100, 'w' || i FROM generate_series(1, 3000) i""");
    }

    @AfterEach
    void leave() {
        reader.close();
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void everyKindOfChangeShowsInTheNextStatement() throws SQLException {
        List<String> before = reader.warm(ALL);
        try (Connection duck = PlainDuckDb.openLake(catalog)) {
            Jdbc.execute(
                    duck, "USE lake." + reader.run("SELECT current_schema()").value());
            for (String change : List.of(
                    "INSERT INTO t VALUES (5000, 1, 'new')",
                    "UPDATE t SET word = 'changed' WHERE id % 7 = 0",
                    "DELETE FROM t WHERE id IN (1, 5000)",
                    "duck INSERT INTO t VALUES (6000, 1, 'inlined'), (6001, 1, 'too')",
                    "duck DELETE FROM t WHERE id = 2",
                    "duck UPDATE t SET k = -1 WHERE id IN (3, 6000)",
                    "DELETE FROM t WHERE id BETWEEN 10 AND 2000; CHECKPOINT",
                    "ALTER TABLE t ADD extra int DEFAULT 4",
                    "ALTER TABLE t ALTER k TYPE bigint USING k + 1",
                    "duck ALTER TABLE t DROP word",
                    "CREATE TABLE u AS SELECT 1 AS id; ALTER TABLE t RENAME TO old; ALTER TABLE u RENAME TO t",
                    "TRUNCATE t")) {
                if (change.startsWith("duck ")) {
                    Jdbc.execute(duck, change.substring("duck ".length()));
                } else {
                    lake.execute(change.split("; "));
                }
                List<String> atOnce = reader.rows(ALL);
                assertThat(atOnce).as(change).isNotEqualTo(before).isEqualTo(reader.warm(ALL));
                before = atOnce;
            }
        }
    }

    @Test
    void ownWritesOldSnapshotsAndHiddenColumnsComeFromTheLake() {
        String first =
                reader.run("SELECT max(snapshot_id) FROM lakegate.snapshots").value();
        reader.run("DELETE FROM t WHERE id <= 10");
        reader.warm(ALL);
        long hits = reader.hits();
        for (String query : List.of(
                "SELECT rowid, ctid, xmin, filename, file_row_number FROM t WHERE id = 20",
                "SELECT count(*) FROM t AT (VERSION => " + first + ")",
                "SELECT sum(id) FROM t TABLESAMPLE BERNOULLI (50) REPEATABLE (1)",
                "BEGIN; DELETE FROM t WHERE id = 11; SELECT count(*) FROM t; ROLLBACK",
                "BEGIN; TRUNCATE t; SELECT count(*) FROM t; ROLLBACK",
                "BEGIN; SET LOCAL lakegate.snapshot = " + first + "; SELECT count(*) FROM t; COMMIT")) {
            assertThat(reader.rows(query)).as(query).isEqualTo(reader.fromFiles(query));
        }
        assertThat(reader.hits()).isEqualTo(hits);
    }

    @Test
    void blocksSeeWhatTheirIsolationLevelPromises() {
        String count = "SELECT count(*) FROM t";
        reader.warm(count);
        try (Reader repeatable = new Reader(lake);
                Reader committed = new Reader(lake)) {
            repeatable.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
            committed.run("BEGIN");
            assertThat(repeatable.readsOnlyCopies(count)).isTrue();
            assertThat(committed.readsOnlyCopies(count)).isTrue();

            lake.execute("DELETE FROM t WHERE id <= 5");

            assertThat(committed.warm(count)).containsExactly("2995");
            assertThat(repeatable.rows(count)).containsExactly("3000");
            assertThat(repeatable.rows("SELECT word FROM t WHERE id = 1")).containsExactly("w1");
        }
    }

    @Test
    void viewsCursorsParametersAndCopyUseIt() {
        reader.run("""
                CREATE VIEW inside AS SELECT k, count(*) AS n FROM t GROUP BY k;
                CREATE VIEW outside (total) AS SELECT sum(n) FROM inside""");
        assertThat(reader.warm("SELECT total FROM outside")).containsExactly("3000");
        long hits = reader.hits();

        assertThat(reader.client
                        .extended("SELECT word FROM t WHERE id = $1", "7")
                        .value())
                .isEqualTo("w7");
        assertThat(reader.run("COPY (SELECT word FROM t WHERE id = 8) TO STDOUT")
                        .copied())
                .isEqualTo("w8\n");
        assertThat(reader.rows("BEGIN; DECLARE c CURSOR FOR SELECT id FROM t ORDER BY id; FETCH 1 FROM c; COMMIT"))
                .containsExactly("1");
        reader.run("PREPARE p AS SELECT count(*) FROM t");
        assertThat(reader.rows("EXECUTE p")).containsExactly("3000");
        assertThat(reader.hits()).isEqualTo(hits + 4);

        lake.execute("INSERT INTO t VALUES (0)");
        assertThat(reader.rows("EXECUTE p")).containsExactly("3001");
        reader.warm(ALL);
        assertThat(reader.rows("EXECUTE p")).containsExactly("3001");
        for (String series : List.of("bytes{tenant=\"home\"}", "total{outcome=\"hit\",tenant=\"home\"}")) {
            await().until(() -> gateway.adminGet("/metrics")
                    .body()
                    .matches("(?s).*table_cache_" + Pattern.quote(series) + " [1-9].*"));
        }
    }

    @Test
    void aQueryMayReadACopyBesideTheFilesOfAnotherTable() {
        reader.warm(ALL);
        reader.run("CREATE TABLE cold AS SELECT 7 AS id");
        long hits = reader.hits();

        assertThat(reader.rows("SELECT word FROM t JOIN cold USING (id); CHECKPOINT"))
                .containsExactly("w7");
        assertThat(reader.hits()).isEqualTo(hits + 1);
    }

    @Test
    void keysAndIndexesServeLookUps() {
        String byWord = "SELECT id FROM t WHERE word = 'w77'";
        reader.warm(byWord);
        await().until(() -> reader.plan("SELECT * FROM t WHERE id = 5").contains("Index Scan on t"));
        assertThat(reader.plan(byWord)).contains("Seq Scan on t");

        reader.run("CREATE INDEX ON t (word)");
        reader.warm(byWord);
        await().until(() -> reader.plan(byWord).contains("Index Scan on t"));

        reader.run("UPDATE t SET word = 'w77' WHERE id = 1; DELETE FROM t WHERE id = 77");
        assertThat(reader.warm(byWord)).containsExactly("1");
        assertThat(reader.plan(byWord)).contains("Index Scan on t");
    }

    @Test
    void valuesOfEveryTypeStayAsTheyAre() {
        reader.run("""
                CREATE TYPE mood AS ENUM ('sad', 'fine');
                CREATE TABLE odd AS SELECT i, 'NaN'::float8 AS nan, 'Infinity'::real AS most, i / 8.0 AS part, 'a'::char(3) AS padded,
                  '\\x00ff'::bytea AS bytes, '{"a": [1]}'::jsonb AS doc, ARRAY[i, NULL] AS list, 'infinity'::timestamptz AS never,
                  interval '1 mon -2 days' AS span, md5(i::text)::uuid AS uuid, 'fine'::mood AS mood, '12:00+03'::timetz AS noon,
                  'f' || i AS filename, NULL::int AS rowid FROM generate_series(1, 20) i""");
        assertThat(reader.warm("SELECT * FROM odd")).hasSize(20);
        reader.run("DELETE FROM odd WHERE i = 1");
        assertThat(reader.warm("SELECT * FROM odd")).hasSize(19);
    }

    @Test
    void aTableWithTheNameOfACopysOwnColumnIsReadFromItsFiles() {
        reader.run("CREATE TABLE clash AS SELECT id, k AS \"@Piece\" FROM t");
        String both = "SELECT count(*) FROM clash JOIN t USING (id)";
        await().pollInSameThread().pollInterval(Duration.ofMillis(2)).until(() -> {
            assertThat(reader.rows(both)).containsExactly("3000");
            return reader.hits() > 10;
        });

        assertThat(reader.rows("SELECT table_name FROM lakegate.table_cache WHERE schema_name = current_schema()"))
                .containsExactly("t");
    }

    /** DuckDB's compression would lose the sign. */
    @Test
    void aTableWithANegativeZeroIsReadFromItsFiles() {
        reader.run("CREATE TABLE zeros AS SELECT f::float8 FROM unnest('{0,1,-0,2}'::text[]) f");
        List<String> expected = reader.fromFiles("SELECT * FROM zeros");
        await().pollInSameThread().pollInterval(Duration.ofMillis(2)).until(() -> {
            assertThat(reader.rows("SELECT * FROM zeros")).isEqualTo(expected);
            return gateway.log().contains("a float is -0");
        });
    }

    @Test
    void noStatementCanNameACopyOrItsFile() throws IOException {
        reader.warm(ALL);
        Lakes.assertRefused(reader.client, "42501", "SELECT * FROM __copy_1.main.t");
        Lakes.assertRefused(
                reader.client,
                "42501",
                "SELECT * FROM read_blob('%s/table-cache/home/*')".formatted(gateway.dataDirectory()));
    }
}
