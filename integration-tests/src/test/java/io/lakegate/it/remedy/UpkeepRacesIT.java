package io.lakegate.it.remedy;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static io.lakegate.it.remedy.SharedLakes.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.it.harness.Backend;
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
    void aWriteFailsIfWhatItMustBeCheckedAgainstHasExpired(String tenant) {
        Endpoint lake = SharedLakes.fresh(tenant);
        lake.execute(TWO_FILES);
        lake.execute("CREATE TABLE doomed (i int)");
        try (WireClient deleting = lake.wire();
                WireClient inserting = lake.wire()) {
            deleting.query("BEGIN; DELETE FROM t WHERE i = 5").succeeded();
            inserting.query("BEGIN; INSERT INTO doomed SELECT i FROM t").succeeded();
            lake.execute(
                    call(lake, "merge_adjacent_files", ""),
                    "DROP TABLE doomed",
                    "CREATE TABLE later (i int)",
                    "CALL ducklake_expire_snapshots('%s', older_than => now())".formatted(tenant));
            assertRefused(deleting, "40001", "COMMIT");
            assertRefused(inserting, "40001", "COMMIT");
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
    @ValueSource(strings = {"file", "server"})
    void inlinedChangesSurviveTheCheckpointsBesideThem(String tenant) {
        Endpoint lake = SharedLakes.fresh(tenant);
        lake.execute(
                "CREATE TABLE t (i int, v int)",
                "CALL ducklake_set_option('%s', 'data_inlining_row_limit', 10, schema => '%s')"
                        .formatted(tenant, lake.schema()));
        try (WireClient client = lake.wire()) {
            race(lake, sql -> succeeds(client, sql));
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

    private static boolean succeeds(WireClient client, String sql) {
        List<Backend.ErrorResponse> errors = client.query(sql).all(Backend.ErrorResponse.class);
        assertThat(errors).allMatch(error -> error.sqlState().equals("40001"));
        return errors.isEmpty();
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
