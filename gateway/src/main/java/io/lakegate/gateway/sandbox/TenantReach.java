package io.lakegate.gateway.sandbox;

import io.lakegate.config.Catalog;
import io.lakegate.config.SecretOptions;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import io.lakegate.config.WorkerEnvironment;
import io.lakegate.config.sandbox.Reach;
import io.lakegate.config.sandbox.Reach.Access;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folders and ports that follow from a tenant's configuration. */
public final class TenantReach {
    private static final Logger LOG = LoggerFactory.getLogger(TenantReach.class);
    private static final int DNS = 53;
    private static final int HTTP = 80;
    private static final int HTTPS = 443;
    private static final int AZURITE = 10_000;
    private static final Pattern PORT = Pattern.compile("(?s)(?:\\w+://)?(?:.*@)?[^/@]*:(\\d{1,5})(?:/[^@]*)?");
    private static final Pattern NAMES_A_FILE = Pattern.compile(".*_(FILE|DIR|BUNDLE|PATH)");
    private static final Pattern NAMES_A_SERVER = Pattern.compile(".*_(ENDPOINT|URI|HOST)(_.*)?");

    private final Reach reach = new Reach();
    private final Path home;

    private TenantReach(Map<String, String> environment) {
        home = Path.of(Objects.requireNonNullElse(environment.get("HOME"), System.getProperty("user.home")));
    }

    /** The environment is the gateway's. */
    public static Reach of(TenantConfig tenant, Path dataFolder, Map<String, String> environment) {
        TenantReach found = new TenantReach(environment);
        Reach reach = found.reach;
        folders(tenant, dataFolder).forEach(folder -> reach.allow(folder.access(), folder.path()));
        found.catalog(tenant.catalog());
        for (Storage place : tenant.places().values()) {
            if (place instanceof Storage.Remote store) {
                found.store(store);
            }
        }
        WorkerEnvironment.of(tenant, environment).forEach(found::variable);
        tenant.sandbox().read().forEach(path -> reach.allow(Access.READ, path));
        for (Path path : tenant.sandbox().write()) {
            reach.allow(Access.WRITE, path);
            reach.allow(Access.CONNECT, path);
        }
        tenant.sandbox().ports().forEach(reach::allowPort);
        if (tenant.sandbox().anyPort()) {
            reach.allowAnyPort();
        }
        if (!reach.ports().isEmpty()) {
            reach.allowPort(DNS);
        }
        return reach;
    }

    /** Where the gateway and a tenant's workers hand each other copies of a catalog file. */
    public static Path catalogCopies(TenantConfig tenant, Path dataFolder) {
        return dataFolder.resolve("worker-scratch").resolve("catalog.copies").resolve(tenant.name());
    }

    /** Where a tenant's workers keep their local copies of tables. */
    public static Path tableCopies(TenantConfig tenant, Path dataFolder) {
        return dataFolder.resolve("table-cache").resolve(tenant.name()).toAbsolutePath();
    }

    /** A rule can name only what exists, so this comes before a worker starts. */
    public static void makeFolders(TenantConfig tenant, Path dataFolder) {
        for (Reach.Grant folder : folders(tenant, dataFolder)) {
            try {
                Files.createDirectories(folder.path());
            } catch (IOException e) {
                LOG.warn("tenant {}: this worker will not reach {}: {}", tenant.name(), folder.path(), e.toString());
            }
        }
    }

    private static List<Reach.Grant> folders(TenantConfig tenant, Path dataFolder) {
        List<Reach.Grant> folders = new ArrayList<>();
        folders.add(new Reach.Grant(Access.WRITE, tableCopies(tenant, dataFolder)));
        if (tenant.catalog() instanceof Catalog.File file) {
            // Its logs come and go beside it.
            folders.add(new Reach.Grant(Access.WRITE, file.path().resolveSibling("")));
        }
        if (tenant.catalog() instanceof Catalog.DuckDb) {
            folders.add(new Reach.Grant(Access.WRITE, catalogCopies(tenant, dataFolder)));
        }
        if (tenant.storage() instanceof Storage.Local(Path path)) {
            folders.add(new Reach.Grant(tenant.readOnly() ? Access.READ : Access.WRITE, path));
        }
        if (tenant.delta() instanceof Storage.Local(Path path)) {
            folders.add(new Reach.Grant(Access.READ, path));
        }
        for (TenantConfig.FilePlace place : tenant.files()) {
            if (place.storage() instanceof Storage.Local(Path path)) {
                folders.add(new Reach.Grant(place.writable() ? Access.WRITE : Access.READ, path));
            }
        }
        return folders;
    }

    private void catalog(Catalog catalog) {
        switch (catalog) {
            case Catalog.File _ -> {}
            case Catalog.MotherDuck _ -> reach.allowPort(HTTPS);
            case Catalog.Postgres server -> {
                if (server.host().startsWith("/")) {
                    reach.allow(Access.CONNECT, Path.of(server.host()));
                } else {
                    reach.allowPort(server.port());
                }
                reach.allow(Access.READ, home.resolve(".postgresql"));
                if (server.password() == null) {
                    reach.allow(Access.READ, home.resolve(".pgpass"));
                }
                String authority = server.options().get("sslrootcert");
                if (authority != null) {
                    reach.allow(Access.READ, Path.of(authority));
                }
                secret(server.secret());
            }
        }
    }

    private void store(Storage.Remote store) {
        if (store.httpProxy() != null) {
            server(store.httpProxy().reveal(), HTTP);
        }
        secret(store.secret());
        switch (store) {
            case Storage.S3 s3 -> {
                server(Objects.requireNonNullElse(s3.endpoint(), ""), s3.useSsl() ? HTTPS : HTTP);
                if (s3.login() instanceof Storage.S3.Chain || s3.secret().stored() != null) {
                    credentialChain(".aws");
                }
            }
            case Storage.Azure azure -> {
                boolean isPlain = azure.setting("DefaultEndpointsProtocol")
                        .filter("http"::equalsIgnoreCase)
                        .isPresent();
                server(azure.setting("BlobEndpoint").orElse(""), isPlain ? HTTP : HTTPS);
                azure.setting("UseDevelopmentStorage").ifPresent(_ -> reach.allowPort(AZURITE));
                if (azure.connectionString() == null) {
                    credentialChain(".azure");
                }
            }
        }
    }

    /** Token services speak HTTPS, and a machine's or a container's own speaks HTTP. */
    private void credentialChain(String settingsFolder) {
        reach.allow(Access.READ, home.resolve(settingsFolder));
        reach.allowPort(HTTP);
        reach.allowPort(HTTPS);
    }

    private void secret(SecretOptions secret) {
        if (secret.stored() != null) {
            reach.allow(Access.READ, secret.stored());
            // Its server is named inside it, where only DuckDB can read.
            reach.allowAnyPort();
        }
        secret.parameters().forEach((name, value) -> {
            if (name.equals("endpoint") || name.equals("http_proxy")) {
                server(value.reveal(), HTTPS);
            } else if (name.equals("port")) {
                server(":" + value.reveal(), HTTPS);
            } else if (name.endsWith("_path") || name.endsWith("_file")) {
                file(value.reveal());
            }
        });
    }

    private void variable(String name, String value) {
        if (NAMES_A_FILE.matcher(name).matches()) {
            file(value);
        } else if (NAMES_A_SERVER.matcher(name).matches()) {
            server(value, HTTPS);
        }
    }

    private void file(String name) {
        if (name.startsWith("/")) {
            Path file = Path.of(name);
            // Kubernetes renews a mounted token by pointing this link at a new folder.
            boolean isRenewed = Files.isSymbolicLink(file.resolveSibling("..data"));
            reach.allow(Access.READ, isRenewed ? file.resolveSibling("") : file);
        }
    }

    private void server(String address, int usualPort) {
        Matcher port = PORT.matcher(address);
        String scheme = address.toLowerCase(Locale.ROOT);
        if (port.matches()) {
            reach.allowPort(Math.min(Integer.parseInt(port.group(1)), 65_535));
        } else {
            reach.allowPort(scheme.startsWith("http://") ? HTTP : scheme.startsWith("https://") ? HTTPS : usualPort);
        }
    }
}
