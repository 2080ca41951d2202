package io.lakegate.worker.tablecache;

import io.lakegate.protocol.link.LakePlan;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of a tenant's copies. Its workers share the folder and its size. Each file is used by one at a time, which
 * DuckDB's lock on it sees to, and is left for the next.
 */
final class CopyFolder {
    private static final Logger LOG = LoggerFactory.getLogger(CopyFolder.class);

    /** The disk may also hold the lake, so copies leave it a tenth, or this much. */
    private static final long LEFT_FREE = 4L << 30;

    private final File folder;
    private final long size;

    /** Closing any handle of one of these would give up DuckDB's lock on it. */
    private final Set<File> open = ConcurrentHashMap.newKeySet();

    CopyFolder(LakePlan.Copies plan) {
        folder = new File(plan.folder());
        size = plan.size();
    }

    boolean exists() {
        return folder.isDirectory();
    }

    long size() {
        return size;
    }

    /** The least recently changed come first. */
    private List<File> files() {
        Map<File, Long> times = new HashMap<>();
        Stream.ofNullable(folder.listFiles()).flatMap(Stream::of).forEach(file -> times.put(file, file.lastModified()));
        return times.keySet().stream().sorted(Comparator.comparing(times::get)).toList();
    }

    /** How many more bytes it may take. It is negative if it has too many. */
    long room() {
        long free = folder.getUsableSpace() - Math.min(LEFT_FREE, folder.getTotalSpace() / 10);
        return Math.min(free, size - files().stream().mapToLong(File::length).sum());
    }

    /** Those that this worker has not opened. */
    List<Path> filesOf(long table, String shape) {
        return files().reversed().stream()
                .filter(file -> file.getName().startsWith(table + "-" + shape) && !open.contains(file))
                .map(File::toPath)
                .toList();
    }

    Path newFile(long table, String shape) {
        return folder.toPath().resolve("%d-%s-%s.duckdb".formatted(table, shape, UUID.randomUUID()));
    }

    void opened(Path file) {
        open.add(file.toFile());
    }

    /** For a file that this worker has opened. */
    void delete(Path file) {
        if (!file.toFile().delete() && Files.exists(file)) {
            LOG.warn("Cannot delete {}", file);
        }
        open.remove(file.toFile());
    }

    /** Deletes files that no worker has open, until there is this much room. */
    void makeRoom(long bytes) {
        deleteUnused(_ -> room() < bytes);
    }

    /** Deletes the unused files of other tables than these. */
    void keepOnly(Set<String> tables) {
        deleteUnused(file -> !tables.contains(file.getName().split("-", -1)[0]));
    }

    /** Deletes the table's unused files. */
    void clear(long table) {
        deleteUnused(file -> file.getName().startsWith(table + "-"));
    }

    private void deleteUnused(Predicate<File> unwanted) {
        for (File file : files()) {
            if (!open.contains(file) && unwanted.test(file)) {
                try (FileChannel channel = FileChannel.open(file.toPath(), StandardOpenOption.WRITE)) {
                    if (channel.tryLock() != null) {
                        Files.delete(file.toPath());
                    }
                } catch (IOException e) {
                    LOG.debug("Cannot delete {}", file, e);
                }
            }
        }
    }
}
