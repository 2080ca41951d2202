package io.lakegate.it.upkeep;

import static io.lakegate.it.upkeep.UpkeepGateway.metric;
import static io.lakegate.it.upkeep.UpkeepGateway.parquetFiles;
import static io.lakegate.it.upkeep.UpkeepGateway.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PgBouncer;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Lakes that were made elsewhere and get no client, so that all that happens to them is upkeep. */
class ScheduleIT {
    private static final String OUR_INDEXES = """
            SELECT count(*) FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
            WHERE c.relnamespace = 'meta'::regnamespace AND c.relname LIKE 'lakegate%by%' AND i.indisvalid""";

    private static final Path FILES = Scratch.directory();
    private static Endpoint shared;
    private static Endpoint empty;
    private static WireClient otherGateway;
    private static Path lostFile;
    private static Gateway gateway;

    @BeforeAll
    static void start() throws IOException, SQLException {
        shared = Postgres.shared().freshDatabase();
        empty = Postgres.shared().freshDatabase();
        fill(PlainDuckDb.target(shared), "shared", ", METADATA_SCHEMA 'meta'");
        fill(FILES.resolve("broken.db").toString(), "broken", "");
        shared.execute(
                "CREATE INDEX theirs ON meta.ducklake_file_column_stats (table_id, column_id)",
                "CREATE INDEX lakegate_tag_by_snapshot ON meta.ducklake_tag (object_id, begin_snapshot, end_snapshot)",
                "UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'meta.lakegate_tag_by_snapshot'::regclass",
                "CREATE TABLE meta.lakegate_checkpoint AS SELECT 1 AS format, now() - interval '25 h' AS attempted,"
                        + " NULL::timestamptz AS succeeded, 0 AS failures, '' AS error");
        otherGateway = shared.wire();
        otherGateway
                .query("SELECT pg_advisory_lock(%d, %d)".formatted(0x4C4B4755, "meta".hashCode()))
                .succeeded();
        lostFile = parquetFiles(FILES.resolve("broken")).getFirst();
        Files.move(lostFile, FILES.resolve("kept"));
        gateway = Gateway.start(UpkeepGateway.configuration("""
                shared: {catalog: %2$s, storage: {path: %1$s/shared}}
                broken: {catalog: {path: %1$s/broken.db}, storage: {path: %1$s/broken}, lake: {checkpoint_interval: 1s}}
                unused_file: {lake: {checkpoint_interval: 1s}}
                unused_server: {catalog: %3$s, lake: {checkpoint_interval: 1s}}
                """.formatted(
                        FILES,
                        UpkeepGateway.withKeys(PgBouncer.shared().before(shared), "schema: meta, via_pgbouncer: true"),
                        empty.catalogYaml())));
    }

    private static void fill(String target, String name, String options) throws SQLException {
        try (Connection duck = PlainDuckDb.attach(
                target, "DATA_PATH '%s/%s/', DATA_INLINING_ROW_LIMIT 0%s".formatted(FILES, name, options))) {
            Jdbc.execute(duck, "CREATE TABLE t AS SELECT 1 AS i", "INSERT INTO t VALUES (2)");
        }
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void anOverdueRunHappensOnceWhenNoOtherGatewayIsAtItAndIndexesAreCompleted() {
        soon().until(() -> metric(gateway, "lakegate_checkpoints_total", "broken", "failed") > 0);
        assertThat(parquetFiles(FILES.resolve("shared"))).hasSize(2);

        otherGateway.close();

        soon().until(() -> shared.lines("SELECT succeeded IS NOT NULL FROM meta.lakegate_checkpoint")
                .equals(List.of("t")));
        assertThat(parquetFiles(FILES.resolve("shared"))).hasSize(3);
        assertThat(shared.lines("SELECT changes_made FROM meta.ducklake_snapshot_changes WHERE snapshot_id > 2"))
                .singleElement()
                .asString()
                .contains("merge");
        // Of sixteen, two have "current" in their names, and one was there under another name.
        soon().until(() -> shared.lines(OUR_INDEXES).equals(List.of("13")));
        soon().until(() -> gateway.log().contains("built 15 catalog indexes"));
        assertThat(metric(gateway, "lakegate_checkpoints_total", "shared", "succeeded"))
                .isEqualTo(1);
        assertThat(metric(gateway, "lakegate_checkpoints_total", "shared", "failed"))
                .isZero();
    }

    @Test
    void aFailureIsReportedAndRetriedAndTheRecordOutlivesTheGateway() throws IOException {
        soon().until(() -> metric(gateway, "lakegate_checkpoint_consecutive_failures", "broken") >= 2);
        assertThat(gateway.log()).contains("scheduled CHECKPOINT failed", lostFile.toString());

        Files.move(FILES.resolve("kept"), lostFile);

        soon().until(() -> metric(gateway, "lakegate_checkpoint_last_success_timestamp_seconds", "broken") > 0);
        assertThat(metric(gateway, "lakegate_checkpoint_consecutive_failures", "broken"))
                .isZero();
        assertThat(Files.readString(FILES.resolve("broken.db.upkeep"))).contains("format=1", "failures=0");
    }

    @Test
    void aRestartDoesNotSetTheClockBack() throws IOException, SQLException {
        fill(FILES.resolve("daily.db").toString(), "daily", "");
        long yesterday = Instant.now().minus(Duration.ofDays(1)).toEpochMilli();
        Files.writeString(FILES.resolve("daily.db.upkeep"), "format=1\nattempted=" + yesterday);
        try (Gateway restarted = Gateway.start(UpkeepGateway.configuration(
                "daily: {catalog: {path: %1$s/daily.db}, storage: {path: %1$s/daily}}".formatted(FILES)))) {
            soon().until(() -> metric(restarted, "lakegate_checkpoints_total", "succeeded") == 1);
            assertThat(parquetFiles(FILES.resolve("daily"))).hasSize(3);
        }
    }

    @Test
    void aLakeThatNobodyHasUsedIsNotCreated() {
        soon().until(() -> metric(gateway, "lakegate_checkpoints_total", "broken", "failed") > 0);
        assertThat(gateway.dataDirectory().resolve("tenants/unused_file")).doesNotExist();
        assertThat(empty.lines("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"))
                .containsExactly("0");
    }
}
