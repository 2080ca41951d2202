package io.lakegate.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.config.Installation;
import io.lakegate.it.harness.Azurite;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PgBouncer;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.S3Server;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.Tinyproxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One gateway, with a tenant for each way of keeping a lake. */
class StorageIT {
    private static final S3Server S3 = S3Server.shared();
    private static final Azurite AZURE = Azurite.shared();
    private static final String BUCKET = S3.freshBucket();
    private static final String CONTAINER = AZURE.freshContainer();
    private static final Path FOLDER = Scratch.directory();
    private static final Path TABLES = Scratch.directory();
    private static final Endpoint CATALOGS = Postgres.shared().freshDatabase();
    private static final Map<String, String> LAKES = new LinkedHashMap<>();

    private static Gateway gateway;

    @BeforeAll
    static void start() throws Exception {
        Python.run("""
                import sys, pyarrow
                from deltalake import write_deltalake
                for part in (1, 2):
                    write_deltalake(sys.argv[1] + '/events', pyarrow.table({'id': [part], 'day': [part]}),
                                    mode='append', partition_by=['day'])
                write_deltalake(sys.argv[1] + '/other', pyarrow.table({'word': ['new']}))
                """, TABLES.toString());
        // A catalog knows nothing of the store, so each of either kind comes once or twice, and not in every pair.
        for (String name : List.of("sqlite_local", "duckdb_s3", "postgres_r2", "sqlite_gcs", "postgres_azure")) {
            String[] kinds = name.split("_");
            String catalog = kinds[0].equals("postgres") ? postgres(CATALOGS, name) : "{type: " + kinds[0] + "}";
            lake(name, catalog, kinds[1], "");
        }
        lake("pooled", postgres(PgBouncer.shared().before(CATALOGS), "pooled, via_pgbouncer: true"), "s3", "");
        lake("proxied", "{}", "s3", ", http_proxy: \"" + Tinyproxy.shared().url() + "\"");
        LAKES.put("stored", """
                {catalog: {type: postgres, secret_name: saved_catalog, schema: stored},
                    storage: {path: "s3://%s/stored/ducklake", secret_name: saved_store}, delta: {enabled: true}}""".formatted(BUCKET));
        upload("events", "stored/delta/events", (key, file) -> S3.put(BUCKET, key, file));
        upload("events", "rotating/delta/events", (key, file) -> S3.put(BUCKET, key, file));

        Map<String, String> tenants = new LinkedHashMap<>(LAKES);
        tenants.put("contended", "{catalog: {type: sqlite}}");
        tenants.put("rotating", """
                {storage: {connection: store, path: "s3://%s/rotating/ducklake/", secret: "${file:s3.key}"},
                    delta: {enabled: true}}""".formatted(BUCKET));
        tenants.put("reader", """
                {lake: {alias: warehouse, attach_options: {encrypted: true}},
                    storage: {connection: store, path: "s3://%1$s/reader/ducklake/"},
                    delta: {enabled: true, path: "s3://%1$s/duckdb_s3/delta/events"},
                    files: [{path: ./imports}, {connection: store, path: "s3://%1$s/imports"},
                            {type: azure, account: %2$s, shared_key: "%3$s", endpoint: "%4$s", path: "az://%5$s/imports/"}]}""".formatted(BUCKET, Azurite.ACCOUNT, Azurite.KEY, AZURE.endpoint(), CONTAINER));
        gateway = Gateway.configured(
                """
                users:
                  owner: {password: owner, tenants: {%s}}
                connections:
                  store: {type: s3, %s}
                tenants:
                %s
                """.formatted(join(tenants, "%s: owner", ", "), S3.yaml(), join(tenants, "  %s: %s", "\n")));
        Files.writeString(gateway.directory().resolve("s3.key"), S3Server.SECRET + "\n");
        Files.createDirectory(gateway.directory().resolve("imports"));
        gateway.env("HOME", homeWithSecrets().toString())
                .env("XDG_CACHE_HOME", Installation.cacheDirectory().getParent().toString())
                .env("AWS_SESSION_TOKEN", "of-another-login")
                .env("LAKEGATE_LOG_LEVEL", "DEBUG")
                .start();
    }

    private static String join(Map<String, String> tenants, String form, String separator) {
        // Idle workers stop at once, or a score of them would fill the memory.
        return tenants.entrySet().stream()
                .map(tenant -> form.formatted(
                        tenant.getKey(), tenant.getValue().replaceFirst("^\\{", "{workers: {idle_timeout: 3s}, ")))
                .collect(Collectors.joining(separator));
    }

    private static String postgres(Endpoint database, String schema) {
        return database.catalogYaml().replaceFirst("}\\s*$", ", schema: " + schema + "}");
    }

    private static void lake(String name, String catalog, String type, String more) throws IOException {
        String storage = switch (type) {
            case "local" -> "path: \"%s/%s/ducklake\"".formatted(FOLDER, name);
            case "azure" ->
                "connection_string: \"%s\", path: \"az://%s/%s/ducklake/\""
                        .formatted(AZURE.connectionString(), CONTAINER, name);
            default ->
                "%s, path: \"%s://%s/%s/ducklake/\"".formatted(S3.yaml(), type.replace("gcs", "gs"), BUCKET, name);
        };
        // Tenants that share Delta tables must each name the path.
        String delta = type.equals("local") || name.equals("duckdb_s3")
                ? ", " + storage.substring(storage.lastIndexOf("path:")).replace("/ducklake", "/delta")
                : "";
        LAKES.put(
                name,
                "{catalog: %s, storage: {type: %s, %s%s}, delta: {enabled: true%s}}"
                        .formatted(catalog, type, storage, more, delta));
        if (type.equals("local")) {
            Files.createSymbolicLink(Files.createDirectory(FOLDER.resolve(name)).resolve("delta"), TABLES);
        } else {
            upload("events", name + "/delta/events", (key, file) -> put(name, key, file));
        }
    }

    private static void put(String tenant, String key, Path file) {
        if (tenant.endsWith("azure")) {
            AZURE.put(CONTAINER, key, file);
        } else {
            S3.put(BUCKET, key, file);
        }
    }

    private static void upload(String table, String prefix, BiConsumer<String, Path> store) throws IOException {
        Path source = TABLES.resolve(table);
        for (Path file : filesUnder(source)) {
            store.accept(prefix + "/" + source.relativize(file), file);
        }
    }

    private static List<Path> filesUnder(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    private static Path homeWithSecrets() throws SQLException {
        Path home = Scratch.directory();
        try (Connection duck = PlainDuckDb.open()) {
            Jdbc.execute(
                    duck,
                    "SET secret_directory = '%s/.duckdb/stored_secrets'".formatted(home),
                    S3.createSecret().replace("CREATE SECRET", "CREATE PERSISTENT SECRET saved_store"),
                    S3.createSecret().replace("CREATE SECRET", "CREATE PERSISTENT SECRET of_someone_else"),
                    "CREATE PERSISTENT SECRET saved_catalog (TYPE postgres, HOST '%s', PORT %d, DATABASE '%s', USER '%s', PASSWORD '%s')"
                            .formatted(
                                    CATALOGS.host(),
                                    CATALOGS.port(),
                                    CATALOGS.database(),
                                    CATALOGS.user(),
                                    CATALOGS.password()));
        }
        return home;
    }

    @AfterAll
    static void stopAndFindNoSecretInTheLog() {
        gateway.close();
        assertThat(gateway.log()).doesNotContain("a+secret", Azurite.KEY, Tinyproxy.PASSWORD, CATALOGS.password());
    }

    private static Endpoint tenant(String name) {
        return gateway.endpoint(name, "owner", "owner");
    }

    static Stream<String> lakes() {
        return LAKES.keySet().stream();
    }

    private static List<String> dataFiles(String name) throws IOException {
        List<String> keys = name.endsWith("local")
                ? filesUnder(FOLDER).stream()
                        .map(file -> FOLDER.relativize(file).toString())
                        .toList()
                : name.endsWith("azure") ? AZURE.keys(CONTAINER) : S3.keys(BUCKET);
        return keys.stream()
                .filter(key -> key.startsWith(name + "/ducklake/") && key.endsWith(".parquet"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("lakes")
    void lakeIsWrittenReadJoinedWithDeltaAndCheckpointed(String name) throws Exception {
        try (Connection lake = tenant(name).jdbc()) {
            Jdbc.execute(
                    lake,
                    "CREATE TABLE t (id int, word text)",
                    "INSERT INTO t VALUES (1, 'one')",
                    "INSERT INTO t VALUES (2, 'two'), (3, 'three')");
            List<String> small = dataFiles(name);
            assertThat(small).hasSize(2);

            Jdbc.execute(
                    lake,
                    "CALL ducklake_set_option('%s', 'delete_older_than', '0 seconds')".formatted(name),
                    "CHECKPOINT",
                    "CHECKPOINT");
            assertThat(dataFiles(name)).hasSize(1).doesNotContainAnyElementsOf(small);

            Jdbc.execute(lake, "UPDATE t SET word = 'deux' WHERE id = 2", "DELETE FROM t WHERE id = 3");
            assertThat(Jdbc.lines(lake, "SELECT id, word, day FROM t LEFT JOIN delta.events USING (id) ORDER BY id"))
                    .containsExactly("1|one|1", "2|deux|2");
        }
        if (name.equals("proxied")) {
            assertThat(Tinyproxy.shared().log())
                    .containsPattern("PUT http://\\S+/proxied/ducklake/")
                    .containsPattern("GET http://\\S+/proxied/delta/events/_delta_log/0+1.json");
        }
    }

    @Test
    void writersToASqliteCatalogTakeTurns() {
        Endpoint lake = tenant("contended");
        lake.execute("CREATE TABLE turns (i int)");
        String[] inserts =
                Collections.nCopies(5, "INSERT INTO turns VALUES (1)").toArray(String[]::new);
        Stream.generate(() -> CompletableFuture.runAsync(() -> lake.execute(inserts), Thread.ofVirtual()::start))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(lake.lines("SELECT count(*) FROM turns")).containsExactly("20");
    }

    @Test
    void commitToSqliteDoesNotWaitForAReadersTransaction() throws SQLException {
        try (Connection reader = tenant("sqlite_local").jdbc();
                Connection writer = tenant("sqlite_local").jdbc()) {
            Jdbc.execute(writer, "CREATE SCHEMA aside", "CREATE VIEW aside.v AS SELECT 1");
            Jdbc.execute(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT * FROM aside.v");
            Jdbc.execute(writer, "CREATE OR REPLACE VIEW aside.v AS SELECT 2");
            assertThat(Jdbc.lines(reader, "SELECT * FROM aside.v")).containsExactly("1");
        }
    }

    @Test
    void deltaTableAppearsInAStoreWithoutARestartAndABrokenOneHarmsNoOther() throws Exception {
        try (Connection lake = tenant("duckdb_s3").jdbc()) {
            S3.put(BUCKET, "duckdb_s3/delta/broken/_delta_log/00000000000000000000.json", Scratch.file("log", "{"));
            for (String name : List.of("late", "café 50%")) {
                upload("other", "duckdb_s3/delta/" + name, (key, file) -> S3.put(BUCKET, key, file));
                await().ignoreExceptions()
                        .atMost(Duration.ofSeconds(25))
                        .untilAsserted(
                                () -> assertThat(Jdbc.lines(lake, "SELECT word FROM delta.\"%s\"".formatted(name)))
                                        .containsExactly("new"));
            }
        }
        assertThat(gateway.log()).containsPattern("delta/broken/ is left out");
    }

    @Test
    void changedKeyFileReachesAWorkerThatIsRunning() throws Exception {
        Path key = gateway.directory().resolve("s3.key");
        try (Connection lake = tenant("rotating").jdbc()) {
            Jdbc.execute(lake, "CREATE TABLE t (id int)");
            Files.writeString(key, "expired-a+secret");
            await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                Output refused = tenant("rotating").psql("INSERT INTO t VALUES (1)");
                assertThat(refused.err()).contains("403").doesNotContain("a+secret");
            });
            Files.writeString(key, S3Server.SECRET);
            await().ignoreExceptions().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                Jdbc.execute(lake, "INSERT INTO t VALUES (2)");
                assertThat(Jdbc.lines(lake, "SELECT count(*) FROM delta.events"))
                        .containsExactly("2");
            });
        }
    }

    @Test
    void filesAreReadInTheNamedPlacesAndNowhereElse() throws Exception {
        Path csv = Files.writeString(gateway.directory().resolve("imports/a.csv"), "id,word\n1,local\n");
        S3.put(BUCKET, "imports/a.json", Scratch.file("a.json", "{\"word\": \"stored\"}"));
        S3.put(BUCKET, "imports-of-others/a.csv", csv);
        upload("other", "imports", (key, file) -> AZURE.put(CONTAINER, key, file));
        Endpoint reader = tenant("reader");

        assertThat(reader.psql(
                                "SELECT word FROM read_csv('%s')".formatted(csv),
                                "SELECT word FROM read_json('s3://%s/imports/*.json')".formatted(BUCKET),
                                "SELECT word FROM read_parquet('az://%s/imports/*.parquet')".formatted(CONTAINER))
                        .lines())
                .containsExactly("local", "stored", "new");
        for (String elsewhere : List.of(
                "s3://%s/imports-of-others/a.csv".formatted(BUCKET),
                gateway.configFile().toString())) {
            assertThat(reader.psql("SELECT * FROM read_csv('%s')".formatted(elsewhere))
                            .err())
                    .containsPattern("(?i)cannot access|permission|denied|not in");
        }
    }

    @Test
    void aliasAttachOptionsAndADeltaPathThatIsATableApply() throws IOException {
        Endpoint reader = tenant("reader");
        reader.execute("CREATE TABLE warehouse.public.t AS SELECT id FROM delta.delta");

        assertThat(reader.lines("SELECT sum(id) FROM t")).containsExactly("3");
        assertThat(Files.readAllBytes(
                        S3.folder(BUCKET).resolve(dataFiles("reader").getFirst())))
                .as("the mark of an encrypted Parquet file")
                .endsWith('P', 'A', 'R', 'E');
    }
}
