package io.lakegate.it.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One gateway, whose tenants have things to keep from their users and from each other. */
public final class Neighbours {
    public static final String CATALOG_PASSWORD = "MARK-catalog-password";
    public static final String WRONG_PASSWORD = "MARK-wrong-password";
    public static final String WRONG_KEY = "MARK-wrong-key";
    public static final String TOKEN = "MARK-session-token";
    public static final String LOGIN = "MARK-login";
    public static final List<String> DIALECTS = List.of("postgres", "duckdb");

    /** It holds the catalog file of the tenant "home" too. */
    public static final Path PLACE = Scratch.directory();

    public static final Path INBOX = PLACE.resolve("in");
    public static final Path OUTBOX = Scratch.directory();
    public static final Path HOST_FILE = Scratch.file("host.csv", "a\n1\n");
    public static final Endpoint SHARED_CATALOG = Postgres.shared().freshDatabase();
    public static final String BUCKET = S3Server.shared().freshBucket();
    public static final Gateway GATEWAY = start();

    private Neighbours() {}

    private static Gateway start() {
        Unchecked.run(() -> Files.writeString(Files.createDirectory(INBOX).resolve("a.csv"), "a\n7\n"));
        String role = Scratch.name("marked");
        Endpoint database = Postgres.shared().freshDatabase();
        database.execute(
                "CREATE ROLE %s LOGIN PASSWORD '%s'".formatted(role, CATALOG_PASSWORD),
                "ALTER DATABASE %s OWNER TO %s".formatted(database.database(), role));
        Gateway gateway = Gateway.configured("""
                users:
                  owner: {password: %1$s, tenants: {home: owner, shared: owner, cloud: owner, bad_login: owner, bad_key: owner}}
                  writer: {password: %1$s, tenants: {home: write, shared: write}}
                  reader: {password: %1$s, tenants: {home: read, shared: read, cloud: read}}
                connections:
                  store: {type: s3, %2$s}
                tenants:
                  home:
                    catalog: {type: duckdb, path: "%3$s/catalog.db"}
                    delta: {enabled: true}
                    files: [{path: "%3$s"}, {path: "%4$s", writable: true}]
                  shared:
                    catalog: %5$s
                    files: [{path: "%3$s/in"}]
                  cloud:
                    catalog: %6$s
                    storage: {connection: store, path: "s3://%7$s/cloud/ducklake/"}
                    files: [{connection: store, path: "s3://%7$s/exports/", writable: true}]
                  bad_login:
                    catalog: %8$s
                  bad_key:
                    storage: {connection: store, path: "s3://%7$s/bad/ducklake/", secret: %9$s, session_token: %10$s}
                """.formatted(
                                LOGIN,
                                S3Server.shared().yaml(),
                                PLACE,
                                OUTBOX,
                                SHARED_CATALOG.catalogYaml(),
                                database.withLogin(role, CATALOG_PASSWORD).catalogYaml(),
                                BUCKET,
                                database.withLogin(role, WRONG_PASSWORD).catalogYaml(),
                                WRONG_KEY,
                                TOKEN))
                .env("LAKEGATE_LOG_LEVEL", "DEBUG")
                .start();
        Cleanup.atExit(gateway::close);
        return gateway;
    }

    public static Endpoint owner(String tenant) {
        return GATEWAY.endpoint(tenant, "owner", LOGIN);
    }

    public static WireClient as(String user, Endpoint lake, String dialect) {
        WireClient client = lake.withLogin(user, LOGIN).wire();
        client.query("SET lakegate.dialect = " + dialect).succeeded();
        return client;
    }

    public static Path dataPath(String tenant) {
        return GATEWAY.dataDirectory().resolve("tenants/" + tenant + "/ducklake");
    }
}
