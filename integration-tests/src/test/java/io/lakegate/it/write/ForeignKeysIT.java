package io.lakegate.it.write;

import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.sync;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Foreign keys and deferrable keys, as one session sees them. */
class ForeignKeysIT {
    private static final Path FILES = Scratch.directory();
    private static final Endpoint CATALOG = Postgres.shared().freshDatabase();
    private static final Gateway GATEWAY = Gateway.start("""
            users: {u: {password: p, tenants: {lake: owner, loose: owner, old: owner}}}
            tenants:
              lake: {files: [{path: "%s", writable: true}]}
              loose: {lake: {foreign_keys: declare}}
              old: {catalog: %s}
            """.formatted(FILES, CATALOG.catalogYaml()));

    private static final String TABLES = """
            CREATE TABLE p (id int PRIMARY KEY, name text); INSERT INTO p VALUES (1), (2), (3);
            CREATE TABLE c (id int PRIMARY KEY, p int REFERENCES p); INSERT INTO c VALUES (1, 1);
            CREATE TABLE follows (p int REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE); INSERT INTO follows VALUES (2);
            CREATE TABLE tree (id int PRIMARY KEY, up int REFERENCES tree); INSERT INTO tree VALUES (1, NULL), (2, 1);
            CREATE TABLE seats (id int, seat int UNIQUE DEFERRABLE); INSERT INTO seats VALUES (1, 1), (2, 2)""";

    private final Endpoint lake = GATEWAY.endpoint("lake", "u", "p").freshSchema();

    @AfterAll
    static void stop() {
        GATEWAY.close();
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = ForeignKeysIT.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /** Each begins with a comment, which is its name. */
    static Stream<Named<List<String>>> scripts() throws IOException {
        return Stream.of(resource("/foreign-keys.sql").split("(?m)^-- "))
                .skip(1)
                .map(script -> script.lines().toList())
                .map(lines -> Named.of(lines.getFirst(), lines.subList(1, lines.size())));
    }

    @ParameterizedTest
    @MethodSource("scripts")
    void answersAndErrorsArePostgres(List<String> script) {
        try (WireClient ours = lake.wire();
                WireClient theirs = Postgres.shared().freshSchema().wire()) {
            for (String line : script) {
                String[] parts = line.split(" -- fails: ");
                Reply expected = theirs.query(parts[0]);
                assertThat(state(expected)).as(line).isEqualTo(parts.length == 1 ? "" : parts[1]);
                assertThat(worded(ours.query(parts[0]))).as(line).isEqualTo(worded(expected));
            }
        }
    }

    private static String state(Reply reply) {
        return reply.all(Backend.ErrorResponse.class).stream()
                .map(Backend.ErrorResponse::sqlState)
                .collect(Collectors.joining());
    }

    /** Without notices, and with an error's message and detail. A violation also has its table and constraint. */
    private static List<String> worded(Reply reply) {
        List<String> lines = new ArrayList<>(reply.transcript());
        // PostgreSQL describes a statement's rows, and binds a batch's, before it fails.
        lines.removeIf(line -> line.matches("(NoticeResponse|RowDescription|BIND_COMPLETE).*"));
        for (Backend.ErrorResponse error : reply.all(Backend.ErrorResponse.class)) {
            String fields = error.sqlState().startsWith("23") ? "MDtn" : "MD";
            fields.chars().forEach(field -> lines.add(error.fields().get((char) field)));
        }
        return lines;
    }

    private void agree(Function<WireClient, Reply> write) {
        assertThat(outcome(lake, write)).isEqualTo(outcome(Postgres.shared().freshSchema(), write));
    }

    private static List<String> outcome(Endpoint server, Function<WireClient, Reply> write) {
        server.execute(TABLES);
        try (WireClient client = server.wire()) {
            List<String> outcome = worded(write.apply(client));
            for (String table : List.of("p", "c", "follows", "tree", "seats")) {
                outcome.addAll(client.query("TABLE " + table + " ORDER BY 1").lines());
            }
            return outcome;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INSERT INTO c VALUES ($1, $2)            | 2 1; 3 2; 4 3
            INSERT INTO c VALUES ($1, $2)            | 2 1; 3 9; 4 8
            INSERT INTO c VALUES ($1, $2)            | 2 9
            INSERT INTO tree VALUES ($1, $2)         | 3 2; 4 3; 5 5
            INSERT INTO tree VALUES ($1, $2)         | 3 2; 4 5; 5 1
            UPDATE c SET p = $2 WHERE id = $1        | 1 2; 1 9; 1 3
            UPDATE p SET id = $2 WHERE id = $1       | 2 7; 3 2; 7 8
            UPDATE seats SET seat = $2 WHERE id = $1 | 1 2; 2 1
            DELETE FROM p WHERE id = $1              | 2; 3
            DELETE FROM p WHERE id = $1              | 2; 1; 3
            DELETE FROM tree WHERE id = $1           | 1; 2
            """)
    void eachStatementOfABatchIsCheckedByItself(String sql, String statements) {
        List<byte[]> messages = new ArrayList<>(List.of(parse("", sql)));
        for (String values : statements.split("; ")) {
            Collections.addAll(messages, bind("", "", values.split(" ")), execute(""));
        }
        messages.add(sync());
        agree(client -> client.exchange(messages.toArray(byte[][]::new)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            c     | 2,1;3,;4,3
            c     | 2,1;3,9;4,8
            tree  | 3,4;4,1
            tree  | 3,4;4,1;1,1
            seats | 3,3;4,1
            """)
    void copyIsCheckedAfterItsLastLine(String table, String rows) {
        byte[] data = rows.replace(';', '\n').getBytes(UTF_8);
        agree(client -> client.copyIn("COPY " + table + " FROM STDIN (FORMAT csv)", data));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INSERT INTO c VALUES (2, 3)                                            | ''
            INSERT INTO c VALUES (2, 9)                                            | 23503
            UPDATE c SET p = 9                                                     | 23503
            UPDATE p SET name = CASE WHEN true THEN 'x' END WHERE (id = 1)         | ''
            UPDATE p SET name = CASE WHEN true THEN 'x' END, "ID" = 3 - id         | 0A000
            DELETE FROM p WHERE id = 3                                             | ''
            DELETE FROM p WHERE id = 1                                             | 23503
            DELETE FROM p WHERE id = 2                                             | 0A000
            MERGE INTO p USING (SELECT 1 AS id) USING (id) WHEN MATCHED THEN DELETE | 23503
            MERGE INTO p USING (FROM p) s ON p.id + s.id = 3 WHEN MATCHED THEN UPDATE | 0A000
            DELETE FROM follows; TRUNCATE p                                                             | 23503
            """)
    void duckDbsDialectIsCheckedOrRefused(String sql, String state) {
        lake.execute(TABLES);
        try (WireClient client = lake.wire()) {
            client.query("SET lakegate.dialect = duckdb").succeeded();

            assertThat(state(client.query(sql))).isEqualTo(state);
            assertThat(client.query("SELECT sum(p) FROM (SELECT p FROM c UNION ALL FROM follows) JOIN p ON id = p")
                            .value())
                    .isEqualTo(sql.endsWith("(2, 3)") ? "6" : "3");
        }
    }

    @Test
    void filesAndRestoredRowsAreChecked() {
        Path file = FILES.resolve("orphan.parquet");
        lake.execute(TABLES, "COPY (SELECT 2 AS id, 9 AS p) TO '%s'".formatted(file));
        try (WireClient client = lake.wire()) {
            String restore = "CALL lakegate.restore_table('%s', %s)";
            String before = client.query("SELECT max(snapshot_id) FROM lakegate.snapshots")
                    .value();
            client.query("INSERT INTO p VALUES (4); UPDATE c SET p = 4; DELETE FROM p WHERE id = 1")
                    .succeeded();

            assertThat(List.of(
                            "COPY c FROM '%s'".formatted(file),
                            "CALL ducklake_add_data_files('lake', 'c', '%s', schema => '%s')"
                                    .formatted(file, lake.schema()),
                            restore.formatted("c", before),
                            restore.formatted("p", before)))
                    .allSatisfy(sql -> assertThat(state(client.query(sql))).isEqualTo("23503"));
            assertThat(client.query("TABLE c").lines()).containsExactly("1|4");
        }
    }

    @Test
    void aParentIsNotReplacedUnderItsChildren() {
        lake.execute(TABLES);
        try (WireClient client = lake.wire()) {
            assertThat(state(client.query("CREATE OR REPLACE TABLE p AS SELECT 7 AS id")))
                    .isEqualTo("2BP01");
            assertThat(state(client.query("CREATE OR REPLACE TABLE tree (id int)")))
                    .isEmpty();
        }
    }

    @Test
    void aLakeThatOnlyDeclaresThemChecksNothingAndSaysSo() {
        try (WireClient client = GATEWAY.endpoint("loose", "u", "p").wire()) {
            assertThat(client.query("CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t ON DELETE CASCADE)")
                            .all(Backend.NoticeResponse.class))
                    .singleElement()
                    .asString()
                    .contains("\"t_up_fkey\" is recorded but not enforced");
            client.query("INSERT INTO t VALUES (1, 9), (2, 1); DELETE FROM t WHERE id = 1")
                    .succeeded();

            assertThat(client.query("TABLE t").lines()).containsExactly("2|1");
            assertThat(validated(client)).isEqualTo("f");
            assertThat(state(client.query("ALTER TABLE t VALIDATE CONSTRAINT t_up_fkey")))
                    .isEqualTo("23503");
            assertThat(state(client.query("INSERT INTO t VALUES (2)"))).isEqualTo("23505");
        }
    }

    /** The resource has the tables and records as 0.1.0 wrote them. */
    @Test
    void aKeyThatWasNeverCheckedIsNotValidUntilItIsValidated() throws IOException, SQLException {
        try (WireClient client = GATEWAY.endpoint("old", "u", "p").wire()) {
            try (Connection plain = PlainDuckDb.openLake(CATALOG);
                    Statement statement = plain.createStatement()) {
                for (String sql : resource("/unchecked-foreign-key.sql").lines().toList()) {
                    statement.execute(sql);
                }
            }
            String validate = "ALTER TABLE child VALIDATE CONSTRAINT child_parent_fkey";

            assertThat(validated(client)).isEqualTo("f");
            assertThat(state(client.query("INSERT INTO child VALUES (4, 7)"))).isEqualTo("23503");
            client.query("DELETE FROM parent WHERE id = 2; UPDATE child SET id = -id")
                    .succeeded();
            assertThat(client.query("TABLE child ORDER BY 2").lines()).containsExactly("-1|1", "-3|7");
            assertThat(state(client.query(validate))).isEqualTo("23503");
            client.query("INSERT INTO parent VALUES (7); " + validate).succeeded();
            assertThat(validated(client)).isEqualTo("t");
        }
    }

    private static String validated(WireClient client) {
        return client.query("SELECT convalidated FROM pg_constraint WHERE contype = 'f'")
                .value();
    }
}
