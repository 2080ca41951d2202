package io.lakegate.gateway.tenant;

import io.lakegate.config.Catalog;
import io.lakegate.config.Folders;
import io.lakegate.config.LakeStatements;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.Backups;
import io.lakegate.gateway.migration.CatalogFiles;
import io.lakegate.gateway.migration.CatalogWorker;
import io.lakegate.gateway.migration.MigrationCheck;
import io.lakegate.gateway.migration.PostgresCatalog;
import io.lakegate.gateway.migration.SqliteCatalog;
import io.lakegate.gateway.pool.Extensions;
import io.lakegate.gateway.pool.LakePlans;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.gateway.sandbox.TenantReach;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.ControlRequest;
import io.lakegate.protocol.link.JobRequest;
import io.lakegate.protocol.link.UpkeepPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to bring up a worker: the migration check, the migration if one is due, then the attach. It blocks, and holds nothing that another
 * tenant needs.
 *
 * <p>The process is launched when it is first needed. A catalog file is thus read by the worker that then attaches it,
 * and a PostgreSQL catalog that fails the check costs no process.
 */
final class WorkerStarter implements CatalogWorker, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerStarter.class);
    private static final Duration STEP_TIME_LIMIT = Duration.ofSeconds(60);

    private final LakeOpening opening;
    private final TenantConfig tenant;
    private final DataFolder dataFolder;
    private final MigrationCheck check;
    private final Consumer<SqlException> notices;
    private @Nullable WorkerProcess launched;

    WorkerStarter(LakeOpening opening, Consumer<SqlException> notices) {
        this.opening = opening;
        this.tenant = opening.tenant();
        this.dataFolder = opening.dataFolder();
        this.check = opening.check();
        this.notices = notices;
    }

    /** A worker that takes sessions. The lake is created if there is none, and migrated if it is older. */
    WorkerProcess start() {
        return attempt(true).orElseThrow();
    }

    /** As {@link #start}, but gives nothing where there is no lake, and refuses an older one. */
    Optional<WorkerProcess> startIfLakeExists() {
        return attempt(false);
    }

    /** The version of the lake, which is current or older, or nothing where there is none. */
    Optional<String> findLake() throws InterruptedException {
        return check.findLake(tenant, this::readVersion);
    }

    boolean findsCurrentLake() throws InterruptedException {
        return findLake()
                .filter(version -> !MigrationCheck.isOlder(tenant, version))
                .isPresent();
    }

    private Optional<WorkerProcess> attempt(boolean mayChange) {
        try {
            Optional<String> found = findLake();
            if (found.isEmpty() && !mayChange) {
                return Optional.empty();
            }
            if (serves(mayChange)) {
                opening.serving().require();
            }
            if (found.isEmpty()) {
                create();
            } else {
                bringUpToDate(found.get(), mayChange);
                attach(false);
            }
            if (serves(mayChange) && !tenant.readOnly()) {
                run("mark-data-path", List.of(), _ -> {});
            }
            check.remember(tenant);
            WorkerProcess ready = worker();
            launched = null;
            return Optional.of(ready);
        } catch (IOException | SQLException e) {
            check.forget(tenant);
            throw cannotOpen(tenant, e);
        } catch (InterruptedException e) {
            throw interrupted(e);
        } finally {
            close();
        }
    }

    /** A gateway's worker may get sessions, even if a job started it. A command's and a replica's change nothing. */
    private boolean serves(boolean mayChange) {
        return mayChange || opening.serving().isKept();
    }

    private void bringUpToDate(String found, boolean mayChange) throws IOException, SQLException, InterruptedException {
        if (MigrationCheck.isOlder(tenant, found)) {
            if (!mayChange) {
                throw MigrationCheck.needsMigration(tenant, found);
            }
            opening.migration().requireAutomatic(found);
            notices.accept(new SqlException(
                    SqlState.SUCCESSFUL_COMPLETION,
                    "backing up the lake of tenant \"%s\" and migrating it from DuckLake %s to %s"
                            .formatted(tenant.name(), found, tenant.lake().specVersion())));
        } else if (!serves(mayChange) || !opening.migration().isUnfinished()) {
            return;
        }
        migrate(line -> LOG.info("tenant {}: {}", tenant.name(), line));
    }

    /** Gives the backup, if this call was the one that migrated the lake. */
    Optional<Path> migrate(Consumer<String> progress) throws IOException, SQLException, InterruptedException {
        opening.serving().require();
        return opening.migration().run(this::readVersion, this, progress);
    }

    @Override
    public List<String> run(String job, List<String> arguments, Consumer<String> progress)
            throws IOException, InterruptedException {
        return worker().run(new JobRequest(tenant.name(), job, arguments), progress);
    }

    @Override
    public void copyCatalog(Path target) throws IOException {
        Path file = ((Catalog.DuckDb) tenant.catalog()).path();
        if (!CatalogFiles.copyIfClosed(file, target)) {
            throw new IOException("another process has %s open".formatted(file));
        }
    }

    /** Ends the worker, unless it has been handed over. */
    @Override
    public void close() {
        if (launched != null) {
            launched.kill();
            launched.exited().join();
            launched = null;
        }
    }

    static SqlException cannotOpen(TenantConfig tenant, Exception cause) {
        return new SqlException(
                SqlState.UNABLE_TO_CONNECT,
                "cannot open the lake of tenant \"%s\": %s".formatted(tenant.name(), Backups.reason(cause)),
                cause);
    }

    static SqlException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new SqlException(SqlState.CANNOT_CONNECT_NOW, "the database system is shutting down", cause);
    }

    Optional<String> readVersion() throws IOException, SQLException, InterruptedException {
        return switch (tenant.catalog()) {
            case Catalog.File file when Files.notExists(file.path()) -> Optional.empty();
            case Catalog.DuckDb file -> versionIn(file.path().toString());
            case Catalog.Sqlite file -> SqliteCatalog.versionIn(file.path());
            case Catalog.MotherDuck hosted -> versionIn(hosted.metadataPath());
            case Catalog.Postgres server -> {
                try (PostgresCatalog catalog = PostgresCatalog.connect(server)) {
                    yield catalog.version();
                }
            }
        };
    }

    private Optional<String> versionIn(String catalog) throws IOException, InterruptedException {
        ControlReply reply = worker().ask(new ControlRequest.ReadVersion(catalog), STEP_TIME_LIMIT);
        return reply instanceof ControlReply.Version version ? Optional.of(version.text()) : Optional.empty();
    }

    private void create() throws IOException, SQLException, InterruptedException {
        switch (tenant.storage()) {
            case Storage.Local local -> Folders.create(local.path());
            case Storage.Remote _ -> {}
        }
        switch (tenant.catalog()) {
            case Catalog.MotherDuck _ -> {
                requireFreeDataPath();
                attach(true);
            }
            case Catalog.File file -> {
                requireFreeDataPath();
                Folders.create(file.path().resolveSibling(""));
                attach(true);
                Folders.sync(file.path().resolveSibling(""));
            }
            case Catalog.Postgres server -> {
                // Started first, so that other gateways do not wait behind a download or a JVM's start.
                worker();
                try (PostgresCatalog catalog = PostgresCatalog.connect(server)) {
                    catalog.lockCreation();
                    Optional<String> madeMeanwhile = catalog.version();
                    if (madeMeanwhile.isPresent() && MigrationCheck.isOlder(tenant, madeMeanwhile.get())) {
                        throw MigrationCheck.needsMigration(tenant, madeMeanwhile.get());
                    }
                    if (madeMeanwhile.isEmpty()) {
                        requireFreeDataPath();
                    }
                    attach(madeMeanwhile.isEmpty());
                }
            }
        }
    }

    /** Before a lake is made, since its catalog would keep the wrong path. */
    void requireFreeDataPath() throws IOException, InterruptedException {
        // A worker cannot look above its own folders.
        if (tenant.storage() instanceof Storage.Local(Path path)) {
            for (Path above = Files.createDirectories(path).toRealPath().getParent();
                    above != null;
                    above = above.getParent()) {
                String[] marks = above.toFile().list((_, name) -> name.startsWith(UpkeepPlan.Owner.MARK));
                if (marks != null && marks.length > 0) {
                    throw new SqlException(
                                    SqlState.OBJECT_IN_USE,
                                    "the data path %s lies within another lake's, which has the mark %s"
                                            .formatted(tenant.storage().dataPath(), above.resolve(marks[0])))
                            .withHint("Choose a storage.path beside it.");
                }
            }
        }
        run("admit-lake", List.of(), _ -> {});
    }

    private void attach(boolean isNewLake) throws IOException, InterruptedException {
        WorkerProcess worker = worker();
        String statement = LakeStatements.attach(tenant, isNewLake);
        worker.ask(
                new ControlRequest.Attach(
                        statement, isNewLake, worker.sessionSocket().toString()),
                STEP_TIME_LIMIT);
    }

    private WorkerProcess worker() throws IOException, InterruptedException {
        if (launched != null) {
            return launched;
        }
        List<String> missing = Extensions.missing(LakeStatements.extensions(tenant));
        if (!missing.isEmpty()) {
            notices.accept(new SqlException(
                    SqlState.SUCCESSFUL_COMPLETION,
                    "installing DuckDB extensions for the first use: " + String.join(", ", missing)));
            Extensions.install(missing);
        }
        TenantReach.makeFolders(tenant, dataFolder.path());
        WorkerProcess worker = WorkerProcess.launch(tenant, dataFolder.path(), dataFolder.scratch());
        launched = worker;
        LakePlans.open(worker, tenant, dataFolder.path(), CatalogLocation.of(tenant), STEP_TIME_LIMIT);
        return worker;
    }
}
