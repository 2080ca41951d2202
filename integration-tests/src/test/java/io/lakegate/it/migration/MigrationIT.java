package io.lakegate.it.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class MigrationIT {
    /** Small files on both sides of an ALTER, later tables and a row to inline: what compaction gets wrong in ducklake#1108. */
    private static final String HISTORY = """
            CREATE TABLE t (a INT); INSERT INTO t FROM range(100); INSERT INTO t FROM range(100);
            CREATE TABLE u (a INT); INSERT INTO u FROM range(100); INSERT INTO u FROM range(100);
            ALTER TABLE t ADD COLUMN b INT; INSERT INTO t SELECT range, 1 FROM range(100);
            INSERT INTO t SELECT range, 1 FROM range(100); CREATE TABLE v AS FROM range(100);
            INSERT INTO t VALUES (1, 1)""";

    private static final String TOTALS = "SELECT count(*), sum(b), (SELECT count(*) FROM u) FROM t";

    private static final TestLake DUCKDB = TestLake.of("duckdb", "duckdb");
    private static final TestLake SQLITE = TestLake.of("sqlite", "sqlite");
    private static final TestLake POSTGRES = TestLake.of("postgres4", "postgres");
    private static final TestLake EXPIRED = TestLake.of("expired", "duckdb");
    private static final TestLake SHARED = TestLake.of("shared", "postgres").throughPgBouncer();
    private static final TestLake KILLED = TestLake.of("killed", "postgres");
    private static final TestLake MANUAL = TestLake.of("manual", "duckdb").with("migrate: manual");
    private static final TestLake NO_BACKUP = TestLake.of("no_backup", "sqlite");
    private static final TestLake MISDATED = TestLake.of("misdated", "duckdb");
    private static final TestLake OTHER = TestLake.of("other", "duckdb");
    private static final List<TestLake> OLDER = List.of(DUCKDB, SQLITE, POSTGRES, EXPIRED);
    private static final List<TestLake> FAILING =
            List.of(TestLake.of("failing_sqlite", "sqlite"), TestLake.of("failing_postgres", "postgres"));

    private static Gateway gateway;
    private static Gateway second;

    @BeforeAll
    static void makeOldLakes() throws SQLException {
        OldDuckDb.WRITES_0_2.run("", "CREATE TABLE t AS FROM range(100)", FAILING.toArray(TestLake[]::new));
        OldDuckDb.WRITES_0_3.run("", HISTORY, DUCKDB, SQLITE, POSTGRES, SHARED, KILLED, NO_BACKUP);
        OldDuckDb.WRITES_0_3.run("DATA_INLINING_ROW_LIMIT 10", HISTORY, EXPIRED, MISDATED);
        OldDuckDb.WRITES_0_4.run("AUTOMATIC_MIGRATION true", "SELECT 1", SQLITE, POSTGRES, MISDATED);
        Product.installExtensions();
        try (Connection plain = PlainDuckDb.open()) {
            Jdbc.execute(plain, MISDATED.attach("AUTOMATIC_MIGRATION true"));
        }
        OldDuckDb.WRITES_0_4.run(
                "AUTOMATIC_MIGRATION true", "CALL ducklake_expire_snapshots('lake', older_than => now())", EXPIRED);
        OldDuckDb.WRITES_0_4.run("", HISTORY, MANUAL);
        List<TestLake> lakes = new ArrayList<>(List.of(SHARED, MANUAL, OTHER, MISDATED));
        lakes.addAll(OLDER);
        lakes.addAll(FAILING);
        gateway = TestLake.gateway(lakes).start();
        second = TestLake.gateway(List.of(SHARED, KILLED, NO_BACKUP)).start();
    }

    @AfterAll
    static void stopGateways() {
        gateway.close();
        second.close();
    }

    @ParameterizedTest
    @FieldSource("OLDER")
    void firstClientGetsTheLakeBackedUpAndMigratedAndCheckpointKeepsItsRows(TestLake lake) throws IOException {
        try (WireClient client = WireClient.open(lake.on(gateway))) {
            assertThat(notice(client.login())).contains("migrating it from DuckLake 0.");
            client.query("CHECKPOINT").succeeded();
            assertThat(client.query(TOTALS).lines()).containsExactly("401|201|200");
            // Five files before. Those of different schema versions are not merged.
            assertThat(client.query("SELECT count(*) FROM ducklake_list_files('%s', 't')".formatted(lake.name()))
                            .value())
                    .isIn("1", "2", "3");
        }
        assertThat(lake.backups(gateway)).singleElement().asString().endsWith("-before-migration.zip");
        if (lake == POSTGRES) {
            assertThat(
                            lake.server()
                                    .lines(
                                            "SELECT begin_snapshot, schema_version FROM \"Lake One\".ducklake_schema_versions WHERE table_id = 1 ORDER BY 1"))
                    .containsExactly("1|1", "7|3");
        }
    }

    @Test
    void checkpointKeepsTheRowsOfALakeThatPlainDuckDbsMigrated() {
        MISDATED.on(gateway).execute("CHECKPOINT");
        assertThat(MISDATED.on(gateway).lines(TOTALS)).containsExactly("401|201|200");
    }

    @Test
    void twentyClientsOfTwoGatewaysShareOneMigrationWhileOtherTenantsGoOn() throws IOException {
        List<CompletableFuture<Reply>> clients = new ArrayList<>();
        try (WireClient _ = blockMigration(SHARED)) {
            clients.add(loginLater(SHARED.on(gateway)));
            awaitBlocked(SHARED);
            for (int i = 1; i < 20; i++) {
                clients.add(loginLater(SHARED.on(i % 2 == 0 ? gateway : second)));
            }
            for (Gateway each : List.of(gateway, second)) {
                eventually(() -> each.adminGet("/metrics").body().contains("queue_length{tenant=\"shared\"} 10"));
            }
            assertThat(OTHER.on(gateway).lines("SELECT 1")).containsExactly("1");
        }

        assertThat(clients)
                .allSatisfy(client -> assertThat(notice(client.join())).contains("migrating"));
        assertThat(SHARED.backups(gateway)).hasSize(1);
        assertThat(SHARED.backups(second)).isEmpty();
        assertThat(SHARED.on(second).lines(TOTALS)).containsExactly("401|201|200");
    }

    @ParameterizedTest
    @FieldSource("FAILING")
    void failedMigrationChangesNothingAndKeepsOneBackup(TestLake lake) throws IOException {
        List<String> before = lake.contents();

        for (int client = 0; client < 2; client++) {
            assertThat(refusal(lake.on(gateway)).message()).contains("0.2", "1.0", "Failed to migrate");
        }
        assertThat(lake.command(gateway, "migrate").exitCode()).isOne();

        assertThat(lake.contents()).isEqualTo(before);
        assertThat(lake.backups(gateway)).hasSize(1);
    }

    @Test
    void migrationKilledWithItsGatewayChangesNothingAndIsDoneAfterTheRestart() throws IOException {
        List<String> before = KILLED.contents();
        try (WireClient _ = blockMigration(KILLED)) {
            var _ = loginLater(KILLED.on(second));
            awaitBlocked(KILLED);
            List<ProcessHandle> workers = second.workers();
            second.kill();
            eventually(() ->
                    workers.stream().noneMatch(worker -> worker.info().command().isPresent()));
        }
        assertThat(KILLED.contents()).isEqualTo(before);

        second.start();

        assertThat(KILLED.on(second).lines(TOTALS)).containsExactly("401|201|200");
        assertThat(KILLED.backups(second)).hasSize(1);
    }

    @Test
    void withoutABackupThereIsNoMigration() throws IOException {
        List<String> before = NO_BACKUP.contents();
        Path backups = Files.createDirectories(second.dataDirectory().resolve("backups"));
        Path aside = Files.move(backups, backups.resolveSibling("aside"));
        Files.createFile(backups);
        try {
            assertThat(refusal(NO_BACKUP.on(second)).message()).contains("the backup failed", backups.toString());
        } finally {
            Files.delete(backups);
            Files.move(aside, backups);
        }
        assertThat(NO_BACKUP.contents()).isEqualTo(before);
        assertThat(NO_BACKUP.on(second).lines(TOTALS)).containsExactly("401|201|200");
    }

    @Test
    void manualLakeIsRefusedUntilTheCommandHasMigratedIt() throws IOException {
        byte[] before = Files.readAllBytes(MANUAL.file());
        assertThat(refusal(MANUAL.on(gateway)).message()).contains("0.4", "1.0", "lakegate migrate manual");

        assertThat(MANUAL.command(gateway, "migrate", "--dry-run").succeeded().out())
                .contains("0.4", "1.0");
        assertThat(MANUAL.file()).hasBinaryContent(before);
        assertThat(MANUAL.backups(gateway)).isEmpty();

        Output migrated = MANUAL.command(gateway, "migrate").succeeded();
        assertThat(MANUAL.backups(gateway))
                .containsExactly(Path.of(migrated.lines().getLast()));
        assertThat(MANUAL.on(gateway).lines(TOTALS)).containsExactly("401|201|200");
    }

    /** A reader's lock lets the backup through, and stops the migration at an ALTER TABLE after its first changes. */
    private static WireClient blockMigration(TestLake lake) {
        WireClient blocker = lake.server().wire();
        blocker.query("BEGIN; LOCK \"Lake One\".ducklake_delete_file IN ACCESS SHARE MODE")
                .succeeded();
        return blocker;
    }

    private static void awaitBlocked(TestLake lake) {
        String waiting =
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        eventually(() -> !lake.server().lines(waiting).isEmpty());
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(60)).until(condition);
    }

    private static CompletableFuture<Reply> loginLater(Endpoint tenant) {
        return CompletableFuture.supplyAsync(() -> login(tenant), Thread::startVirtualThread);
    }

    private static Backend.ErrorResponse refusal(Endpoint tenant) {
        return login(tenant).error();
    }

    private static String notice(Reply login) {
        return login.succeeded().first(Backend.NoticeResponse.class).fields().get('M');
    }

    private static Reply login(Endpoint tenant) {
        try (WireClient client = WireClient.open(tenant)) {
            return client.login();
        }
    }
}
