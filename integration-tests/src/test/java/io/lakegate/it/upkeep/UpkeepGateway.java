package io.lakegate.it.upkeep;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** One gateway for the tests that run CHECKPOINT and doctor by hand, and what this package's tests have in common. */
final class UpkeepGateway {
    private static Gateway gateway;
    private static String bucket;

    private UpkeepGateway() {}

    /** Each session of {@code on_postgres} beyond the second is in another worker. */
    static synchronized Gateway get() {
        if (gateway == null) {
            bucket = S3Server.shared().freshBucket();
            gateway = Gateway.start(configuration("""
                    on_duckdb: {lake: {expire_snapshots_after: 1s}}
                    on_sqlite: {catalog: {type: sqlite}, lake: {expire_snapshots_after: 1s}}
                    on_postgres:
                      catalog: %s
                      storage: {type: s3, path: "s3://%s/lake/", %s}
                      lake: {expire_snapshots_after: 1s}
                      workers: {max: 2, sessions: 2}
                    unused: {}
                    """.formatted(
                            withKeys(Postgres.shared().freshDatabase(), "schema: Meta"),
                            bucket,
                            S3Server.shared().yaml())));
        }
        return gateway;
    }

    /** A file in which one user owns each of these tenants. */
    static String configuration(String tenants) {
        String roles = tenants.lines()
                .filter(line -> !line.startsWith(" "))
                .map(line -> line.substring(0, line.indexOf(':')) + ": owner")
                .collect(Collectors.joining(", "));
        return "users:\n  u: {password: secret-of-u, tenants: {%s}}\ntenants:\n%s".formatted(roles, tenants.indent(2));
    }

    static String withKeys(Endpoint database, String keys) {
        return database.catalogYaml().replaceFirst("}$", ", " + keys + "}");
    }

    static Endpoint lake(Gateway server, String tenant) {
        return server.endpoint(tenant, "u", "secret-of-u");
    }

    static Path dataFolder(String tenant) {
        Path local = get().dataDirectory().resolve("tenants/" + tenant + "/ducklake");
        return tenant.equals("on_postgres") ? S3Server.shared().folder(bucket).resolve("lake") : local;
    }

    static List<Path> parquetFiles(Path folder) {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The value of the series that has this name and all these parts in its labels. */
    static double metric(Gateway server, String name, String... labels) {
        return server.adminGet("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(name + "{") && Stream.of(labels).allMatch(line::contains))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .findFirst()
                .orElseThrow();
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(60)).pollInSameThread();
    }
}
