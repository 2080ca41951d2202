package io.lakegate.it.upkeep;

import static io.lakegate.it.upkeep.UpkeepGateway.lake;
import static io.lakegate.it.upkeep.UpkeepGateway.parquetFiles;
import static io.lakegate.it.upkeep.UpkeepGateway.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Azurite;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.S3Server;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Two gateways, whose tenants of one name have the same data path and each a catalog of their own. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OwnershipIT {
    private static final Path FILES = Scratch.directory();
    private static final String BUCKET = S3Server.shared().freshBucket();
    private static final List<String> STORES = List.of("disk", "s3", "azure");
    private static final String DELETE_AT_ONCE = "CALL ducklake_set_option('%s', 'delete_older_than', '0 seconds')";
    private static final String ORPHANS = "CALL ducklake_delete_orphaned_files('%s', cleanup_all => true)";
    private static final String REPLACED = "CALL ducklake_cleanup_old_files('%s', cleanup_all => true)";
    private static final int RACES = Integer.getInteger("lakegate.test.races", 2);

    private static Gateway first;
    private static Gateway second;

    @BeforeAll
    static void start() {
        String container = Azurite.shared().freshContainer();
        first = Gateway.start(configuration(container, "outer"));
        second = Gateway.start(configuration(container, "outer/sales/inner"));
    }

    private static String configuration(String container, String nested) {
        StringBuilder tenants = new StringBuilder("""
                disk: {storage: {path: %1$s/disk}}
                wildcard: {storage: {path: "%1$s/sales [old]"}}
                s3: {catalog: %2$s, storage: {path: "s3://%3$s/lake/", %4$s}}
                azure: {catalog: {type: sqlite}, storage: {path: "az://%5$s/lake/", connection_string: "%6$s"}}
                unmarked: {storage: {path: %1$s/unmarked}}
                nested_on_disk: {storage: {path: %1$s/%7$s}}
                nested_on_s3: {storage: {path: "s3://%3$s/%7$s/", %4$s}}
                alone: {}
                looked_at: {catalog: {type: sqlite}, lake: {attach_options: {READ_ONLY: true}}}
                """.formatted(
                        FILES,
                        Postgres.shared().freshDatabase().catalogYaml(),
                        BUCKET,
                        S3Server.shared().yaml(),
                        container,
                        Azurite.shared().connectionString(),
                        nested));
        for (int i = 0; i < RACES; i++) {
            tenants.append("race%d: {storage: {path: \"s3://%s/race%1$d/\", %s}}\n"
                    .formatted(i, BUCKET, S3Server.shared().yaml()));
        }
        // Idle workers would fill the memory. Only those of STORES are needed again.
        return UpkeepGateway.configuration(tenants.toString()
                .replaceAll("(?m)^(?!disk|s3|azure)(\\w+: \\{)", "$1workers: {idle_timeout: 3s}, ")
                .replace(", }", "}"));
    }

    @AfterAll
    static void stop() {
        first.close();
        second.close();
    }

    /** Checks one tenant alone. */
    private static String check(Gateway gateway, String tenant) throws IOException {
        String block = Files.readAllLines(gateway.configFile()).stream()
                .filter(line -> line.startsWith("  " + tenant + ":"))
                .findFirst()
                .orElseThrow();
        Path file =
                Files.writeString(gateway.directory().resolve("one.yaml"), UpkeepGateway.configuration(block.strip()));
        return gateway.command("check", "--config", file.toString()).run().out();
    }

    private static Output run(Gateway gateway, String... words) {
        return gateway.command(words)
                .arguments("--config", gateway.configFile().toString())
                .run();
    }

    @Test
    void newCatalogIsRefusedAndARestoredOneDeletesNothingUntilItClaimsThePath() throws IOException {
        List<String> backups = new ArrayList<>();
        for (String tenant : STORES) {
            lake(first, tenant).execute(DELETE_AT_ONCE.formatted(tenant), "CREATE TABLE t AS SELECT 1 AS n");
            backups.add(run(first, "backup", tenant).out().strip());
            lake(first, tenant).execute("INSERT INTO t VALUES (2)");
            assertThat(lake(second, tenant).psql("SELECT 1").err())
                    .contains("belongs to another lake", "lakegate-owner-");
        }
        assertThat(check(second, "disk")).contains("disk: FAILED", "belongs to another lake");
        second.stop();
        for (int i = 0; i < STORES.size(); i++) {
            assertThat(run(second, "restore", STORES.get(i), backups.get(i)).out())
                    .contains("Restored", "lakegate claim");
        }
        second.start();
        for (String tenant : STORES) {
            Endpoint copy = lake(second, tenant);
            copy.execute(
                    "CREATE TABLE u AS SELECT 4 AS n",
                    "DROP TABLE t",
                    "CALL ducklake_expire_snapshots('%s', older_than => now())".formatted(tenant));
            for (Endpoint either : List.of(copy, lake(first, tenant))) {
                try (WireClient client = either.wire()) {
                    assertThat(client.query("CHECKPOINT").succeeded().toString())
                            .contains("WARNING 55000");
                    assertThat(client.query(ORPHANS.formatted(tenant)).error().sqlState())
                            .isEqualTo("55000");
                    assertThat(client.query(REPLACED.formatted(tenant)).error().sqlState())
                            .isEqualTo("55000");
                }
            }
            assertThat(lake(first, tenant).lines("SELECT n FROM t ORDER BY n")).containsExactly("1", "2");
            if (tenant.equals("disk")) {
                assertThat(check(second, tenant)).contains("disk: FAILED", "marked by another catalog");
                assertThat(run(second, "doctor", tenant).out())
                        .contains("lakegate claim")
                        .doesNotContain("delete_orphaned");
            }

            assertThat(run(second, "claim", tenant).out()).contains("now belongs to");
            assertThat(copy.lines(ORPHANS.formatted(tenant))).isNotEmpty();
            assertThat(copy.lines("SELECT n FROM u")).containsExactly("4");
        }
    }

    @Test
    void folderWithAWildcardInItsNameIsListedLikeAnyOther() {
        lake(first, "wildcard").execute("CREATE TABLE t AS SELECT 1 AS n", "CHECKPOINT");

        assertThat(lake(second, "wildcard").psql("SELECT 1").err()).contains("belongs to another lake");
        run(first, "doctor", "wildcard").succeeded();
    }

    @Test
    void readOnlyLakeOpensWithoutAWrite() throws IOException, SQLException {
        Path home = Files.createDirectories(first.dataDirectory().resolve("tenants/looked_at"));
        try (Connection duck = PlainDuckDb.attach(
                "sqlite:" + home.resolve("catalog.sqlite"),
                "DATA_PATH '%s/ducklake/', DATA_INLINING_ROW_LIMIT 0".formatted(home))) {
            Jdbc.execute(duck, "CREATE TABLE t AS SELECT 5 AS n");
        }

        assertThat(lake(first, "looked_at").lines("SELECT n FROM main.t WHERE n > 4"))
                .containsExactly("5");
        assertThat(home.resolve("ducklake")).isDirectoryNotContaining("glob:**/lakegate-owner-*");
    }

    @Test
    void lakeWithoutAMarkOpensAndNoOtherCatalogDeletesItsFiles() throws Exception {
        makePlainLake(first, "CREATE TABLE kept AS SELECT 7 AS n");
        List<Path> kept = parquetFiles(FILES.resolve("unmarked"));
        assertThat(lake(second, "unmarked").psql("SELECT 1").err()).contains("holds the files of another lake");

        makePlainLake(second, "CREATE TABLE other AS SELECT 8 AS n");
        assertThat(lake(second, "unmarked").psql(ORPHANS.formatted("unmarked")).err())
                .contains("before it was marked");
        assertThat(lake(second, "unmarked").lines("SELECT n FROM main.other")).containsExactly("8");
        assertThat(lake(first, "unmarked").lines("SELECT n FROM main.kept")).containsExactly("7");
        assertThat(lake(first, "unmarked").psql(ORPHANS.formatted("unmarked")).err())
                .contains("another catalog");
        assertThat(parquetFiles(FILES.resolve("unmarked"))).containsAll(kept).hasSize(2);
    }

    private static void makePlainLake(Gateway gateway, String table) throws IOException, SQLException {
        Path home = Files.createDirectories(gateway.dataDirectory().resolve("tenants/unmarked"));
        String options = "DATA_PATH '%s/unmarked/', DATA_INLINING_ROW_LIMIT 0".formatted(FILES);
        try (Connection duck =
                        PlainDuckDb.attach(home.resolve("catalog.ducklake").toString(), options);
                Statement sql = duck.createStatement()) {
            sql.execute(table);
        }
    }

    @Test
    void lakeWithinAnothersPathIsRefusedOrKeepsItsFiles() {
        lake(first, "nested_on_disk").execute("CREATE TABLE t AS SELECT 1 AS n");
        assertThat(lake(second, "nested_on_disk").psql("SELECT 1").err()).contains("lies within another lake's");

        lake(first, "nested_on_s3").execute("CREATE TABLE t AS SELECT 1 AS n");
        lake(second, "nested_on_s3").execute("CREATE TABLE t AS SELECT 2 AS n");
        assertThat(lake(first, "nested_on_s3")
                        .psql(ORPHANS.formatted("nested_on_s3"))
                        .err())
                .contains("another lake lies within");
        assertThat(lake(second, "nested_on_s3").lines("SELECT n FROM t")).containsExactly("2");
    }

    @Test
    void ofTwoNewLakesThatComeAtOnceAtMostOneIsServed() {
        for (int i = 0; i < RACES; i++) {
            String tenant = "race" + i;
            var other = CompletableFuture.supplyAsync(
                    () -> lake(second, tenant).psql("SELECT 1").err());
            assertThat(List.of(lake(first, tenant).psql("SELECT 1").err(), other.join()))
                    .anyMatch(error -> error.contains("another lake"));
        }
    }

    /** It waits until the gateway has no worker, so it comes first. */
    @Order(1)
    @Test
    void liveFileByAnotherNameIsNoOrphan() throws IOException, SQLException {
        Endpoint lake = lake(first, "alone");
        Path data = first.dataDirectory().resolve("tenants/alone/ducklake");
        lake.execute("CREATE TABLE t AS SELECT 1 AS n", "CREATE TABLE added (n int)");
        Path file = parquetFiles(data).getFirst();
        Path kept = Files.move(file, file.resolveSibling(".kept-" + file.getFileName()));
        soon().until(() -> first.workers().isEmpty());
        assertThat(lake.lines("SELECT n FROM t")).as("put back on opening").containsExactly("1");

        Files.delete(file);
        assertThat(lake.lines(ORPHANS.formatted("alone"))).containsExactly(kept.toString());
        assertThat(file).exists();

        try (WireClient client = lake.wire();
                WireClient writer = lake.wire()) {
            writer.query("BEGIN; SET LOCAL lakegate.dialect = duckdb; INSERT INTO t SELECT 2")
                    .succeeded();
            client.query("PREPARE sweep AS SELECT * FROM "
                            + ORPHANS.formatted("alone").substring(5))
                    .succeeded();
            writer.query("COMMIT").succeeded();
            assertThat(client.query("EXECUTE sweep").succeeded().rows())
                    .as("files that were orphans at PREPARE")
                    .isEmpty();
        }

        Path added = Files.copy(file, file.resolveSibling("mine.parquet"));
        soon().until(() -> first.workers().isEmpty());
        try (Connection duck = PlainDuckDb.openLake(data.resolveSibling("catalog.ducklake"))) {
            Jdbc.execute(
                    duck,
                    "CALL ducklake_add_data_files('lake', 'added', '%s/./mine.parquet', schema => 'public')"
                            .formatted(file.getParent()));
        }
        assertThat(lake.psql(ORPHANS.formatted("alone")).err()).contains("may be that file by another path");
        assertThat(added).exists();
    }
}
