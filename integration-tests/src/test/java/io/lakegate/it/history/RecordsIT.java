package io.lakegate.it.history;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordsIT {
    private static final String DESCRIPTION = """
            SELECT attname || ' ' || format_type(atttypid, atttypmod) || ' ' || attnotnull || attidentity::text || attgenerated::text
                   || coalesce(pg_get_expr(adbin, adrelid), '') || coalesce(col_description(attrelid, attnum), '')
            FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
            WHERE attrelid = 't'::regclass AND attnum > 0
            UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 't'::regclass
            UNION ALL SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = 't'::regclass ORDER BY 1""";

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void restoredTableHasItsRules(Catalog catalog) {
        Endpoint lake = Lakes.fresh(catalog);
        try (WireClient client = lake.wire()) {
            String then = after(
                    client,
                    "CREATE TYPE mood AS ENUM ('low', 'high'); CREATE DOMAIN small AS int CHECK (VALUE < 9)",
                    """
                    CREATE TABLE t (id serial PRIMARY KEY, code varchar(3), n int CHECK (n > 0), m mood, s small,
                        k int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (n * 2) STORED, up int REFERENCES t)""",
                    "CREATE UNIQUE INDEX ON t (lower(code)); COMMENT ON COLUMN t.n IS 'it''s n'",
                    "ALTER TABLE t SET PARTITIONED BY (n)",
                    "INSERT INTO t (code, n, m) VALUES ('a', 1, 'low'), ('b', 2, 'high')");
            List<String> described = client.query(DESCRIPTION).succeeded().lines();
            String restore = "CALL lakegate.restore_table('t', %s)".formatted(then);

            after(client, "DROP TABLE t; DROP TYPE mood; DROP DOMAIN small", restore);
            assertThat(client.query(DESCRIPTION).lines()).isEqualTo(described);
            requireRules(client, "3|3|10");
            assertThat(client.query(
                                    "SELECT path FROM lakegate.files WHERE table_name = 't' AND schema_name = current_schema()")
                            .lines())
                    .isNotEmpty()
                    .allMatch(path -> path.contains("/n="));

            after(client, "ALTER TABLE t RENAME TO former", restore);
            assertThat(client.query("INSERT INTO t (code) VALUES ('d') RETURNING id > 3 AND k > 3")
                            .value())
                    .isEqualTo("t");
            after(client, "DROP TABLE former", "DROP TABLE t; " + restore);
            assertRefused(client, "23505", "INSERT INTO t (id) VALUES (1)");

            after(client, "ALTER TYPE mood RENAME VALUE 'low' TO 'flat'");
            assertRefused(client, "55000", restore);
        }
    }

    private static void requireRules(WireClient client, String nextRow) {
        assertThat(client.query("INSERT INTO t (code, n) VALUES ('c', 5) RETURNING id, k, twice")
                        .succeeded()
                        .lines())
                .containsExactly(nextRow);
        assertRefused(client, "23505", "INSERT INTO t (id) VALUES (1)", "INSERT INTO t (code) VALUES ('A')");
        assertRefused(client, "23514", "INSERT INTO t (n) VALUES (0)", "INSERT INTO t (s) VALUES (9)");
        assertRefused(client, "22001", "INSERT INTO t (code) VALUES ('long')");
        assertRefused(client, "22P02", "INSERT INTO t (m) VALUES ('odd')");
    }

    @Test
    void tableWhoseRecordCannotBeReadIsRefusedAndKeepsIt() throws SQLException {
        Endpoint catalog = Postgres.shared().freshDatabase();
        String yaml = """
                users:
                  olga: {password: p, tenants: {t: owner}}
                  wim: {password: p, tenants: {t: write}}
                tenants:
                  t: {catalog: %s, lake: {attach_options: {encrypted: true}}}
                """.formatted(catalog.catalogYaml());
        try (Gateway gateway = Gateway.start(yaml);
                WireClient client = gateway.endpoint("t", "olga", "p").wire();
                WireClient writer = gateway.endpoint("t", "wim", "p").wire()) {
            after(client, "CREATE TABLE sound (id int PRIMARY KEY); INSERT INTO sound VALUES (1)");
            List<String> records = List.of(
                    "{\"version\":4,\"columns\":[]}",
                    "{\"version\":1,\"columns\":[}",
                    "{\"version\":1,\"columns\":[],\"constraints\":[{\"kind\":\"EXCLUSION\"}]}",
                    "none");
            for (String record : records) {
                after(client, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
                try (Connection duck = PlainDuckDb.openLake(catalog);
                        Statement sql = duck.createStatement()) {
                    sql.execute("CREATE OR REPLACE VIEW _lakegate.\"public.t\" AS SELECT '%s' AS declarations"
                            .formatted(record));
                }
                assertRefused(
                        client,
                        "55000",
                        "INSERT INTO t VALUES (1)",
                        "UPDATE t SET id = 2",
                        "SELECT * FROM t",
                        "ALTER TABLE t ADD COLUMN v varchar(3)",
                        "ALTER TABLE t ADD CHECK (id > 0)",
                        "ALTER TABLE t RENAME TO u");
                after(client, "SELECT * FROM sound", "SELECT count(*) FROM pg_constraint", "DROP TABLE t");
            }

            String keys = "SELECT data_file_encryption_key FROM ducklake_list_files('t', 'sound', schema => 'public')";
            assertThat(client.query(keys).value()).startsWith("\\x");
            assertRefused(client, "42501", "CREATE VIEW keys AS " + keys);
            String quoted = "$$" + keys + "$$";
            assertRefused(
                    writer,
                    "42501",
                    keys,
                    "FROM query(%s)".formatted(quoted),
                    "FROM query(%s || ' ')".formatted(quoted),
                    "CREATE TEMP MACRO keys() AS TABLE " + keys);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE MACRO dice() AS random(); UPDATE t SET x = dice()",
                "CREATE TEMP MACRO dice() AS random(); CREATE TEMP MACRO twice(n) AS n * dice(); UPDATE t SET x = twice(x)",
                "CREATE MACRO dice() AS random(); COMMIT; BEGIN; INSERT INTO t VALUES (3, dice())",
                "CREATE MACRO dice() AS random(); DELETE FROM t WHERE dice() < 0.5",
                "SET lakegate.dialect = duckdb; ALTER TABLE t ALTER x SET DEFAULT random(); COMMIT; BEGIN; INSERT INTO t (id) VALUES (3)",
                "SET lakegate.dialect = duckdb; ALTER TABLE t ALTER x SET DEFAULT random(); RESET lakegate.dialect; INSERT INTO t (id) VALUES (3)"
            })
    void goingBackToASavepointNeverWritesOtherValues(String write) {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            after(client, "CREATE TABLE t AS SELECT i AS id, 1::float8 AS x FROM generate_series(1, 30) i");
            client.query("BEGIN; " + write).succeeded();
            List<String> before = client.query("SELECT * FROM t ORDER BY 1, 2").lines();
            client.query("SAVEPOINT s; DELETE FROM t").succeeded();

            Reply back = client.query("ROLLBACK TO s");
            if (back.tags().isEmpty()) {
                assertThat(back.error().sqlState()).isEqualTo("40001");
            } else {
                assertThat(client.query("SELECT * FROM t ORDER BY 1, 2").lines())
                        .isEqualTo(before);
            }
        }
    }
}
