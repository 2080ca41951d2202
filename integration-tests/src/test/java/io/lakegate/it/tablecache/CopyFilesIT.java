package io.lakegate.it.tablecache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Scratch;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The files of copies: they outlast a worker, stay within their size, and nothing that befalls them changes an answer. */
class CopyFilesIT {
    private static final String TABLE =
            "CREATE TABLE %s AS SELECT i, 'secret ' || md5(i::text) AS word FROM generate_series(1, %d) i";
    private static final String SUM = "SELECT count(*), sum(i), max(word) FROM ";
    private static final Path DELTA = Scratch.directory();

    private static Gateway gateway;

    @BeforeAll
    static void start() {
        gateway = Gateway.start("""
                users: {u: {password: p, tenants: {kept: owner, small: owner, locked: owner}}}
                tenants:
                  kept: {workers: {memory_limit: 48MB}, delta: {enabled: true, path: '%s'}}
                  small: {cache: {size: 3MB}}
                  locked: {lake: {attach_options: {encrypted: true}}}
                """.formatted(DELTA));
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static Reader reader(String tenant) {
        return new Reader(gateway.endpoint(tenant, "u", "p"));
    }

    private static List<File> files(String tenant) {
        return List.of(gateway.dataDirectory()
                .resolve("table-cache")
                .resolve(tenant)
                .toFile()
                .listFiles());
    }

    private static void killWorkers() {
        List<ProcessHandle> workers = gateway.workers();
        workers.forEach(ProcessHandle::destroyForcibly);
        await().until(() -> workers.stream().noneMatch(ProcessHandle::isAlive));
    }

    /** It is saved just after it comes into use. */
    private static File awaitSaved(Reader reader, String tenant, String table) {
        await().until(() -> !reader.rows(
                        "SELECT 1 FROM lakegate.table_cache WHERE bytes > 500000 AND table_name = '" + table + "'")
                .isEmpty());
        String oid = reader.run("SELECT '" + table + "'::regclass::oid").value();
        return files(tenant).stream()
                .filter(file -> file.getName().startsWith(oid + "-"))
                .findFirst()
                .orElseThrow();
    }

    private static void damage(File file) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file, "rw")) {
            for (long at = 20_000; at < bytes.length(); at += 100_000) {
                bytes.seek(at);
                bytes.writeLong(at);
            }
        }
    }

    @Test
    void theNextWorkerTakesOverASoundCopyAndReplacesADamagedOne() throws IOException {
        File sound;
        File damaged;
        try (Reader reader = reader("kept")) {
            reader.run(TABLE.formatted("sound", 5000) + ";" + TABLE.formatted("damaged", 5000));
            reader.warm(SUM + "sound");
            reader.warm(SUM + "damaged");
            sound = awaitSaved(reader, "kept", "sound");
            damaged = awaitSaved(reader, "kept", "damaged");
            reader.run("DELETE FROM sound WHERE i <= 10");
            reader.warm(SUM + "sound");
            reader.run("INSERT INTO sound VALUES (0)");
        }
        killWorkers();
        damage(damaged);

        try (Reader reader = reader("kept")) {
            assertThat(reader.warm(SUM + "sound").getFirst()).startsWith("4991|");
            assertThat(reader.warm(SUM + "damaged").getFirst()).startsWith("5000|");
            assertThat(files("kept")).contains(sound).doesNotContain(damaged);

            reader.run("DROP TABLE sound");
            await().until(() -> !sound.exists());
        }
    }

    @Test
    void aCopyThatIsDamagedWhileInUseCostsNoAnswer() throws IOException {
        try (Reader reader = reader("kept")) {
            reader.run(TABLE.formatted("live", 20_000));
            List<String> expected = reader.fromFiles(SUM + "live");
            reader.warm(SUM + "live");
            File file = awaitSaved(reader, "kept", "live");
            damage(file);
            // Whether it spills or fails, this pushes the copy's blocks out of memory.
            reader.client.query(
                    "SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY md5(i::text)) AS n FROM generate_series(1, 600000) i) s");

            assertThat(reader.rows(SUM + "live")).isEqualTo(expected);
            await().until(() -> !file.exists());
        }
    }

    @Test
    void copiesStayWithinTheirSize() {
        try (Reader reader = reader("small")) {
            for (String table : List.of("first", "second", "third", "fourth")) {
                reader.run(TABLE.formatted(table, 20_000));
                reader.warm(SUM + table);
                awaitSaved(reader, "small", table);
                assertThat(files("small").stream().mapToLong(File::length).sum())
                        .isLessThanOrEqualTo(3 << 20);
            }
            assertThat(reader.rows("SELECT table_name FROM lakegate.table_cache"))
                    .contains("fourth")
                    .doesNotContain("first");

            // In Parquet it takes next to nothing, so that only the copying shows how large it is.
            reader.run(
                    "CREATE TABLE large AS SELECT i % 5000 AS i, repeat(md5((i % 50)::text), 300) AS word FROM generate_series(1, 60000) i");
            List<String> expected = reader.fromFiles(SUM + "large");
            await().atMost(Duration.ofSeconds(60)).pollInSameThread().until(() -> {
                assertThat(reader.rows(SUM + "large")).isEqualTo(expected);
                return gateway.log().contains("Cannot keep a local copy");
            });
            assertThat(files("small").stream().mapToLong(File::length).sum()).isLessThanOrEqualTo(3 << 20);
        }
    }

    @Test
    void anEncryptedLakesCopyIsEncrypted() throws IOException {
        try (Reader reader = reader("locked")) {
            reader.run("CREATE TABLE t AS SELECT i, 'in the clear' AS word FROM generate_series(1, 5000) i");
            reader.warm(SUM + "t");
            File file = awaitSaved(reader, "locked", "t");

            assertThat(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1))
                    .doesNotContain("in the clear", "word");
        }
    }

    @Test
    void aDeltaTablesCopyFollowsItsLog() {
        String write = """
                import os, sys, pyarrow, deltalake
                deltalake.write_deltalake(sys.argv[1], pyarrow.table({"id": [1, 2]}), mode="append")
                os._exit(0)
                """;
        Python.run(write, DELTA.resolve("events").toString());
        try (Reader reader = reader("kept")) {
            assertThat(reader.warm("SELECT sum(id) FROM delta.events")).containsExactly("3");

            Python.run(write, DELTA.resolve("events").toString());

            assertThat(reader.rows("SELECT sum(id) FROM delta.events")).containsExactly("6");
            assertThat(reader.warm("SELECT sum(id) FROM delta.events")).containsExactly("6");
        }
    }
}
