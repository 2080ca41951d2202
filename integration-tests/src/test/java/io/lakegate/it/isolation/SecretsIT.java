package io.lakegate.it.isolation;

import static io.lakegate.it.harness.Lakes.assertRefused;
import static io.lakegate.it.harness.Neighbours.BUCKET;
import static io.lakegate.it.harness.Neighbours.GATEWAY;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Neighbours;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SecretsIT {
    private static void assertKeptSecret(String where, String text) {
        assertThat(text)
                .as(where)
                .doesNotContain(
                        "MARK-", "a+secret", Postgres.shared().endpoint().password());
    }

    private static String all(Reply reply) {
        List<Backend.ErrorResponse> errors = reply.all(Backend.ErrorResponse.class);
        return errors.isEmpty() ? reply.lines().toString() : errors.toString();
    }

    @Test
    void noSecretShowsInAViewAnErrorTheLogTheMetricsOrAProcess() throws IOException {
        Endpoint cloud = Neighbours.owner("cloud").freshSchema();
        cloud.execute("CREATE TABLE t AS FROM range(1000)");
        try (WireClient owner = cloud.wire()) {
            for (String listing : owner.query("""
                    SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'v')
                    AND relname ~ '^pg_.*(stat_|settings|user|role|shadow|auth|database|config|foreign|file|hba)'""").lines()) {
                assertKeptSecret(listing, all(owner.query("SELECT * FROM " + listing)));
            }
            for (String query : List.of(
                    "SHOW ALL",
                    "FROM ducklake_settings('cloud')",
                    "FROM ducklake_options('cloud')",
                    "FROM ducklake_list_files('cloud', 't', schema => '%s')".formatted(cloud.schema()),
                    "FROM lakegate.files",
                    "FROM pragma_database_size()",
                    "EXPLAIN ANALYZE FROM t",
                    "EXPLAIN ANALYZE FROM lakegate.tables",
                    "FROM read_csv('s3://%s/exports/missing.csv')".formatted(BUCKET))) {
                assertKeptSecret(query, all(owner.query(query)));
            }
        }
        try (WireClient refused = WireClient.open(Neighbours.owner("bad_login"))) {
            assertKeptSecret(
                    "a wrong catalog password", refused.login(Map.of()).error().toString());
        }
        try (WireClient stranger = WireClient.open(cloud.withLogin("owner", "MARK-guess"))) {
            assertKeptSecret("a wrong login", stranger.login(Map.of()).error().toString());
        }
        try (WireClient owner = Neighbours.owner("bad_key").wire()) {
            assertKeptSecret(
                    "a wrong key",
                    owner.query("CREATE TABLE t AS FROM range(1000)").error().toString());
        }
        Output check = GATEWAY.command("check", "--config", GATEWAY.configFile().toString())
                .run();
        assertThat(check.toString()).contains("bad_login", "bad_key");
        assertKeptSecret("lakegate check", check.toString());
        for (String route : List.of("/metrics", "/health", "/ready")) {
            assertKeptSecret(route, GATEWAY.adminGet(route).body());
        }
        assertKeptSecret("the log", GATEWAY.log());
        assertThat(GATEWAY.workers()).isNotEmpty();
        for (ProcessHandle worker : GATEWAY.workers()) {
            for (String file : List.of("cmdline", "environ")) {
                assertKeptSecret(file, Files.readString(Path.of("/proc/" + worker.pid(), file), ISO_8859_1));
            }
        }
    }

    @Test
    void tenantsLoginsServeOnlyItsOwnPlaces() {
        Endpoint catalog = Neighbours.SHARED_CATALOG;
        try (WireClient owner = Neighbours.owner("cloud").freshSchema().wire()) {
            owner.query("COPY (SELECT 7) TO 's3://%s/exports/a.parquet'".formatted(BUCKET))
                    .succeeded();
            assertThat(owner.query("FROM 's3://%s/exports/*.parquet'".formatted(BUCKET))
                            .lines())
                    .containsExactly("7");
            assertRefused(
                    owner,
                    "42501",
                    "FROM glob('s3://%s/bad/**')".formatted(BUCKET),
                    "FROM 's3://%s/exports/../bad/a.parquet'".formatted(BUCKET),
                    "FROM 's3://%s/exports/a.parquet?s3_region=elsewhere'".formatted(BUCKET),
                    "FROM postgres_query('__ducklake_metadata_cloud', 'SELECT 1')",
                    "CALL postgres_execute('__ducklake_metadata_cloud', 'SELECT 1')",
                    "FROM postgres_scan('host=%s port=%d dbname=%s', 'public', 'ducklake_table')"
                            .formatted(catalog.host(), catalog.port(), catalog.database()),
                    "FROM which_secret('s3://%s/cloud/', 's3')".formatted(BUCKET));
        }
    }

    @Test
    void workersOwnFoldersCannotBeRead() throws IOException {
        try (WireClient owner = Neighbours.owner("home").wire();
                Stream<Path> folders = Files.list(GATEWAY.dataDirectory().resolve("worker-scratch"))) {
            assertThat(folders)
                    .isNotEmpty()
                    .allSatisfy(folder -> assertRefused(
                            owner,
                            "42501",
                            "FROM glob('%s/spool/*')".formatted(folder),
                            "FROM glob('%s/spill/*')".formatted(folder)));
        }
    }
}
