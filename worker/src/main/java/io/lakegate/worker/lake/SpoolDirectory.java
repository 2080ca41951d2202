package io.lakegate.worker.lake;

import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.sql.fragment.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * The folder for sessions' temporary files, which share {@code workers.spill_limit} with DuckDB's own. What they claim
 * is taken off DuckDB's limit, and DuckDB refuses that if it is using the space.
 */
public final class SpoolDirectory {
    private static final long LARGEST_STEP = 16L << 20;

    private final Path path;
    private final Database database;
    private final long limit;
    private final long step;
    private long used;
    private long reserved;

    /** The space that one owner's files take. One thread uses it at a time. */
    public final class Claim implements AutoCloseable {
        private final List<Path> folders = new ArrayList<>(0);
        private long bytes;

        /** It is removed when the claim closes. */
        public Path createFolder(String purpose) throws IOException {
            folders.add(Files.createTempDirectory(path, purpose));
            return folders.getLast();
        }

        public void add(long more) {
            change(more);
            bytes += more;
        }

        @Override
        public void close() {
            if (bytes > 0) {
                change(-bytes);
                bytes = 0;
            }
            try {
                while (!folders.isEmpty()) {
                    Folders.delete(folders.removeLast());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    SpoolDirectory(Path path, Database database, long limit) {
        this.path = path;
        this.database = database;
        this.limit = limit;
        step = Math.clamp(limit / 16, 1, LARGEST_STEP);
    }

    /** It starts empty, and is removed after the worker. */
    public Path path() {
        return path;
    }

    public Claim claim() {
        return new Claim();
    }

    /** A file that has no name, and so cannot be left behind. */
    public FileChannel open(String purpose) throws IOException {
        Path file = Files.createTempFile(path, purpose, ".spool");
        return FileChannel.open(
                file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
    }

    private synchronized void change(long bytes) {
        if (used + bytes > limit) {
            throw exceeded();
        }
        long needed = Math.min(limit, Math.ceilDiv(used + bytes, step) * step);
        if (needed != reserved) {
            try (Connection connection = database.connect()) {
                connection.execute("SET max_temp_directory_size = '$1B'", Sql.number(limit - needed));
                reserved = needed;
            } catch (EngineException e) {
                // Giving space back must work even when DuckDB no longer does.
                if (bytes > 0) {
                    throw e.is(ErrorKind.OUT_OF_MEMORY) ? exceeded() : e;
                }
            }
        }
        used += bytes;
    }

    public static SqlException exceeded() {
        return SqlState.CONFIGURATION_LIMIT_EXCEEDED
                .error("temporary file size exceeds workers.spill_limit")
                .withHint("The sessions of a worker share that limit. Raise it, or workers.memory_limit.");
    }
}
