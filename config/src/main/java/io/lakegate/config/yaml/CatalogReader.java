package io.lakegate.config.yaml;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Secret;
import io.lakegate.config.SecretOptions;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a tenant's {@code catalog} block. */
final class CatalogReader {
    private static final List<String> TYPES = List.of("duckdb", "sqlite", "postgres", "motherduck");
    private static final List<String> LOGIN_KEYS = List.of("host", "port", "database", "user", "password", "sslmode");

    /** The gateway dials with pgjdbc and workers with libpq, so a keyword must mean something to both. */
    private static final List<String> DSN_KEYWORDS = List.of(
            "host",
            "port",
            "dbname",
            "user",
            "password",
            "sslmode",
            "sslrootcert",
            "channel_binding",
            "connect_timeout",
            "application_name",
            "options",
            "keepalives",
            "keepalives_idle",
            "keepalives_interval",
            "keepalives_count");

    private static final Function<String, Integer> PORT = Values.integer(1, 65_535);
    private static final Function<String, String> SSL_MODE =
            Values.oneOf("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

    private CatalogReader() {}

    static boolean isType(String type) {
        return TYPES.contains(type.toLowerCase(Locale.ROOT)) || isMySql(type);
    }

    private static boolean isMySql(String type) {
        return type.equalsIgnoreCase("mysql") || type.equalsIgnoreCase("mariadb");
    }

    static String type(Section block) {
        if (block.text("type").filter(CatalogReader::isMySql).isPresent()) {
            throw block.error(
                    "type",
                    "MySQL cannot hold a catalog: DuckDB's connector cannot run the UPDATE statements that DuckLake"
                            + " commits with, so a table's second write fails; use postgres, sqlite or duckdb");
        }
        if (!block.has("type")) {
            block.withKeys(TYPES.stream()
                    .flatMap(type -> keys(type).stream())
                    .distinct()
                    .toList());
            if (block.has("dsn") || LOGIN_KEYS.stream().anyMatch(block::has)) {
                throw block.error("type", "this key is required; for a PostgreSQL catalog it is \"postgres\"");
            }
        }
        return block.value("type", Values.oneOf(TYPES.toArray(String[]::new))).orElse("duckdb");
    }

    static List<String> keys(String type) {
        String own = switch (type) {
            case "duckdb" -> "path sync";
            case "sqlite" -> "path";
            case "motherduck" -> "database token region";
            default ->
                "host port database user password sslmode schema dsn via_pgbouncer disable_thread_local_cache replica"
                        + " secret_name secret_parameters";
        };
        return List.of(("type connection " + own).split(" "));
    }

    static Catalog read(Section written, Section connections, Path defaultFile) {
        Section block = written.withConnection(connections);
        String type = type(block);
        block.withKeys(keys(type));
        return switch (type) {
            case "duckdb" ->
                new Catalog.DuckDb(
                        block.path("path").orElse(defaultFile),
                        block.has("sync")
                                ? StorageReader.sync(
                                        block.section("sync").withConnection(connections),
                                        block.path("path").orElse(defaultFile))
                                : null);
            case "sqlite" ->
                new Catalog.Sqlite(block.path("path").orElse(defaultFile.resolveSibling("catalog.sqlite")));
            case "motherduck" -> motherDuck(block);
            default -> {
                Catalog.Postgres primary = postgres(block, null, null);
                yield block.has("replica")
                        ? postgres(block, null, replica(block.section("replica").withConnection(connections), primary))
                        : primary;
            }
        };
    }

    private static Catalog motherDuck(Section block) {
        return new Catalog.MotherDuck(
                block.value("database", Values.matching("[\\w-]+", "a name of letters, digits, _ and -"))
                        .orElseThrow(() -> block.missing("database")),
                block.secret("token").orElseThrow(() -> block.missing("token")),
                block.value("region", Values.matching("[a-z0-9-]+", "a region, such as eu-central-1"))
                        .orElse(null));
    }

    private static Catalog.Postgres replica(Section block, Catalog.Postgres primary) {
        block.value("type", Values.oneOf("postgres"));
        block.withKeys(
                keys("postgres").stream().filter(key -> !key.equals("replica")).toList());
        if (block.keys().isEmpty()) {
            throw block.missing("host");
        }
        return postgres(block, primary, null);
    }

    /** A replica takes from its primary whatever it does not give itself. */
    private static Catalog.Postgres postgres(
            Section block, Catalog.@Nullable Postgres primary, Catalog.@Nullable Postgres replica) {
        Map<String, String> keywords =
                block.value("dsn", text -> supported(Dsn.keywords(text))).orElseGet(LinkedHashMap::new);
        for (String key : LOGIN_KEYS) {
            String keyword = key.equals("database") ? "dbname" : key;
            if (block.has(key) && keywords.containsKey(keyword)) {
                throw block.error(key, "the dsn gives this too; keep one of them");
            }
            block.value(key, text -> checked(keyword, text)).ifPresent(value -> keywords.put(keyword, value));
        }
        for (String key : block.section("secret_parameters").keys()) {
            if (key.matches("(?i)host|hostaddr|port|dbname|database|user|username|password|uri|sslmode|sslrootcert")) {
                throw block.section("secret_parameters")
                        .error(key, "the gateway needs this too, so give it in the catalog block or its dsn");
            }
        }
        SecretOptions secret = SecretReader.read(block, keywords.isEmpty());
        Path stored = secret.stored();
        if (stored != null) {
            block.value("secret_name", _ -> supported(StoredLogin.read(stored))).ifPresent(keywords::putAll);
        }
        Secret password = block.secret("password")
                .or(() -> Optional.ofNullable(keywords.get("password")).map(Secret::new))
                .orElse(primary == null ? null : primary.password());
        keywords.remove("password");
        if (primary != null) {
            keywords.putIfAbsent("host", primary.host());
            keywords.putIfAbsent("port", Integer.toString(primary.port()));
            keywords.putIfAbsent("dbname", primary.database());
            keywords.putIfAbsent("user", primary.user());
            primary.options().forEach(keywords::putIfAbsent);
        }
        String host = Objects.requireNonNullElse(keywords.remove("host"), "127.0.0.1");
        int port = Integer.parseInt(Objects.requireNonNullElse(keywords.remove("port"), "5432"));
        String user = Objects.requireNonNullElse(keywords.remove("user"), System.getProperty("user.name"));
        String database = keywords.remove("dbname");
        if (database == null) {
            throw block.missing("database");
        }
        keywords.putIfAbsent("connect_timeout", "10");
        keywords.putIfAbsent("application_name", "lakegate");
        // Load balancers and NAT gateways drop an idle connection in silence, long before the system's two hours.
        keywords.putIfAbsent("keepalives", "1");
        keywords.putIfAbsent("keepalives_idle", "60");
        keywords.putIfAbsent("keepalives_interval", "10");
        keywords.putIfAbsent("keepalives_count", "5");
        return new Catalog.Postgres(
                host,
                port,
                database,
                user,
                password,
                block.text("schema").orElse(primary == null ? "public" : primary.schema()),
                Collections.unmodifiableMap(keywords),
                block.value("via_pgbouncer", Values::flag).orElse(false),
                block.value("disable_thread_local_cache", Values::flag)
                        .orElse(primary == null || primary.disableThreadLocalCache()),
                secret,
                replica);
    }

    private static Map<String, String> supported(Map<String, String> keywords) {
        for (String keyword : keywords.keySet()) {
            if (!DSN_KEYWORDS.contains(keyword)) {
                throw new ConfigException("the keyword \"%s\" is not supported; these are: %s"
                        .formatted(keyword, String.join(", ", DSN_KEYWORDS)));
            }
        }
        keywords.replaceAll(CatalogReader::checked);
        return keywords;
    }

    private static String checked(String keyword, String value) {
        return switch (keyword) {
            case "port" -> PORT.apply(value).toString();
            case "connect_timeout" -> Values.integer(0, 86_400).apply(value).toString();
            case "sslmode" -> SSL_MODE.apply(value);
            case "host" -> {
                if (!value.matches("[\\w.-]+|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*")) {
                    throw new ConfigException("the host must be one name or IP address, with no port or socket folder");
                }
                yield value;
            }
            default -> value;
        };
    }
}
