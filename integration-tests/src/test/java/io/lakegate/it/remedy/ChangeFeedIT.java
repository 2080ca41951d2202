package io.lakegate.it.remedy;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.remedy.SharedLakes.call;
import static io.lakegate.it.remedy.SharedLakes.newest;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeFeedIT {
    private static final String START = "CREATE TABLE t AS SELECT i, 0 AS v FROM generate_series(1, 3) s(i)";

    /** The last statement makes the snapshot whose changes are read. */
    private record History(List<String> changes, String... statements) {}

    private static final List<History> HISTORIES = List.of(
            new History(
                    List.of("delete|2|0", "delete|3|0", "update_postimage|1|7", "update_preimage|1|0"),
                    "BEGIN; UPDATE t SET v = 7 WHERE i = 1; DELETE FROM t WHERE i > 1; COMMIT"),
            new History(
                    List.of("insert|9|0"),
                    "BEGIN; INSERT INTO t VALUES (8, 0), (9, 0); DELETE FROM t WHERE i = 8; COMMIT"),
            new History(List.of(), "DELETE FROM t WHERE i = 2", "rewrite_data_files"),
            new History(
                    List.of("update_postimage|2|7", "update_preimage|2|0"),
                    "INSERT INTO t VALUES (4, 0)",
                    "merge_adjacent_files",
                    "UPDATE t SET v = 7 WHERE i = 2"));

    private static String changesOf(String snapshot) {
        return "SELECT change_type, i, v FROM table_changes('t', %s, %1$s) WHERE snapshot_id = %1$s ORDER BY 1, 2"
                .formatted(snapshot);
    }

    private static String upkeep(String statement, String lake, String schema) {
        return statement.contains(" ")
                ? statement
                : "CALL ducklake_%s('%s', 't', schema => '%s'%s)"
                        .formatted(
                                statement,
                                lake,
                                schema,
                                statement.startsWith("rewrite") ? ", delete_threshold => 0.1" : "");
    }

    @Test
    void aPlainDuckDbReportsWhatHappenedToFiles() throws SQLException {
        for (History history : HISTORIES) {
            try (Connection duck = SharedLakes.alone(0)) {
                Jdbc.execute(duck, START);
                for (String statement : history.statements()) {
                    Jdbc.execute(duck, upkeep(statement, "lake", "main"));
                }
                assertThat(Jdbc.lines(duck, changesOf(newest(duck)))).isNotEqualTo(history.changes());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "server", "sealed"})
    void theFeedReportsWhatHappenedToRows(String tenant) {
        for (History history : HISTORIES) {
            Endpoint lake = SharedLakes.fresh(tenant);
            try (WireClient client = lake.wire()) {
                String snapshot = after(
                        client,
                        START,
                        "CALL ducklake_flush_inlined_data('%s', schema_name => '%s')".formatted(tenant, lake.schema()));
                for (String statement : history.statements()) {
                    snapshot = after(client, upkeep(statement, tenant, lake.schema()));
                }
                assertThat(client.query(changesOf(snapshot)).lines()).isEqualTo(history.changes());
            }
        }
    }

    @Test
    void updatesStayUpdatesAfterAMerge() throws SQLException {
        String[] updates = {START, "UPDATE t SET v = 1 WHERE i = 3", "UPDATE t SET v = 2 WHERE i = 1"};
        try (Connection duck = SharedLakes.alone(0)) {
            Jdbc.execute(duck, updates);
            String last = newest(duck);
            Jdbc.execute(duck, "CALL merge_adjacent_files()");
            assertThat(Jdbc.lines(duck, changesOf(last))).contains("insert|1|2");
        }
        Endpoint lake = SharedLakes.fresh("server");
        try (WireClient client = lake.wire()) {
            String last = after(client, updates);
            after(client, "INSERT INTO t VALUES (4, 0)", call(lake, "merge_adjacent_files", ""));
            assertThat(client.query(changesOf(last)).lines())
                    .containsExactly("update_postimage|1|2", "update_preimage|1|0");
        }
    }

    @Test
    void everyWayToCallTheFeedGivesTheSameRows() {
        Endpoint lake = SharedLakes.fresh("server");
        try (WireClient client = lake.wire()) {
            String at = after(client, START, HISTORIES.getFirst().statements()[0]);
            String whole = "'server', '%s', 't', %s, %2$s".formatted(lake.schema(), at);
            after(client, "CREATE VIEW feed AS SELECT i FROM table_changes('t', %s, %1$s)".formatted(at));
            for (String query : List.of(
                    "SELECT i FROM feed",
                    "SELECT table_changes.i FROM server.table_changes('t', %s, %1$s)".formatted(at),
                    "SELECT c.i FROM %s.table_changes('t', %s, %2$s) c".formatted(lake.schema(), at),
                    "CALL ducklake_table_changes(%s)".formatted(whole),
                    "SELECT i FROM ducklake_table_deletions(%s) UNION ALL SELECT i FROM ducklake_table_insertions(%1$s)"
                            .formatted(whole))) {
                assertThat(client.query(query).rows()).as(query).hasSize(4);
            }
            assertThat(client.extended("SELECT i FROM table_changes('t', $1::bigint, $1::bigint)", at)
                            .rows())
                    .hasSize(4);
        }
    }

    @Test
    void eachVersionOfAFlushedRowIsDeletedInItsOwnSnapshot() throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        String deletes =
                "SELECT count(DISTINCT snapshot_id) FROM table_changes('t', %s, %s) WHERE change_type LIKE '%%preimage'";
        try (Connection duck = SharedLakes.beside(lake)) {
            Jdbc.execute(duck, START);
            String first = newest(duck);
            Jdbc.execute(duck, "UPDATE t SET v = 1 WHERE i = 2", "UPDATE t SET v = 2 WHERE i = 2");
            lake.execute("CALL ducklake_flush_inlined_data('server', schema_name => '%s')".formatted(lake.schema()));
            String query = deletes.formatted(first, newest(duck));
            assertThat(Jdbc.lines(duck, query)).containsExactly("1");
            assertThat(lake.lines(query)).containsExactly("2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"server", "sealed"})
    void aDeleteShowsOnlyFromItsOwnSnapshotOn(String tenant) {
        Endpoint lake = SharedLakes.fresh(tenant);
        try (WireClient client = lake.wire();
                WireClient other = lake.wire()) {
            after(client, START, "DELETE FROM t WHERE i = 1", "BEGIN; DELETE FROM t WHERE i = 2");
            String between = after(other, "CREATE TABLE u (i int)");
            String own = after(client, "COMMIT");
            assertThat(client.query("SELECT sum(i) FROM t AT (VERSION => %s)".formatted(between))
                            .value())
                    .isEqualTo("5");
            assertThat(client.query(changesOf(own)).lines()).containsExactly("delete|2|0");
            after(client, call(lake, "rewrite_data_files", "delete_threshold => 0.1"));
            assertThat(client.query("SELECT i FROM t").lines()).containsExactly("3");
        }
    }

    @Test
    void aCheckpointCorrectsTheEarlyDeletesOfAPlainDuckDb() throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        try (Connection duck = SharedLakes.beside(lake);
                WireClient other = lake.wire()) {
            Jdbc.execute(
                    duck,
                    "CREATE TABLE t AS SELECT i FROM generate_series(1, 100) s(i)",
                    "DELETE FROM t WHERE i <= 20",
                    "BEGIN",
                    "DELETE FROM t WHERE i > 70");
            String past = "SELECT count(i) FROM t AT (VERSION => %s)".formatted(after(other, "CREATE TABLE u (i int)"));
            Jdbc.execute(duck, "COMMIT");
            assertThat(Jdbc.lines(duck, past)).containsExactly("50");
            after(other, "CHECKPOINT");
            assertThat(Jdbc.lines(duck, past)).containsExactly("80");
        }
    }
}
