package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** A catalog file and its logs, as bytes on the disk. DuckDB and SQLite both take locks on it that Java can see. */
public final class CatalogFiles {
    /** DuckDB's write-ahead log, and the ones that it keeps while it folds that in or replays it. */
    public static final List<String> DUCKDB_LOGS =
            List.of(".wal", ".checkpoint.wal", ".wal.checkpoint", ".recovery.wal", ".wal.recovery");

    private CatalogFiles() {}

    /** What follows the file's name in the names of all its parts. */
    static List<String> suffixes(Catalog.File catalog) {
        return catalog instanceof Catalog.DuckDb
                ? Stream.concat(Stream.of(""), DUCKDB_LOGS.stream()).toList()
                : List.of("", "-wal", "-shm", "-journal", Catalog.Sqlite.SEQUENCES);
    }

    static Path beside(Path file, String suffix) {
        return file.resolveSibling(file.getFileName() + suffix);
    }

    /** Copies a DuckDB file and its logs, unless a process has it open for writing. */
    public static boolean copyIfClosed(Path file, Path target) throws IOException {
        try (FileChannel source = FileChannel.open(file)) {
            if (source.tryLock(0, Long.MAX_VALUE, true) == null) {
                return false;
            }
            // Through this channel, because closing any other one to the file would drop the lock.
            Files.copy(Channels.newInputStream(source), target);
            for (String log : DUCKDB_LOGS) {
                if (Files.exists(beside(file, log))) {
                    Files.copy(beside(file, log), beside(target, log));
                }
            }
            return true;
        }
    }

    static boolean isOpenElsewhere(Path file) throws IOException {
        if (Files.notExists(file)) {
            return false;
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            return channel.tryLock() == null;
        }
    }

    /** Forces a file, or a folder's names, to the disk. */
    static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }
}
