package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of declared constraints. Under DuckDB's dialect a session changes the lake as a plain DuckDB does. */
class ConstraintsIT {
    private static final String AS_DUCKDB = "SET lakegate.dialect = duckdb";

    private static List<String> constraints(Endpoint lake) {
        return lake.lines("SELECT conrelid::regclass::text, pg_get_constraintdef(oid, true) FROM pg_constraint"
                + " WHERE connamespace = current_schema::regnamespace ORDER BY 1, 2");
    }

    @ParameterizedTest
    @EnumSource
    void keysOutlastWhatDuckDbRenamesOrWidens(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.execute("CREATE TABLE t (id int PRIMARY KEY, n int CHECK (n > 0)); CREATE TABLE c (t int REFERENCES t)");

        lake.execute(
                AS_DUCKDB,
                "ALTER TABLE t ALTER id TYPE bigint",
                "ALTER TABLE t RENAME id TO k",
                "ALTER TABLE t RENAME n TO id",
                "COMMENT ON COLUMN t.k IS 'the key'",
                "ALTER TABLE t RENAME TO u");
        List<String> expected = List.of("c|FOREIGN KEY (t) REFERENCES u(k)", "u|CHECK (id > 0)", "u|PRIMARY KEY (k)");
        assertThat(constraints(lake)).isEqualTo(expected);

        lake.execute("CREATE TABLE t AS SELECT 1 AS id");
        assertThat(constraints(lake)).isEqualTo(expected);
    }

    @Test
    void tablesThatDuckDbSwapsKeepTheirOwnKeys() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE a (x int PRIMARY KEY, y int); CREATE TABLE b (x int, y int UNIQUE)");

        lake.execute(AS_DUCKDB, "ALTER TABLE a RENAME TO c", "ALTER TABLE b RENAME TO a", "ALTER TABLE c RENAME TO b");
        assertThat(constraints(lake)).containsExactly("a|UNIQUE (y)", "b|PRIMARY KEY (x)");

        lake.execute("ALTER TABLE a DROP CONSTRAINT b_y_key");
        assertThat(constraints(lake)).containsExactly("b|PRIMARY KEY (x)");
    }

    @Test
    void aKeyGoesWithTheColumnOrTableThatDuckDbDrops() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t (a int UNIQUE, b int UNIQUE, c int UNIQUE, d int REFERENCES t (a))");

        lake.execute(AS_DUCKDB, "ALTER TABLE t DROP a");
        assertThat(constraints(lake)).containsExactly("t|UNIQUE (b)", "t|UNIQUE (c)");

        lake.execute(AS_DUCKDB, "ALTER TABLE t DROP b", "ALTER TABLE t ADD b int");
        assertThat(constraints(lake)).containsExactly("t|UNIQUE (c)");

        lake.execute(AS_DUCKDB, "CREATE OR REPLACE TABLE t (c int)");
        assertThat(constraints(lake)).isEmpty();
    }

    @Test
    void oidsStayFromBeforeTheCommitUntilAfterRenames() {
        String oids = "SELECT oid, conindid FROM pg_constraint WHERE connamespace = current_schema::regnamespace";
        Endpoint lake = SharedGateway.freshSchema();
        try (WireClient client = lake.wire()) {
            client.query("BEGIN; CREATE TABLE t (id int PRIMARY KEY)").succeeded();
            List<String> uncommitted = client.query(oids).lines();
            assertThat(lake.lines(oids)).isEmpty();

            client.query("COMMIT; ALTER TABLE t RENAME TO u; ALTER INDEX t_pkey RENAME TO u_pkey")
                    .succeeded();

            assertThat(lake.lines(oids)).hasSize(1).isEqualTo(uncommitted);
        }
    }

    @Test
    void whatCouldNotBeHonouredIsRefused() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            for (String sql : List.of(
                    "CREATE TABLE t (a int, EXCLUDE (a WITH =))", "CREATE TABLE t (a int CHECK (t IS NOT NULL))")) {
                assertThat(client.query(sql).error().sqlState()).as(sql).isEqualTo("0A000");
            }
        }
    }

    @Test
    void psqlDescribesKeysAndIndexesAsInPostgres() {
        assertThat(described(SharedGateway.freshSchema()))
                .contains("Referenced by:")
                .isEqualTo(described(Postgres.shared().freshSchema()));
    }

    private static String described(Endpoint server) {
        server.execute(
                "CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t, code varchar(5) UNIQUE CHECK (code <> ''))",
                "CREATE UNIQUE INDEX i ON t (lower(code), up DESC) INCLUDE (id) WHERE up > 0");
        return server.psqlCommand("--no-align", "--command=\\d t", "--command=\\d i", "--command=\\di")
                .run()
                .out()
                .replace(server.schema(), "own")
                .replace("|" + server.user() + "|", "|owner|");
    }
}
