package io.lakegate.it.upkeep;

import static io.lakegate.it.upkeep.UpkeepGateway.lake;
import static io.lakegate.it.upkeep.UpkeepGateway.metric;
import static io.lakegate.it.upkeep.UpkeepGateway.parquetFiles;
import static io.lakegate.it.upkeep.UpkeepGateway.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Azurite;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.S3Server;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class CatalogSyncIT {
    private final Path files = Scratch.directory();

    private String tenant(String name, String sync) {
        return "%s: {catalog: {path: %1$s.db, sync: {%s}}, storage: {path: %s/%1$s}}\n".formatted(name, sync, files);
    }

    private static void awaitUpload(Gateway gateway, String tenant) {
        double now = Instant.now().toEpochMilli() / 1000.0;
        soon().until(() -> metric(gateway, "lakegate_catalog_sync_uploaded_timestamp_seconds", tenant) > now);
    }

    private static String refusal(Gateway gateway, String tenant) {
        return lake(gateway, tenant).psql("SELECT 1").err();
    }

    @Test
    void oneGatewayServesAtATimeAndTheNextGetsEveryCommit() throws IOException, SQLException {
        String bucket = S3Server.shared().freshBucket();
        String container = Azurite.shared().freshContainer();
        String yaml = UpkeepGateway.configuration(tenant(
                        "on_s3",
                        "path: 's3://%s/a/lake.db', %s"
                                .formatted(bucket, S3Server.shared().yaml()))
                + tenant(
                        "on_azure",
                        "path: 'az://%s/a/', connection_string: '%s'"
                                .formatted(container, Azurite.shared().connectionString())));
        List<String> tenants = List.of("on_s3", "on_azure");
        try (Gateway first = Gateway.start(yaml)) {
            tenants.forEach(tenant -> lake(first, tenant).execute("CREATE TABLE t AS SELECT 1 AS i"));
            awaitUpload(first, "on_s3");
            Path copy = Files.copy(S3Server.shared().folder(bucket).resolve("a/lake.db"), files.resolve("copy.db"));
            try (Connection duck = PlainDuckDb.openLake(copy)) {
                assertThat(Jdbc.lines(duck, "FROM public.t")).containsExactly("1");
            }

            try (Gateway second = Gateway.start(yaml)) {
                for (String tenant : tenants) {
                    assertThat(refusal(second, tenant)).contains("another gateway", "lease", tenant);
                    lake(first, tenant).execute("INSERT INTO t VALUES (2)");
                }
                assertThat(first.stop()).isZero();

                for (String tenant : tenants) {
                    assertThat(lake(second, tenant).lines("SELECT sum(i) FROM t"))
                            .containsExactly("3");
                }
                assertThat(first.log() + second.log()).doesNotContain(S3Server.SECRET, Azurite.KEY);
            }
        }
    }

    @Test
    void aCatalogThatIsInTheStoreAlreadyIsFetchedAtStart() throws IOException {
        String bucket = S3Server.shared().freshBucket();
        // More than one of the parts in which it is moved.
        Path catalog = Files.writeString(files.resolve("theirs.db"), "catalog ".repeat(1_200_000));
        S3Server.shared().put(bucket, "r2/lake.db", catalog);
        S3Server.shared().put(bucket, "gcs/lake.db", catalog);
        String keys = S3Server.shared().yaml();
        try (Gateway gateway = Gateway.start(UpkeepGateway.configuration("""
                r2: {catalog: {path: r2.db, sync: {path: 'r2://%1$s/r2/lake.db', %2$s}}}
                gcs: {catalog: {path: gcs.db, sync: {path: 'gs://%1$s/gcs/lake.db', %2$s}}}
                lost: {catalog: {sync: {path: 's3://no-such-bucket/', %2$s}}}
                """.formatted(bucket, keys)))) {
            for (String tenant : List.of("r2", "gcs")) {
                soon().until(() -> metric(gateway, "lakegate_catalog_sync_lease_held", tenant) == 1);
                assertThat(gateway.directory().resolve(tenant + ".db")).hasSameBinaryContentAs(catalog);
            }
            assertThat(refusal(gateway, "lost")).contains("no-such-bucket").doesNotContain(S3Server.SECRET);

            Files.writeString(gateway.directory().resolve("r2.db"), Files.readString(catalog) + "more");
            awaitUpload(gateway, "r2");
            assertThat(S3Server.shared().folder(bucket).resolve("r2/lake.db"))
                    .hasSameBinaryContentAs(gateway.directory().resolve("r2.db"));
        }
    }

    @Test
    void whileUploadsFailNoFileIsDeletedACrashLosesNothingAndALostLeaseEndsService() throws IOException {
        Path plain = files.resolve("shelf/lake.db");
        try (Gateway gateway = Gateway.start(UpkeepGateway.configuration(tenant("t", "wait: false, path: " + plain)))) {
            lake(gateway, "t")
                    .execute(
                            "CALL ducklake_set_option('t', 'delete_older_than', '0 seconds')",
                            "CREATE TABLE t AS SELECT 1 AS i",
                            "INSERT INTO t VALUES (2)");
            awaitUpload(gateway, "t");
            List<Path> named = parquetFiles(files.resolve("t"));
            // A folder where the copy is to be made fails every upload.
            Path obstacle = Files.createDirectories(gateway.directory().resolve("t.db.upload/obstacle"));
            lake(gateway, "t").execute("INSERT INTO t VALUES (4)", "CHECKPOINT");
            assertThat(parquetFiles(files.resolve("t"))).containsAll(named);

            List<ProcessHandle> workers = gateway.workers();
            gateway.kill();
            soon().until(() -> workers.stream().noneMatch(ProcessHandle::isAlive));
            Files.delete(obstacle);
            gateway.start();
            assertThat(lake(gateway, "t").lines("SELECT sum(i) FROM t")).containsExactly("7");
            awaitUpload(gateway, "t");
            lake(gateway, "t").execute("CHECKPOINT");
            assertThat(parquetFiles(files.resolve("t"))).hasSize(1);

            awaitUpload(gateway, "t");
            byte[] uploaded = Files.readAllBytes(plain);
            try (WireClient session = lake(gateway, "t").wire()) {
                Files.writeString(
                        files.resolve("shelf/lake.db.lakegate/lease-000000000000009999"),
                        "format=1\nholder=usurper\nexpires="
                                + Instant.now().plusSeconds(600).toEpochMilli());
                session.query("INSERT INTO t VALUES (8)");
                soon().until(() -> session.query("SELECT 1").toString().contains("usurper"));
            }
            assertThat(refusal(gateway, "t")).contains("usurper");
            assertThat(gateway.log()).contains("lost the lease");
            gateway.stop();
            assertThat(plain).hasBinaryContent(uploaded);
        }
    }
}
