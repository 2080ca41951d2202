package io.lakegate.gateway.tenant;

import io.lakegate.config.Config;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.MigrationCheck;
import io.lakegate.gateway.pool.WorkerPool;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.ControlRequest;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All the tenants of a gateway. They share no lock, thread or permit, so one's trouble stays its own. */
public final class Tenants implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Tenants.class);

    private static final Duration PING_PATIENCE = Duration.ofSeconds(15);

    private final Map<String, Tenant> tenants = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<Void>> changes = new HashMap<>();
    private final Supplier<Config> config;
    private final ScheduledExecutorService timers;
    private final MeterRegistry registry;
    private final Function<Tenant, List<TenantHook>> hooks;
    private final DataFolder dataFolder;
    private final MigrationCheck migration;
    private @Nullable CommandSocket commands;
    private volatile boolean closed;

    /** Tenants without hooks. */
    public Tenants(Config config, ScheduledExecutorService timers, MeterRegistry registry) {
        this(() -> config, timers, registry, _ -> List.of());
    }

    /** Touches nothing yet. */
    public Tenants(
            Supplier<Config> config,
            ScheduledExecutorService timers,
            MeterRegistry registry,
            Function<Tenant, List<TenantHook>> hooks) {
        this.config = config;
        this.timers = timers;
        this.registry = registry;
        this.hooks = hooks;
        dataFolder = new DataFolder(config.get().dataDir());
        migration = new MigrationCheck(registry);
        config.get().tenants().forEach((name, settings) -> tenants.put(name, create(settings)));
    }

    private Tenant create(TenantConfig settings) {
        Supplier<Duration> patience = () -> config.get().limits().queueTimeout();
        Tenant tenant = new Tenant(
                settings,
                dataFolder,
                migration,
                (lake, starter) -> new WorkerPool(
                        lake,
                        patience,
                        (forSessions, notices) -> informed(starter.start(forSessions, notices), settings),
                        timers,
                        registry));
        tenant.join(hooks.apply(tenant));
        return tenant;
    }

    /** The worker answers the ping after it has read its accounts, so it has them before its first session. */
    private WorkerProcess informed(WorkerProcess worker, TenantConfig tenant) {
        worker.shareAccounts(config, tenant.name());
        try {
            worker.ask(new ControlRequest.Ping(), PING_PATIENCE);
            return worker;
        } catch (IOException | InterruptedException e) {
            worker.kill();
            worker.exited().join();
            throw e instanceof IOException failure
                    ? WorkerStarter.cannotOpen(tenant, failure)
                    : WorkerStarter.interrupted((InterruptedException) e);
        }
    }

    /** Takes the data folder, or throws a ConfigException. Each tenant's minimum of workers starts in the background. */
    public void start() throws IOException {
        dataFolder.claim();
        commands = new CommandSocket(
                dataFolder.path(),
                (job, progress) -> require(job.tenant()).tasks(progress).perform(job.name(), job.arguments()));
        all().forEach(Tenant::start);
    }

    public Optional<Tenant> named(String name) {
        return Optional.ofNullable(tenants.get(name));
    }

    public Tenant require(String name) {
        return named(name)
                .orElseThrow(() -> new SqlException(
                        SqlState.UNDEFINED_OBJECT,
                        "there is no tenant \"%s\"; the tenants are: %s"
                                .formatted(
                                        name,
                                        String.join(", ", config.get().tenants().keySet()))));
    }

    /** In the configuration's order. */
    public List<Tenant> all() {
        return config.get().tenants().keySet().stream()
                .flatMap(name -> named(name).stream())
                .toList();
    }

    /**
     * Brings the tenants into line with a new configuration, each by itself and in the background. New ones are there
     * when it returns, and the future completes when the rest have changed over.
     */
    public synchronized CompletableFuture<Void> follow(Config next) {
        Set<String> names = new HashSet<>(tenants.keySet());
        names.addAll(next.tenants().keySet());
        changes.values().removeIf(CompletableFuture::isDone);
        for (String name : closed ? Set.<String>of() : names) {
            TenantConfig wanted = next.tenants().get(name);
            CompletableFuture<Void> earlier = changes.get(name);
            if (earlier == null && !tenants.containsKey(name)) {
                change(name, wanted);
            } else {
                changes.put(
                        name,
                        Objects.requireNonNullElse(earlier, CompletableFuture.<Void>completedFuture(null))
                                .handleAsync((_, _) -> change(name, wanted), Thread::startVirtualThread));
            }
        }
        return CompletableFuture.allOf(changes.values().toArray(CompletableFuture[]::new));
    }

    /** A catalog file admits one process, so there the old worker serves until all its sessions can move. */
    private @Nullable Void change(String name, @Nullable TenantConfig wanted) {
        Tenant old = tenants.get(name);
        if (closed
                || (old == null
                        ? wanted == null
                        : wanted != null && old.config().hasSameWorkers(wanted))) {
            return null;
        }
        LOG.info("tenant {} is {}", name, old == null ? "added" : wanted == null ? "removed" : "changed");
        Duration deadline = config.get().limits().drainTimeout();
        boolean overlaps =
                old != null && wanted != null && old.config().catalog().isShared();
        if (old != null && wanted != null && !overlaps) {
            old.vacate(deadline, false);
        }
        forgetGauges(name);
        Tenant next = wanted == null ? null : create(wanted);
        Runnable open = next == null ? () -> {} : next.holdBack();
        tenants.compute(name, (_, _) -> next);
        if (overlaps) {
            open.run();
            Objects.requireNonNull(old).vacate(deadline, true);
        }
        try {
            Optional.ofNullable(old).ifPresent(Tenant::stop);
        } finally {
            if (!overlaps) {
                open.run();
            }
        }
        return null;
    }

    /** A gauge reads the object that registered it first. Those of sessions belong to no {@link Tenant}. */
    private void forgetGauges(String name) {
        registry.getMeters().stream()
                .filter(meter ->
                        meter instanceof Gauge && !meter.getId().getName().startsWith("lakegate.client."))
                .filter(meter -> List.of(name, name + "/replica")
                        .contains(Objects.toString(meter.getId().getTag("tenant"), "")))
                .forEach(registry::remove);
    }

    /** Stops every worker and waits until they have exited. */
    @Override
    public void close() {
        List<CompletableFuture<Void>> underWay;
        synchronized (this) {
            closed = true;
            underWay = List.copyOf(changes.values());
        }
        underWay.forEach(change -> change.exceptionally(_ -> null).join());
        if (commands != null) {
            commands.close();
        }
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            tenants.values().forEach(tenant -> threads.execute(tenant::stop));
        }
        dataFolder.close();
    }
}
