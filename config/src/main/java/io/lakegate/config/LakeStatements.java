package io.lakegate.config;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What DuckDB must be told in order to open a tenant's lake. */
public final class LakeStatements {
    /** It generates the data of {@code serve --demo}, and no tenant loads it. */
    public static final String DEMO_EXTENSION = "tpch";

    /** The name under which DuckDB knows the Delta tables. */
    public static final String DELTA_CATALOG = "delta";

    /** The extensions to install ahead of time. MotherDuck's is left out, as it calls its service when loaded. */
    public static final List<String> ALL_EXTENSIONS = List.of(
            "ducklake", "postgres_scanner", "sqlite_scanner", "httpfs", "aws", "azure", "delta", DEMO_EXTENSION);

    private LakeStatements() {}

    /** Each takes time and memory to load, so a tenant gets only those that it uses. */
    public static List<String> extensions(TenantConfig tenant) {
        Set<String> names = new LinkedHashSet<>(List.of("ducklake"));
        names.addAll(
                switch (tenant.catalog()) {
                    case Catalog.DuckDb _ -> List.of();
                    case Catalog.Sqlite _ -> List.of("sqlite_scanner");
                    case Catalog.Postgres _ -> List.of("postgres_scanner");
                    case Catalog.MotherDuck _ -> List.of("motherduck");
                });
        for (Storage place : tenant.places().values()) {
            names.addAll(
                    switch (place) {
                        case Storage.Local _ -> List.of();
                        case Storage.S3 store ->
                            store.login() instanceof Storage.S3.Chain
                                            || store.secret().stored() != null
                                    ? List.of("httpfs", "aws")
                                    : List.of("httpfs");
                        case Storage.Azure _ -> List.of("azure");
                    });
        }
        if (tenant.lake().attachOptions().containsKey("ENCRYPTED")) {
            // DuckDB's own cipher only reads.
            names.add("httpfs");
        }
        if (tenant.delta() != null) {
            names.add("delta");
        }
        return List.copyOf(names);
    }

    /** The statements that come after the secrets and before the ATTACH. None holds a secret. */
    public static List<String> settings(TenantConfig tenant) {
        List<String> settings = new ArrayList<>();
        if (tenant.catalog() instanceof Catalog.Postgres server) {
            settings.add("pg_pool_enable_thread_local_cache = " + !server.disableThreadLocalCache());
            settings.add("pg_pool_enable_reaper_thread = true");
            settings.add("pg_pool_idle_timeout_millis = 60000");
            settings.add("pg_pool_max_lifetime_millis = 600000");
            // It also fails on a connection that has been left in a transaction.
            settings.add("pg_pool_health_check_query = 'SELECT 1 / (now() = statement_timestamp())::int'");
            // DuckLake's filters suit indexes. A scan in pieces would repeat them, on further connections.
            settings.add("pg_use_ctid_scan = false");
            // It is no limit. Each connection beyond it is closed after one use, and on two cores the default is four.
            settings.add("pg_pool_max_connections = " + (server.viaPgBouncer() ? 0 : 32));
        }
        if (tenant.catalog() instanceof Catalog.Sqlite) {
            // Other threads scan outside the transaction's snapshot, and a reader beside a compaction would lose rows.
            settings.add("sqlite_disable_multithreaded_scans = true");
        }
        if (extensions(tenant).contains("httpfs")) {
            // About six seconds in all. Stores answer 503 when they are busy, and a wait cannot be cancelled.
            settings.addAll(List.of("http_retries = 6", "http_retry_wait_ms = 200", "http_retry_backoff = 2"));
            settings.add("httpfs_connection_caching = true");
        }
        settings.replaceAll(setting -> "SET GLOBAL " + setting);
        if (tenant.catalog() instanceof Catalog.MotherDuck hosted && hosted.region() != null) {
            // The token decides the region, so the key can only keep a lake from being served in another.
            settings.add(
                    "SELECT error('catalog.region: the token is for ' || region) FROM md_user_info() WHERE region <> "
                            + literal(hosted.region()));
        }
        return settings;
    }

    /** The statements that hold logins, with the values of this moment. Each can be run again. */
    public static List<Secret> secrets(TenantConfig tenant) {
        return SecretStatements.of(tenant);
    }

    /** Attaches the lake. Only with {@code create} may it make a new one where the catalog holds none. */
    public static String attach(TenantConfig tenant, boolean create) {
        return attach(tenant, create, Map.of());
    }

    /** Attaches an older lake, and thereby brings it to the current version for good. */
    public static String attachMigrating(TenantConfig tenant) {
        return attach(tenant, false, Map.of("AUTOMATIC_MIGRATION", "true"));
    }

    /** The further options are SQL text, by their names in upper case, and replace others of the same name. */
    public static String attach(TenantConfig tenant, boolean create, Map<String, String> further) {
        Map<String, String> options = new LinkedHashMap<>();
        options.put("DATA_PATH", literal(tenant.storage().dataPath()));
        if (tenant.lake().movable()) {
            options.put("OVERRIDE_DATA_PATH", "true");
        }
        options.put("CREATE_IF_NOT_EXISTS", Boolean.toString(create && !tenant.readOnly()));
        options.put("DATA_INLINING_ROW_LIMIT", Integer.toString(tenant.lake().dataInliningRowLimit()));
        String target = switch (tenant.catalog()) {
            case Catalog.DuckDb file -> "duckdb:" + file.path();
            case Catalog.Sqlite file -> {
                // Without them, a reader's open transaction makes every commit fail with "database is locked".
                // Changing the mode is a write.
                if (!"true".equalsIgnoreCase(tenant.lake().attachOptions().get("READ_ONLY"))) {
                    options.put("META_JOURNAL_MODE", "'WAL'");
                }
                options.put("META_BUSY_TIMEOUT", "5000");
                yield "sqlite:" + file.path();
            }
            case Catalog.Postgres server -> {
                options.put("META_SECRET", literal(SecretStatements.nameOf(server)));
                options.put("METADATA_SCHEMA", literal(server.schema()));
                yield "postgres:";
            }
            case Catalog.MotherDuck hosted -> hosted.metadataPath();
        };
        tenant.lake().attachOptions().forEach((name, value) -> options.put(name, SqlText.option(value)));
        if (tenant.readOnly()) {
            options.put("READ_ONLY", "true");
        }
        options.putAll(further);
        return "ATTACH %s AS %s (%s)"
                .formatted(
                        literal("ducklake:" + target),
                        identifier(tenant.lake().alias()),
                        options.entrySet().stream()
                                .map(option -> option.getKey() + " " + option.getValue())
                                .collect(joining(", ")));
    }
}
