package io.lakegate.it.remedy;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static io.lakegate.it.remedy.SharedLakes.call;
import static io.lakegate.it.remedy.SharedLakes.newest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InliningIT {
    private static final String HUNDRED = "CREATE TABLE t AS SELECT i FROM generate_series(1, 100) s(i)";

    private static String countAt(String snapshot) {
        return "SELECT count(i) FROM t AT (VERSION => %s)".formatted(snapshot);
    }

    @Test
    void aFlushAfterARewriteLeavesThePastAlone() throws SQLException {
        String[] deletes = {HUNDRED, "DELETE FROM t WHERE i <= 30", "DELETE FROM t WHERE i = 77"};
        try (Connection duck = SharedLakes.alone(10)) {
            Jdbc.execute(duck, deletes);
            String before = newest(duck);
            Jdbc.execute(
                    duck,
                    "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.1)",
                    "CALL ducklake_flush_inlined_data('lake')");
            assertThat(Jdbc.lines(duck, countAt(before))).doesNotContain("69");
        }
        for (String flush : List.of("CHECKPOINT", "CALL ducklake_flush_inlined_data('file')")) {
            Endpoint lake = SharedLakes.fresh("file");
            try (WireClient client = lake.wire()) {
                String before = after(client, deletes);
                after(client, call(lake, "rewrite_data_files", "delete_threshold => 0.1"));
                client.extended(flush).succeeded();
                assertThat(client.query(countAt(before)).value()).isEqualTo("69");
            }
        }
    }

    @Test
    void aPlainDuckDbGoesOnInliningAfterAnAlterThatInlinesNothing() throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        lake.execute("CREATE TABLE t (i int, a int)", "CREATE TABLE other (i int)");
        try (Connection duck = SharedLakes.beside(lake)) {
            Jdbc.execute(duck, "INSERT INTO t VALUES (1, 1)");
            lake.execute("ALTER TABLE t DROP a, ADD b int; ALTER TABLE other ADD b int");
            Jdbc.execute(duck, "INSERT INTO t VALUES (2, 2)");
            lake.execute("ALTER TABLE t ADD c int");
            Jdbc.execute(duck, "INSERT INTO t VALUES (3, 3, 3)", "UPDATE t SET c = 1 WHERE i = 1");
            assertThat(lake.lines("SELECT i, coalesce(b, 0), coalesce(c, 0) FROM t ORDER BY i"))
                    .containsExactly("1|0|1", "2|2|0", "3|3|3");
        }
        assertThat(SharedLakes.CATALOG.lines("""
                SELECT DISTINCT t.table_name FROM ducklake_inlined_data_tables JOIN ducklake_table t USING (table_id)
                JOIN ducklake_schema USING (schema_id) WHERE schema_name = '%s'""".formatted(lake.schema()))).containsExactly("t");
    }

    @Test
    void aCheckpointRepairsThePastThatAPlainDuckDbHasDoubled() throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        try (Connection duck = SharedLakes.beside(lake)) {
            Jdbc.execute(duck, HUNDRED, "DELETE FROM t WHERE i <= 30");
            String first = newest(duck);
            Jdbc.execute(duck, "DELETE FROM t WHERE i = 77");
            String second = newest(duck);
            Jdbc.execute(
                    duck,
                    "CALL ducklake_rewrite_data_files('lake', 't', schema => '%s', delete_threshold => 0.1)"
                            .formatted(lake.schema()),
                    "CALL ducklake_flush_inlined_data('lake', schema_name => '%s')".formatted(lake.schema()));
            assertThat(lake.lines(countAt(second))).doesNotContain("69");
            lake.execute("CHECKPOINT");
            assertThat(lake.lines(countAt(first))).containsExactly("70");
            assertThat(lake.lines(countAt(second))).containsExactly("69");
        }
    }

    @Test
    void rowsStayInlinedIfAFlushWouldDeleteOthers() throws SQLException {
        String[] sorted = {
            "CREATE TABLE t (i int, day date)",
            "ALTER TABLE t SET SORTED BY (day)",
            "INSERT INTO t VALUES (1, '9999-01-01'), (2, '10000-01-01')",
            "DELETE FROM t WHERE i = 1"
        };
        try (Connection duck = SharedLakes.aloneOnPostgres()) {
            Jdbc.execute(duck, sorted);
            Jdbc.execute(duck, "CALL ducklake_flush_inlined_data('lake')");
            assertThat(Jdbc.lines(duck, "SELECT i FROM t")).containsExactly("1");
        }
        Endpoint lake = SharedLakes.fresh("server");
        String files = "SELECT files FROM lakegate.tables WHERE schema_name = '%s'".formatted(lake.schema());
        try (Connection duck = SharedLakes.beside(lake);
                WireClient client = lake.wire()) {
            Jdbc.execute(duck, sorted);
            assertRefused(client, "55000", "CALL ducklake_flush_inlined_data('server')");
            after(client, "CHECKPOINT");
            assertThat(client.query("SELECT i FROM t").lines()).containsExactly("2");
            assertThat(client.query(files).value()).isEqualTo("0");

            after(client, "CALL ducklake_expire_snapshots('server', older_than => now())", "CHECKPOINT");
            assertThat(client.query("SELECT i FROM t").lines()).containsExactly("2");
            assertThat(client.query(files).value()).isEqualTo("1");
        }
    }

    @Test
    void inlinedDeletesThatOurRoleMayNotReadAreAnErrorAndNotForgotten() throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        lake.execute("CREATE TABLE t AS SELECT i FROM generate_series(1, 100) i");
        try (Connection duck = SharedLakes.beside(lake);
                WireClient client = lake.wire()) {
            Jdbc.execute(duck, "DELETE FROM t WHERE i = 7");
            String table = Jdbc.lines(duck, "SELECT max(table_id) FROM __ducklake_metadata_lake.public.ducklake_table")
                    .getFirst();
            String privilege = "SELECT ON ducklake_inlined_delete_" + table;
            SharedLakes.CATALOG.execute("REVOKE %s FROM %s".formatted(privilege, SharedLakes.ROLE));
            try (Connection guest = PlainDuckDb.openLake(SharedLakes.CATALOG.withLogin(SharedLakes.ROLE, "p"))) {
                // With it, a later query of the catalog happens to fail.
                Jdbc.execute(guest, "SET disabled_optimizers = 'statistics_propagation'");
                assertThat(Jdbc.lines(guest, "SELECT count(i) FROM %s.t".formatted(lake.schema())))
                        .containsExactly("100");
                assertThat(client.query("SELECT count(i) FROM t").error().toString())
                        .contains("permission denied");
            } finally {
                SharedLakes.CATALOG.execute("GRANT %s TO %s".formatted(privilege, SharedLakes.ROLE));
            }
            assertThat(client.query("SELECT count(i) FROM t").value()).isEqualTo("99");
        }
    }

    @Test
    void aRoleFlushesTablesThatItDoesNotOwnBesideTheirReaders() throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        try (Connection duck = SharedLakes.beside(lake);
                WireClient reader = lake.wire();
                WireClient owner = lake.wire()) {
            Jdbc.execute(
                    duck,
                    "CREATE TABLE t (i int)",
                    "INSERT INTO t VALUES (1)",
                    "ALTER TABLE t ADD COLUMN j int",
                    "INSERT INTO t VALUES (2, 20)");
            reader.query("BEGIN; SELECT * FROM t").succeeded();

            after(owner, "CALL ducklake_flush_inlined_data('server')");

            String rows = "SELECT i + coalesce(j, 0) FROM t ORDER BY 1";
            assertThat(reader.query(rows + "; COMMIT").lines()).containsExactly("1", "22");
            after(owner, "CHECKPOINT");
            assertThat(owner.query(rows).lines()).containsExactly("1", "22");
            assertThat(Jdbc.lines(duck, rows)).containsExactly("1", "22");
            assertThat(owner.query("SELECT files FROM lakegate.tables WHERE schema_name = '%s'"
                                    .formatted(lake.schema()))
                            .value())
                    .isEqualTo("2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "lite"})
    void rowsThatTheirOwnTransactionDeletedAreNoMinimum(String tenant) {
        Endpoint lake = SharedLakes.fresh(tenant);
        lake.execute(
                "CREATE TABLE t (i int)", "BEGIN; INSERT INTO t VALUES (3), (8); DELETE FROM t WHERE i = 3; COMMIT");
        assertThat(lake.lines("SELECT min(i) FROM t")).containsExactly("8");
    }

    @Test
    void aTransactionDeletesOnlyTheRowsThatItMeans() throws SQLException {
        String[] mixed = {
            "CREATE TABLE t (i int)",
            "BEGIN",
            "INSERT INTO t VALUES (1)",
            "SELECT * FROM t",
            "INSERT INTO t SELECT i FROM generate_series(101, 120) s(i)",
            "UPDATE t SET i = 500 WHERE i = 101",
            "DELETE FROM t WHERE i = 1",
            "COMMIT"
        };
        try (Connection duck = SharedLakes.alone(10)) {
            Jdbc.execute(duck, mixed);
            assertThat(Jdbc.lines(duck, "SELECT count(i) FROM t")).containsExactly("19");
        }
        Endpoint lake = SharedLakes.fresh("file");
        lake.execute(mixed);
        assertThat(lake.lines("SELECT count(i) FROM t")).containsExactly("20");
    }

    @Test
    void aRewriteMindsNoColumnThatInlinedRowsLack() throws SQLException {
        String[] grown = {HUNDRED, "INSERT INTO t VALUES (0)", "ALTER TABLE t ADD j int", "DELETE FROM t WHERE i > 50"};
        try (Connection duck = SharedLakes.alone(10)) {
            Jdbc.execute(duck, grown);
            assertThatThrownBy(() ->
                            Jdbc.execute(duck, "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.1)"))
                    .hasMessageContaining("inlined-data aggregates");
        }
        Endpoint lake = SharedLakes.fresh("file");
        lake.execute(grown);
        lake.execute(call(lake, "rewrite_data_files", "delete_threshold => 0.1"));
        assertThat(lake.lines("SELECT count(i) FROM t")).containsExactly("51");
    }

    @Test
    void structsAreNotInlinedWhereTheyWouldBeGarbled() throws SQLException {
        String[] quoted = {"CREATE TABLE t (s struct(name text))", "INSERT INTO t VALUES ({'name': 'O''Neill'})"};
        try (Connection duck = SharedLakes.aloneOnPostgres()) {
            Jdbc.execute(duck, quoted);
            assertThat(Jdbc.lines(duck, "SELECT s.name FROM t")).containsExactly("ONeill");
        }
        Endpoint lake = SharedLakes.fresh("lite");
        lake.execute(quoted);
        lake.execute("CREATE TABLE u AS SELECT ARRAY['{\"k\": \"v\"}'::json] AS a");
        assertThat(lake.lines("SELECT (s).name, a[1] ->> 'k' FROM t, u")).containsExactly("O'Neill|v");
    }

    @Test
    void deletionVectorsAreRefusedOrNotWritten() throws SQLException {
        String[] deletes = {"DELETE FROM t WHERE i <= 40", "DELETE FROM t WHERE i > 75"};
        try (Connection duck = SharedLakes.alone(0)) {
            Jdbc.execute(duck, "CALL set_option('write_deletion_vectors', true)", HUNDRED, deletes[0]);
            String between = newest(duck);
            Jdbc.execute(duck, deletes[1]);
            assertThat(Jdbc.lines(duck, countAt(between))).containsExactly("100");
        }
        Path folder = Scratch.directory();
        try (Connection duck = PlainDuckDb.attach(folder + "/lake.db", "DATA_PATH '%s/data/'".formatted(folder))) {
            Jdbc.execute(
                    duck,
                    HUNDRED,
                    "CALL set_option('write_deletion_vectors', true)",
                    "CALL set_option('write_deletion_vectors', true, table_name => 't')");
        }
        try (Gateway gateway = Gateway.start("""
                        users: {u: {password: p, tenants: {old: owner}}}
                        tenants: {old: {catalog: {path: %s/lake.db}, storage: {path: %1$s/data}}}
                        """.formatted(folder));
                WireClient client = gateway.endpoint("old", "u", "p").wire()) {
            assertRefused(
                    client, "0A000", "CALL old.set_option('write_' || 'deletion_vectors', true, schema => 'main')");
            String between = after(client, deletes[0]);
            after(client, deletes[1]);
            assertThat(client.query(countAt(between)).value()).isEqualTo("60");
            assertThat(client.query(
                                    "SELECT count(*) FROM options() WHERE option_name LIKE '%vectors' AND value = 'true'")
                            .value())
                    .isEqualTo("2");
        }
    }
}
