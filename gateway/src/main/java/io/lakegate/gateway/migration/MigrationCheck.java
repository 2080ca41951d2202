package io.lakegate.gateway.migration;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.config.SpecVersion;
import io.lakegate.config.TenantConfig;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets workers attach only to a lake of the version that they serve. It remembers successes, and never a failure. */
public final class MigrationCheck {
    private static final Logger LOG = LoggerFactory.getLogger(MigrationCheck.class);

    /** Reads a lake's version from its catalog. Nothing means that the catalog holds no lake yet. */
    @FunctionalInterface
    public interface VersionReader {
        Optional<String> read() throws IOException, SQLException, InterruptedException;
    }

    private final Cache<TenantConfig, SpecVersion> passed =
            Caffeine.newBuilder().build();
    private final Map<TenantConfig, String> seen = new ConcurrentHashMap<>();
    private final MeterRegistry registry;

    public MigrationCheck(MeterRegistry registry) {
        this.registry = registry;
    }

    /**
     * The lake's version, which is current or older, or nothing if there is no lake. Throws a {@link SqlException} for
     * any other lake, and for a catalog that cannot be read. The reader runs on the calling thread, with no lock held.
     */
    public Optional<String> findLake(TenantConfig tenant, VersionReader reader) throws InterruptedException {
        SpecVersion known = passed.getIfPresent(tenant);
        if (known != null) {
            return Optional.of(known.toString());
        }
        String outcome = "failed";
        try {
            Optional<String> found = reader.read();
            seen.compute(tenant, (_, _) -> found.orElse(null));
            outcome = "refused";
            if (found.isEmpty()) {
                outcome = "fresh";
            } else if (isOlder(tenant, found.get())) {
                outcome = "older";
            } else {
                outcome = "current";
                remember(tenant);
            }
            return found;
        } catch (IOException | SQLException e) {
            throw new SqlException(
                    SqlState.UNABLE_TO_CONNECT,
                    "the migration check of tenant \"%s\" cannot read its catalog (%s): %s"
                            .formatted(tenant.name(), tenant.catalog().describe(), causeOf(e)),
                    e);
        } finally {
            LOG.info("tenant {}: migration check: {}", tenant.name(), outcome);
            registry.counter("lakegate.migration.checks", "tenant", tenant.name(), "outcome", outcome)
                    .increment();
        }
    }

    /** For "The connection attempt failed", only the cause tells an unknown host from a timeout. */
    private static String causeOf(Exception e) {
        return e.getMessage() + (e.getCause() == null ? "" : " (" + e.getCause() + ")");
    }

    /** A worker has attached, so the lake is current even if the check found none. */
    public void remember(TenantConfig tenant) {
        passed.put(tenant, tenant.lake().specVersion());
        seen.put(tenant, tenant.lake().specVersion().toString());
    }

    /** The version that the lake had when it was last read. */
    public Optional<String> lastSeen(TenantConfig tenant) {
        return Optional.ofNullable(seen.get(tenant));
    }

    /** A worker could not attach, so the lake may no longer be the one that was checked. */
    public void forget(TenantConfig tenant) {
        passed.invalidate(tenant);
    }

    /** False for the current version. It throws for one that is newer or unknown. */
    public static boolean isOlder(TenantConfig tenant, String found) {
        SpecVersion served = tenant.lake().specVersion();
        Optional<Integer> order = SpecVersion.parse(found).map(version -> version.compareTo(served));
        if (order.isEmpty()) {
            throw refusal(
                            tenant,
                            "an unknown DuckLake version, \"%s\"; this Lakegate serves %s".formatted(found, served))
                    .withHint("Check that the tenant's catalog is a DuckLake, and that this Lakegate is new enough.");
        }
        if (order.get() > 0) {
            throw refusal(
                            tenant,
                            "DuckLake version %s, newer than the %s that this Lakegate serves".formatted(found, served))
                    .withHint("Upgrade Lakegate. A lake cannot be moved back to an older version.");
        }
        return order.get() < 0;
    }

    public static SqlException needsMigration(TenantConfig tenant, String found) {
        return refusal(
                        tenant,
                        "DuckLake version %s, older than the %s that this Lakegate serves; migrate it with: %s"
                                .formatted(found, tenant.lake().specVersion(), command(tenant)))
                .withHint("That backs up the catalog first. Older DuckDB releases cannot open the lake afterwards.");
    }

    public static SqlException noLake(TenantConfig tenant) {
        return new SqlException(
                SqlState.INVALID_CATALOG_NAME,
                "tenant \"%s\" has no lake yet; its first client creates it".formatted(tenant.name()));
    }

    static String command(TenantConfig tenant) {
        return "bin/lakegate migrate %s --config FILE".formatted(tenant.name());
    }

    private static SqlException refusal(TenantConfig tenant, String version) {
        return new SqlException(
                SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                "the lake of tenant \"%s\" has %s".formatted(tenant.name(), version));
    }
}
