package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import io.lakegate.config.Folders;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.sandbox.TenantReach;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** One tenant's backups in the data folder. A backup gets its name only once it is on the disk and verified. */
public final class Backups {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'").withZone(ZoneOffset.UTC);
    private static final String DRAFT = ".draft-";
    private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

    private final TenantConfig tenant;
    private final Path folder;
    private final Path copies;
    private final CatalogWorker worker;

    public Backups(TenantConfig tenant, Path dataFolder, CatalogWorker worker) {
        this.tenant = tenant;
        this.folder = dataFolder.resolve("backups");
        this.copies = TenantReach.catalogCopies(tenant, dataFolder);
        this.worker = worker;
    }

    /** Makes a backup and gives its path, or throws a {@link SqlException}. */
    public Path take(Consumer<String> progress) throws InterruptedException {
        Path target = newName(".zip");
        try {
            if (write(target, progress).isEmpty()) {
                throw MigrationCheck.noLake(tenant);
            }
            return target;
        } catch (IOException | SQLException e) {
            throw new SqlException(
                    SqlState.IO_ERROR,
                    "cannot back up the catalog of tenant \"%s\": %s".formatted(tenant.name(), reason(e)),
                    e);
        }
    }

    /** The message of a fault in the file system is only the file's name. */
    public static String reason(Exception failure) {
        return failure instanceof FileSystemException || failure.getMessage() == null
                ? failure.toString()
                : failure.getMessage();
    }

    CatalogWorker worker() {
        return worker;
    }

    CatalogDump dump() {
        return CatalogDump.of(tenant, worker);
    }

    Path newName(String ending) {
        return folder.resolve(tenant.name() + "-" + STAMP.format(Instant.now()) + ending);
    }

    Optional<LakeFacts> write(Path target, Consumer<String> progress)
            throws IOException, SQLException, InterruptedException {
        return write(target, UUID.randomUUID().toString(), progress);
    }

    /** Whatever a killed attempt left under the same draft name is removed first. */
    Optional<LakeFacts> write(Path target, String draftName, Consumer<String> progress)
            throws IOException, SQLException, InterruptedException {
        Path draft = newDraft(draftName);
        // A worker makes and reads the copy of a DuckDB file, and the backups are out of its reach.
        Path work = tenant.catalog() instanceof Catalog.DuckDb
                ? Files.createTempDirectory(Files.createDirectories(copies), "backup")
                : draft;
        try {
            Path file = draft.resolve("backup.zip");
            Optional<LakeFacts> facts;
            try (BackupWriter out = new BackupWriter(file, progress)) {
                facts = dump().write(out, work);
                if (facts.isEmpty()) {
                    return facts;
                }
                out.finish(tenant, facts.get());
            }
            BackupFile.verified(file).close();
            Files.move(file, target);
            CatalogFiles.sync(folder);
            progress.accept("verified the backup: DuckLake %s at snapshot %s, %,d bytes"
                    .formatted(facts.get().version(), facts.get().snapshot(), Files.size(target)));
            return facts;
        } finally {
            Folders.delete(work);
            Folders.delete(draft);
        }
    }

    private Path newDraft(String name) throws IOException {
        try (DirectoryStream<Path> drafts = Files.newDirectoryStream(Files.createDirectories(folder), DRAFT + "*")) {
            for (Path old : drafts) {
                long changed = old.toFile().lastModified();
                if (Instant.ofEpochMilli(changed).plus(ABANDONED_AFTER).isBefore(Instant.now())) {
                    Folders.delete(old);
                }
            }
        }
        Path draft = folder.resolve(DRAFT + name);
        Folders.delete(draft);
        return Files.createDirectory(
                draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
}
