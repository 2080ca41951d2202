package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import io.lakegate.config.TenantConfig;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Puts a backup in the place of a tenant's catalog. */
public final class Restore {
    private final TenantConfig tenant;
    private final Backups backups;
    private final Consumer<String> progress;
    private final List<String> report = new ArrayList<>();

    public Restore(TenantConfig tenant, Backups backups, Consumer<String> progress) {
        this.tenant = tenant;
        this.backups = backups;
        this.progress = progress;
    }

    /** Gives the lines for the operator. The two steps run around the change, while no gateway can open the lake. */
    public List<String> from(Path file, Runnable before, Runnable after) throws InterruptedException {
        try (BackupFile backup = BackupFile.verified(file)) {
            requireOwn(backup);
            try (CatalogLock _ = CatalogLock.tryTake(tenant.catalog(), CatalogLock.Purpose.RESTORING)
                    .orElseThrow(() -> served(tenant))) {
                before.run();
                // A backup whose own lake cannot be told is not judged here, but when its catalog is opened.
                String lake = backup.facts().id();
                List<String> doubts =
                        lake.isEmpty() ? List.of() : backups.worker().run("admit-lake", List.of(lake), _ -> {});
                backups.dump().restore(backup, () -> saveCurrent(backup), progress);
                after.run();
                doubts.forEach(doubt -> report.add("Warning: " + doubt));
            }
            describe(backup);
            return report;
        } catch (IOException | SQLException e) {
            throw new SqlException(
                    SqlState.IO_ERROR,
                    "cannot restore the catalog of tenant \"%s\": %s".formatted(tenant.name(), Backups.reason(e)),
                    e);
        }
    }

    public static SqlException served(TenantConfig tenant) {
        return new SqlException(
                        SqlState.OBJECT_IN_USE,
                        "the lake of tenant \"%s\" is being served by a running gateway, or is in use by another command"
                                .formatted(tenant.name()))
                .withHint("Stop every gateway that has this tenant, idle ones too, and restore again.");
    }

    /** A catalog is of use only with the data files that it names, so the data path says whose a backup is. */
    private void requireOwn(BackupFile backup) {
        if (!backup.get("catalog").equals(tenant.catalog().type())) {
            throw foreign(
                    backup,
                    "its catalog is %s, and this tenant's is %s"
                            .formatted(backup.get("catalog"), tenant.catalog().type()));
        }
        if (hasMoved(backup)
                && !(tenant.lake().movable() && backup.get("tenant").equals(tenant.name()))) {
            throw foreign(backup);
        }
    }

    private boolean hasMoved(BackupFile backup) {
        return !backup.get("data_path").equals(tenant.storage().dataPath());
    }

    private SqlException foreign(BackupFile backup) {
        return foreign(
                backup,
                "its data is in %s, and this tenant's is in %s"
                        .formatted(backup.get("data_path"), tenant.storage().dataPath()));
    }

    private SqlException foreign(BackupFile backup, String difference) {
        return new SqlException(
                SqlState.INVALID_PARAMETER_VALUE,
                "%s is a backup of another lake (tenant \"%s\"), not of tenant \"%s\": %s"
                        .formatted(backup.path(), backup.get("tenant"), tenant.name(), difference));
    }

    private void saveCurrent(BackupFile backup) throws IOException, SQLException, InterruptedException {
        Path target = backups.newName("-before-restore.zip");
        Optional<LakeFacts> current;
        try {
            current = backups.write(target, progress);
        } catch (IOException | SQLException | SqlException e) {
            if (!(tenant.catalog() instanceof Catalog.File)) {
                throw e;
            }
            progress.accept("the present catalog cannot be backed up: " + Backups.reason(e));
            current = Optional.empty();
        }
        if (current.isPresent()) {
            // A data folder may move, but another gateway's tenant of the same name is another lake.
            if (hasMoved(backup) && !current.get().id().equals(backup.facts().id())) {
                Files.delete(target);
                throw foreign(backup);
            }
            report.add("The catalog that was replaced is saved in " + target);
        } else if (tenant.catalog() instanceof Catalog.File file && Files.exists(file.path())) {
            keepBytes(file);
        }
    }

    /** A file that is damaged is the usual reason for a restore, and may still hold something of value. */
    private void keepBytes(Catalog.File file) throws IOException {
        Path target = backups.newName("-before-restore." + file.type());
        for (String suffix : CatalogFiles.suffixes(file)) {
            Path part = CatalogFiles.beside(file.path(), suffix);
            if (Files.exists(part)) {
                Path copy = Files.copy(part, CatalogFiles.beside(target, suffix));
                Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-------"));
                CatalogFiles.sync(copy);
            }
        }
        report.add("The file that was replaced held no readable lake. It is saved, byte for byte, in " + target);
    }

    private void describe(BackupFile backup) {
        LakeFacts facts = backup.facts();
        report.addFirst("Restored tenant \"%s\" to snapshot %s (DuckLake %s), as of %s."
                .formatted(tenant.name(), facts.snapshot(), facts.version(), backup.get("created")));
        report.add(
                "Warning: data files newer than the backup are now orphans, and CHECKPOINT will delete them. Files that"
                        + " were cleaned up since the backup are missing. To see both, run: lakegate doctor "
                        + tenant.name());
    }
}
