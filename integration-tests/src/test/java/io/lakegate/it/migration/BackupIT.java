package io.lakegate.it.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.PATH;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The tests are the stages of one incident, so that the gateway starts only twice. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BackupIT {
    private static final String INLINING = "data_inlining_row_limit: 10";
    private static final TestLake DUCKDB = TestLake.of("duckdb", "duckdb").with(INLINING);
    private static final TestLake SQLITE = TestLake.of("sqlite", "sqlite").with(INLINING);
    private static final TestLake POSTGRES = TestLake.of("server", "postgres").with(INLINING);
    private static final TestLake SYNCED = TestLake.of("synced", "duckdb").synced();
    private static final List<TestLake> LAKES = List.of(DUCKDB, SQLITE, POSTGRES, SYNCED);
    private static final Map<TestLake, Path> BACKUPS = new HashMap<>();

    private static Gateway gateway;

    @BeforeAll
    static void startGateway() {
        gateway = TestLake.gateway(LAKES).start();
    }

    @AfterAll
    static void stopGateway() {
        gateway.close();
    }

    @Order(1)
    @ParameterizedTest
    @FieldSource("LAKES")
    void backupIsTakenWhileAWriterCommits(TestLake lake) throws IOException {
        lake.on(gateway)
                .execute(
                        "CREATE TABLE odd (n int, b bytea, f float8, t text DEFAULT 'it''s')",
                        "INSERT INTO odd (n, b, f) VALUES (1, from_hex('00ff0a5c'), 'NaN'), (2, NULL, '-Infinity')",
                        "CREATE TABLE numbered (id serial, n int)",
                        "INSERT INTO numbered (n) VALUES (1), (2)",
                        "CREATE TABLE debit (n int)",
                        "CREATE TABLE credit (n int)");
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> {
                    try (WireClient client = lake.on(gateway).wire()) {
                        for (int i = 0; i < 5000 && !done.get(); i++) {
                            client.query("INSERT INTO debit VALUES (1); INSERT INTO credit VALUES (1)")
                                    .succeeded();
                        }
                    }
                },
                Thread::startVirtualThread);
        await().atMost(Duration.ofSeconds(60))
                .until(() -> !lake.on(gateway).lines("FROM debit LIMIT 1").isEmpty());

        Output backup = lake.command(gateway, "backup");
        done.set(true);
        writer.join();

        Path file = Path.of(backup.succeeded().lines().getLast());
        assertThat(backup.err()).contains("saved ", "verified");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        BACKUPS.put(lake, file);
        lake.on(gateway).execute("DROP TABLE odd", "SELECT setval('numbered_id_seq', 1, false)");
    }

    @Order(2)
    @Test
    void restoreIsRefusedWhileAnyGatewayHasTheTenantEvenWithoutAWorker() {
        gateway.workers().forEach(ProcessHandle::destroyForcibly);
        await().until(() -> gateway.workers().isEmpty());

        assertThat(restore(DUCKDB, BACKUPS.get(DUCKDB)).err()).contains("is being served");
        for (TestLake lake : List.of(SQLITE, POSTGRES)) {
            Output elsewhere = lake.command(
                    gateway,
                    "restore",
                    BACKUPS.get(lake).toString(),
                    "--data-dir",
                    Scratch.directory().toString());
            assertThat(elsewhere.exitCode()).isOne();
            assertThat(elsewhere.err()).contains("is being served");
        }
    }

    @Order(3)
    @Test
    void damagedOrForeignFileIsRefusedBeforeAnythingIsTouched() throws IOException {
        gateway.stop();
        List<String> before = SQLITE.contents();
        byte[] bytes = Files.readAllBytes(BACKUPS.get(SQLITE));
        Path cut = Files.write(Scratch.directory().resolve("cut"), Arrays.copyOf(bytes, bytes.length / 2));
        bytes[bytes.length / 2] ^= 1;
        Path flipped = Files.write(cut.resolveSibling("flipped"), bytes);
        TestLake namesake = TestLake.of("sqlite", "sqlite");

        assertThat(restore(SQLITE, cut).err()).contains("is damaged");
        assertThat(restore(SQLITE, flipped).err()).contains("is damaged");
        assertThat(namesake.command(
                                TestLake.gateway(List.of(namesake)),
                                "restore",
                                BACKUPS.get(SQLITE).toString())
                        .err())
                .contains("another lake");

        assertThat(SQLITE.contents()).isEqualTo(before);
        assertThat(SQLITE.backups(gateway)).hasSize(1);
        assertThat(namesake.folder()).isEmptyDirectory();
    }

    @Order(4)
    @Test
    void whatARestoreReplacesIsSavedAndComesBackExactly() throws IOException {
        POSTGRES.server().execute("""
                SET search_path = "Lake One";
                CREATE TABLE lakegate_sample (id serial PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY UNIQUE,
                    t varchar(7) NOT NULL DEFAULT E'a;\\n', b bytea, f float8 CHECK (f <> 0), a int[]);
                INSERT INTO lakegate_sample (b, f, a) VALUES ('\\x005c0a', 'NaN', '{1,NULL}'), (NULL, 0.1 + 0.2::float8, NULL);
                CREATE INDEX by_hand ON ducklake_column (table_id) WHERE end_snapshot IS NULL;
                GRANT SELECT ON ducklake_snapshot TO pg_monitor;
                CREATE TABLE unrelated AS SELECT 1 AS n""");
        List<String> before = POSTGRES.contents();

        assertThat(restore(POSTGRES, BACKUPS.get(POSTGRES)).succeeded().out())
                .contains("orphans", "-before-restore.zip");
        assertThat(POSTGRES.contents())
                .noneMatch(line -> line.startsWith("lakegate_sample"))
                .anyMatch(line -> line.startsWith("unrelated"));
        POSTGRES.command(
                        TestLake.gateway(List.of(POSTGRES.throughPgBouncer())),
                        "restore",
                        POSTGRES.backups(gateway).getLast().toString())
                .succeeded();

        assertThat(POSTGRES.contents()).isEqualTo(before);
        assertThat(POSTGRES.server().lines("INSERT INTO \"Lake One\".lakegate_sample DEFAULT VALUES RETURNING id, n"))
                .containsExactly("3|3");
    }

    @Order(5)
    @Test
    void restoreBringsBackOneMomentEvenOverARuinedCatalog() throws IOException {
        Files.writeString(DUCKDB.file(), "ruined");
        POSTGRES.server().execute("DROP TABLE \"Lake One\".ducklake_snapshot");

        LAKES.forEach(lake -> restore(lake, BACKUPS.get(lake)).succeeded());
        Files.delete(SYNCED.file());
        gateway.start();

        assertThat(DUCKDB.backups(gateway))
                .filteredOn(file -> file.toString().endsWith(".duckdb"))
                .singleElement(PATH)
                .hasContent("ruined");
        assertThat(LAKES).allSatisfy(lake -> {
            assertThat(lake.on(gateway).lines("FROM odd ORDER BY n"))
                    .containsExactly("1|\\x00ff0a5c|NaN|it's", "2|NULL|-Infinity|it's");
            assertThat(lake.on(gateway)
                            .lines("SELECT count(*) > 0, count(*) - (SELECT count(*) FROM credit) FROM debit"))
                    .containsExactly("t|0");
            assertThat(lake.on(gateway).lines("SELECT nextval('numbered_id_seq') > max(id) FROM numbered"))
                    .containsExactly("t");
            lake.on(gateway).execute("INSERT INTO odd (n) VALUES (3)");
        });
    }

    private static Output restore(TestLake lake, Path backup) {
        return lake.command(gateway, "restore", backup.toString());
    }
}
