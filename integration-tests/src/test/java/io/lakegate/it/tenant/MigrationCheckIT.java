package io.lakegate.it.tenant;

import static io.lakegate.it.tenant.TenantGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrationCheckIT {
    private static final Path FILES = Scratch.directory();
    private static final String LATE_ROLE = Scratch.name("late");
    private static final String LATE_PASSWORD = "hunter2 o\\k";

    private static Endpoint catalog;
    private static TenantGateway gateway;

    @BeforeAll
    static void startGateway() {
        catalog = Postgres.shared().freshDatabase();
        gateway = TenantGateway.start(
                "",
                Map.of(
                        "other", "",
                        "file",
                                "catalog: {path: '%s/lake.db'}, storage: {path: '%<s/data'}, lake: {migrate: manual}"
                                        .formatted(FILES),
                        "versioned", inSchema(catalog, "Versioned Lake") + ", lake: {migrate: manual}",
                        "blocked", inSchema(catalog, "blocked"),
                        "late", inSchema(catalog.withLogin(LATE_ROLE, LATE_PASSWORD), "late"),
                        "twin", inSchema(catalog, "twin")));
    }

    private static String inSchema(Endpoint server, String schema) {
        return ("catalog: {type: postgres, host: %s, port: %d, database: %s, user: %s, password: '%s', schema: %s},"
                        + " storage: {path: '%s'}")
                .formatted(
                        server.host(),
                        server.port(),
                        server.database(),
                        server.user(),
                        server.password().replace("'", "''"),
                        schema,
                        FILES.resolve(schema));
    }

    @AfterAll
    static void stopGateway() {
        gateway.close();
    }

    @ParameterizedTest
    @CsvSource({"0.3, older", "0.10, older", "1.0-dev1, older", "1.1-dev1, newer", "10.0, newer", "next, unknown"})
    void lakeOfAnotherVersionIsRefusedWithBothVersions(String version, String relation) {
        catalog.execute(
                "CREATE SCHEMA IF NOT EXISTS \"Versioned Lake\"",
                "DROP TABLE IF EXISTS \"Versioned Lake\".ducklake_metadata",
                "CREATE TABLE \"Versioned Lake\".ducklake_metadata AS SELECT 'version' AS key, '%s' AS value"
                        .formatted(version));

        Backend.ErrorResponse refusal = gateway.refusal("versioned");

        assertThat(refusal.sqlState()).isEqualTo("55000");
        assertThat(refusal.message()).contains(version, relation, " 1.0");
    }

    @Test
    void oldCatalogFileIsRefusedUntouchedAndServedOnceCurrent() throws SQLException {
        try (Connection lake = PlainDuckDb.attach(FILES + "/lake.db", "DATA_PATH '%s/data/'".formatted(FILES))) {
            Jdbc.execute(
                    lake,
                    "CREATE TABLE made_elsewhere AS SELECT 5 AS n",
                    "UPDATE __ducklake_metadata_lake.ducklake_metadata SET value = '0.4' WHERE key = 'version'");
        }

        assertThat(gateway.refusal("file").message()).contains("0.4, older than the 1.0");

        try (Connection file = PlainDuckDb.open(FILES + "/lake.db", new Properties())) {
            Jdbc.execute(file, "UPDATE ducklake_metadata SET value = '1.0' WHERE key = 'version' AND value = '0.4'");
        }
        assertThat(gateway.tenant("file").lines("SELECT n FROM made_elsewhere")).containsExactly("5");
    }

    @Test
    void failedCheckGivesItsCauseAndIsRetriedByTheNextClient() {
        assertThat(gateway.refusal("late").message()).contains("password authentication failed");

        catalog.execute("CREATE ROLE %s SUPERUSER LOGIN PASSWORD '%s'".formatted(LATE_ROLE, LATE_PASSWORD));

        assertThat(gateway.tenant("late").lines("SELECT current_schema()")).containsExactly("public");
        assertThat(gateway.metric("migration_checks_total", "late")).isEqualTo(2);
        assertThat(gateway.process().log()).doesNotContain("hunter2");
    }

    @Test
    void clientsShareABlockedCheckWhileOtherTenantsGoOnAndItsSuccessIsKept() throws SQLException {
        PlainDuckDb.attach(
                        PlainDuckDb.target(catalog),
                        "METADATA_SCHEMA 'blocked', DATA_PATH '%s/blocked/'".formatted(FILES))
                .close();
        List<CompletableFuture<WireClient>> clients;
        try (WireClient blocker = catalog.wire()) {
            blocker.query("BEGIN; LOCK TABLE blocked.ducklake_metadata").succeeded();
            clients = Stream.generate(() -> gateway.loginLater("blocked"))
                    .limit(8)
                    .toList();
            eventually(() -> gateway.metric("queue_length", "blocked") == 8);

            assertThat(gateway.tenant("other").lines("SELECT 1")).containsExactly("1");
            assertThat(clients).noneMatch(CompletableFuture::isDone);
        }
        clients.forEach(client -> client.join().close());

        gateway.workers("blocked").forEach(ProcessHandle::destroyForcibly);
        eventually(() -> gateway.metric("worker_crashes_total", "blocked") == 1);
        assertThat(gateway.tenant("blocked").lines("SELECT 1")).containsExactly("1");
        assertThat(gateway.metric("migration_checks_total", "blocked")).isOne();
    }

    @Test
    void lakeThatTwoFindAbsentTogetherIsCreatedOnce() {
        try (TenantGateway second = TenantGateway.start("", Map.of("twin", inSchema(catalog, "twin")));
                WireClient blocker = catalog.wire()) {
            blocker.query("BEGIN; CREATE SCHEMA twin").succeeded();
            var clients = List.of(gateway.loginLater("twin"), second.loginLater("twin"));
            String waiting = "SELECT count(*) FROM pg_stat_activity"
                    + " WHERE datname = current_database() AND wait_event_type = 'Lock'";
            eventually(() -> catalog.lines(waiting).equals(List.of("2")));
            blocker.query("ROLLBACK").succeeded();
            clients.forEach(client -> client.join().close());
        }

        assertThat(catalog.lines("SELECT schema_name FROM twin.ducklake_schema ORDER BY 1"))
                .containsExactlyInAnyOrder("_lakegate", "main", "public");
    }
}
