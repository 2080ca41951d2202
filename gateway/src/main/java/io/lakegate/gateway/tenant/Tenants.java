package io.lakegate.gateway.tenant;

import io.lakegate.config.Config;
import io.lakegate.gateway.migration.MigrationCheck;
import io.lakegate.gateway.pool.WorkerPool;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoopGroup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** All the tenants of a gateway. They share no lock, thread or permit, so one's trouble stays its own. */
public final class Tenants implements AutoCloseable {
    private final Map<String, Tenant> tenants = new LinkedHashMap<>();
    private final DataFolder dataFolder;

    /** Touches nothing yet. The event loops run only timers. */
    public Tenants(Config config, EventLoopGroup timers, MeterRegistry registry) {
        DataFolder folder = new DataFolder(config.dataDir());
        MigrationCheck migration = new MigrationCheck(registry);
        config.tenants().forEach((name, tenant) -> {
            WorkerPool pool = new WorkerPool(
                    tenant,
                    config.limits().queueTimeout(),
                    notices -> new WorkerStarter(tenant, folder, migration, notices).start(),
                    timers,
                    registry);
            tenants.put(name, new Tenant(tenant, folder, migration, pool));
        });
        this.dataFolder = folder;
    }

    /** Takes the data folder, or throws a ConfigException. Each tenant's minimum of workers starts in the background. */
    public void start() {
        dataFolder.claim();
        tenants.values().forEach(tenant -> tenant.pool().start());
    }

    public Optional<Tenant> named(String name) {
        return Optional.ofNullable(tenants.get(name));
    }

    /** In the configuration's order. */
    public List<Tenant> all() {
        return List.copyOf(tenants.values());
    }

    /** Stops every worker and waits until they have exited. */
    @Override
    public void close() {
        CompletableFuture.allOf(tenants.values().stream()
                        .map(tenant -> tenant.pool().close())
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        dataFolder.close();
    }
}
