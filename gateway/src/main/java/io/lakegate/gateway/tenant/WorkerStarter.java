package io.lakegate.gateway.tenant;

import io.lakegate.config.Catalog;
import io.lakegate.config.LakeStatements;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.MigrationCheck;
import io.lakegate.gateway.migration.PostgresCatalog;
import io.lakegate.gateway.pool.Extensions;
import io.lakegate.gateway.pool.LakePlans;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.ControlRequest;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to bring up a worker: the migration check, then the attach. It blocks, and holds nothing that another
 * tenant needs.
 *
 * <p>The process is launched when it is first needed. A catalog file is thus read by the worker that then attaches it,
 * and a PostgreSQL catalog that fails the check costs no process.
 */
final class WorkerStarter {
    private static final Duration STEP_TIME_LIMIT = Duration.ofSeconds(60);

    private final TenantConfig tenant;
    private final DataFolder dataFolder;
    private final MigrationCheck check;
    private final Consumer<SqlException> notices;
    private @Nullable WorkerProcess launched;

    WorkerStarter(TenantConfig tenant, DataFolder dataFolder, MigrationCheck check, Consumer<SqlException> notices) {
        this.tenant = tenant;
        this.dataFolder = dataFolder;
        this.check = check;
        this.notices = notices;
    }

    /** A worker that takes sessions. The lake is created if there is none. */
    WorkerProcess start() {
        return attempt(true).orElseThrow();
    }

    /** As {@link #start}, but gives nothing where there is no lake. */
    Optional<WorkerProcess> startIfLakeExists() {
        return attempt(false);
    }

    private Optional<WorkerProcess> attempt(boolean mayCreate) {
        boolean attached = false;
        try {
            if (check.findsLake(tenant, this::readVersion)) {
                attach(false);
            } else if (mayCreate) {
                create();
            } else {
                return Optional.empty();
            }
            check.remember(tenant);
            attached = true;
            return Optional.of(worker());
        } catch (IOException | SQLException e) {
            check.forget(tenant);
            throw new SqlException(
                    SqlState.UNABLE_TO_CONNECT,
                    "cannot open the lake of tenant \"%s\": %s"
                            .formatted(tenant.name(), e instanceof FileSystemException ? e : e.getMessage()),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SqlException(SqlState.CANNOT_CONNECT_NOW, "the database system is shutting down", e);
        } finally {
            if (!attached && launched != null) {
                launched.kill();
                launched.exited().join();
            }
        }
    }

    private Optional<String> readVersion() throws IOException, SQLException, InterruptedException {
        return switch (tenant.catalog()) {
            case Catalog.File file when Files.notExists(file.path()) -> Optional.empty();
            case Catalog.File file -> versionIn(file.path().toString());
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
            case Storage.Local local -> Files.createDirectories(local.path());
            case Storage.Remote _ -> {}
        }
        switch (tenant.catalog()) {
            case Catalog.MotherDuck _ -> attach(true);
            case Catalog.File file -> {
                Files.createDirectories(file.path().resolveSibling(""));
                attach(true);
            }
            case Catalog.Postgres server -> {
                // Started first, so that other gateways do not wait behind a download or a JVM's start.
                worker();
                try (PostgresCatalog catalog = PostgresCatalog.connect(server)) {
                    catalog.lockCreation();
                    Optional<String> madeMeanwhile = catalog.version();
                    madeMeanwhile.ifPresent(version -> MigrationCheck.requireCurrent(tenant, version));
                    attach(madeMeanwhile.isEmpty());
                }
            }
        }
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
        WorkerProcess worker = WorkerProcess.launch(tenant.name(), dataFolder.path(), dataFolder.scratch());
        launched = worker;
        worker.ask(new ControlRequest.Open(LakePlans.of(tenant, worker.scratchDirectory())), STEP_TIME_LIMIT);
        return worker;
    }
}
