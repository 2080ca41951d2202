package io.lakegate.gateway.tenant;

import io.lakegate.config.Config;
import io.lakegate.gateway.migration.MigrationCheck;
import io.lakegate.gateway.pool.WorkerPool;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All the tenants of a gateway. They share no lock, thread or permit, so one's trouble stays its own. */
public final class Tenants implements AutoCloseable {
    private final Map<String, Tenant> tenants = new LinkedHashMap<>();
    private final DataFolder dataFolder;
    private @Nullable CommandSocket commands;

    /** Tenants without hooks. */
    public Tenants(Config config, ScheduledExecutorService timers, MeterRegistry registry) {
        this(config, timers, registry, _ -> List.of());
    }

    /** Touches nothing yet. */
    public Tenants(
            Config config,
            ScheduledExecutorService timers,
            MeterRegistry registry,
            Function<Tenant, List<TenantHook>> hooks) {
        DataFolder folder = new DataFolder(config.dataDir());
        MigrationCheck migration = new MigrationCheck(registry);
        config.tenants().forEach((name, settings) -> {
            Tenant tenant = new Tenant(
                    settings,
                    folder,
                    migration,
                    (lake, starter) -> new WorkerPool(lake, config.limits().queueTimeout(), starter, timers, registry));
            tenant.join(hooks.apply(tenant));
            tenants.put(name, tenant);
        });
        this.dataFolder = folder;
    }

    /** Takes the data folder, or throws a ConfigException. Each tenant's minimum of workers starts in the background. */
    public void start() throws IOException {
        dataFolder.claim();
        commands = new CommandSocket(
                dataFolder.path(),
                (job, progress) -> require(job.tenant()).tasks(progress).perform(job.name(), job.arguments()));
        tenants.values().forEach(Tenant::start);
    }

    public Optional<Tenant> named(String name) {
        return Optional.ofNullable(tenants.get(name));
    }

    Tenant require(String name) {
        return named(name)
                .orElseThrow(() -> new SqlException(
                        SqlState.UNDEFINED_OBJECT,
                        "there is no tenant \"%s\"; the tenants are: %s"
                                .formatted(name, String.join(", ", tenants.keySet()))));
    }

    /** In the configuration's order. */
    public List<Tenant> all() {
        return List.copyOf(tenants.values());
    }

    /** Stops every worker and waits until they have exited. */
    @Override
    public void close() {
        if (commands != null) {
            commands.close();
        }
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            tenants.values().forEach(tenant -> threads.execute(tenant::stop));
        }
        dataFolder.close();
    }
}
