package io.lakegate.gateway.tenant;

import io.lakegate.config.Catalog;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.Backups;
import io.lakegate.gateway.migration.CatalogFiles;
import io.lakegate.gateway.migration.CatalogWorker;
import io.lakegate.gateway.migration.MigrationCheck;
import io.lakegate.gateway.migration.Restore;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Backup, restore and migration of one tenant, in whichever process has its workers. */
record CatalogTasks(Tenant tenant, LakeOpening opening, Consumer<String> progress) {
    static final String BACKUP = "backup";
    static final String MIGRATE = "migrate";
    static final String DRY_RUN = "migrate-dry-run";

    /** Does nothing, and so only tells whether a gateway has the tenant. */
    static final String PING = "ping";

    private static final int COPY_ATTEMPTS = 50;

    /** Does the task of this name, or else has a worker run the job of this name. */
    List<String> perform(String name, List<String> arguments) {
        try {
            return switch (name) {
                case BACKUP -> backup();
                case MIGRATE -> migrate(false);
                case DRY_RUN -> migrate(true);
                case PING -> List.of();
                default -> tenant.run(name, arguments, progress);
            };
        } catch (IOException | SQLException e) {
            throw WorkerStarter.cannotOpen(tenant.config(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SqlException(SqlState.QUERY_CANCELED, "the %s was cancelled".formatted(name), e);
        }
    }

    private List<String> backup() throws InterruptedException {
        try (WorkerStarter starter = starter()) {
            if (tenant.config().catalog() instanceof Catalog.DuckDb && !tenant.hasWorker()) {
                prepare();
            }
            CatalogWorker worker = new CatalogWorker() {
                @Override
                public List<String> run(String job, List<String> arguments, Consumer<String> lines)
                        throws IOException, InterruptedException {
                    return starter.run(job, arguments, lines);
                }

                @Override
                public void copyCatalog(Path target) throws IOException, InterruptedException {
                    copyWhileServing(target);
                }
            };
            return List.of(new Backups(tenant.config(), tenant.dataFolder(), worker)
                    .take(progress)
                    .toString());
        }
    }

    /** A worker that is just starting or stopping has the file and takes no jobs, which soon passes. */
    private void copyWhileServing(Path target) throws IOException, InterruptedException {
        Path file = ((Catalog.DuckDb) tenant.config().catalog()).path();
        for (int attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
            if (tenant.hasWorker()) {
                tenant.run("copy-catalog", List.of(target.toString()), progress);
                return;
            }
            opening.turn().lockInterruptibly();
            try {
                if (CatalogFiles.copyIfClosed(file, target)) {
                    return;
                }
            } finally {
                opening.turn().unlock();
            }
            Thread.sleep(100);
        }
        throw new IOException(
                "another process has %s open. If it is a gateway, give this command its data_dir".formatted(file));
    }

    private List<String> migrate(boolean isDryRun) throws IOException, SQLException, InterruptedException {
        TenantConfig config = tenant.config();
        String current = "The lake of tenant \"%s\" has DuckLake %s, and needs no migration."
                .formatted(config.name(), config.lake().specVersion());
        Optional<Path> backup;
        String found;
        opening.turn().lockInterruptibly();
        try (WorkerStarter starter = starter()) {
            if (tenant.hasWorker()) {
                return List.of(current);
            }
            prepare();
            Optional<String> version = starter.readVersion();
            if (version.isEmpty()) {
                return List.of(
                        "Tenant \"%s\" has no lake yet, so there is nothing to migrate.".formatted(config.name()));
            }
            found = version.get();
            boolean isOlder = MigrationCheck.isOlder(config, found);
            if (isDryRun) {
                return List.of(
                        isOlder
                                ? "The lake of tenant \"%s\" has DuckLake %s. It would be backed up and migrated to %s; nothing was changed."
                                        .formatted(
                                                config.name(),
                                                found,
                                                config.lake().specVersion())
                                : current);
            }
            if (!isOlder && !opening.migration().isUnfinished()) {
                return List.of(current);
            }
            backup = starter.migrate(progress);
        } finally {
            opening.turn().unlock();
        }
        // It proves that the lake opens, and lets a synced catalog be uploaded.
        tenant.open(progress);
        return backup.map(file -> List.of(
                        "Migrated the lake of tenant \"%s\" from DuckLake %s to %s. The backup of the old catalog is:"
                                .formatted(config.name(), found, config.lake().specVersion()),
                        file.toString()))
                .orElse(List.of(current));
    }

    List<String> restore(Path file) throws InterruptedException {
        try (WorkerStarter starter = starter()) {
            Backups backups = new Backups(tenant.config(), tenant.dataFolder(), starter);
            return new Restore(tenant.config(), backups, progress)
                    .from(file, this::prepare, () -> tenant.hooks().forEach(TenantHook::restored));
        }
    }

    private void prepare() {
        opening.turn().lock();
        try {
            tenant.hooks().forEach(hook -> hook.beforeCheck(this::notice));
        } finally {
            opening.turn().unlock();
        }
    }

    private WorkerStarter starter() {
        return new WorkerStarter(opening, this::notice);
    }

    private void notice(SqlException notice) {
        progress.accept(notice.getMessage());
    }
}
