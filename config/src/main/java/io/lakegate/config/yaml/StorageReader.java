package io.lakegate.config.yaml;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Proxy;
import io.lakegate.config.Secret;
import io.lakegate.config.SecretOptions;
import io.lakegate.config.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a storage section, wherever one stands: for the data, Delta, {@code files} or {@code catalog.sync}. */
final class StorageReader {
    /** The keys that say where a place is, and not how to get in. */
    private static final Set<String> PLACE_KEYS =
            Set.of("type", "connection", "path", "secret_name", "writable", "enabled");

    private StorageReader() {}

    /** Without the key, the path's scheme tells. */
    static String type(Section section) {
        return section.value("type", Values.oneOf("local", "s3", "r2", "gcs", "azure"))
                .or(() -> section.value("path", StoreUrl::type))
                .orElse("local");
    }

    static List<String> keys(String type) {
        String remote = " http_proxy scope secret_name secret_parameters";
        String s3 = " key_id secret session_token region endpoint use_ssl url_style" + remote;
        String own = switch (type) {
            case "local" -> "";
            case "s3" -> " provider chain profile" + s3;
            case "r2" -> " account_id" + s3;
            case "gcs" -> s3;
            default -> " connection_string account shared_key provider chain endpoint" + remote;
        };
        return List.of(("type connection path" + own).split(" "));
    }

    static Storage read(Section section, Storage.@Nullable Local usual, String... furtherKeys) {
        String type = type(section);
        section.withKeys(
                Stream.concat(keys(type).stream(), Stream.of(furtherKeys)).toList());
        if (type.equals("local")) {
            return section.path("path")
                    .map(Storage.Local::new)
                    .or(() -> Optional.ofNullable(usual))
                    .orElseThrow(() -> section.missing("path"));
        }
        String url =
                section.value("path", text -> StoreUrl.folder(text, type)).orElseThrow(() -> section.missing("path"));
        SecretOptions secret = SecretReader.read(section, PLACE_KEYS.containsAll(section.keys()));
        if (secret.scope() != null && !url.startsWith(secret.scope())) {
            throw section.error(
                    "scope", "the path %s does not start with it, so its login would go unused".formatted(url));
        }
        return type.equals("azure") ? azure(section, url, secret) : s3(section, type, url, secret);
    }

    /** The section's path, with the way in that the other place has. */
    static Storage beside(Storage other, Section section) {
        String type = section.value("path", StoreUrl::type).orElseThrow();
        if (type.equals("local")) {
            return new Storage.Local(section.path("path").orElseThrow());
        }
        if (!(other instanceof Storage.Remote remote
                && StoreUrl.type(remote.url()).equals(type))) {
            throw section.error("connection", "this key is required, as the tenant's storage is not of type " + type);
        }
        return remote.at(
                section.value("path", text -> StoreUrl.folder(text, type)).orElseThrow());
    }

    /** A path that ends in a slash, or names only a bucket, is the folder of an object named as the file is. */
    static Catalog.Sync sync(Section section, Path file) {
        Storage place = read(section, null, "wait");
        boolean waits = section.value("wait", Values::flag).orElse(true);
        boolean isFolder = section.text("path").orElseThrow().endsWith("/");
        String path = place.dataPath();
        int cut = path.lastIndexOf('/', path.length() - 2) + 1;
        if (isFolder
                || (place instanceof Storage.Remote remote && remote.prefix().isEmpty())) {
            return new Catalog.Sync(place, String.valueOf(file.getFileName()), waits);
        }
        String folder = path.substring(0, cut);
        return new Catalog.Sync(
                place instanceof Storage.Remote remote ? remote.at(folder) : new Storage.Local(Path.of(folder)),
                path.substring(cut, path.length() - 1),
                waits);
    }

    private static Storage s3(Section section, String type, String url, SecretOptions secret) {
        Optional<String> written = section.value("endpoint", StorageReader::endpoint);
        Optional<Boolean> schemeSsl =
                written.filter(text -> text.contains("://")).map(text -> text.startsWith("https"));
        Optional<Boolean> ssl = section.value("use_ssl", Values::flag);
        if (ssl.isPresent() && schemeSsl.isPresent() && !ssl.equals(schemeSsl)) {
            throw section.error("use_ssl", "the endpoint's scheme says the opposite; keep one of them");
        }
        if (type.equals("r2") && secret.stored() == null && written.isEmpty() && !section.has("account_id")) {
            throw section.error("account_id", "this key is required, unless an endpoint is given");
        }
        return new Storage.S3(
                Storage.S3.Service.valueOf(type.toUpperCase(Locale.ROOT)),
                url,
                login(section, type, secret),
                section.text("region").orElse(null),
                written.map(text -> text.replaceFirst("^\\w+://", "")).orElse(null),
                ssl.or(() -> schemeSsl).orElse(true),
                // A store of one's own seldom has a DNS name for each bucket.
                section.value("url_style", Values.oneOf("path", "vhost"))
                        .orElse(type.equals("s3") && written.isEmpty() ? "vhost" : "path"),
                section.text("account_id").orElse(null),
                proxy(section),
                secret);
    }

    private static Storage.S3.Login login(Section section, String type, SecretOptions secret) {
        boolean hasKey = section.has("key_id") || section.has("secret") || section.has("session_token");
        boolean isElsewhere = secret.stored() != null
                || secret.parameters().containsKey("key_id")
                || secret.parameters().containsKey("bearer_token");
        String provider = section.value("provider", Values.oneOf("config", "credential_chain"))
                .orElse(hasKey || isElsewhere || !type.equals("s3") ? "config" : "credential_chain");
        if (provider.equals("credential_chain")) {
            refuse(
                    section,
                    "the provider is credential_chain, which finds the login itself",
                    "key_id",
                    "secret",
                    "session_token");
            return new Storage.S3.Chain(
                    section.text("chain").orElse(null), section.text("profile").orElse(null));
        }
        refuse(section, "this is only for the provider credential_chain", "chain", "profile");
        if (!hasKey && (isElsewhere || section.has("provider"))) {
            return new Storage.S3.NoKeys();
        }
        return new Storage.S3.Keys(
                section.secret("key_id").orElseThrow(() -> section.missing("key_id")),
                section.secret("secret").orElseThrow(() -> section.missing("secret")),
                section.anyText("session_token")
                        .filter(token -> !token.isEmpty())
                        .flatMap(_ -> section.secret("session_token"))
                        .orElse(null));
    }

    private static Storage azure(Section section, String url, SecretOptions secret) {
        String account = section.value("account", Values.matching("[a-z0-9]+", "an account name, in lower case"))
                .orElse(null);
        Secret connectionString = section.secret("connection_string").orElse(null);
        if (connectionString != null) {
            refuse(
                    section,
                    "the connection_string gives the login; keep one of them",
                    "account",
                    "shared_key",
                    "provider",
                    "chain",
                    "endpoint");
        } else if (account == null && secret.stored() == null) {
            throw section.error("account", "give this with shared_key or provider, or else give connection_string");
        } else if (section.has("shared_key")) {
            refuse(section, "the shared_key is the login; keep one of them", "provider", "chain");
            Secret key = section.secret("shared_key").orElseThrow();
            String address = section.value(
                            "endpoint", Values.matching("https?://[^;@\\s]+", "the URL of a blob service"))
                    .map(endpoint -> "BlobEndpoint=" + endpoint)
                    .orElse("EndpointSuffix=core.windows.net");
            connectionString = new Secret(() -> "DefaultEndpointsProtocol=https;AccountName=%s;AccountKey=%s;%s"
                    .formatted(account, key.reveal(), address));
        } else {
            refuse(section, "this is only for shared_key; with a provider, use secret_parameters", "endpoint");
        }
        String provider = section.value(
                        "provider",
                        Values.oneOf(
                                "config", "credential_chain", "managed_identity", "service_principal", "access_token"))
                .orElse(connectionString == null ? "credential_chain" : "config");
        return new Storage.Azure(
                url, connectionString, account, provider, section.text("chain").orElse(null), proxy(section), secret);
    }

    private static void refuse(Section section, String reason, String... keys) {
        for (String key : keys) {
            if (section.has(key)) {
                throw section.error(key, reason);
            }
        }
    }

    private static String endpoint(String text) {
        if (!text.matches("(?i)(https?://)?([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
            throw new ConfigException("expected a host and perhaps a port, such as minio.internal:9000");
        }
        return text.replaceFirst("(?i)^https:", "https:")
                .replaceFirst("(?i)^http:", "http:")
                .replaceFirst("/+$", "");
    }

    private static @Nullable Secret proxy(Section section) {
        return section.value("http_proxy", text -> new Secret(Proxy.parse(text).url()))
                .orElse(null);
    }
}
