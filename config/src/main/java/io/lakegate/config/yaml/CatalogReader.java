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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a tenant's {@code catalog} section. */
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

    static String type(Section section) {
        if (section.text("type").filter(CatalogReader::isMySql).isPresent()) {
            throw section.error(
                    "type",
                    "MySQL cannot hold a catalog: DuckDB's connector cannot run the UPDATE statements that DuckLake"
                            + " commits with, so a table's second write fails; use postgres, sqlite or duckdb");
        }
        if (!section.has("type")) {
            section.withKeys(TYPES.stream()
                    .flatMap(type -> keys(type).stream())
                    .distinct()
                    .toList());
            if (section.has("dsn") || LOGIN_KEYS.stream().anyMatch(section::has)) {
                throw section.error("type", "this key is required; for a PostgreSQL catalog it is \"postgres\"");
            }
        }
        return section.value("type", Values.oneOf(TYPES.toArray(String[]::new))).orElse("duckdb");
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
        Section section = written.withConnection(connections);
        String type = type(section);
        section.withKeys(keys(type));
        return switch (type) {
            case "duckdb" ->
                new Catalog.DuckDb(
                        section.path("path").orElse(defaultFile),
                        section.has("sync")
                                ? StorageReader.sync(
                                        section.section("sync").withConnection(connections),
                                        section.path("path").orElse(defaultFile))
                                : null);
            case "sqlite" ->
                new Catalog.Sqlite(section.path("path").orElse(defaultFile.resolveSibling("catalog.sqlite")));
            case "motherduck" -> motherDuck(section);
            default -> {
                Catalog.Postgres primary = postgres(section, "public", null, null);
                yield section.has("replica")
                        ? postgres(
                                section,
                                "public",
                                null,
                                replica(section.section("replica").withConnection(connections), primary))
                        : primary;
            }
        };
    }

    /** The control database is reached as a catalog is, but by the gateway alone. */
    static Catalog control(Section written, Section connections, Path dataDir) {
        Section section = written.withConnection(connections);
        List<String> serverKeys = Stream.concat(
                        Stream.of("type", "connection", "schema", "dsn", "via_pgbouncer"), LOGIN_KEYS.stream())
                .toList();
        written.withKeys(serverKeys);
        if (section.value("type", Values.oneOf("sqlite", "postgres"))
                .orElse("sqlite")
                .equals("postgres")) {
            return postgres(section, "lakegate_control", null, null);
        }
        if (section.keys().stream().anyMatch(key -> !key.equals("type"))) {
            throw section.error(
                    "type", "the other keys here need \"postgres\"; SQLite takes none, and is kept in the data folder");
        }
        return new Catalog.Sqlite(dataDir.resolve("control.sqlite"));
    }

    private static Catalog motherDuck(Section section) {
        return new Catalog.MotherDuck(
                section.value("database", Values.matching("[\\w-]+", "a name of letters, digits, _ and -"))
                        .orElseThrow(() -> section.missing("database")),
                section.secret("token").orElseThrow(() -> section.missing("token")),
                section.value("region", Values.matching("[a-z0-9-]+", "a region, such as eu-central-1"))
                        .orElse(null));
    }

    private static Catalog.Postgres replica(Section section, Catalog.Postgres primary) {
        section.value("type", Values.oneOf("postgres"));
        section.withKeys(
                keys("postgres").stream().filter(key -> !key.equals("replica")).toList());
        if (section.keys().isEmpty()) {
            throw section.missing("host");
        }
        return postgres(section, primary.schema(), primary, null);
    }

    /** A replica takes from its primary whatever it does not give itself. */
    private static Catalog.Postgres postgres(
            Section section,
            String usualSchema,
            Catalog.@Nullable Postgres primary,
            Catalog.@Nullable Postgres replica) {
        Map<String, String> keywords =
                section.value("dsn", text -> supported(Dsn.keywords(text))).orElseGet(LinkedHashMap::new);
        for (String key : LOGIN_KEYS) {
            String keyword = key.equals("database") ? "dbname" : key;
            if (section.has(key) && keywords.containsKey(keyword)) {
                throw section.error(key, "the dsn gives this too; keep one of them");
            }
            section.value(key, text -> checked(keyword, text)).ifPresent(value -> keywords.put(keyword, value));
        }
        for (String key : section.section("secret_parameters").keys()) {
            if (key.matches("(?i)host|hostaddr|port|dbname|database|user|username|password|uri|sslmode|sslrootcert")) {
                throw section.section("secret_parameters")
                        .error(key, "the gateway needs this too, so give it in the catalog block or its dsn");
            }
        }
        SecretOptions secret = SecretReader.read(section, keywords.isEmpty());
        Path stored = secret.stored();
        if (stored != null) {
            section.value("secret_name", _ -> supported(StoredLogin.read(stored)))
                    .ifPresent(keywords::putAll);
        }
        Secret password = section.secret("password")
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
            throw section.missing("database");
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
                section.text("schema").orElse(usualSchema),
                Collections.unmodifiableMap(keywords),
                section.value("via_pgbouncer", Values::flag).orElse(false),
                section.value("disable_thread_local_cache", Values::flag)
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
