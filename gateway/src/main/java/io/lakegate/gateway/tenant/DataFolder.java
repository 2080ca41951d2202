package io.lakegate.gateway.tenant;

import io.lakegate.config.ConfigException;
import io.lakegate.config.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** The gateway's data folder. One gateway has it at a time, by a lock that the system frees however that one ends. */
final class DataFolder implements AutoCloseable {
    private final Path path;
    private @Nullable FileChannel lock;

    DataFolder(Path path) {
        this.path = path;
    }

    Path path() {
        return path;
    }

    /** Where workers spill and spool. It is not called tmp, because it is emptied and data_dir may be any folder. */
    Path scratch() {
        return path.resolve("worker-scratch");
    }

    /** Takes the folder for this gateway, and clears away what a killed one left. */
    synchronized void claim() {
        try {
            Files.createDirectories(path);
            FileChannel file = openLock();
            if (file.tryLock() == null) {
                file.close();
                throw new ConfigException(
                        "another Lakegate is using the data folder %s; stop it, or choose another data_dir"
                                .formatted(path));
            }
            lock = file;
            Folders.delete(scratch());
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    synchronized boolean isClaimedByAnother() {
        if (lock != null || !Files.isDirectory(path)) {
            return false;
        }
        try (FileChannel file = openLock()) {
            return file.tryLock() == null;
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private ConfigException unusable(IOException cause) {
        return new ConfigException("cannot use the data folder %s: %s".formatted(path, cause));
    }

    private FileChannel openLock() throws IOException {
        return FileChannel.open(path.resolve("gateway.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    @Override
    public synchronized void close() {
        try {
            if (lock != null) {
                lock.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
