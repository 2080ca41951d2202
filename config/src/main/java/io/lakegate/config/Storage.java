package io.lakegate.config;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A folder, on this machine or in an object store, and the way into it. */
public sealed interface Storage {
    record Local(Path path) implements Storage {}

    /** A folder in an object store. Its URL ends in a slash. */
    sealed interface Remote extends Storage {
        String url();

        /** A URL, which may hold a login. */
        @Nullable
        Secret httpProxy();

        SecretOptions secret();

        /** Another folder, with the same way in. */
        Remote at(String url);

        /** The bucket or container, as the URL has it. */
        default String bucket() {
            int start = url().indexOf("://") + 3;
            return url().substring(start, url().indexOf('/', start));
        }

        /** What follows the bucket: nothing, or folder names that each end in a slash. */
        default String prefix() {
            return url().substring(url().indexOf('/', url().indexOf("://") + 3) + 1);
        }
    }

    /**
     * A store that speaks the S3 protocol.
     *
     * @param endpoint a host and perhaps a port, with no scheme; null is the service's own
     * @param urlStyle {@code path} or {@code vhost}
     */
    record S3(
            Service service,
            String url,
            Login login,
            @Nullable String region,
            @Nullable String endpoint,
            boolean useSsl,
            String urlStyle,
            @Nullable String accountId,
            @Nullable Secret httpProxy,
            SecretOptions secret)
            implements Remote {
        public enum Service {
            S3,
            R2,
            GCS;

            /** As both the configuration and DuckDB spell it. */
            public String key() {
                return name().toLowerCase(Locale.ROOT);
            }
        }

        public sealed interface Login {}

        public record Keys(
                Secret keyId, Secret secret, @Nullable Secret sessionToken) implements Login {}

        public record Chain(
                @Nullable String chain, @Nullable String profile) implements Login {}

        /** The login is in a stored secret or in the secret's parameters, or the bucket is public. */
        public record NoKeys() implements Login {}

        @Override
        public S3 at(String other) {
            return new S3(service, other, login, region, endpoint, useSsl, urlStyle, accountId, httpProxy, secret);
        }
    }

    /** A shared key has become a connection string. Without one, the provider finds the account's login. */
    record Azure(
            String url,
            @Nullable Secret connectionString,
            @Nullable String account,
            String provider,
            @Nullable String chain,
            @Nullable Secret httpProxy,
            SecretOptions secret)
            implements Remote {
        @Override
        public Azure at(String other) {
            return new Azure(other, connectionString, account, provider, chain, httpProxy, secret);
        }

        /** One of the connection string's settings, such as AccountName or BlobEndpoint. */
        public Optional<String> setting(String name) {
            String text = connectionString == null ? "" : connectionString.reveal();
            for (String pair : text.split(";", -1)) {
                String[] sides = pair.split("=", 2);
                if (sides.length == 2 && sides[0].strip().equalsIgnoreCase(name)) {
                    return Optional.of(sides[1].strip());
                }
            }
            return Optional.empty();
        }
    }

    /** The place as DuckDB names it, with a final slash. */
    default String dataPath() {
        return switch (this) {
            case Local local -> local.path().getParent() == null ? "/" : local.path() + "/";
            case Remote remote -> remote.url();
        };
    }

    /** The folder of that name beside this one. The root of a bucket has nothing beside it. */
    default Optional<Storage> sibling(String name) {
        return switch (this) {
            case Local local ->
                Optional.ofNullable(local.path().getParent()).map(parent -> new Local(parent.resolve(name)));
            case Remote remote when remote.prefix().isEmpty() -> Optional.empty();
            case Remote remote -> Optional.of(remote.at(remote.url().replaceFirst("[^/]+/$", "") + name + "/"));
        };
    }
}
