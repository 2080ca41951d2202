package io.lakegate.gateway.tenant;

import io.lakegate.config.Catalog;
import io.lakegate.config.Config;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.Restore;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.JobRequest;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;

/** A tenant as a command sees it. Jobs go to the gateway that has the data folder, or else to a worker of our own. */
public final class CommandTenant implements AutoCloseable {
    private final ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("timers").daemon().factory());
    private final DataFolder dataFolder;
    private final Tenants tenants;
    private final Tenant tenant;
    private final Function<Tenant, List<TenantHook>> hooks;
    private boolean hasHooks;

    /** Touches nothing yet. The hooks are made only if this process comes to open the lake itself. */
    public CommandTenant(Config config, String name, Function<Tenant, List<TenantHook>> hooks) {
        this.hooks = hooks;
        dataFolder = new DataFolder(config.dataDir());
        tenants = new Tenants(config, timers, new SimpleMeterRegistry());
        tenant = tenants.require(name);
    }

    public TenantConfig config() {
        return tenant.config();
    }

    /** As {@link Tenant#run}. */
    public List<String> run(String job, List<String> arguments, Consumer<String> progress) {
        return isServed()
                ? askGateway(job, arguments, progress)
                : alone(progress).perform(job, arguments);
    }

    /** Gives the backup's path. Only a DuckDB file needs the gateway, whose worker may have it open. */
    public String backup(Consumer<String> progress) {
        return (config().catalog() instanceof Catalog.DuckDb
                        ? run(CatalogTasks.BACKUP, List.of(), progress)
                        : tenant.tasks(progress).perform(CatalogTasks.BACKUP, List.of()))
                .getFirst();
    }

    /** Gives the lines for the operator. */
    public List<String> migrate(boolean isDryRun, Consumer<String> progress) {
        return run(isDryRun ? CatalogTasks.DRY_RUN : CatalogTasks.MIGRATE, List.of(), progress);
    }

    /** Gives the lines for the operator. */
    public List<String> restore(Path backup, Consumer<String> progress) throws InterruptedException {
        if (isServed()) {
            throw Restore.served(config());
        }
        return alone(progress).restore(backup);
    }

    private CatalogTasks alone(Consumer<String> progress) {
        if (!hasHooks) {
            hasHooks = true;
            tenant.join(hooks.apply(tenant));
        }
        return tenant.tasks(progress);
    }

    /** The data folder's gateway may have been started without this tenant, so that its other tenants can go on. */
    private boolean isServed() {
        if (!dataFolder.isClaimedByAnother()) {
            return false;
        }
        try {
            askGateway(CatalogTasks.PING, List.of(), _ -> {});
            return true;
        } catch (SqlException e) {
            if (e.state() != SqlState.UNDEFINED_OBJECT) {
                throw e;
            }
            return false;
        }
    }

    private List<String> askGateway(String job, List<String> arguments, Consumer<String> progress) {
        try (SocketChannel gateway = CommandSocket.connect(dataFolder.path())) {
            return new JobRequest(tenant.name(), job, arguments).send(gateway, progress);
        } catch (IOException e) {
            throw new SqlException(
                            SqlState.CONNECTION_FAILURE,
                            "the Lakegate that has the data folder %s did not answer: %s"
                                    .formatted(dataFolder.path(), e),
                            e)
                    .withHint("Run the command as the gateway's user, and in its container if it has one.");
        }
    }

    /** Stops our own worker, if there is one. */
    @Override
    public void close() {
        tenants.close();
        timers.shutdownNow();
    }
}
