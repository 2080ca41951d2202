package io.lakegate.it.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What PostgreSQL does not have must not get round a grant or a policy. Each test has a schema of its own. */
class WaysRoundIT {
    private static final Path FILES = Scratch.directory();
    private static final Path DELTA = Scratch.directory();

    private static Gateway gateway;

    private Endpoint schema;
    private WireClient owner;
    private WireClient member;

    @BeforeAll
    static void start() {
        gateway = Gateway.start("""
                users:
                  ada: {password: p, tenants: {lake: owner}}
                  mia: {password: p, tenants: {lake: member}}
                  rex: {password: p, tenants: {lake: read}}
                  wes: {password: p, tenants: {lake: write}}
                tenants:
                  lake: {files: [{path: '%s', writable: true}], delta: {enabled: true, path: '%s'}}
                """.formatted(FILES, DELTA));
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @BeforeEach
    void connect() {
        schema = gateway.endpoint("lake", "ada", "p").freshSchema();
        owner = schema.wire();
        member = as("mia");
        run(owner, """
                GRANT USAGE ON SCHEMA %s TO mia;
                CREATE TABLE pay (id int, who text, amount int);
                INSERT INTO pay VALUES (1, 'mia', 10), (2, 'rex', 20), (3, 'wes', 30)""".formatted(schema.schema()));
    }

    /** A policy that was left would restrict the next test's readers and writers. */
    @AfterEach
    void disconnect() {
        run(owner, "DROP TABLE IF EXISTS pay CASCADE");
        owner.close();
        member.close();
    }

    private WireClient as(String user) {
        return schema.withLogin(user, "p").wire(Map.of("search_path", schema.schema()));
    }

    private static void run(WireClient client, String sql) {
        client.query(sql).succeeded();
    }

    private static void assertDenied(WireClient client, String... statements) {
        for (String sql : statements) {
            Reply reply = client.query(sql);
            assertThat(reply.all(Backend.ErrorResponse.class))
                    .as(sql)
                    .singleElement()
                    .satisfies(error ->
                            assertThat(error.sqlState()).as(sql + ": " + error).isEqualTo("42501"));
        }
    }

    private String snapshot() {
        return owner.query("SELECT max(snapshot_id) FROM lakegate.snapshots").value();
    }

    private void secureRows() {
        run(owner, """
                GRANT ALL ON pay TO mia; ALTER TABLE pay ENABLE ROW LEVEL SECURITY;
                CREATE POLICY own ON pay USING (who = current_user)""");
    }

    @Test
    void whatOnlyDuckDbReadsIsClosedToEveryRestrictedUser() {
        run(owner, """
                CREATE MACRO total() AS (SELECT sum(amount) FROM pay);
                CREATE MACRO wrapped() AS total() + 1;
                CREATE MACRO everything() AS TABLE SELECT * FROM pay;
                COPY pay TO '%s/pay.parquet'""".formatted(FILES));
        String now = snapshot();
        String[] ways = {
            "SELECT total()",
            "SELECT wrapped()",
            "SELECT * FROM everything()",
            "SELECT * FROM query('SELECT * FROM pay')",
            "SELECT * FROM query_table('pay')",
            "SELECT * FROM table_changes('pay', %1$s, %1$s)".formatted(now),
            "SELECT * FROM read_parquet('%s/pay.parquet')".formatted(FILES),
            "SUMMARIZE pay",
            "SELECT stats(amount) FROM pay",
            "SELECT filename FROM pay",
            "CREATE TEMP MACRO mine() AS (SELECT sum(amount) FROM pay)",
            "CREATE TEMP VIEW v AS SELECT * FROM query('FROM pay')",
            "SET VARIABLE x = (SELECT max(amount) FROM pay)",
            "DO $$ BEGIN PERFORM total(); END $$",
            "CALL lakegate.restore_table('pay', %s)".formatted(now),
            "SET lakegate.dialect = duckdb; SELECT * FROM pay"
        };
        try (WireClient reader = as("rex");
                WireClient writer = as("wes")) {
            run(reader, "PREPARE early AS SELECT total(); EXECUTE early");
            run(reader, "CREATE TEMP VIEW early AS SELECT * FROM query('FROM pay')");
            secureRows();
            for (WireClient client : List.of(member, reader, writer)) {
                assertDenied(client, ways);
                assertThat(client.query("SELECT count(*) FROM pay").value()).isEqualTo("1");
            }
            assertDenied(reader, "EXECUTE early", "TABLE early");
        }
        assertDenied(member, "TABLE lakegate.files", "COPY pay TO '%s/out.csv'".formatted(FILES), "CHECKPOINT");
        run(owner, "CREATE VIEW vouched AS SELECT total() AS n; GRANT SELECT ON vouched TO mia");
        assertThat(member.query("TABLE vouched").value()).isEqualTo("60");
    }

    @Test
    void aUserCannotChooseWhatTheNamesInAnothersViewMean() {
        run(owner, """
                CREATE TABLE open AS SELECT 1 AS amount; SET lakegate.dialect = duckdb;
                CREATE MACRO opened() AS (SELECT sum(amount) FROM open); CREATE VIEW bare AS SELECT amount FROM open;
                RESET lakegate.dialect; CREATE VIEW calling AS SELECT opened(); GRANT SELECT ON bare, calling TO mia""");
        assertThat(member.query("SELECT * FROM bare, calling").lines()).containsExactly("1|1");
        run(member, "CREATE TEMP VIEW open AS SELECT amount FROM pay");
        assertDenied(member, "TABLE bare", "TABLE calling");
    }

    @Test
    void aWriterCannotWriteTheRecords() {
        String record = "_lakegate.\"%s.pay\"".formatted(schema.schema());
        try (WireClient writer = as("wes")) {
            run(writer, "SET lakegate.dialect = duckdb");
            assertDenied(
                    writer,
                    "DROP VIEW " + record,
                    "CREATE OR REPLACE VIEW %s AS SELECT 1".formatted(record),
                    "ALTER VIEW lake.%s RENAME TO other".formatted(record),
                    "DROP SCHEMA _lakegate CASCADE");
            writer.query("SET search_path = _lakegate; DROP VIEW \"%s.pay\"".formatted(schema.schema()));
            writer.query("SET search_path = \"_LAKEGATE\"; DROP VIEW \"%s.pay\"".formatted(schema.schema()));
            run(writer, "RESET lakegate.dialect");
            assertDenied(writer, "GRANT SELECT ON %s.pay TO mia".formatted(schema.schema()));
        }
    }

    @Test
    void aMacroThatReadsNoTableTakesExecute() {
        run(owner, "CREATE MACRO twice(n) AS n * 2; GRANT SELECT (id) ON pay TO mia");
        assertThat(member.query("SELECT max(twice(id)) FROM pay").value()).isEqualTo("6");
        assertDenied(
                member,
                "SELECT twice(amount) FROM pay",
                "SELECT amount.twice() FROM pay",
                "PIVOT pay ON amount USING count(*)");
        run(owner, "REVOKE EXECUTE ON FUNCTION twice FROM PUBLIC");
        assertDenied(member, "SELECT twice(1)");
        run(owner, "GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA %s TO mia".formatted(schema.schema()));
        assertThat(member.query("SELECT twice(1)").value()).isEqualTo("2");
    }

    @Test
    void todaysRightsGovernThePast() {
        run(
                owner,
                "CREATE TABLE gone AS TABLE pay; CREATE VIEW shown AS SELECT id, who FROM pay; GRANT SELECT ON gone, shown TO mia");
        String then = snapshot();
        run(owner, """
                DROP TABLE gone; CREATE TABLE gone (id int); GRANT SELECT ON gone TO mia;
                CREATE OR REPLACE VIEW shown AS SELECT id, '*' AS who FROM pay;
                ALTER TABLE pay DROP amount; ALTER TABLE pay ADD amount int; ALTER TABLE pay RENAME who TO person;
                GRANT SELECT ON pay TO mia; ALTER TABLE pay ENABLE ROW LEVEL SECURITY;
                CREATE POLICY own ON pay USING (person = current_user)""");
        String at = " AT (VERSION => %s)".formatted(then);
        assertThat(member.query("SELECT p.id, who FROM pay p" + at).lines()).containsExactly("1|mia");
        assertDenied(member, "SELECT amount FROM pay" + at, "SELECT * FROM gone" + at, "SELECT * FROM shown" + at);

        run(member, "SET lakegate.snapshot = " + then);
        assertThat(member.query("SELECT id, who FROM pay").lines()).containsExactly("1|mia");
        assertDenied(member, "SELECT amount FROM pay", "TABLE gone", "TABLE shown");
        run(owner, "REVOKE SELECT ON pay FROM mia");
        assertDenied(member, "SELECT id FROM pay");
    }

    @Test
    void aRevokeReachesPreparedStatementsCachedAnswersAndOpenTransactions() throws SQLException {
        run(owner, "GRANT SELECT, INSERT ON pay TO mia");
        run(member, "BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE pay");
        try (Connection jdbc = schema.withLogin("mia", "p").jdbc(Map.of("prepareThreshold", "1"));
                PreparedStatement read =
                        jdbc.prepareStatement("SELECT sum(amount) FROM %s.pay".formatted(schema.schema()));
                PreparedStatement insert =
                        jdbc.prepareStatement("INSERT INTO %s.pay VALUES (?)".formatted(schema.schema()))) {
            insert.setInt(1, 9);
            for (int i = 0; i < 3; i++) {
                insert.execute();
                read.execute();
                read.execute();
            }
            run(owner, "REVOKE ALL ON pay FROM mia");
            for (PreparedStatement statement : List.of(read, insert)) {
                assertThatThrownBy(statement::execute).hasMessageContaining("permission denied for table pay");
            }
        }
        assertDenied(member, "TABLE pay");
    }

    @Test
    void aBatchObeysThePolicies() throws SQLException {
        secureRows();
        try (Connection jdbc = schema.withLogin("mia", "p").jdbc();
                PreparedStatement update =
                        jdbc.prepareStatement("UPDATE %s.pay SET amount = 0 WHERE id = ?".formatted(schema.schema()));
                PreparedStatement insert =
                        jdbc.prepareStatement("INSERT INTO %s.pay VALUES (9, ?)".formatted(schema.schema()))) {
            for (int id = 1; id <= 3; id++) {
                update.setInt(1, id);
                update.addBatch();
                insert.setString(1, id < 3 ? "mia" : "rex");
                insert.addBatch();
            }
            assertThat(update.executeBatch()).containsExactly(1, 0, 0);
            assertThatThrownBy(insert::executeBatch).hasMessageContaining("row-level security");
        }
        assertThat(owner.query("SELECT count(*), sum(amount) FROM pay").lines()).containsExactly("3|50");
    }

    @Test
    void aPolicySkipsFilesAndHoldsForCopiesAndCachedAnswers() {
        for (int id = 10; id < 14; id++) {
            run(owner, "INSERT INTO pay SELECT %d, 'x', 1 FROM generate_series(1, 20000)".formatted(id));
        }
        run(owner, """
                GRANT SELECT ON pay TO mia; ALTER TABLE pay ENABLE ROW LEVEL SECURITY;
                CREATE POLICY upto ON pay USING (id <= current_setting('app.id')::int)""");
        run(member, "SET lakegate.table_cache = off; SET app.id = 11");
        assertThat(member.query("EXPLAIN ANALYZE SELECT sum(amount) FROM pay WHERE id > 10")
                        .lines())
                .anyMatch(line -> line.matches("(?i).*Files Read: 1\\b.*"));

        run(
                member,
                "RESET lakegate.table_cache; SET lakegate.result_cache = off; PREPARE n AS SELECT count(*) FROM pay");
        await().pollInSameThread().pollInterval(Duration.ofMillis(1)).until(() -> {
            run(member, "EXECUTE n");
            return member.query("EXPLAIN SELECT count(*) FROM pay")
                    .lines()
                    .toString()
                    .contains("local copy");
        });
        run(member, "RESET lakegate.result_cache");
        for (String id : List.of("2", "3", "2", "3")) {
            run(member, "SET app.id = " + id);
            assertThat(member.query("EXECUTE n").value()).isEqualTo(id);
            assertThat(member.query("SELECT count(*) FROM pay").value()).isEqualTo(id);
        }
    }

    @Test
    void aDeltaTableNeedsItsGrant() {
        Python.run("""
                import os, sys, pyarrow, deltalake
                deltalake.write_deltalake(sys.argv[1], pyarrow.table({"id": [1, 2], "mail": ["a", "b"]}))
                os._exit(0)""", DELTA.resolve("events").toString());
        assertDenied(member, "SELECT id FROM delta.events", "SELECT id FROM delta.main.events");
        run(owner, "GRANT USAGE ON SCHEMA delta TO mia; GRANT SELECT (id) ON delta.events TO mia");
        assertThat(member.query("SELECT sum(id) FROM delta.events").value()).isEqualTo("3");
        assertDenied(member, "SELECT mail FROM delta.events", "SELECT mail FROM delta.main.events");
    }

    @Test
    void readersAndWritersKeepWhatTheFileGivesThem() {
        Backend.ErrorResponse error =
                owner.query("REVOKE SELECT ON pay FROM rex").error();
        assertThat(error.sqlState()).isEqualTo("0LP01");
        assertThat(error.fields().get('M')).contains("member");
        run(owner, "SET lakegate.dialect = duckdb; CREATE TABLE ownerless AS SELECT 1 AS n; RESET lakegate.dialect");
        try (WireClient writer = as("wes")) {
            run(writer, "GRANT SELECT ON ownerless TO mia; ALTER TABLE pay ADD note text");
            assertThat(member.query("TABLE ownerless").value()).isEqualTo("1");
            assertDenied(
                    writer,
                    "GRANT SELECT ON pay TO mia",
                    "ALTER TABLE pay OWNER TO wes",
                    "CREATE ROLE mine",
                    "CREATE POLICY p ON pay USING (true)");

            secureRows();
            run(owner, "CREATE VIEW ids AS SELECT id FROM pay");
            run(writer, "CREATE OR REPLACE VIEW ids AS SELECT id, amount FROM pay");
            assertThat(writer.query("TABLE ids").lines()).containsExactly("3|30");
            assertDenied(
                    writer,
                    "ALTER TABLE pay DISABLE ROW LEVEL SECURITY",
                    "ALTER TABLE pay ADD CHECK (amount > 20)",
                    "ALTER TABLE pay DROP who CASCADE");
        }
        assertDenied(owner, "ALTER USER rex PASSWORD 'other'", "DROP USER rex");
    }

    @Test
    void aDumpMayNameUnknownRolesAndARestoredTableKeepsTodaysGrants() {
        run(owner, "GRANT SELECT ON pay TO mia");
        String granted = snapshot();
        assertThat(owner.query("GRANT SELECT ON pay TO stranger").error().sqlState())
                .isEqualTo("42704");
        run(owner, """
                SET LOCAL check_function_bodies = off; ALTER TABLE pay OWNER TO stranger; REVOKE ALL ON pay FROM stranger, mia;
                ALTER DEFAULT PRIVILEGES FOR ROLE stranger GRANT SELECT ON TABLES TO mia;
                CREATE POLICY theirs ON pay TO stranger USING (true)""");
        assertDenied(member, "TABLE pay");
        run(owner, "CALL lakegate.restore_table('pay', %s)".formatted(granted));
        assertDenied(member, "TABLE pay");
    }
}
