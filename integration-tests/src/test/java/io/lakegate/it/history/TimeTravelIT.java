package io.lakegate.it.history;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.WireClient;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TimeTravelIT {
    private static final String ONE_ROW = "CREATE TABLE t AS SELECT 1 AS a";

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void queryReadsAnOldVersionAndTheChangesSince(Catalog catalog) {
        try (WireClient client = Lakes.fresh(catalog).wire()) {
            String then = after(client, ONE_ROW);
            String now = after(client, "UPDATE t SET a = 2");
            assertThat(client.query("FROM t AT (VERSION => " + then + ")").lines())
                    .containsExactly("1");
            assertThat(client.extended("FROM t AT (VERSION => $1::bigint)", then)
                            .lines())
                    .containsExactly("1");
            assertThat(client.query("FROM t AT (TIMESTAMP => now())").lines()).containsExactly("2");
            assertThat(client.extended("FROM t AT (VERSION => $1) WHERE a = $2", then, "1")
                            .lines())
                    .containsExactly("1");
            assertThat(client.extended("FROM t AT (TIMESTAMP => now() + $1::interval)", "1 hour")
                            .lines())
                    .containsExactly("2");
            assertThat(client.extended(
                                    "SELECT change_type, a FROM table_changes('t', $1::bigint, $1::bigint) ORDER BY a",
                                    now)
                            .lines())
                    .containsExactly("update_preimage|1", "update_postimage|2");
            assertRefused(client, "22023", "FROM t AT (VERSION => 99999)", "FROM t AT (TIMESTAMP => '2001-01-01')");
            assertRefused(client, "22004", "FROM t AT (VERSION => NULL)");
        }
    }

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void pinnedSessionReadsThePastInEveryFormOfQuery(Catalog catalog) {
        Endpoint lake = Lakes.fresh(catalog);
        try (WireClient client = lake.wire()) {
            String then = after(client, ONE_ROW, "CREATE VIEW v AS FROM t", "CREATE VIEW w AS FROM v");
            after(client, "CREATE TEMP VIEW own(b) AS FROM w", "CREATE TEMP TABLE kept AS SELECT 1 AS a");
            after(client, "UPDATE t SET a = 2", "ALTER TABLE t ADD COLUMN c int");
            lake.execute("DROP VIEW w");
            client.query("SET lakegate.snapshot = " + then).succeeded();
            for (String query : List.of(
                    "TABLE t",
                    "SELECT a FROM w",
                    "SELECT own.b FROM own",
                    "FROM kept",
                    "SELECT x.z FROM ONLY t AS x(z) JOIN v ON v.a = z WHERE 'é' <> '' AND z IN (FROM t)",
                    "SELECT (SELECT max(a) FROM %s.%s.t)".formatted(catalog.tenant(), lake.schema()),
                    "SELECT %1$s.t.a FROM %1$s.t".formatted(lake.schema()),
                    "WITH t AS (FROM t), u AS (FROM t) FROM u",
                    "WITH RECURSIVE r(n) AS (FROM t UNION FROM r) FROM r",
                    "SELECT count(*) FROM (DESCRIBE t)",
                    "SELECT count(*) FROM pg_type, range(1) WHERE typname = 'int4' AND oid = 23 GROUP BY typname LIMIT 1",
                    "SELECT rows FROM lakegate.tables WHERE schema_name = '%s'".formatted(lake.schema()),
                    "CREATE TEMP TABLE c AS FROM t; FROM c",
                    "DELETE FROM c USING t WHERE c.a = t.a; INSERT INTO c (a) FROM t; FROM c",
                    "UPDATE c SET a = (SELECT a FROM t) RETURNING a",
                    "SET VARIABLE x = (FROM t); SELECT getvariable('x')")) {
                assertThat(client.query(query).lines()).as(query).containsExactly("1");
            }
            assertThat(client.query("COPY t TO STDOUT").succeeded().copied()).isEqualTo("1\n");
            assertThat(client.extended("FROM t WHERE a = $1", "1").lines()).containsExactly("1");
            assertThat(client.query("RESET lakegate.snapshot; SELECT a FROM t").lines())
                    .containsExactly("2");
        }
    }

    @Test
    void pinnedSessionRefusesWritesAndWhatItCannotPin() {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            String then = after(client, ONE_ROW, "CREATE MACRO latest() AS (SELECT max(a) FROM t)");
            after(client, "CREATE TABLE later (a int)", "SET lakegate.snapshot = " + then);
            assertRefused(
                    client,
                    "25006",
                    "INSERT INTO t VALUES (2)",
                    "WITH x AS (SELECT 1) DELETE FROM t",
                    "EXPLAIN ANALYZE UPDATE t SET a = 3",
                    "CREATE TABLE u (a int)",
                    "DROP TABLE t",
                    "COPY t FROM STDIN",
                    "CHECKPOINT",
                    "CALL on_duckdb.merge_adjacent_files()",
                    "CALL lakegate.restore_table('t', 1)");
            assertRefused(
                    client,
                    "0A000",
                    "SELECT latest()",
                    "FROM query_table('t')",
                    "FROM query('FROM t')",
                    "FROM delta.orders");
            assertRefused(client, "42P01", "FROM later");
            assertRefused(client, "42601", "SELECT FROM WHERE");
        }
    }

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void snapshotSettingIsCheckedAndFollowsTransactions(Catalog catalog) {
        Endpoint lake = Lakes.fresh(catalog);
        try (WireClient client = lake.wire()) {
            String then = after(client, ONE_ROW);
            String time = client.query("SELECT max(snapshot_time) FROM lakegate.snapshots")
                    .value();
            after(client, "BEGIN; SET lakegate.snapshot = %s; FROM t; RESET lakegate.snapshot".formatted(then));
            after(client, "INSERT INTO t VALUES (2); COMMIT", "DROP SCHEMA %s CASCADE".formatted(lake.schema()));
            assertRefused(
                    client,
                    "22023",
                    "SET lakegate.snapshot = 99999",
                    "SET lakegate.snapshot = 'soon'",
                    "SET lakegate.snapshot = '2001-01-31 12:00Z'");
            assertThat(client.query(
                                    "BEGIN; SET lakegate.snapshot = '%s'; SHOW lakegate.snapshot; FROM t; ROLLBACK; SHOW lakegate.snapshot"
                                            .formatted(time))
                            .lines())
                    .containsExactly(then, "1", "");
            try (WireClient pinned = lake.wire(Map.of("lakegate.snapshot", time))) {
                assertThat(pinned.query("RESET ALL; FROM t").lines()).containsExactly("1");
            }
            try (WireClient refused = WireClient.open(lake)) {
                assertThat(refused.login(Map.of("options", "-c lakegate.snapshot=99999"))
                                .error()
                                .sqlState())
                        .isEqualTo("22023");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void uncommittedChangesNeverPassForThePast(Catalog catalog) {
        try (WireClient client = Lakes.fresh(catalog).wire()) {
            String then = after(
                    client,
                    "CREATE TABLE t AS FROM range(3)",
                    "CREATE VIEW v AS FROM t",
                    "CREATE TABLE u AS FROM t LIMIT 0");
            String old = " AT (VERSION => " + then + ")";
            String restore = "CALL lakegate.restore_table('t', %s)".formatted(then);
            assertRefused(
                    client,
                    "25001",
                    "DELETE FROM t; INSERT INTO t FROM t" + old,
                    "DELETE FROM t; FROM v" + old,
                    "DELETE FROM t; SET lakegate.snapshot = %s; FROM t".formatted(then));
            after(client, "DELETE FROM u; INSERT INTO u FROM t" + old, "INSERT INTO t FROM t" + old);
            after(
                    client,
                    restore,
                    "DELETE FROM t WHERE range = 1; INSERT INTO t VALUES (9);" + restore + ";" + restore);
            assertThat(client.query("FROM t ORDER BY 1").lines()).containsExactly("0", "1", "2");
        }
    }

    @Test
    void preparedStatementFollowsTheSetting() throws SQLException {
        Endpoint lake = Lakes.fresh(Catalog.DUCKDB);
        try (WireClient client = lake.wire();
                var jdbc = lake.jdbc(Map.of("prepareThreshold", "1"));
                var set = jdbc.createStatement();
                var count = jdbc.prepareStatement("SELECT count(*) FROM t")) {
            String then = after(client, ONE_ROW);
            after(client, "INSERT INTO t VALUES (2)");
            List<Integer> counts = new ArrayList<>();
            for (String point : List.of("DEFAULT", then, "''")) {
                set.execute("SET lakegate.snapshot = " + point);
                try (var rows = count.executeQuery()) {
                    rows.next();
                    counts.add(rows.getInt(1));
                }
            }
            assertThat(counts).containsExactly(2, 1, 2);
        }
    }

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void restorePutsBackRowsOrADroppedTable(Catalog catalog) {
        Endpoint lake = Lakes.fresh(catalog);
        String table = "\"It's; odd\"";
        try (WireClient client = Lakes.writer(lake);
                WireClient reader = Lakes.reader(lake)) {
            String then = after(
                    client,
                    "CREATE TABLE %s (a int NOT NULL, b text DEFAULT 'it''s')".formatted(table),
                    "INSERT INTO %s VALUES (1, 'x'), (2, 'y')".formatted(table));
            String restore = "CALL lakegate.restore_table('\"It''s; odd\"', %s)".formatted(then);
            String read = "FROM " + table + " ORDER BY a";
            after(client, "DELETE FROM %s WHERE a = 1".formatted(table), "BEGIN; " + restore + "; ROLLBACK");
            assertThat(client.query(read).lines()).containsExactly("2|y");
            assertRefused(reader, "42501", restore);
            assertThat(client.extended("CALL lakegate.restore_table($1, $2)", lake.schema() + "." + table, then)
                            .succeeded()
                            .tags())
                    .containsExactly("CALL");
            assertThat(client.query(restore + ";" + read).lines()).containsExactly("1|x", "2|y");

            after(client, "ALTER TABLE %s DROP COLUMN b".formatted(table));
            assertRefused(client, "55000", restore);
            after(
                    client,
                    "DROP TABLE " + table + ";" + restore,
                    "DROP SCHEMA %s CASCADE".formatted(lake.schema()),
                    restore);
            after(client, "INSERT INTO %s (a) VALUES (3)".formatted(table));
            assertThat(client.query(read).lines()).containsExactly("1|x", "2|y", "3|it's");
            assertRefused(client, "23502", "INSERT INTO %s VALUES (NULL, '')".formatted(table));
            assertRefused(
                    client,
                    "22023",
                    "CALL lakegate.restore_table('t; DROP TABLE t', 1)",
                    "CALL lakegate.restore_table('t', 99999)");
            assertRefused(client, "42883", "CALL lakegate.restore_table('t')", "CALL lakegate.nothing()");
        }
    }
}
