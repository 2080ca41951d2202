package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import io.lakegate.config.LakeStatements;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.secret.PrivateFiles;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings one tenant's older lake to the current version: the lock, a verified backup, and then one attach that
 * migrates. DuckLake does that in one transaction, so a failed or killed attempt changes nothing, and the next
 * attempt's backup can take the place of its own. One thread at a time calls it.
 */
public final class Migration {
    private static final Logger LOG = LoggerFactory.getLogger(Migration.class);
    private static final Duration LOCK_POLL = Duration.ofMillis(250);

    /** After a failure, clients are refused for this many times as long as the attempt took. */
    private static final int REST_FACTOR = 10;

    private static final Duration LONGEST_REST = Duration.ofHours(1);

    private final TenantConfig tenant;
    private final Path dataFolder;

    /** Lists the backups of a migration that has begun, until it has finished. */
    private final Path record;

    private @Nullable SqlException failure;
    private Instant restsUntil = Instant.MIN;

    public Migration(TenantConfig tenant, Path dataFolder) {
        this.tenant = tenant;
        this.dataFolder = dataFolder;
        this.record = dataFolder.resolve("migrations").resolve(tenant.name() + ".unfinished");
    }

    /** Throws unless a client's arrival may start the migration of a lake with this version. */
    public void requireAutomatic(String found) {
        if (tenant.lake().migrate() == TenantConfig.Migrate.MANUAL) {
            throw MigrationCheck.needsMigration(tenant, found);
        }
        if (failure != null && Instant.now().isBefore(restsUntil)) {
            throw failure;
        }
    }

    /** Whether an attempt was cut short, perhaps between DuckLake's commit and the repair that follows it. */
    public boolean isUnfinished() {
        return Files.exists(record);
    }

    /** Gives the backup, or nothing if another process has migrated the lake meanwhile. */
    public Optional<Path> run(MigrationCheck.VersionReader reader, CatalogWorker worker, Consumer<String> progress)
            throws IOException, SQLException, InterruptedException {
        try (CatalogLock _ = awaitLock(progress)) {
            String found = reader.read().orElseThrow(() -> MigrationCheck.noLake(tenant));
            if (!MigrationCheck.isOlder(tenant, found)) {
                if (isUnfinished()) {
                    migrate(worker, progress);
                }
                return Optional.empty();
            }
            Instant began = Instant.now();
            Backups backups = new Backups(tenant, dataFolder, worker);
            Path backup = backUp(backups, found, progress);
            LOG.info("tenant {}: migrating from DuckLake {}; the backup is {}", tenant.name(), found, backup);
            try {
                migrate(worker, progress);
            } catch (SqlException e) {
                Duration rest = Duration.between(began, Instant.now()).multipliedBy(REST_FACTOR);
                restsUntil = Instant.now().plus(rest.compareTo(LONGEST_REST) < 0 ? rest : LONGEST_REST);
                failure = failed(found, e.getMessage())
                        .withDetail("A migration is all or nothing. The backup is %s.".formatted(backup));
                throw failure;
            }
            LOG.info(
                    "tenant {}: migrated from DuckLake {} to {}",
                    tenant.name(),
                    found,
                    tenant.lake().specVersion());
            return Optional.of(backup);
        }
    }

    private void migrate(CatalogWorker worker, Consumer<String> progress) throws IOException, InterruptedException {
        String schema = tenant.catalog() instanceof Catalog.Postgres server ? server.schema() : "main";
        worker.run("migrate-lake", List.of(LakeStatements.attachMigrating(tenant), schema), progress);
        Files.delete(record);
    }

    private CatalogLock awaitLock(Consumer<String> progress) throws IOException, SQLException, InterruptedException {
        for (boolean first = true; ; first = false) {
            Optional<CatalogLock> lock = CatalogLock.tryTake(tenant.catalog(), CatalogLock.Purpose.MIGRATING);
            if (lock.isPresent()) {
                return lock.get();
            }
            if (first) {
                progress.accept("waiting for another process that is migrating this lake");
            }
            Thread.sleep(LOCK_POLL);
        }
    }

    private Path backUp(Backups backups, String found, Consumer<String> progress) throws InterruptedException {
        Path backup = backups.newName("-v" + found + "-before-migration.zip");
        try {
            // The name is recorded before the file exists, so that no kill leaves a backup that nothing will replace.
            List<String> earlier = Files.exists(record)
                    ? Files.readAllLines(record).stream()
                            .filter(name -> name.endsWith("-v" + found + "-before-migration.zip")
                                    && Files.exists(backup.resolveSibling(name)))
                            .toList()
                    : List.of();
            List<String> names = new ArrayList<>(earlier);
            names.add(backup.getFileName().toString());
            PrivateFiles.write(record, String.join("\n", names));
            if (backups.write(backup, "migration-" + tenant.name(), progress).isEmpty()) {
                throw MigrationCheck.noLake(tenant);
            }
            for (String name : earlier) {
                Files.deleteIfExists(backup.resolveSibling(name));
            }
            return backup;
        } catch (IOException | SQLException | SqlException e) {
            throw failed(found, "it was not begun, because the backup failed: " + Backups.reason(e));
        }
    }

    private SqlException failed(String found, String reason) {
        return new SqlException(
                        SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "the migration of tenant \"%s\" from the older DuckLake version %s to %s failed: %s"
                                .formatted(tenant.name(), found, tenant.lake().specVersion(), reason))
                .withHint("Remove the cause, then run: " + MigrationCheck.command(tenant));
    }
}
