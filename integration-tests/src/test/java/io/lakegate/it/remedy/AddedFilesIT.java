package io.lakegate.it.remedy;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static io.lakegate.it.remedy.SharedLakes.call;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class AddedFilesIT {
    private static final String ROWS = "SELECT i::int AS i FROM range(20) r(i)";
    private static final String BUCKETS = "CREATE TABLE t (i int); ALTER TABLE t SET PARTITIONED BY (bucket(4, i))";

    private static Path file(String folder, String query) throws IOException, SQLException {
        Path file = Files.createDirectories(
                        Files.createTempDirectory(SharedLakes.FILES, "").resolve(folder))
                .resolve("rows.parquet");
        try (Connection duck = PlainDuckDb.open()) {
            Jdbc.execute(duck, "LOAD ducklake", "COPY (%s) TO '%s'".formatted(query, file));
        }
        return file;
    }

    private static String add(Endpoint lake, Path file) {
        return call(lake, "add_data_files", "'" + file + "'");
    }

    private static String addPlainly(Path file) {
        return "CALL ducklake_add_data_files('lake', 't', '%s')".formatted(file);
    }

    @Test
    void aPlainDuckDbErasesAddedFilesAndMissesTheirRows() throws IOException, SQLException {
        try (Connection duck = SharedLakes.alone(0)) {
            for (String statement : List.of("DELETE FROM t", "DROP TABLE t")) {
                Path file = file("", ROWS);
                Jdbc.execute(duck, "BEGIN", "CREATE TABLE t (i int)", addPlainly(file), statement, "ROLLBACK");
                assertThat(file).doesNotExist();
            }
            Jdbc.execute(duck, BUCKETS, addPlainly(file("bucket=2", ROWS)));
            assertThat(Jdbc.lines(duck, "SELECT count(i) FROM t WHERE i = 3")).containsExactly("0");
        }
    }

    @Test
    void anAddedFileOutlivesWhateverItsTransactionDoes() throws IOException, SQLException {
        Endpoint lake = SharedLakes.fresh("file");
        Path file = file("", ROWS);
        String begin = "BEGIN; CREATE TABLE t (i int); " + add(lake, file);
        try (WireClient client = lake.wire()) {
            for (String statement : List.of("DELETE FROM t", "TRUNCATE t", "UPDATE t SET i = i + 100")) {
                after(client, begin, statement);
                assertThat(client.query("SELECT count(*) FROM t WHERE i < 100; ROLLBACK")
                                .value())
                        .isEqualTo("0");
                assertThat(file).exists();
            }
            for (String statement : List.of(
                    "DROP TABLE t",
                    "ALTER TABLE t RENAME TO u; DROP TABLE u",
                    "ALTER TABLE t ALTER i TYPE text",
                    "CREATE OR REPLACE TABLE t (j int)",
                    "DROP SCHEMA %s CASCADE".formatted(lake.schema()))) {
                assertRefused(client, "55006", begin + "; " + statement);
                after(client, "ROLLBACK");
                assertThat(file).exists();
            }
            after(client, "CREATE TABLE old (i int)", begin, "SAVEPOINT s; DELETE FROM t; ROLLBACK TO s");
            after(client, "DROP TABLE old; DELETE FROM t WHERE i < 5; COMMIT");
            assertThat(client.query("SELECT count(*), min(i) FROM t").lines()).containsExactly("15|5");
        }
    }

    @Test
    void aFileIsAddedOnlyToTheBucketOfItsRows() throws IOException, SQLException {
        Endpoint lake = SharedLakes.fresh("file");
        try (WireClient client = lake.wire()) {
            after(client, BUCKETS);
            assertRefused(client, "23514", add(lake, file("bucket=9", ROWS)), add(lake, file("bucket=2", ROWS)));
            for (int bucket = 0; bucket < 4; bucket++) {
                String own = "FROM (%s) WHERE (murmur3_32(i) & 2147483647) %% 4 = %d".formatted(ROWS, bucket);
                after(client, add(lake, file("bucket=" + bucket, own)));
            }
            assertThat(client.query("SELECT count(*) FROM t WHERE i IN (3, 11)").value())
                    .isEqualTo("2");
        }
    }

    @Test
    void aFileMustHaveTheScaleOfItsColumnsAndNoForbiddenNull() throws IOException, SQLException {
        String table = "CREATE TABLE t (x numeric(9, 2) NOT NULL)";
        Path coarse = file("", "SELECT 7::decimal(4, 0) AS x");
        Path empty = file("", "SELECT NULL::decimal(9, 2) AS x");
        String count = "SELECT count(*) FROM t WHERE x > 6.8";
        try (Connection duck = SharedLakes.alone(0)) {
            Jdbc.execute(duck, table, addPlainly(coarse), addPlainly(empty));
            assertThat(Jdbc.lines(duck, count)).containsExactly("0");
        }
        Endpoint lake = SharedLakes.fresh("file");
        try (WireClient client = lake.wire()) {
            after(client, table, add(lake, file("", "SELECT 7::decimal(4, 2) AS x")));
            assertRefused(client, "42804", add(lake, coarse));
            assertRefused(client, "23502", add(lake, empty));
            assertThat(client.query(count).value()).isEqualTo("1");
        }
    }

    @Test
    void aFileStaysWhileAnyTableHasIt() throws IOException, SQLException {
        Endpoint lake = SharedLakes.fresh("file");
        Path file = file("", ROWS);
        try (WireClient client = lake.wire()) {
            after(client, "CREATE TABLE t (i int)", add(lake, file));
            assertRefused(client, "42710", add(lake, file));
            assertRefused(client, "42501", add(lake, file.resolveSibling("./rows.parquet")));
            after(
                    client,
                    "DROP TABLE t",
                    "CREATE TABLE t (i int)",
                    add(lake, file),
                    "CALL ducklake_expire_snapshots('file', older_than => now())",
                    "CALL ducklake_cleanup_old_files('file', cleanup_all => true)");
            assertThat(client.query("SELECT sum(i) FROM t").value()).isEqualTo("190");
        }
    }
}
