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

/** Reads a storage block, wherever one stands: for the data, Delta, {@code files} or {@code catalog.sync}. */
final class StorageReader {
    /** The keys that say where a place is, and not how to get in. */
    private static final Set<String> PLACE_KEYS =
            Set.of("type", "connection", "path", "secret_name", "writable", "enabled");

    private StorageReader() {}

    /** Without the key, the path's scheme tells. */
    static String type(Section block) {
        return block.value("type", Values.oneOf("local", "s3", "r2", "gcs", "azure"))
                .or(() -> block.value("path", StoreUrl::type))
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

    static Storage read(Section block, Storage.@Nullable Local usual, String... furtherKeys) {
        String type = type(block);
        block.withKeys(
                Stream.concat(keys(type).stream(), Stream.of(furtherKeys)).toList());
        if (type.equals("local")) {
            return block.path("path")
                    .map(Storage.Local::new)
                    .or(() -> Optional.ofNullable(usual))
                    .orElseThrow(() -> block.missing("path"));
        }
        String url = block.value("path", text -> StoreUrl.folder(text, type)).orElseThrow(() -> block.missing("path"));
        SecretOptions secret = SecretReader.read(block, PLACE_KEYS.containsAll(block.keys()));
        if (secret.scope() != null && !url.startsWith(secret.scope())) {
            throw block.error(
                    "scope", "the path %s does not start with it, so its login would go unused".formatted(url));
        }
        return type.equals("azure") ? azure(block, url, secret) : s3(block, type, url, secret);
    }

    /** The block's path, with the way in that the other place has. */
    static Storage beside(Storage other, Section block) {
        String type = block.value("path", StoreUrl::type).orElseThrow();
        if (type.equals("local")) {
            return new Storage.Local(block.path("path").orElseThrow());
        }
        if (!(other instanceof Storage.Remote remote
                && StoreUrl.type(remote.url()).equals(type))) {
            throw block.error("connection", "this key is required, as the tenant's storage is not of type " + type);
        }
        return remote.at(
                block.value("path", text -> StoreUrl.folder(text, type)).orElseThrow());
    }

    /** A path that ends in a slash, or names only a bucket, is the folder of an object named as the file is. */
    static Catalog.Sync sync(Section block, Path file) {
        Storage place = read(block, null, "wait");
        boolean waits = block.value("wait", Values::flag).orElse(true);
        boolean isFolder = block.text("path").orElseThrow().endsWith("/");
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

    private static Storage s3(Section block, String type, String url, SecretOptions secret) {
        Optional<String> written = block.value("endpoint", StorageReader::endpoint);
        Optional<Boolean> schemeSsl =
                written.filter(text -> text.contains("://")).map(text -> text.startsWith("https"));
        Optional<Boolean> ssl = block.value("use_ssl", Values::flag);
        if (ssl.isPresent() && schemeSsl.isPresent() && !ssl.equals(schemeSsl)) {
            throw block.error("use_ssl", "the endpoint's scheme says the opposite; keep one of them");
        }
        if (type.equals("r2") && secret.stored() == null && written.isEmpty() && !block.has("account_id")) {
            throw block.error("account_id", "this key is required, unless an endpoint is given");
        }
        return new Storage.S3(
                Storage.S3.Service.valueOf(type.toUpperCase(Locale.ROOT)),
                url,
                login(block, type, secret),
                block.text("region").orElse(null),
                written.map(text -> text.replaceFirst("^\\w+://", "")).orElse(null),
                ssl.or(() -> schemeSsl).orElse(true),
                // A store of one's own seldom has a DNS name for each bucket.
                block.value("url_style", Values.oneOf("path", "vhost"))
                        .orElse(type.equals("s3") && written.isEmpty() ? "vhost" : "path"),
                block.text("account_id").orElse(null),
                proxy(block),
                secret);
    }

    private static Storage.S3.Login login(Section block, String type, SecretOptions secret) {
        boolean hasKey = block.has("key_id") || block.has("secret") || block.has("session_token");
        boolean isElsewhere = secret.stored() != null
                || secret.parameters().containsKey("key_id")
                || secret.parameters().containsKey("bearer_token");
        String provider = block.value("provider", Values.oneOf("config", "credential_chain"))
                .orElse(hasKey || isElsewhere || !type.equals("s3") ? "config" : "credential_chain");
        if (provider.equals("credential_chain")) {
            refuse(
                    block,
                    "the provider is credential_chain, which finds the login itself",
                    "key_id",
                    "secret",
                    "session_token");
            return new Storage.S3.Chain(
                    block.text("chain").orElse(null), block.text("profile").orElse(null));
        }
        refuse(block, "this is only for the provider credential_chain", "chain", "profile");
        if (!hasKey && (isElsewhere || block.has("provider"))) {
            return new Storage.S3.NoKeys();
        }
        return new Storage.S3.Keys(
                block.secret("key_id").orElseThrow(() -> block.missing("key_id")),
                block.secret("secret").orElseThrow(() -> block.missing("secret")),
                block.anyText("session_token")
                        .filter(token -> !token.isEmpty())
                        .flatMap(_ -> block.secret("session_token"))
                        .orElse(null));
    }

    private static Storage azure(Section block, String url, SecretOptions secret) {
        String account = block.value("account", Values.matching("[a-z0-9]+", "an account name, in lower case"))
                .orElse(null);
        Secret connectionString = block.secret("connection_string").orElse(null);
        if (connectionString != null) {
            refuse(
                    block,
                    "the connection_string gives the login; keep one of them",
                    "account",
                    "shared_key",
                    "provider",
                    "chain",
                    "endpoint");
        } else if (account == null && secret.stored() == null) {
            throw block.error("account", "give this with shared_key or provider, or else give connection_string");
        } else if (block.has("shared_key")) {
            refuse(block, "the shared_key is the login; keep one of them", "provider", "chain");
            Secret key = block.secret("shared_key").orElseThrow();
            String address = block.value("endpoint", Values.matching("https?://[^;@\\s]+", "the URL of a blob service"))
                    .map(endpoint -> "BlobEndpoint=" + endpoint)
                    .orElse("EndpointSuffix=core.windows.net");
            connectionString = new Secret(() -> "DefaultEndpointsProtocol=https;AccountName=%s;AccountKey=%s;%s"
                    .formatted(account, key.reveal(), address));
        } else {
            refuse(block, "this is only for shared_key; with a provider, use secret_parameters", "endpoint");
        }
        String provider = block.value(
                        "provider",
                        Values.oneOf(
                                "config", "credential_chain", "managed_identity", "service_principal", "access_token"))
                .orElse(connectionString == null ? "credential_chain" : "config");
        return new Storage.Azure(
                url, connectionString, account, provider, block.text("chain").orElse(null), proxy(block), secret);
    }

    private static void refuse(Section block, String reason, String... keys) {
        for (String key : keys) {
            if (block.has(key)) {
                throw block.error(key, reason);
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

    private static @Nullable Secret proxy(Section block) {
        return block.value("http_proxy", text -> new Secret(Proxy.parse(text).url()))
                .orElse(null);
    }
}
