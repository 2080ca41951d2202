package io.lakegate.gateway.sandbox;

import io.lakegate.config.Catalog;
import io.lakegate.config.Config;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import io.lakegate.config.sandbox.Landlock;
import io.lakegate.config.sandbox.Reach;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says at start how much of the sandbox this kernel and this configuration leave standing. */
public final class SandboxReport {
    private static final Logger LOG = LoggerFactory.getLogger(SandboxReport.class);

    private SandboxReport() {}

    public static void log(Config config) {
        int abi = Landlock.ofThisKernel().abi();
        if (abi == 0) {
            LOG.warn("The operating system's wall is off: it needs Linux with Landlock."
                    + " Only DuckDB's lock and the statement gate keep tenants apart.");
            return;
        }
        LOG.info("Workers run under Landlock (ABI {}), which limits their {}.", abi, String.join(", ", governed(abi)));
        NavigableMap<String, String> owners = privatePaths(config);
        for (TenantConfig tenant : config.tenants().values()) {
            if (tenant.sandbox().enabled()) {
                warnOfOverlaps(tenant, TenantReach.of(tenant, config.dataDir(), System.getenv()), owners);
            } else {
                LOG.warn("tenant {}: the operating system's wall is off, as sandbox.enabled is false", tenant.name());
            }
        }
    }

    private static List<String> governed(int abi) {
        Map<Integer, String> parts = new TreeMap<>(Map.of(
                1,
                "files",
                Landlock.TCP_ABI,
                "TCP ports",
                Landlock.SIGNAL_ABI,
                "signals",
                Landlock.UNIX_SOCKET_ABI,
                "Unix sockets",
                Landlock.UDP_ABI,
                "UDP ports"));
        parts.keySet().removeIf(needed -> needed > abi);
        return new ArrayList<>(parts.values());
    }

    /** With a final slash, each to the name of its tenant. The gateway's own has an empty name. */
    private static NavigableMap<String, String> privatePaths(Config config) {
        Map<Path, String> owners = new HashMap<>(Map.of(config.dataDir(), ""));
        for (TenantConfig tenant : config.tenants().values()) {
            if (tenant.catalog() instanceof Catalog.File file) {
                owners.put(file.path(), tenant.name());
            }
            if (tenant.storage() instanceof Storage.Local(Path path)) {
                owners.put(path, tenant.name());
            }
        }
        NavigableMap<String, String> sorted = new TreeMap<>();
        owners.forEach((path, owner) -> sorted.put(new Storage.Local(path).dataPath(), owner));
        return sorted;
    }

    private static void warnOfOverlaps(TenantConfig tenant, Reach reach, NavigableMap<String, String> owners) {
        for (Reach.Grant grant : reach.grants()) {
            String folder = new Storage.Local(grant.path()).dataPath();
            owners.subMap(folder, folder + Character.MAX_VALUE).entrySet().stream()
                    .filter(other -> grant.access() != Reach.Access.CONNECT
                            && !other.getValue().equals(tenant.name()))
                    .findFirst()
                    .ifPresent(other -> LOG.warn(
                            "tenant {}: its workers need {}, so the operating system's wall does not keep them from {}."
                                    + " Give each catalog file a folder of its own.",
                            tenant.name(),
                            grant.path(),
                            Path.of(other.getKey())));
        }
    }
}
