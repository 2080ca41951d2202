package io.lakegate.config.yaml;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Secret;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Reads a tenant's {@code catalog} block. */
final class CatalogReader {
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

    static Catalog read(Section block, Path defaultFile) {
        String type = block.value("type", Values.oneOf("duckdb", "postgres")).orElse("duckdb");
        if (!block.has("type")) {
            block.withKeys("type", "path", "host", "port", "database", "user", "password", "sslmode", "schema", "dsn");
            if (block.has("dsn") || LOGIN_KEYS.stream().anyMatch(block::has)) {
                throw block.error("type", "this key is required; for a PostgreSQL catalog it is \"postgres\"");
            }
        }
        return type.equals("duckdb")
                ? new Catalog.DuckDb(block.withKeys("type", "path").path("path").orElse(defaultFile))
                : postgres(block);
    }

    private static Catalog postgres(Section block) {
        block.withKeys("type", "host", "port", "database", "user", "password", "sslmode", "schema", "dsn");
        Map<String, String> keywords = block.value("dsn", CatalogReader::dsn).orElseGet(LinkedHashMap::new);
        for (String key : LOGIN_KEYS) {
            String keyword = key.equals("database") ? "dbname" : key;
            if (block.has(key) && keywords.containsKey(keyword)) {
                throw block.error(key, "the dsn gives this too; keep one of them");
            }
            block.value(key, text -> checked(keyword, text)).ifPresent(value -> keywords.put(keyword, value));
        }
        String host = Objects.requireNonNullElse(keywords.remove("host"), "127.0.0.1");
        int port = Integer.parseInt(Objects.requireNonNullElse(keywords.remove("port"), "5432"));
        String user = Objects.requireNonNullElse(keywords.remove("user"), System.getProperty("user.name"));
        String password = keywords.remove("password");
        String database = keywords.remove("dbname");
        if (database == null) {
            throw block.missing("database");
        }
        keywords.putIfAbsent("connect_timeout", "10");
        keywords.putIfAbsent("application_name", "lakegate");
        return new Catalog.Postgres(
                host,
                port,
                database,
                user,
                password == null ? null : new Secret(password),
                block.text("schema").orElse("public"),
                Collections.unmodifiableMap(keywords));
    }

    private static Map<String, String> dsn(String text) {
        Map<String, String> keywords = Dsn.keywords(text);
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
