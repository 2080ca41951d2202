package io.lakegate.gateway.tenant;

import io.lakegate.config.Catalog;
import io.lakegate.config.Role;
import io.lakegate.config.SpecVersion;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.MigrationCheck;
import io.lakegate.gateway.migration.ServingLock;
import io.lakegate.gateway.pool.WorkerLease;
import io.lakegate.gateway.pool.WorkerPool;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.gateway.pool.WorkerView;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.JobRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A lake that clients can ask for a session on. */
public final class Tenant {
    private final TenantConfig config;
    private final DataFolder dataFolder;
    private final LakeOpening opening;
    private final WorkerPool pool;

    /** The replica's pool, or else the same one. */
    private final WorkerPool readers;

    private List<TenantHook> hooks = List.of();
    private volatile CompletableFuture<Void> opened = CompletableFuture.completedFuture(null);
    private volatile @Nullable String startError;

    /**
     * How opening the lake last went.
     *
     * @param version null until the catalog has been read, and while it holds no lake
     * @param error why the last start of a worker failed, in the migration check or after it
     */
    public record MigrationState(
            @Nullable String version,
            boolean needed,
            @Nullable String error) {}

    Tenant(
            TenantConfig config,
            DataFolder dataFolder,
            MigrationCheck check,
            BiFunction<TenantConfig, WorkerPool.Starter, WorkerPool> pools) {
        this.config = config;
        this.dataFolder = dataFolder;
        this.opening = new LakeOpening(config, dataFolder, check);
        WorkerPool primary = pools.apply(config, this::startWorker);
        this.pool = primary;
        this.readers = config.onReplica()
                .map(replica -> pools.apply(replica, new Replica(new LakeOpening(replica, dataFolder, check), primary)))
                .orElse(primary);
    }

    public String name() {
        return config.name();
    }

    public TenantConfig config() {
        return config;
    }

    /** The gateway's data folder. */
    public Path dataFolder() {
        return dataFolder.path();
    }

    void join(List<TenantHook> given) {
        hooks = given;
    }

    List<TenantHook> hooks() {
        return hooks;
    }

    CatalogTasks tasks(Consumer<String> progress) {
        return new CatalogTasks(this, opening, progress);
    }

    void start() {
        opening.serving().keep();
        Stream.of(pool, readers).distinct().forEach(WorkerPool::start);
        hooks.forEach(TenantHook::started);
    }

    /** For a tenant that may take another's place. Its clients wait until the action has run, which also starts it. */
    Runnable holdBack() {
        opened = new CompletableFuture<>();
        return () -> {
            start();
            opened.complete(null);
        };
    }

    /** Waits until no session is on its workers, or the deadline has passed. */
    void vacate(Duration deadline, boolean successorServes) {
        CompletableFuture.allOf(Stream.of(pool, readers)
                        .distinct()
                        .map(each -> each.vacate(successorServes))
                        .toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, deadline.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    public List<WorkerView> workers() {
        return Stream.of(pool, readers)
                .distinct()
                .flatMap(each -> each.views().stream())
                .toList();
    }

    public boolean isStarting() {
        return pool.isStarting();
    }

    public MigrationState migration() {
        Optional<String> version = opening.check().lastSeen(config);
        boolean older = version.flatMap(SpecVersion::parse)
                .filter(found -> found.compareTo(config.lake().specVersion()) < 0)
                .isPresent();
        return new MigrationState(version.orElse(null), older, startError);
    }

    /** Stops the workers, and waits until they have exited. */
    void stop() {
        try (ServingLock _ = opening.serving()) {
            try {
                hooks.forEach(TenantHook::stopping);
            } finally {
                CompletableFuture.allOf(readers.close(), pool.close()).join();
                hooks.forEach(TenantHook::stopped);
            }
        }
    }

    private WorkerProcess startWorker(boolean forSessions, Consumer<SqlException> notices) {
        opened.join();
        try {
            if (!opening.turn().tryLock()) {
                notices.accept(new SqlException(
                        SqlState.SUCCESSFUL_COMPLETION,
                        "waiting for a backup or migration of tenant \"%s\"".formatted(name())));
                opening.turn().lockInterruptibly();
            }
        } catch (InterruptedException e) {
            throw WorkerStarter.interrupted(e);
        }
        try {
            hooks.forEach(hook -> hook.beforeCheck(notices));
            WorkerStarter starter = new WorkerStarter(opening, notices);
            WorkerProcess worker = announced(
                    forSessions
                            ? starter.start()
                            : starter.startIfLakeExists().orElseThrow(() -> MigrationCheck.noLake(config)));
            startError = null;
            return worker;
        } catch (SqlException e) {
            startError = e.state() == SqlState.INVALID_CATALOG_NAME && !forSessions ? null : e.getMessage();
            throw e;
        } finally {
            opening.turn().unlock();
        }
    }

    private WorkerProcess announced(WorkerProcess worker) {
        try {
            hooks.forEach(hook -> hook.opened(worker));
            return worker;
        } catch (RuntimeException e) {
            worker.stop();
            worker.exited().join();
            throw e;
        }
    }

    /** For a tenant that must not commit any more. It returns when the workers have exited. */
    public void killWorkers() {
        pool.killWorkers().join();
    }

    /** The hook of this class, if the tenant has one: the way to a CheckpointSchedule's last run, for instance. */
    public <T extends TenantHook> Optional<T> hook(Class<T> kind) {
        return hooks.stream().filter(kind::isInstance).map(kind::cast).findFirst();
    }

    /** Whether a job would find a worker running. */
    public boolean hasWorker() {
        return pool.serving() > 0;
    }

    /**
     * Runs a job in a worker, which is started if there is none, and waits for the result. Interrupting the thread
     * cancels the job. A job neither creates a lake (INVALID_CATALOG_NAME) nor migrates one
     * (OBJECT_NOT_IN_PREREQUISITE_STATE). Every failure is a {@link SqlException}.
     */
    public List<String> run(String job, List<String> arguments, Consumer<String> progress) {
        try (WorkerLease lease = awaitWorker(progress)) {
            return lease.run(new JobRequest(name(), job, arguments), progress);
        }
    }

    /** Has a worker attach the lake, if none has. */
    public void open(Consumer<String> progress) {
        awaitWorker(progress).close();
    }

    private WorkerLease awaitWorker(Consumer<String> progress) {
        CompletableFuture<WorkerLease> granted = pool.acquireForJob(notice -> progress.accept(notice.getMessage()));
        try {
            return granted.get();
        } catch (ExecutionException e) {
            throw (SqlException) Objects.requireNonNull(e.getCause());
        } catch (InterruptedException e) {
            var _ = granted.thenAccept(WorkerLease::close);
            Thread.currentThread().interrupt();
            throw new SqlException(SqlState.QUERY_CANCELED, "the job was cancelled", e);
        }
    }

    /**
     * A place on a worker: at once if one has room, and otherwise from any thread, as the notices may be. It fails with
     * a {@link SqlException}. Cancelling the future leaves the queue.
     */
    public CompletableFuture<WorkerLease> acquire(Role role, Consumer<SqlException> notices) {
        return (role == Role.READ ? readers : pool).acquire(notices);
    }

    /**
     * Opens the lake, and creates none. It gives a line on what it found, or fails with a
     * {@link SqlException}. It is for tenants that have not been started, while another gateway may be serving them.
     */
    public CompletableFuture<String> check() {
        return CompletableFuture.supplyAsync(this::inspect, Thread::startVirtualThread);
    }

    private Optional<String> whyUnopened() {
        if (!(config.catalog() instanceof Catalog.File file)) {
            return Optional.empty();
        }
        boolean isAbsent = Files.notExists(file.path());
        if (isAbsent && file instanceof Catalog.DuckDb duckDb && duckDb.sync() != null) {
            return Optional.of("no catalog file here yet, the gateway fetches it from catalog.sync or creates it");
        }
        return Optional.of("the catalog file belongs to the running gateway, and was not opened")
                .filter(_ -> !isAbsent && dataFolder.isClaimedByAnother());
    }

    private String inspect() {
        String places = "; catalog: %s; data: %s"
                .formatted(config.catalog().describe(), config.storage().dataPath());
        Optional<WorkerProcess> worker;
        try (WorkerStarter starter = new WorkerStarter(opening, _ -> {})) {
            Optional<String> unopened = whyUnopened();
            if (unopened.isPresent()) {
                starter.run("check-location", List.of(), _ -> {});
                return unopened.get() + places;
            }
            Optional<String> found = starter.findLake();
            if (found.isPresent() && MigrationCheck.isOlder(config, found.get())) {
                opening.migration().requireAutomatic(found.get());
                return "DuckLake %s, which the first client backs up and migrates%s".formatted(found.get(), places);
            }
            if (found.isEmpty()) {
                starter.requireFreeDataPath();
            }
            worker = found.isEmpty() ? Optional.empty() : starter.startIfLakeExists();
        } catch (IOException e) {
            throw WorkerStarter.cannotOpen(config, e);
        } catch (InterruptedException e) {
            throw WorkerStarter.interrupted(e);
        }
        if (worker.isEmpty()) {
            return "no lake yet, the first client creates it" + places;
        }
        try {
            List<String> notes = worker.get().run(new JobRequest(name(), "check-data-path", List.of()), _ -> {});
            return "DuckLake " + config.lake().specVersion() + places
                    + notes.stream().map(note -> "; " + note).collect(Collectors.joining());
        } finally {
            worker.get().stop();
            worker.get().exited().join();
        }
    }
}
