package io.lakegate.it.remedy;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static io.lakegate.it.remedy.SharedLakes.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UpkeepRacesIT {
    private static final int ROUNDS = 6;
    private static final String[] TWO_FILES = {
        "CREATE TABLE t AS SELECT i, 0 AS v FROM generate_series(1, 20) s(i)",
        "INSERT INTO t SELECT i, 0 FROM generate_series(21, 40) s(i)"
    };

    private static Connection another(Connection duck) throws SQLException {
        Connection other = duck.unwrap(DuckDBConnection.class).duplicate();
        Jdbc.execute(other, "USE lake");
        return other;
    }

    @Test
    void aPlainDuckDbLosesDeletesToAMergeAndToExpiry() throws SQLException {
        try (Connection duck = SharedLakes.alone(10);
                Connection other = another(duck)) {
            Jdbc.execute(duck, TWO_FILES);
            Jdbc.execute(duck, "BEGIN", "CALL merge_adjacent_files()");
            Jdbc.execute(other, "DELETE FROM t WHERE i = 5");
            Jdbc.execute(duck, "COMMIT");
            assertThat(Jdbc.lines(duck, "SELECT count(v) FROM t")).containsExactly("40");
        }
        try (Connection duck = SharedLakes.alone(0);
                Connection other = another(duck)) {
            Jdbc.execute(duck, TWO_FILES);
            Jdbc.execute(duck, "BEGIN", "DELETE FROM t WHERE i = 5");
            Jdbc.execute(
                    other,
                    "CALL merge_adjacent_files()",
                    "CREATE TABLE later (i int)",
                    "CALL ducklake_expire_snapshots('lake', older_than => now())");
            Jdbc.execute(duck, "COMMIT");
            assertThat(Jdbc.lines(duck, "SELECT count(v) FROM t")).containsExactly("40");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sealed", "server"})
    void onlyAWriteThatDuckDbHasFailsIfWhatItMustBeCheckedAgainstHasExpired(String tenant) {
        Endpoint lake = SharedLakes.fresh(tenant);
        lake.execute(TWO_FILES);
        lake.execute("CREATE TABLE u AS SELECT 1 AS i");
        try (WireClient staged = lake.wire();
                WireClient direct = lake.wire()) {
            staged.query("BEGIN; DELETE FROM t WHERE i = 5").succeeded();
            direct.query("BEGIN; SET lakegate.dialect = duckdb; DELETE FROM u").succeeded();
            lake.execute(
                    call(lake, "merge_adjacent_files", ""),
                    "CREATE TABLE later (i int)",
                    "CALL ducklake_expire_snapshots('%s', older_than => now())".formatted(tenant));
            assertRefused(direct, "40001", "COMMIT");
            assertThat(staged.query("COMMIT; SELECT count(v) FROM t").value()).isEqualTo("39");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "file, READ COMMITTED",
        "lite, READ COMMITTED",
        "lite, REPEATABLE READ",
        "server, REPEATABLE READ",
        "sealed, SERIALIZABLE"
    })
    void anOpenTransactionFindsItsRowsWhereverUpkeepMovesThem(String tenant, String level) {
        Endpoint lake = SharedLakes.fresh(tenant);
        lake.execute(TWO_FILES);
        lake.execute(
                "ALTER TABLE t ADD PRIMARY KEY (i)",
                "INSERT INTO t VALUES (41, 0), (42, 0)",
                "DELETE FROM t WHERE i = 38");
        try (WireClient writer = lake.wire();
                WireClient owner = lake.wire()) {
            after(writer, "BEGIN ISOLATION LEVEL " + level, "DELETE FROM t WHERE i IN (30, 42)");
            List<String> steps = List.of(
                    "CALL ducklake_flush_inlined_data('%s', schema_name => '%s')".formatted(tenant, lake.schema()),
                    call(lake, "merge_adjacent_files", ""),
                    level.equals("SERIALIZABLE")
                            ? "SELECT 1"
                            : "DELETE FROM t WHERE i = 39; INSERT INTO t VALUES (39, 0)",
                    call(lake, "rewrite_data_files", "delete_threshold => 0.01"));
            for (int step = 0; step < steps.size(); step++) {
                owner.query(steps.get(step)).succeeded();
                writer.query("UPDATE t SET v = v + 1 WHERE i IN (1, 41, %d)".formatted(21 + step))
                        .succeeded();
            }
            assertThat(writer.query("COMMIT; SELECT count(*), sum(v) FROM t").lines())
                    .containsExactly("39|12");
        }
    }

    @Test
    void aRewriteHidesNoUpdateFromARepeatableRead() {
        Endpoint lake = SharedLakes.fresh("sealed");
        lake.execute(TWO_FILES);
        try (WireClient writer = lake.wire()) {
            after(writer, "BEGIN ISOLATION LEVEL REPEATABLE READ", "TABLE t");
            lake.execute(
                    "UPDATE t SET v = v WHERE i IN (1, 2)",
                    "DELETE FROM t WHERE i = 2",
                    call(lake, "rewrite_data_files", "delete_threshold => 0.01"));
            writer.query("UPDATE t SET v = 1 WHERE i = 3").succeeded();
            assertRefused(writer, "40001", "UPDATE t SET v = 1 WHERE i = 1");
        }
    }

    @Test
    void aPlainDuckDbRenumbersTheRowsThatAMergeSorts() throws SQLException {
        try (Connection duck = SharedLakes.alone(0)) {
            Jdbc.execute(duck, TWO_FILES);
            Jdbc.execute(duck, "ALTER TABLE t SET SORTED BY (i DESC)", "CALL merge_adjacent_files()");
            assertThat(Jdbc.lines(duck, "SELECT rowid FROM t WHERE i = 1")).containsExactly("39");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"lite", "server"})
    void rowsKeepTheirIdsThroughAMergeThatSortsThem(String tenant) {
        Endpoint lake = SharedLakes.fresh(tenant);
        lake.execute(TWO_FILES);
        lake.execute("ALTER TABLE t SET SORTED BY (i DESC)");
        try (WireClient writer = lake.wire()) {
            writer.query("BEGIN; UPDATE t SET v = 1 WHERE i = 1").succeeded();
            assertThat(lake.lines(call(lake, "merge_adjacent_files", ""))).hasSize(1);
            assertThat(writer.query("COMMIT; SELECT i, rowid FROM t WHERE v = 1")
                            .lines())
                    .containsExactly("1|0");
        }
    }

    /** The second row's id is that of its place, since DuckDB updated it in the transaction that inserted it. */
    @ParameterizedTest
    @ValueSource(strings = {"SET lakegate.dialect = duckdb; DELETE FROM t WHERE i = 1", "DELETE FROM t WHERE i = 41"})
    void upkeepWaitsForATransactionWhoseChangesAreBoundToFiles(String write) {
        Endpoint lake = SharedLakes.fresh("sealed");
        lake.execute(TWO_FILES);
        lake.execute("SET lakegate.dialect = duckdb; INSERT INTO t VALUES (41, 1); UPDATE t SET v = 0 WHERE i = 41");
        String merge = call(lake, "merge_adjacent_files", "");
        try (WireClient writer = lake.wire();
                WireClient owner = lake.wire();
                WireClient watcher = lake.wire()) {
            writer.query("BEGIN; " + write).succeeded();
            owner.query("SET lock_timeout = 10").succeeded();
            assertRefused(owner, "55P03", merge, "CALL ducklake_rewrite_data_files('sealed')");
            owner.query("RESET lock_timeout").succeeded();
            owner.startWaiting(merge, watcher);
            writer.query("CREATE TABLE u (i int); COMMIT").succeeded();
            assertThat(owner.readUntilReady().succeeded().lines()).hasSize(1);
            assertThat(owner.query("SELECT count(v) FROM t").value()).isEqualTo("40");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"i = 5", "i < 15"})
    void aPlainDuckDbsDeleteGivesWayToOurMergeAndOurDelete(String rows) throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        lake.execute(TWO_FILES);
        try (Connection duck = SharedLakes.beside(lake)) {
            for (String ours : List.of(
                    call(lake, "merge_adjacent_files", ""),
                    "DELETE FROM t WHERE i = 40",
                    "DELETE FROM t WHERE i = 5")) {
                Jdbc.execute(duck, "BEGIN", "DELETE FROM t WHERE " + rows);
                lake.execute(ours);
                assertThatThrownBy(() -> Jdbc.execute(duck, "COMMIT")).hasMessageContaining("Transaction conflict");
            }
        }
        assertThat(lake.lines("SELECT changes FROM lakegate.snapshots ORDER BY snapshot_id DESC LIMIT 3"))
                .noneMatch(changes -> changes.contains("flushed"))
                .filteredOn(changes -> changes.contains("merge"))
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "lite", "server"})
    void inlinedChangesSurviveTheCheckpointsBesideThem(String tenant) {
        Endpoint lake = SharedLakes.fresh(tenant);
        lake.execute(
                "CREATE TABLE t (i int, v int)",
                "CALL ducklake_set_option('%s', 'data_inlining_row_limit', 10, schema => '%s')"
                        .formatted(tenant, lake.schema()));
        try (WireClient client = lake.wire()) {
            race(lake, sql -> !client.query(sql).succeeded().tags().isEmpty());
        }
    }

    @Test
    void soDoThoseOfAPlainDuckDb() throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        lake.execute("CREATE TABLE t (i int, v int)");
        try (Connection duck = SharedLakes.beside(lake)) {
            race(lake, sql -> {
                try {
                    Jdbc.execute(duck, sql);
                    return true;
                } catch (SQLException e) {
                    assertThat(e.getMessage()).contains("Transaction conflict");
                    return false;
                }
            });
        }
    }

    /** Each round adds two files to merge, and changes single rows for as long as a CHECKPOINT runs. */
    private static void race(Endpoint lake, Predicate<String> writer) {
        int rows = 0;
        int updates = 0;
        try (WireClient owner = lake.wire()) {
            for (int round = 0; round < ROUNDS; round++) {
                int first = round * 1000;
                IntStream.of(first, first + 500)
                        .forEach(start -> after(
                                owner,
                                "INSERT INTO t SELECT i, 0 FROM generate_series(%d, %1$d + 499) s(i)"
                                        .formatted(start)));
                rows += 1000;
                CompletableFuture<String> upkeep = CompletableFuture.supplyAsync(() -> after(owner, "CHECKPOINT"));
                for (int row = first; row < first + 12 && !upkeep.isDone(); row += 2) {
                    rows -= writer.test("DELETE FROM t WHERE i = " + row) ? 1 : 0;
                    updates += writer.test("UPDATE t SET v = v + 1 WHERE i IN (1, %d)".formatted(row + 503)) ? 2 : 0;
                }
                upkeep.join();
                assertThat(owner.query("SELECT count(v), sum(v) FROM t").lines())
                        .containsExactly(rows + "|" + updates);
            }
        }
    }
}
