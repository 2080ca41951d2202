package io.lakegate.gateway.sync;

import io.lakegate.gateway.sync.LocalCatalog.Stamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves a catalog between the disk and the sync folder, never an older one over a newer. The caller holds the lease. */
final class Transfers {
    private static final Logger LOG = LoggerFactory.getLogger(Transfers.class);

    private final String tenant;
    private final LocalCatalog local;
    private final SyncFolder syncFolder;
    private final Lease lease;
    private final String name;

    Transfers(String tenant, LocalCatalog local, SyncFolder syncFolder, Lease lease, String name) {
        this.tenant = tenant;
        this.local = local;
        this.syncFolder = syncFolder;
        this.lease = lease;
        this.name = name;
    }

    /** The folder of leases and copies, beside the object that has the configured name. */
    static String folderOf(String name) {
        return name + ".lakegate/";
    }

    /** Makes the local file at least as new as the store's copy. No worker may have it open. */
    synchronized void reconcile() throws IOException {
        Path download = local.beside(".download");
        try {
            Files.deleteIfExists(download);
            Copy remote = lease.copy().exists() ? lease.copy() : plainObject(download);
            Stamp stamp = local.stamp();
            Copy base = local.base();
            boolean sameLake = remote.lineage().equals(base.lineage()) || (base.exists() && base.generation() == 0);
            if (!remote.exists()) {
                local.rebase(base, Stamp.ABSENT);
            } else if (stamp.equals(Stamp.ABSENT)) {
                fetch(remote, download);
            } else if (stamp.logBytes() == 0 && Copy.sha256(local.file()).equals(remote.sha256())) {
                local.rebase(remote, stamp);
            } else if (local.descendsFrom(remote)) {
                if (stamp.isBefore(local.baseStamp())) {
                    replace(remote, download, "it is older than when it was last uploaded");
                }
            } else if (!base.exists() || !sameLake || remote.generation() == 0) {
                throw new IOException(
                        ("the store and the local file %s hold different catalogs, and nothing tells which"
                                        + " is newer; move away the one that you do not want")
                                .formatted(local.file()));
            } else if (remote.generation() < base.generation()) {
                LOG.warn("tenant {}: the store has gone back to an older catalog; the local one is kept", tenant);
                local.rebase(base, Stamp.ABSENT);
            } else if (stamp.equals(local.baseStamp())) {
                fetch(remote, download);
            } else {
                replace(remote, download, "another gateway has gone on without the commits that were not uploaded");
            }
        } finally {
            Files.deleteIfExists(download);
        }
    }

    /** A catalog that was put in the store by other means. */
    private Copy plainObject(Path download) throws IOException {
        if (!syncFolder.exists(name)) {
            return Copy.NONE;
        }
        if (syncFolder.exists(name + ".wal")) {
            throw new IOException(
                    "the store has a write-ahead log beside %s; open the two in DuckDB once,".formatted(name)
                            + " and store only the file that results");
        }
        syncFolder.download(name, download);
        return new Copy("", 0, Copy.sha256(download));
    }

    private void replace(Copy remote, Path download, String reason) throws IOException {
        download(remote, download);
        LOG.error(
                "tenant {}: the store's catalog replaces the local one, because {}. The local one is kept as {}",
                tenant,
                reason,
                local.setAside());
        local.install(download, remote);
    }

    private void fetch(Copy remote, Path download) throws IOException {
        download(remote, download);
        local.install(download, remote);
        LOG.info("tenant {}: fetched the catalog, generation {}", tenant, remote.generation());
    }

    private void download(Copy remote, Path download) throws IOException {
        if (Files.notExists(download)) {
            String object = folderOf(name) + remote.objectName();
            syncFolder.download(object, download);
            if (!Copy.sha256(download).equals(remote.sha256())) {
                throw new IOException("the store's copy %s is damaged: its checksum differs".formatted(object));
            }
        }
    }

    boolean hasChanges() throws IOException {
        Stamp stamp = local.stamp();
        return !stamp.equals(Stamp.ABSENT) && !stamp.equals(local.baseStamp());
    }

    /**
     * Uploads the catalog if it has changed, and tells whether it had.
     *
     * @param workerCopy has a worker write a consistent copy to a path. It is called with no lock held, because
     *     starting that worker may have to reconcile first
     */
    boolean upload(Consumer<Path> workerCopy, String note) throws IOException {
        Instant began = Instant.now();
        long epoch = lease.acquisitions();
        Stamp stamp = local.stamp();
        if (stamp.equals(Stamp.ABSENT)) {
            return false;
        }
        boolean hasChanged = !stamp.equals(local.baseStamp());
        Path draft = local.beside(".upload");
        try {
            if (hasChanged && !copyAtRest(stamp, draft)) {
                workerCopy.accept(draft);
            }
            synchronized (this) {
                if (!lease.isHeld() || lease.acquisitions() != epoch) {
                    throw new IOException("the lease has run out");
                }
                if (hasChanged) {
                    publish(draft, stamp, note);
                }
                local.markUploadedUntil(began);
            }
            return hasChanged;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** A file with no log is whole. DuckDB overwrites none of its blocks until it has written a new header. */
    private boolean copyAtRest(Stamp stamp, Path draft) throws IOException {
        if (stamp.logBytes() > 0) {
            return false;
        }
        Files.copy(local.file(), draft, StandardCopyOption.REPLACE_EXISTING);
        return local.stamp().equals(stamp);
    }

    private void publish(Path draft, Stamp stamp, String note) throws IOException {
        Copy latest = lease.copy().generation() >= local.base().generation() ? lease.copy() : local.base();
        Copy copy = new Copy(
                latest.lineage().isEmpty() ? UUID.randomUUID().toString() : latest.lineage(),
                latest.generation() + 1,
                Copy.sha256(draft));
        syncFolder.upload(draft, folderOf(name) + copy.objectName());
        local.aboutToPublish(copy);
        lease.publish(copy, note);
        // If the next step fails, the changes are still counted as waiting, and go up again.
        local.rebase(copy, Stamp.ABSENT);
        syncFolder.upload(draft, name);
        local.rebase(copy, stamp);
    }
}
