package io.lakegate.config.yaml;

import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Network;
import io.lakegate.config.Role;
import io.lakegate.config.Secret;
import io.lakegate.config.TenantConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Config}, or throws a {@link ConfigException} that says which key is wrong. */
public final class ConfigLoader {
    /** The name of the one tenant and the one user that a gateway has without a file. */
    public static final String DEFAULT_NAME = "lake";

    private static final String LOOPBACK = "127.0.0.1";
    private static final Function<String, Integer> PORT = Values.integer(0, 65_535);

    private ConfigLoader() {}

    public static Config load(Path file, Overrides overrides) {
        return load(file, overrides, System.getenv());
    }

    public static Config load(Path file, Overrides overrides, Map<String, String> environment) {
        String yaml = Source.read(file);
        Source source = new Source(file.toAbsolutePath().resolve("..").normalize(), environment);
        try {
            Section root = new Section("", Node.parse(yaml), source)
                    .withKeys(
                            "listen",
                            "admin",
                            "data_dir",
                            "tls",
                            "limits",
                            "log",
                            "control",
                            "auth",
                            "users",
                            "connections",
                            "tenants");
            Path dataDir = dataDir(root, source, overrides);
            Map<String, TenantConfig> tenants =
                    TenantReader.readAll(root.section("tenants"), root.section("connections"), dataDir);
            if (tenants.isEmpty()) {
                throw root.error("tenants", "at least one is required, such as \"tenants: {lake: {}}\"");
            }
            Section section = root.section("users");
            Map<String, Config.User> users =
                    section.each(name -> UserReader.user(section, name, List.copyOf(tenants.keySet())));
            if (users.isEmpty() && !root.section("auth").has("oidc")) {
                throw root.error("users", "at least one is required, with a password and its tenants");
            }
            Config config = assemble(root, overrides, dataDir, users, tenants);
            if (config.oidc() != null && config.tls().mode() == Config.Tls.Mode.DISABLE) {
                throw root.section("auth").error("oidc", "tokens are taken only over TLS, and tls.mode is disable");
            }
            return config;
        } catch (ConfigException e) {
            throw new ConfigException(file + ": " + e.getMessage());
        }
    }

    /** The configuration when there is no file. The function is given the data folder, and finds the password. */
    public static Config withoutFile(Overrides overrides, Function<Path, Secret> password) {
        Source source = new Source(Path.of("").toAbsolutePath(), Map.of());
        Section root = new Section("", new Node.Empty(), source);
        Section tenants = new Section("tenants", new Node.Mapping(Map.of(DEFAULT_NAME, new Node.Empty())), source);
        Path dataDir = dataDir(root, source, overrides);
        Config.User user = new Config.User(
                DEFAULT_NAME,
                List.of(password.apply(dataDir)),
                Map.of(DEFAULT_NAME, Role.OWNER),
                true,
                Integer.MAX_VALUE,
                Config.UserLimits.NONE);
        return assemble(
                root,
                overrides,
                dataDir,
                Map.of(DEFAULT_NAME, user),
                TenantReader.readAll(tenants, root.section("connections"), dataDir));
    }

    private static Path dataDir(Section root, Source source, Overrides overrides) {
        Path inFile = root.path("data_dir").orElseGet(() -> source.path("lakegate-data"));
        Path given = overrides.dataDir();
        return given == null ? inFile : given.toAbsolutePath().normalize();
    }

    private static Config assemble(
            Section root,
            Overrides overrides,
            Path dataDir,
            Map<String, Config.User> users,
            Map<String, TenantConfig> tenants) {
        Section listen = root.section("listen").withKeys("host", "port", "trusted_proxies");
        Section admin = root.section("admin").withKeys("host", "port", "token");
        String host = listen.text("host").orElse(LOOPBACK);
        return new Config(
                new Config.Listen(
                        host, port(listen, overrides.port(), 5432), listen.values("trusted_proxies", Network::parse)),
                new Config.Admin(
                        admin.text("host").orElse(LOOPBACK),
                        port(admin, overrides.adminPort(), 8080),
                        admin.value("token", Secret::new).orElse(null)),
                dataDir,
                tls(root.section("tls"), host),
                limits(root.section("limits")),
                log(root.section("log")),
                CatalogReader.control(root.section("control"), root.section("connections"), dataDir),
                UserReader.oidc(root.section("auth"), List.copyOf(tenants.keySet())),
                users,
                tenants);
    }

    private static int port(Section section, @Nullable Integer given, int usual) {
        int inFile = section.value("port", PORT).orElse(usual);
        if (given != null && (given < 0 || given > 65_535)) {
            throw new ConfigException("the port %d on the command line is not from 0 to 65535".formatted(given));
        }
        return given == null ? inFile : given;
    }

    private static Config.Tls tls(Section section, String host) {
        section.withKeys("mode", "cert", "key");
        if (section.has("cert") != section.has("key")) {
            throw section.error(section.has("cert") ? "key" : "cert", "tls.cert and tls.key are needed together");
        }
        return new Config.Tls(
                section.value("mode", Values.oneOf(Config.Tls.Mode.class))
                        .orElse(Network.isLoopback(host) ? Config.Tls.Mode.PREFER : Config.Tls.Mode.REQUIRE),
                section.path("cert").orElse(null),
                section.path("key").orElse(null));
    }

    private static Config.Limits limits(Section section) {
        section.withKeys(
                "max_connections", "login_timeout", "queue_timeout", "max_message_size", "drain_timeout", "park_after");
        return new Config.Limits(
                section.value("max_connections", Values.atLeast(1)).orElse(10_000),
                section.value("login_timeout", Values::positiveDuration).orElse(Duration.ofSeconds(30)),
                section.value("queue_timeout", Values::positiveDuration).orElse(Duration.ofSeconds(60)),
                section.value("max_message_size", Values.size("1kB", "1GB"))
                        .orElse(64L << 20)
                        .intValue(),
                section.value("drain_timeout", Values::duration).orElse(Duration.ofSeconds(30)),
                section.value("park_after", Values::positiveDuration).orElse(Duration.ofSeconds(30)));
    }

    private static Config.Log log(Section section) {
        section.withKeys("format", "slow_query");
        return new Config.Log(
                section.value("format", Values.oneOf(Config.LogFormat.class)).orElse(Config.LogFormat.TEXT),
                section.value("slow_query", Values::duration).orElse(Duration.ofSeconds(10)));
    }
}
