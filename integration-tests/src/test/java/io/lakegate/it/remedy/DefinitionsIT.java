package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The changes of type and of partitioning that DuckLake gets wrong in place. */
class DefinitionsIT {
    private static final List<History> HISTORIES = List.of(
            new History(
                    "SELECT count(*) FROM bucketed WHERE id = 23",
                    "1",
                    "CREATE TABLE bucketed AS SELECT unnest(ARRAY[1, 23, 40]) AS id",
                    "ALTER TABLE bucketed SET PARTITIONED BY (bucket(3, id))"),
            new History(
                    "SELECT count(*) FROM rehashed WHERE id = 23",
                    "1",
                    "CREATE TABLE rehashed (id int)",
                    "ALTER TABLE rehashed SET PARTITIONED BY (bucket(64, id))",
                    "INSERT INTO rehashed VALUES (1), (23), (40)",
                    "ALTER TABLE rehashed ALTER id TYPE numeric(14,2)"),
            new History(
                    "SELECT count(*) FROM finer WHERE n > 4.7",
                    "1",
                    "CREATE TABLE finer AS SELECT unnest(ARRAY[1, 5]) AS n",
                    "ALTER TABLE finer ALTER n TYPE numeric(14,2)"),
            new History(
                    "SELECT count(later) FROM reused",
                    "0",
                    "CREATE TABLE reused AS SELECT * FROM generate_series(1, 500) AS g(id)",
                    "BEGIN; ALTER TABLE reused ADD d text; UPDATE reused SET d = 'x'; ALTER TABLE reused DROP d; COMMIT",
                    "ALTER TABLE reused ADD later text"),
            new History(
                    "SELECT count(d) FROM filled",
                    "1",
                    "CREATE TABLE filled AS SELECT 1 AS id",
                    "ALTER TABLE filled ADD d int DEFAULT 6",
                    "BEGIN; ALTER TABLE filled ALTER d TYPE bigint; UPDATE filled SET id = 2; COMMIT"),
            new History(
                    "SELECT count(DISTINCT filename) FROM split",
                    "2",
                    "CREATE TABLE split PARTITIONED BY (k) AS SELECT k FROM generate_series(1, 2) s(k)"));

    private static Connection plainLake() throws SQLException {
        return PlainDuckDb.attach(Scratch.directory().resolve("lake.db").toString(), "DATA_INLINING_ROW_LIMIT 0");
    }

    @Test
    void aPlainDuckDbGetsThemWrong() throws SQLException {
        History.assertPlainDuckDbGetsWrong(HISTORIES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "duckdb"})
    void lakegateGetsThemRight(String dialect) {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            client.query("SET lakegate.dialect = " + dialect).succeeded();
            for (History history : HISTORIES) {
                List.of(history.statements()).forEach(sql -> client.query(sql).succeeded());
                assertThat(client.query(history.query()).value())
                        .as(history.query())
                        .isEqualTo(history.answer());
            }
        }
    }

    /** Runs statements on a lake and prints the rows of the last, in a process that DuckDB may crash. */
    static final class Apart {
        private Apart() {}

        static Output run(String[] statements, String query) {
            return Command.of(
                            ProcessHandle.current().info().command().orElseThrow(),
                            "-cp",
                            System.getProperty("java.class.path"),
                            "-XX:-CreateCoredumpOnCrash",
                            "-Dlakegate.checkout=" + Product.CHECKOUT,
                            Apart.class.getName(),
                            query)
                    .arguments(statements)
                    .in(Scratch.directory())
                    .run();
        }

        static void main(String[] arguments) throws SQLException {
            try (Connection duck = PlainDuckDb.attach("lake.db", "DATA_INLINING_ROW_LIMIT 0")) {
                Jdbc.execute(duck, Arrays.copyOfRange(arguments, 1, arguments.length));
                System.out.println(Jdbc.lines(duck, arguments[0]));
            }
        }
    }

    @Test
    void aPlainDuckDbCrashesAtAWriteAfterResettingThePartitions() {
        String[] statements = {
            "CREATE TABLE t (k int)",
            "ALTER TABLE t SET PARTITIONED BY (k)",
            "BEGIN",
            "ALTER TABLE t RESET PARTITIONED BY",
            "INSERT INTO t VALUES (1)"
        };

        assertThat(Apart.run(statements, "FROM t").err()).contains("Attempted to access index 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "duckdb"})
    void writesMayFollowAnyChangeOfPartitionsInATransaction(String dialect) {
        Endpoint lake = Lakes.fresh(Catalog.DUCKDB);
        lake.execute(
                "SET lakegate.dialect = " + dialect,
                "CREATE TABLE t (k int, v int) PARTITIONED BY (k) SORTED BY (v)",
                "INSERT INTO t VALUES (1, 10), (2, 20)",
                "BEGIN; ALTER TABLE t RESET PARTITIONED BY; ALTER TABLE t RESET SORTED BY",
                "INSERT INTO t VALUES (3, 30); UPDATE t SET v = 11 WHERE k = 1",
                "ALTER TABLE t SET PARTITIONED BY (bucket(2, k)); INSERT INTO t VALUES (4, 40)",
                "ALTER TABLE t SET PARTITIONED BY (bucket(5, v)); DELETE FROM t WHERE v = 20",
                "COMMIT");

        assertThat(lake.lines("SELECT * FROM t WHERE v IN (11, 20, 30, 40) ORDER BY k"))
                .containsExactly("1|11", "3|30", "4|40");
        assertThat(lake.lines("SELECT DISTINCT filename LIKE '%/bucket=%' FROM t"))
                .containsExactly("t");
    }

    private static final String[] ALTERS_A_NEW_LIST = {
        "CREATE TABLE t AS SELECT 1 AS id",
        "BEGIN",
        "ALTER TABLE t ADD a int[]",
        "ALTER TABLE t RENAME a TO b",
        "COMMIT"
    };

    @Test
    void aPlainDuckDbCannotReadItsLakeAfterRenamingANewList() throws SQLException {
        try (Connection duck = plainLake()) {
            Jdbc.execute(duck, ALTERS_A_NEW_LIST);
            assertThatThrownBy(() -> Jdbc.lines(duck, "FROM t")).hasMessageContaining("INTERNAL");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "duckdb"})
    void aNewListOrStructMayBeAlteredInItsTransaction(String dialect) {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            client.query("SET lakegate.dialect = " + dialect).succeeded();
            List.of(ALTERS_A_NEW_LIST).forEach(sql -> client.query(sql).succeeded());
            client.query("BEGIN; ALTER TABLE t ADD s struct(x int, y int); UPDATE t SET s = {'x': 2, 'y': 3};"
                            + " ALTER TABLE t DROP s.x; ALTER TABLE t RENAME s.y TO z; COMMIT")
                    .succeeded();

            assertThat(client.query("SELECT id, b, s FROM t").lines()).containsExactly("1|NULL|{\"z\": 3}");
        }
    }

    private static final String[] MOVES_A_SORT_KEY = {
        "CREATE TABLE sorted AS SELECT 'gone' AS first, n, 'kept' AS last FROM generate_series(1, 100) s(n)",
        "ALTER TABLE sorted SET SORTED BY (n)",
        "ALTER TABLE sorted DROP first",
        "CREATE TABLE late AS SELECT * FROM sorted",
        "ALTER TABLE late ADD k int DEFAULT 3",
        "ALTER TABLE late SET SORTED BY (k)",
        "DELETE FROM sorted WHERE n > 1",
        "DELETE FROM late WHERE n > 1"
    };

    @Test
    void aPlainDuckDbCannotRewriteFilesInWhichTheSortKeyLayElsewhere() throws SQLException {
        try (Connection duck = plainLake()) {
            Jdbc.execute(duck, "SET disabled_optimizers = 'statistics_propagation'");
            Jdbc.execute(duck, MOVES_A_SORT_KEY);
            for (String table : List.of("sorted", "late")) {
                assertThatThrownBy(() ->
                                Jdbc.execute(duck, "CALL ducklake_rewrite_data_files('lake', '%s')".formatted(table)))
                        .hasMessageContaining("Failed to bind column reference");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "duckdb"})
    void filesAreRewrittenAfterTheSortKeyHasMoved(String dialect) {
        Endpoint lake = Lakes.fresh(Catalog.DUCKDB);
        lake.execute(Stream.concat(Stream.of("SET lakegate.dialect = " + dialect), Stream.of(MOVES_A_SORT_KEY))
                .toArray(String[]::new));

        for (String table : List.of("sorted", "late")) {
            assertThat(lake.lines("CALL ducklake_rewrite_data_files('on_duckdb', '%s', schema => '%s')"
                            .formatted(table, lake.schema())))
                    .hasSize(1);
        }
        assertThat(lake.lines("SELECT * FROM sorted, late")).containsExactly("1|kept|1|kept|3");
    }

    private static final String[] BUCKETS_SOME_UUIDS = {
        "CREATE TABLE source AS SELECT md5(n::text)::uuid AS u, n FROM generate_series(1, 100) s(n)",
        "CREATE TABLE t (u uuid, n bigint)",
        "ALTER TABLE t SET PARTITIONED BY (bucket(64, u))",
        "INSERT INTO t SELECT * FROM source WHERE n % 3 = 1"
    };

    @Test
    void uuidsGoIntoTheBucketsThatAPlainDuckDbMisses() {
        String misplaced = "SELECT count(*) FROM t"
                + " WHERE filename NOT LIKE '%/bucket=' || (murmur3_32(u::text) & 2147483647) % 64 || '/%'";
        assertThat(Apart.run(BUCKETS_SOME_UUIDS, misplaced).out()).containsPattern("\\[[1-9][0-9]*]|SIGSEGV");
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            client.query("SET lakegate.dialect = duckdb").succeeded();
            List.of(BUCKETS_SOME_UUIDS).forEach(sql -> client.query(sql).succeeded());

            assertThat(client.query(misplaced).value()).isEqualTo("0");
            assertThat(client.query("SELECT count(*) FROM t WHERE u = md5('1')::uuid")
                            .value())
                    .isEqualTo("1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"int[]", "numeric", "ubigint"})
    void bucketsThatDuckLakeWouldConfuseAreRefused(String type) {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            String create = "CREATE TABLE t (c %s) PARTITIONED BY (bucket(4, c))".formatted(type);
            assertThat(client.query(create).error().sqlState()).isEqualTo("0A000");
        }
    }
}
