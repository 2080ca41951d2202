package io.lakegate.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Azurite;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.S3Server;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault strikes under a {@link MixedLoad}, which must get going again by itself and find its commits. */
class FaultsIT {
    private static final Set<String> WORKER_DIED = Set.of("08007", "57P02");

    private static final Set<String> CATALOG_GONE = Set.of("08006", "08007");

    private static Postgres catalogs;
    private static Cable toCatalogs;
    private static Cable toStore;
    private static Gateway gateway;

    @BeforeAll
    static void start() throws IOException {
        catalogs = Postgres.installed(List.of("fsync=off"));
        toCatalogs = new Cable(catalogs.endpoint().port());
        S3Server store = S3Server.shared();
        toStore = new Cable(store.port());
        gateway = Gateway.start("""
                users:
                  ada: {password: p, tenants: {file: owner, sqlite: owner, server: owner, store: owner, blobs: owner, inlining: owner}}
                tenants:
                  file: {}
                  inlining: {}
                  sqlite: {catalog: {type: sqlite, path: catalog.sqlite}}
                  server: {catalog: %s}
                  store:
                    catalog: %s
                    storage: {type: s3, path: "s3://%s/lake/", %s}
                  blobs:
                    catalog: %s
                    storage: {type: azure, path: "az://%s/lake/", connection_string: "%s"}
                """.formatted(
                        catalog(),
                        catalog(),
                        store.freshBucket(),
                        store.yaml().replace(store.endpoint(), "127.0.0.1:" + toStore.port()),
                        catalog(),
                        Azurite.shared().freshContainer(),
                        Azurite.shared().connectionString()));
    }

    private static String catalog() {
        Endpoint real = catalogs.freshDatabase();
        return new Endpoint(real.host(), toCatalogs.port(), real.database(), real.user(), real.password())
                .catalogYaml();
    }

    @AfterAll
    static void stop() throws IOException {
        gateway.close();
        toCatalogs.close();
        toStore.close();
    }

    private static MixedLoad load(String tenant) {
        return new MixedLoad(gateway.endpoint(tenant, "ada", "p"));
    }

    private static Set<String> with(Set<String> states, String... more) {
        return Stream.concat(states.stream(), Arrays.stream(more)).collect(Collectors.toSet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "sqlite", "server"})
    void aWorkerIsKilled(String tenant) {
        try (MixedLoad load = load(tenant)) {
            ProcessHandle worker = Workers.of(gateway, tenant);
            worker.destroyForcibly();
            await().until(() -> !worker.isAlive());
            load.verify(WORKER_DIED);
        }
    }

    @Test
    void theGatewayIsKilledAndStartedAgain() {
        try (MixedLoad onFile = load("file");
                MixedLoad onServer = load("server")) {
            gateway.kill();
            gateway.start();
            onFile.verify(Set.of("57P03"));
            onServer.verify(Set.of("57P03"));
        }
    }

    /** It holds the lake's commit lock, as likely as not. */
    @Test
    void aWorkerHangs() {
        try (MixedLoad load = load("server")) {
            ProcessHandle worker = Workers.of(gateway, "server");
            Workers.freeze(worker);
            await().until(() -> !worker.isAlive());
            load.verify(WORKER_DIED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fast", "immediate"})
    void theCatalogDatabaseRestarts(String mode) {
        try (MixedLoad load = load("server")) {
            ProcessHandle worker = Workers.of(gateway, "server");
            catalogs.stop(mode);
            try {
                load.awaitError("08006");
            } finally {
                catalogs.start();
            }
            load.verify(CATALOG_GONE);
            assertThat(worker.isAlive()).isTrue();
        }
    }

    /** DuckLake alone would delete the files that the catalog now names, and the table could not be read again. */
    @ParameterizedTest
    @CsvSource({"server, 20", "store, 8", "blobs, 8"})
    void theAnswerToACommitIsLost(String tenant, int times) {
        try (MixedLoad load = load(tenant)) {
            ProcessHandle worker = Workers.of(gateway, tenant);
            for (int i = 0; i < times; i++) {
                toCatalogs.loseTheAnswerToACommit();
                await().pollInterval(Duration.ofMillis(10)).until(toCatalogs::hasLostTheAnswer);
            }
            load.awaitError("08007");
            load.verify(Set.of("08007"));
            assertThat(worker.isAlive()).isTrue();
        }
    }

    @Test
    void theObjectStoreFailsForAWhile() {
        try (MixedLoad load = load("store")) {
            toStore.cut();
            try {
                load.awaitError("58030");
            } finally {
                toStore.mend();
            }
            load.verify(Set.of("58030"));
        }
    }

    /** At 100 bytes no data file can be written. At 20,000 they can, and a catalog file's log cannot. */
    @ParameterizedTest
    @ValueSource(strings = {"server 100", "file 100", "file 20000"})
    void theDiskFills(String tenantAndBytes) {
        String tenant = tenantAndBytes.split(" ")[0];
        try (MixedLoad load = load(tenant)) {
            ProcessHandle worker = Workers.of(gateway, tenant);
            Workers.limitFiles(worker, tenantAndBytes.split(" ")[1]);
            try {
                load.awaitError("53100");
                assertThat(load.lake().lines("SELECT count(*) > 0 FROM entries"))
                        .containsExactly("t");
            } finally {
                Workers.limitFiles(worker, "unlimited");
            }
            load.verify(Set.of("53100"));
        }
    }

    /** DuckDB gives a catalog file up when it cannot fold the log into it, which it tries at 16 MB, in a lull. */
    @Test
    void duckDbInvalidatesItself() throws IOException {
        String large =
                "INSERT INTO ballast SELECT string_agg(md5(i::text), '') FROM generate_series(1, %d) i GROUP BY i %% 500";
        Endpoint lake = gateway.endpoint("inlining", "ada", "p");
        lake.execute(
                "CREATE TABLE ballast (filling text); CREATE TABLE last (n int)",
                "CALL inlining.set_option('data_inlining_row_limit', 500, table_name => 'ballast')",
                large.formatted(1_100_000));
        Path catalog = gateway.dataDirectory().resolve("tenants/inlining/catalog.ducklake");
        await().until(() -> {
            lake.execute("INSERT INTO ballast VALUES ('')");
            return Files.size(catalog) > 20 << 20;
        });
        long size = Files.size(catalog);
        try (MixedLoad load = load("inlining");
                WireClient client = lake.wire()) {
            ProcessHandle worker = Workers.of(gateway, "inlining");
            Workers.limitFiles(worker, "" + (size + (4 << 20)));
            load.inALull(() -> {
                client.query(large.formatted(600_000)).succeeded();
                await().until(() ->
                        client.query("INSERT INTO last VALUES (1)").tags().isEmpty() || !worker.isAlive());
            });
            await().until(() -> !worker.isAlive());
            assertThat(gateway.log()).contains("invalidated");
            load.verify(with(WORKER_DIED, "53100", "58000"));
            // If that commit was the one to fail, it is in the log, and its file must be there.
            assertThat(lake.lines("SELECT DISTINCT n FROM last")).isSubsetOf("1");
        }
    }
}
