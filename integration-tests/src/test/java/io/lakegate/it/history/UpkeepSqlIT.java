package io.lakegate.it.history;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UpkeepSqlIT {
    private static final String NEWEST =
            "SELECT author, commit_message FROM lakegate.snapshots ORDER BY snapshot_id DESC LIMIT 1";

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void eachCommitNamesItsUserAndKeepsItsMessage(Catalog catalog) {
        try (WireClient client = Lakes.writer(Lakes.fresh(catalog))) {
            String created = after(client, "CREATE TABLE t (a int)");
            assertThat(client.query(NEWEST).lines()).containsExactly("o'wen|NULL");
            assertThat(after(client, "DELETE FROM t", "CREATE TEMP TABLE u AS SELECT 1"))
                    .isEqualTo(created);
            after(
                    client,
                    "BEGIN",
                    "FROM %s.set_commit_message('olga', 'first')".formatted(catalog.tenant()),
                    "INSERT INTO t VALUES (1)",
                    "COMMIT");
            assertThat(client.query(NEWEST).lines()).containsExactly("o'wen|first");
            after(
                    client,
                    "INSERT INTO t VALUES (2); CALL ducklake_set_commit_message('%s', NULL, 'last')"
                            .formatted(catalog.tenant()));
            assertThat(client.query(NEWEST).lines()).containsExactly("o'wen|last");
        }
    }

    @Test
    void lakeCanStillRequireACommitMessage() {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            after(client, "CREATE TABLE t (a int)", "CALL on_duckdb.set_option('require_commit_message', true)");
            try {
                assertThat(client.query("INSERT INTO t VALUES (1)").error().toString())
                        .contains("Commit Information");
                after(client, "INSERT INTO t VALUES (1); CALL on_duckdb.set_commit_message('', 'why')");
                assertThat(client.query(NEWEST).lines()).containsExactly("olga|why");
            } finally {
                after(client, "CALL on_duckdb.set_option('require_commit_message', false)");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void viewsCountRowsAndFiles(Catalog catalog) throws IOException {
        Endpoint lake = Lakes.fresh(catalog);
        String mine = " WHERE schema_name = '%s' ORDER BY table_name".formatted(lake.schema());
        try (WireClient client = lake.wire();
                WireClient reader = Lakes.reader(lake)) {
            after(
                    client,
                    "CREATE TABLE t AS FROM range(100) r(a)",
                    "DELETE FROM t WHERE a < 10",
                    "CREATE TABLE u (a int)",
                    "CREATE TABLE v (a int)",
                    "CALL %s.set_option('data_inlining_row_limit', 5, table_name => 'u', schema => '%s')"
                            .formatted(catalog.tenant(), lake.schema()),
                    "INSERT INTO u VALUES (1), (2)");
            assertThat(reader.query("SELECT table_name, rows, files, delete_files, bytes > 0 FROM lakegate.tables"
                                    + mine)
                            .lines())
                    .containsExactly("t|90|1|1|t", "u|2|0|0|f", "v|0|0|0|f");
            List<String> file = reader.query(
                            "SELECT f.path, bytes, delete_file, rows, deleted_rows FROM lakegate.files f" + mine)
                    .rows()
                    .getFirst();
            assertThat(Files.size(Path.of(file.get(0)))).hasToString(file.get(1));
            assertThat(Path.of(file.get(2))).exists();
            assertThat(file).endsWith("100", "10");
            assertThat(reader.query("FROM lakegate.files ORDER BY bytes DESC LIMIT 1")
                            .rows())
                    .hasSize(1);
            assertThat(reader.query("FROM lakegate.tables ORDER BY table_id DESC LIMIT 1")
                            .rows())
                    .hasSize(1);
            assertThat(reader.query("FROM (VALUES (1), (NULL)) v(a) ORDER BY a DESC")
                            .lines())
                    .containsExactly("NULL", "1");
            assertRefused(client, "0A000", "CREATE VIEW stored AS FROM lakegate.tables");
        }
    }

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void onlyOwnersMaintainTheLake(Catalog catalog) {
        Endpoint lake = Lakes.fresh(catalog);
        String files = "SELECT files FROM lakegate.tables WHERE schema_name = '%s'".formatted(lake.schema());
        try (WireClient owner = lake.wire();
                WireClient writer = Lakes.writer(lake);
                WireClient reader = Lakes.reader(lake)) {
            String first = after(owner, "CREATE TABLE t AS SELECT 1 AS a");
            after(owner, "INSERT INTO t VALUES (2)");
            String expire = "SELECT snapshot_id FROM ducklake_expire_snapshots('%s', versions => [%s], dry_run => %%s)"
                    .formatted(catalog.tenant(), first);
            assertThat(owner.query(expire.formatted(true)).lines()).containsExactly(first);
            assertThat(owner.query("FROM t AT (VERSION => " + first + ")").lines())
                    .containsExactly("1");
            for (String call : List.of(
                    "CALL ducklake_flush_inlined_data('%s')",
                    "FROM ducklake_merge_adjacent_files('%s', 't', schema => '" + lake.schema() + "')",
                    "CALL ducklake_rewrite_data_files('%s')",
                    "CALL \"DuckLake_cleanup_old_files\"('%s', dry_run => true, cleanup_all => true)",
                    "SELECT count(*) FROM ducklake_delete_orphaned_files('%s', dry_run => true)",
                    expire.formatted(false))) {
                String sql = call.formatted(catalog.tenant());
                assertRefused(writer, "42501", sql, "CREATE VIEW sly AS " + sql);
                assertRefused(reader, "42501", sql);
                owner.extended(sql).succeeded();
            }
            assertThat(reader.query(files).lines()).containsExactly("1");
            assertRefused(reader, "22023", "FROM t AT (VERSION => " + first + ")", "SET lakegate.snapshot = " + first);
            assertRefused(owner, "25001", "BEGIN; " + expire.formatted(true));
        }
    }

    @Test
    void statementsThatWouldHarmOtherSessionsAreRefused() {
        try (WireClient owner = Lakes.fresh(Catalog.DUCKDB).wire()) {
            assertRefused(
                    owner,
                    "42501",
                    "ATTACH ':memory:' AS other",
                    "DETACH on_duckdb",
                    "EXPLAIN ANALYZE DETACH on_duckdb",
                    "EXPORT DATABASE '%s'".formatted(Lakes.OUTBOX),
                    "IMPORT DATABASE '%s'".formatted(Lakes.INBOX),
                    "PRAGMA import_database('%s')".formatted(Lakes.INBOX),
                    "COPY FROM DATABASE on_duckdb TO memory",
                    "LOAD json",
                    "FROM duckdb_secrets()",
                    "CREATE OR REPLACE TEMPORARY SECRET s (TYPE http)",
                    "DROP SECRET lakegate_catalog",
                    "EXPLAIN (ANALYZE) COPY (SELECT 1) TO '%s/x'".formatted(Lakes.INBOX),
                    "CREATE TABLE delta.x (a int)",
                    "DROP VIEW IF EXISTS \"Delta\".main.orders");
        }
    }
}
