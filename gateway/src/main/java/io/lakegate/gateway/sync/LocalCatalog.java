package io.lakegate.gateway.sync;

import io.lakegate.config.StoredFields;
import io.lakegate.gateway.migration.CatalogFiles;
import io.lakegate.protocol.link.UpkeepPlan;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The catalog file on this disk, and the record beside it of which uploaded copy it descends from. */
final class LocalCatalog implements AutoCloseable {
    private static final List<String> LOGS = CatalogFiles.DUCKDB_LOGS;

    private static final int HEADER_BYTES = 4096;

    /**
     * Changes with every commit, and is read without DuckDB.
     *
     * @param iteration how often DuckDB has folded the log into the file, or -1 if there is no file
     */
    record Stamp(long iteration, long logBytes, long modified) {
        static final Stamp ABSENT = new Stamp(-1, 0, 0);

        boolean isBefore(Stamp other) {
            return iteration < other.iteration || (iteration == other.iteration && logBytes < other.logBytes);
        }
    }

    private final Path file;
    private final FileChannel lock;
    private String disk = UUID.randomUUID().toString();
    private Copy base = Copy.NONE;
    private volatile Stamp baseStamp = Stamp.ABSENT;
    private String pending = "";

    /** Takes the file for this process, since two that share it would also share a claim to the lease. */
    LocalCatalog(Path file) throws IOException {
        this.file = file;
        Files.createDirectories(file.resolveSibling(""));
        lock = FileChannel.open(beside(".sync.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                throw new Lease.Taken("another Lakegate on this machine holds its lease and the file " + file);
            }
            load();
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    private void load() throws IOException {
        if (Files.notExists(beside(".sync"))) {
            save();
            return;
        }
        StoredFields fields = StoredFields.read(Files.readString(beside(".sync")), beside(".sync"));
        disk = fields.text("disk");
        base = Copy.from(fields);
        baseStamp = new Stamp(fields.number("iteration"), fields.number("log_bytes"), fields.number("modified"));
        pending = fields.text("pending");
    }

    private void save() throws IOException {
        Map<String, Object> fields = new HashMap<>(Map.of("disk", disk, "pending", pending));
        fields.putAll(Map.of(
                "iteration",
                baseStamp.iteration(),
                "log_bytes",
                baseStamp.logBytes(),
                "modified",
                baseStamp.modified()));
        base.addTo(fields);
        DiskSyncFolder.replace(Files.writeString(beside(".sync.new"), StoredFields.write(fields)), beside(".sync"));
    }

    Path file() {
        return file;
    }

    Path beside(String suffix) {
        return Path.of(file + suffix);
    }

    String disk() {
        return disk;
    }

    Copy base() {
        return base;
    }

    Stamp baseStamp() {
        return baseStamp;
    }

    boolean descendsFrom(Copy copy) {
        return copy.sha256().equals(base.sha256()) || copy.sha256().equals(pending);
    }

    /** Written ahead, so that a crash in the middle of an upload does not make our own copy look like another's. */
    void aboutToPublish(Copy copy) throws IOException {
        pending = copy.sha256();
        save();
    }

    void rebase(Copy copy, Stamp stamp) throws IOException {
        base = copy;
        baseStamp = stamp;
        pending = "";
        save();
    }

    /** Tells the worker that the store has every commit made before this moment. */
    void markUploadedUntil(Instant moment) throws IOException {
        Path marker = UpkeepPlan.uploadMarkerOf(file);
        if (Files.exists(marker)) {
            Files.setLastModifiedTime(marker, FileTime.from(moment));
        } else {
            Path draft = Files.writeString(beside(".sync.new"), "");
            Files.move(Files.setLastModifiedTime(draft, FileTime.from(moment)), marker);
        }
    }

    Stamp stamp() throws IOException {
        if (Files.notExists(file)) {
            return Stamp.ABSENT;
        }
        // In the order in which DuckDB moves commits, so that a fold in between cannot hide one.
        long logBytes =
                LOGS.stream().mapToLong(log -> new File(file + log).length()).sum();
        try (InputStream bytes = Files.newInputStream(file)) {
            // The file's header is followed by two that take turns, each a checksum and then the iteration.
            ByteBuffer headers =
                    ByteBuffer.wrap(bytes.readNBytes(3 * HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
            long iteration = headers.limit() < 3 * HEADER_BYTES
                    ? 0
                    : Math.max(headers.getLong(HEADER_BYTES + 8), headers.getLong(2 * HEADER_BYTES + 8));
            return new Stamp(
                    iteration, logBytes, Files.getLastModifiedTime(file).toMillis());
        }
    }

    /** Renames the file and its logs, so that DuckDB can still open them together, and gives the new name. */
    Path setAside() throws IOException {
        Path aside = beside(".replaced-" + Instant.now().toString().replace(":", ""));
        Files.move(file, aside);
        for (String log : LOGS) {
            if (Files.exists(beside(log))) {
                Files.move(beside(log), Path.of(aside + log));
            }
        }
        return aside;
    }

    void install(Path download, Copy copy) throws IOException {
        for (String log : LOGS) {
            Files.deleteIfExists(beside(log));
        }
        DiskSyncFolder.replace(download, file);
        rebase(copy, stamp());
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
