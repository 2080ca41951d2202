package io.lakegate.it.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of rule holds for each way in which a row can reach a table. */
class TableRulesIT {
    private static final Path FILES = Scratch.directory();
    private static final Gateway GATEWAY = Gateway.start("""
            users: {u: {password: p, tenants: {lake: owner}}}
            tenants: {lake: {files: [{path: "%s", writable: true}]}}
            """.formatted(FILES));

    private final Endpoint lake = GATEWAY.endpoint("lake", "u", "p").freshSchema();
    private final Path file = FILES.resolve(lake.schema());

    @AfterAll
    static void stop() {
        GATEWAY.close();
    }

    /** The table has the rows (1, first) and (2, second). */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            int NOT NULL      | int      | 1   | 2   |         | 23502
            int PRIMARY KEY   | int      | 1   | 2   | 1       | 23505
            int CHECK (v > 0) | int      | 1   | 2   | 0       | 23514
            positive          | int      | 1   | 2   | 0       | 23514
            varchar(2)        | text     | a   | b   | abc     | 22001
            mood              | text     | sad | ok  | angry   | 22P02
            """)
    void aBadValueIsRefusedOnEveryWayIn(
            String column, String plainType, String first, String second, String bad, String state) {
        String literal = bad == null ? "NULL" : "'" + bad + "'";
        String row = "SELECT 3 AS n, %s::%s AS v".formatted(literal, plainType);
        lake.execute(
                "CREATE DOMAIN positive AS int CHECK (VALUE > 0)",
                "CREATE TYPE mood AS ENUM ('sad', 'ok')",
                "CREATE TABLE t (n int, v %s)".formatted(column),
                "INSERT INTO t VALUES (1, '%s'), (2, '%s')".formatted(first, second),
                "COPY (%s) TO '%s.json'".formatted(row, file));
        byte[] line = ("3\t" + (bad == null ? "\\N" : bad) + "\n").getBytes(UTF_8);
        try (WireClient client = lake.wire()) {
            Map<String, Supplier<Reply>> ways = new LinkedHashMap<>();
            for (String statement : List.of(
                    "INSERT INTO t VALUES (3, @)",
                    "INSERT INTO t SELECT 3, @ FROM t WHERE n = 1",
                    "UPDATE t SET v = @ WHERE n = 2",
                    "MERGE INTO t USING (SELECT 3 AS m) s ON n = m WHEN NOT MATCHED THEN INSERT VALUES (m, @)",
                    "COPY t FROM '%s.json'".formatted(file))) {
                ways.put(statement, () -> client.query(statement.replace("@", literal)));
            }
            for (String table : List.of("t", "\"T\"", "lake.t", "lake." + lake.schema() + ".t")) {
                ways.put("COPY " + table, () -> client.copyIn("COPY " + table + " FROM STDIN", line));
            }
            byte[] bind = Frontend.bind("", "", bad);
            byte[] execute = Frontend.execute("");
            ways.put("parameter", () -> client.extended("INSERT INTO t VALUES (3, $1)", bad));
            ways.put(
                    "batch",
                    () -> client.exchange(
                            Frontend.parse("", "INSERT INTO t VALUES (3, $1)"),
                            bind,
                            execute,
                            bind,
                            execute,
                            bind,
                            execute,
                            Frontend.sync()));

            lake.execute("COPY (%s) TO '%s.parquet'".formatted(row, file));
            ways.put("Parquet", () -> client.query("COPY t FROM '%s.parquet'".formatted(file)));
            ways.put(
                    "added file",
                    () -> client.query("CALL ducklake_add_data_files('lake', 't', '%s.parquet', schema => '%s')"
                            .formatted(file, lake.schema())));
            ways.put(
                    "DuckDB's dialect",
                    () -> client.query("SET LOCAL lakegate.dialect = duckdb; INSERT INTO t " + row));

            Map<String, String> states = new LinkedHashMap<>();
            ways.forEach((name, way) -> states.put(name, state(way.get())));

            assertThat(states)
                    .allSatisfy((name, found) -> assertThat(found).as(name).isEqualTo(state));
            assertThat(client.query("SELECT count(*) FROM t").value()).isEqualTo("2");
        }
    }

    @Test
    void omittedColumnsAreComputedOrElseTheWriteIsRefused() {
        lake.execute(
                "CREATE DOMAIN seven AS int DEFAULT 7",
                "CREATE TABLE t (n int, id int GENERATED ALWAYS AS IDENTITY, d seven, g int GENERATED ALWAYS AS (n * 2) STORED)",
                "COPY (SELECT 3 AS n) TO '%s.parquet'".formatted(file),
                "INSERT INTO t (n) VALUES (1)",
                "MERGE INTO t USING (SELECT 2 AS m) s ON n = m WHEN NOT MATCHED THEN INSERT (n) VALUES (m)",
                "COPY t (n) FROM '%s.parquet'".formatted(file));
        try (WireClient client = lake.wire()) {
            client.copyIn("COPY t (n) FROM STDIN WHERE d > 0", "4\n".getBytes(UTF_8))
                    .succeeded();
            client.query("SET lakegate.dialect = duckdb").succeeded();
            client.query("INSERT INTO t VALUES (5, 5, 7, 10)").succeeded();

            assertThat(state(client.query("UPDATE t SET n = 0"))).isEqualTo("428C9");
        }
        assertThat(lake.lines("SELECT * FROM t ORDER BY n"))
                .containsExactly("1|1|7|2", "2|2|7|4", "3|3|7|6", "4|4|7|8", "5|5|7|10");
    }

    @Test
    void aKeyThatNamesNoColumnAllowsOneRow() {
        lake.execute("CREATE TABLE t (n int)", "CREATE UNIQUE INDEX ON t ((true))", "INSERT INTO t VALUES (1)");
        try (WireClient client = lake.wire()) {
            assertThat(state(client.query("INSERT INTO t SELECT n + 1 FROM t"))).isEqualTo("23505");
        }
    }

    @Test
    void rowsThatAreRestoredOrRewrittenMustKeepTheRules() {
        lake.execute("CREATE TABLE t (n int UNIQUE)", "INSERT INTO t VALUES (0), (1), (2)");
        String snapshot = lake.lines("SELECT max(snapshot_id) FROM ducklake_snapshots('lake')")
                .getFirst();
        lake.execute("DELETE FROM t WHERE n = 0", "ALTER TABLE t ADD CHECK (n > 0)");
        try (WireClient client = lake.wire()) {
            assertThat(state(client.query("CALL lakegate.restore_table('t', %s)".formatted(snapshot))))
                    .isEqualTo("23514");
            assertThat(state(client.query("ALTER TABLE t ALTER n TYPE bigint USING -n")))
                    .isEqualTo("23514");
            assertThat(state(client.query("ALTER TABLE t ALTER n TYPE bigint USING 1")))
                    .isEqualTo("23505");
        }
    }

    private static String state(Reply reply) {
        return reply.all(Backend.ErrorResponse.class).isEmpty()
                ? "accepted"
                : reply.error().sqlState();
    }
}
