package io.lakegate.it.upkeep;

import static io.lakegate.it.upkeep.UpkeepGateway.parquetFiles;
import static io.lakegate.it.upkeep.UpkeepGateway.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointIT {
    private static Endpoint freshSchema(String tenant) {
        return UpkeepGateway.lake(UpkeepGateway.get(), tenant).freshSchema();
    }

    private static Path folder(Endpoint lake, String table) {
        return UpkeepGateway.dataFolder(lake.database()).resolve(lake.schema()).resolve(table);
    }

    private static String deleteAge(Endpoint lake, String age) {
        return "CALL ducklake_set_option('%s', 'delete_older_than', '%s')".formatted(lake.database(), age);
    }

    @ParameterizedTest
    @ValueSource(strings = {"on_duckdb", "on_sqlite", "on_postgres"})
    void filesOutliveTheTransactionsThatNeedThemAndNoMore(String tenant) {
        Endpoint lake = freshSchema(tenant);
        lake.execute(
                deleteAge(lake, "0 seconds"),
                "CREATE TABLE t (i int)",
                "CREATE TABLE pending (i int)",
                "INSERT INTO t VALUES (1)",
                "INSERT INTO t VALUES (2)");
        List<Path> small = parquetFiles(folder(lake, "t"));
        try (WireClient reader = lake.wire();
                WireClient writer = lake.wire();
                WireClient owner = lake.wire()) {
            reader.query("BEGIN; SELECT count(*) FROM t").succeeded();
            writer.query("BEGIN; SET LOCAL lakegate.dialect = duckdb; INSERT INTO pending VALUES (7)")
                    .succeeded();

            assertThat(owner.query("CHECKPOINT").succeeded().tags()).containsExactly("CHECKPOINT");

            assertThat(parquetFiles(folder(lake, "t"))).hasSize(3).containsAll(small);
            assertThat(reader.query("SELECT sum(i) FROM t; COMMIT").value()).isEqualTo("3");
            writer.query("COMMIT").succeeded();
            assertThat(owner.query("SELECT sum(i) FROM pending").value()).isEqualTo("7");

            owner.query("CHECKPOINT " + tenant).succeeded();

            assertThat(parquetFiles(folder(lake, "t"))).hasSize(1).doesNotContainAnyElementsOf(small);
            assertThat(owner.query("SELECT sum(i) FROM t").value()).isEqualTo("3");
            soon().until(() -> {
                owner.query("CHECKPOINT").succeeded();
                return owner.query("SELECT count(*) FROM ducklake_snapshots('%s')".formatted(tenant))
                        .value()
                        .equals("1");
            });
            owner.query(deleteAge(lake, "2 days")).succeeded();
        }
    }

    @Test
    void expiryKeepsWhatAnOpenTransactionMustCheckForConflicts() {
        Endpoint lake = freshSchema("on_duckdb");
        lake.execute("CREATE TABLE t AS SELECT range AS i FROM range(10)");
        try (WireClient late = lake.wire();
                WireClient owner = lake.wire()) {
            late.query("BEGIN ISOLATION LEVEL REPEATABLE READ; DELETE FROM t WHERE i = 1")
                    .succeeded();
            owner.query("DELETE FROM t WHERE i = 2").succeeded();
            owner.query("CREATE TABLE later (i int)").succeeded();
            Instant committed = Instant.now();
            soon().until(() -> Instant.now().isAfter(committed.plusSeconds(1)));

            owner.query("CHECKPOINT").succeeded();

            late.query("DELETE FROM t WHERE i = 3; COMMIT").succeeded();
            assertThat(owner.query("SELECT count(*) FROM t").value()).isEqualTo("7");
        }
    }

    /** The first two sessions fill one worker. Each commit of the second moves the first's snapshot. */
    @Test
    void anotherWorkerKnowsTheAgeOfAWriterWhoseSnapshotKeepsMoving() {
        Endpoint lake = freshSchema("on_postgres");
        lake.execute("CREATE TABLE t (i int)", "CREATE TABLE moving (i int)");
        try (WireClient writer = lake.wire();
                WireClient mover = lake.wire();
                WireClient owner = lake.wire()) {
            String first = Lakes.after(writer, "BEGIN; SET LOCAL lakegate.dialect = duckdb; INSERT INTO t VALUES (1)");
            Runnable move = () -> {
                mover.query("INSERT INTO moving VALUES (1)").succeeded();
                writer.query("SELECT count(*) FROM moving").succeeded();
            };
            Instant began = Instant.now();
            soon().until(() -> {
                move.run();
                return Instant.now().isAfter(began.plusSeconds(2));
            });
            move.run();
            var checkpoint = CompletableFuture.supplyAsync(() -> owner.query("CHECKPOINT"));
            soon().until(() -> {
                move.run();
                return checkpoint.isDone();
            });
            checkpoint.join().succeeded();
            assertThat(owner.query("SELECT count(*) FROM lakegate.snapshots WHERE snapshot_id = " + first)
                            .value())
                    .isEqualTo("1");
            assertThat(writer.query("COMMIT; TABLE t").lines()).containsExactly("1");
        }
    }

    @Test
    void onlyOldOrphansAreDeleted() throws IOException {
        Endpoint lake = freshSchema("on_duckdb");
        lake.execute("CREATE TABLE t AS SELECT 1 AS i");
        Path young = Files.writeString(folder(lake, "t").resolve("young.parquet"), "x");
        Path old = Files.writeString(folder(lake, "t").resolve("old.parquet"), "x");
        Files.setLastModifiedTime(old, FileTime.from(Instant.now().minus(Duration.ofDays(3))));

        lake.execute("CHECKPOINT");

        assertThat(old).doesNotExist();
        assertThat(young).exists();
        Files.delete(young);
    }

    @Test
    void aBrokenTableFailsItButTheOthersAreCompacted() throws IOException {
        Endpoint lake = freshSchema("on_duckdb");
        for (String table : List.of("broken", "sound")) {
            lake.execute(
                    "CREATE TABLE %s AS SELECT 1 AS i".formatted(table), "INSERT INTO %s VALUES (2)".formatted(table));
        }
        Path lost = parquetFiles(folder(lake, "broken")).getFirst();
        Files.delete(lost);
        try (WireClient owner = lake.wire()) {
            assertThat(owner.query("CHECKPOINT").error().toString())
                    .contains(lost.getFileName().toString());
            assertThat(owner.query("SELECT count(DISTINCT filename) FROM sound").value())
                    .isEqualTo("1");
        } finally {
            lake.execute("DROP TABLE broken");
            soon().until(() -> {
                lake.execute("CHECKPOINT");
                return lake.lines("SELECT count(*) FROM ducklake_snapshots('on_duckdb')")
                        .equals(List.of("1"));
            });
        }
    }

    @Test
    void anotherDatabaseIsRefused() {
        try (WireClient owner = freshSchema("on_duckdb").wire()) {
            assertThat(owner.query("CHECKPOINT elsewhere").error().toString()).contains("3D000", "on_duckdb");
        }
    }
}
