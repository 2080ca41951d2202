package io.lakegate.gateway.tenant;

import io.lakegate.config.Config;
import io.lakegate.config.TenantConfig;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.JobRequest;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.channels.SocketChannel;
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

    /** Touches nothing yet. The hooks are made and called only if no gateway is running. */
    public CommandTenant(Config config, String name, Function<Tenant, List<TenantHook>> hooks) {
        dataFolder = new DataFolder(config.dataDir());
        boolean isAlone = !dataFolder.isClaimedByAnother();
        tenants = new Tenants(
                config,
                timers,
                new SimpleMeterRegistry(),
                each -> isAlone && each.name().equals(name) ? hooks.apply(each) : List.of());
        tenant = tenants.require(name);
    }

    public TenantConfig config() {
        return tenant.config();
    }

    /** As {@link Tenant#run}. */
    public List<String> run(String job, List<String> arguments, Consumer<String> progress) {
        if (!dataFolder.isClaimedByAnother()) {
            return tenant.run(job, arguments, progress);
        }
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
