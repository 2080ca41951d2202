package io.lakegate.config.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.config.LakeStatements;
import io.lakegate.config.Secret;
import io.lakegate.config.TenantConfig;
import io.lakegate.config.WorkerEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a tenant's catalog and storage blocks to what DuckDB is told. */
class LakeConfigTest {
    private static final String HEAD = """
            users: {u: {password: p}}
            connections:
              store: {type: s3, endpoint: "minio:9000", key_id: k, secret: "it's hunter2"}
              odd: {type: s3, use_ssl: perhaps}
              server: {type: postgres, host: db, user: etl, password: "it's hunter2", sslmode: require}
            """;

    @TempDir
    Path folder;

    private Map<String, TenantConfig> tenants(String yaml) throws IOException {
        Path file = Files.writeString(folder.resolve("lakegate.yaml"), HEAD + "tenants: {" + yaml + "}");
        return ConfigLoader.load(file, Overrides.NONE, Map.of("HOME", folder.toString()))
                .tenants();
    }

    private TenantConfig tenant(String keys) throws IOException {
        return tenants("t: {" + keys + "}").get("t");
    }

    private static List<String> secrets(TenantConfig tenant) {
        return LakeStatements.secrets(tenant).stream().map(Secret::reveal).toList();
    }

    @Test
    void pathsAliasAndOptionsStayText() throws IOException {
        TenantConfig tenant = tenant("""
                catalog: {path: "/it's/lake.db"}, storage: {path: "/it's/data"},
                lake: {alias: 'a"b', data_inlining_row_limit: 7, attach_options: {encrypted: true, meta_x: "');"}}""");

        assertThat(LakeStatements.attach(tenant, true))
                .isEqualTo("ATTACH 'ducklake:duckdb:/it''s/lake.db' AS \"a\"\"b\" (DATA_PATH '/it''s/data/',"
                        + " CREATE_IF_NOT_EXISTS true, DATA_INLINING_ROW_LIMIT 7, ENCRYPTED true, META_X ''');')");
        assertThat(LakeStatements.extensions(tenant)).containsExactly("ducklake", "httpfs");
    }

    @Test
    void upkeepKeysHaveTheirDefaults() throws IOException {
        TenantConfig.Lake usual =
                tenant("lake: {expire_snapshots_after: never}").lake();
        TenantConfig.Lake given = tenant("lake: {checkpoint_interval: 0, expire_snapshots_after: 7d, migrate: manual}")
                .lake();

        assertThat(usual.checkpointInterval()).hasHours(24);
        assertThat(usual.expireSnapshotsAfter()).isNull();
        assertThat(usual.migrate()).isEqualTo(TenantConfig.Migrate.AUTO);
        assertThat(usual.keys()).isEqualTo(TenantConfig.Keys.ENFORCE);
        assertThat(given.checkpointInterval()).isZero();
        assertThat(given.expireSnapshotsAfter()).isEqualTo(Duration.ofDays(7));
        assertThat(given.migrate()).isEqualTo(TenantConfig.Migrate.MANUAL);
    }

    @Test
    void postgresLoginAndKeepalivesAreInTheSecretAndNotInTheAttach() throws IOException {
        TenantConfig tenant =
                tenant("catalog: {connection: server, database: lake, schema: meta, via_pgbouncer: true}");

        assertThat(LakeStatements.attach(tenant, false))
                .contains("'ducklake:postgres:'", "METADATA_SCHEMA 'meta'", "CREATE_IF_NOT_EXISTS false")
                .doesNotContain("etl", "hunter2");
        assertThat(secrets(tenant).getFirst())
                .contains("\"password\" 'it''s hunter2'", "\"sslmode\" 'require'", "\"keepalives_idle\" '60'");
        assertThat(LakeStatements.settings(tenant))
                .contains(
                        "SET GLOBAL pg_pool_max_connections = 0",
                        "SET GLOBAL pg_pool_enable_thread_local_cache = false");
        assertThat(tenant.toString()).doesNotContain("hunter2");
    }

    @Test
    void replicaStartsFromItsPrimaryAndIsAttachedReadOnly() throws IOException {
        TenantConfig replica = tenant(
                        "catalog: {connection: server, database: lake, schema: meta, replica: {host: copy}}")
                .onReplica()
                .orElseThrow();

        assertThat(secrets(replica).getFirst()).contains("'copy'", "'lake'", "'etl'", "hunter2", "'require'");
        assertThat(LakeStatements.attach(replica, true))
                .contains("READ_ONLY true", "'meta'", "CREATE_IF_NOT_EXISTS false");
    }

    @Test
    void motherDuckGetsItsTokenApartFromTheAttach() throws IOException {
        TenantConfig tenant =
                tenant("catalog: {type: motherduck, database: sales, token: \"a'b\", region: eu-central-1}");

        assertThat(LakeStatements.extensions(tenant)).contains("motherduck");
        assertThat(secrets(tenant)).containsExactly("SET GLOBAL motherduck_token = 'a''b'");
        assertThat(LakeStatements.settings(tenant).getLast()).endsWith("md_user_info() WHERE region <> 'eu-central-1'");
        assertThat(LakeStatements.attach(tenant, false))
                .startsWith("ATTACH 'ducklake:md:__ducklake_metadata_sales' AS");
    }

    @Test
    void eachPlaceHasASecretScopedToItAndASessionTokenOfItsOwn() throws IOException {
        TenantConfig tenant = tenant("""
                storage: {connection: store, path: "s3://b/team/ducklake"}, delta: {enabled: true},
                files: [{connection: store, path: "s3://b/in/", session_token: tok, secret_name: mine,
                         secret_parameters: {KMS_KEY_ID: "k'1", region: eu-west-1}}]""");

        assertThat(secrets(tenant).get(0))
                .isEqualTo("CREATE OR REPLACE SECRET \"lakegate_storage\" (TYPE s3, PROVIDER config,"
                        + " SCOPE 's3://b/team/ducklake/', \"key_id\" 'k', \"secret\" 'it''s hunter2',"
                        + " \"session_token\" '', \"endpoint\" 'minio:9000', \"url_style\" 'path',"
                        + " \"region\" 'us-east-1', \"use_ssl\" true)");
        assertThat(secrets(tenant).get(1)).contains("SCOPE 's3://b/team/delta/'");
        assertThat(secrets(tenant).get(2))
                .contains("\"mine\"", "\"session_token\" 'tok'", "\"kms_key_id\" 'k''1'", "\"region\" 'eu-west-1'")
                .containsOnlyOnce("region");
        assertThat(tenant.toString()).doesNotContain("hunter2", "tok");
    }

    @Test
    void onlyACredentialChainGetsTheCloudsVariables() throws IOException {
        Map<String, String> gateway = Map.of("AWS_ROLE_ARN", "role", "AZURE_CLIENT_ID", "id", "OTHERS_PASSWORD", "x");
        TenantConfig aws = tenant("storage: {path: \"s3://b/lake/\", chain: \"env;sts\", profile: etl}");
        TenantConfig azure = tenant("storage: {path: \"az://c/lake/\", account: acme, chain: cli}");

        assertThat(secrets(aws).getFirst())
                .contains("PROVIDER credential_chain", "\"chain\" 'env;sts'", "\"profile\" 'etl'", "\"refresh\" 'auto'")
                .doesNotContain("session_token", "region");
        assertThat(LakeStatements.extensions(aws)).contains("httpfs", "aws");
        assertThat(WorkerEnvironment.of(aws, gateway)).containsOnlyKeys("AWS_ROLE_ARN");
        assertThat(secrets(azure).getFirst())
                .contains("TYPE azure, PROVIDER credential_chain", "\"account_name\" 'acme'");
        assertThat(WorkerEnvironment.of(azure, gateway))
                .containsOnlyKeys("AZURE_CLIENT_ID", "AWS_EC2_METADATA_DISABLED");
        assertThat(WorkerEnvironment.of(tenant("storage: {connection: store, path: \"s3://b/x\"}"), gateway))
                .containsOnlyKeys("AWS_EC2_METADATA_DISABLED");
    }

    @Test
    void keyFileIsReadAgainAndItsLastValueOutlivesIt() throws IOException {
        Path key = Files.writeString(folder.resolve("key"), "first\n");
        TenantConfig tenant = tenant("storage: {connection: store, path: \"s3://b/x\", secret: \"${file:key}\"}");

        Files.writeString(key, "second");
        assertThat(secrets(tenant).getFirst()).contains("'second'");
        Files.delete(key);
        assertThat(secrets(tenant).getFirst()).contains("'second'");
    }

    @ParameterizedTest
    @CsvSource({
        "s3://b/team/ducklake/, s3://b/team/delta/",
        "s3://b/team/ducklake///, s3://b/team/delta/",
        "S3://b/ducklake, s3://b/delta/",
        "s3a://b/ducklake, s3://b/delta/"
    })
    void deltaIsBesideTheData(String data, String delta) throws IOException {
        assertThat(tenant("storage: {connection: store, path: \"%s\"}, delta: {enabled: true}".formatted(data))
                        .deltaPath())
                .isEqualTo(delta);
    }

    @ParameterizedTest
    @CsvSource({
        "s3://b/c/, s3://b/c/, catalog.ducklake",
        "s3://b/c/x.db, s3://b/c/, x.db",
        "s3://b, s3://b/, catalog.ducklake"
    })
    void syncPathIsAFolderOrAnObject(String path, String parent, String name) throws IOException {
        Catalog.Sync sync = ((Catalog.DuckDb)
                        tenant("catalog: {sync: {connection: store, path: \"%s\"}}".formatted(path))
                                .catalog())
                .sync();

        assertThat(sync.folder().dataPath()).isEqualTo(parent);
        assertThat(sync.name()).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            catalog: {type: MySQL}                                           | t.catalog.type: MySQL cannot hold a catalog
            catalog: {type: sqlite, sync: {}}                                | t.catalog.sync: unknown key
            catalog: {type: postgres, secret_name: absent}                   | t.catalog.secret_name: cannot read the stored
            storage: {connection: stor}                                      | the nearest is "store"
            storage: {connection: odd, path: "s3://b/x"}                     | connections.odd.use_ssl: "perhaps"
            storage: {connection: store}                                     | t.storage.path: this key is required
            storage: {connection: store, path: "gs://b/x"}                   | expected a URL such as s3://
            storage: {connection: store, path: "s3://k:hunter2@b/x"}         | expected a bucket's name
            storage: {connection: store, path: "s3://b/x/../y"}              | cannot be empty, . or ..
            storage: {connection: store, path: "s3://b/x", scope: "s3://c"}  | t.storage.scope: the path
            storage: {connection: store, path: "s3://b/x", profile: p}       | only for the provider credential_chain
            storage: {connection: store, path: "s3://b/x", http_proxy: "socks5://a:hunter2@p"} | expected http://host:port
            storage: {connection: store, path: "s3://b"}, delta: {enabled: true}               | t.delta.path: this key is required
            storage: {path: "s3://b/x", key_id: k}                           | t.storage.secret: this key is required
            storage: {path: "s3://b/x", endpoint: "http://m", use_ssl: true} | says the opposite
            storage: {path: "r2://b/x", key_id: k, secret: s}                | t.storage.account_id
            storage: {path: "az://c/x"}                                      | t.storage.account
            storage: {path: "s3://b/x", secret_parameters: {a:hunter2}}      | a name here is letters
            delta: {enabled: true, path: "s3://b/x"}                         | t.delta.connection
            files: {path: in}                                                | t.files: expected a list
            files: [{path: in}, {path: out, writeable: true}]                | t.files[1].writeable: unknown key; the nearest known key is "writable"
            lake: {attach_options: {write_deletion_vectors: true}}           | loses the deletes
            lake: {attach_options: {automatic_migration: true}}              | use lake.migrate
            lake: {keys: declare, foreign_keys: enforce}                     | only if lake.keys is enforce
            """)
    void wrongKeyIsNamedWithoutItsSecret(String keys, String message) {
        assertThatThrownBy(() -> tenant(keys))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            path: lake                                         | storage: {path: lake/b}
            path: lake/b                                       | storage: {path: ./x/../lake/}
            path: real                                         | storage: {path: link/b}
            path: lake                                         | catalog: {type: sqlite, path: lake/b.db}
            path: lake                                         | files: [{path: lake/in}]
            path: in/lake                                      | files: [{path: in}]
            path: in/lake                                      | delta: {enabled: true, path: in}
            path: lakegate-data/backups                        | lake: {}
            path: team/delta                                   | storage: {path: team/b}, delta: {enabled: true}
            connection: store, path: "s3://b"                  | storage: {connection: store, path: "s3://b/x"}
            connection: store, path: "s3://b/x"                | catalog: {sync: {connection: store, path: "s3://b/x/c"}}
            connection: store, path: "s3://b/x"                | storage: {path: "gs://b/x/y", endpoint: "http://MINIO:9000/", key_id: a, secret: b}
            path: "s3://b/x", endpoint: "localhost:80"         | storage: {path: "s3://b/x", endpoint: 127.0.0.1}
            path: "s3://b/x"                                   | storage: {path: "s3a://b/x", endpoint: s3.eu-west-1.amazonaws.com}
            path: "az://c/x", account: acme                    | storage: {path: "abfss://c@acme.dfs.core.windows.net/x/y", account: acme}
            path: "az://c/x", connection_string: AccountName=a | storage: {path: "azure://a.blob.core.windows.net/c/x", account: a}
            """)
    void placeWithinAnotherTenantsDataOrAroundItIsRefused(String storage, String other) throws IOException {
        Files.createSymbolicLink(folder.resolve("link"), Files.createDirectory(folder.resolve("real")));

        assertThatThrownBy(() -> tenants("a: {storage: {%s}}, b: {%s}".formatted(storage, other)))
                .hasMessageContainingAll("data path", "tenants.a.storage.path");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            storage: {path: lake}                                 | storage: {path: lake2}
            storage: {connection: store, path: "s3://b/x"}        | storage: {connection: store, path: "s3://b/x-y"}
            storage: {connection: store, path: "s3://b/x"}        | storage: {path: "s3://b/x"}
            storage: {path: in/lake}, files: [{path: in}]         | lake: {}
            files: [{path: in, writable: true}]                   | files: [{path: in}]
            """)
    void placesThatOnlyLookAlikeOrHarmNoLakeAreAccepted(String one, String other) throws IOException {
        assertThat(tenants("a: {%s}, b: {%s}".formatted(one, other))).containsOnlyKeys("a", "b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            path: one                            | storage: {path: two}, delta: {enabled: true}
            path: one                            | delta: {enabled: true, path: delta}
            path: one                            | delta: {enabled: true, path: delta/orders}
            connection: store, path: "s3://b/one" | storage: {connection: store, path: "s3a://b/two"}, delta: {enabled: true}
            """)
    void defaultDeltaPathIsNotShared(String storage, String other) {
        assertThatThrownBy(
                        () -> tenants("a: {storage: {%s}, delta: {enabled: true}}, b: {%s}".formatted(storage, other)))
                .hasMessageContainingAll("tenants.a.delta.path", "tenant \"b\"", "name the path for each");
    }

    @Test
    void deltaPathThatEachTenantNamesIsShared() throws IOException {
        var both = tenants("a: {delta: {enabled: true, path: in}}, b: {delta: {enabled: true, path: in}}");

        assertThat(both.values()).extracting(TenantConfig::deltaPath).containsOnly(folder.resolve("in") + "/");
        assertThat(both.values()).allMatch(TenantConfig::sharesDelta);
    }
}
