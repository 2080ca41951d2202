package io.lakegate.worker.lake;

import io.lakegate.config.Folders;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A data or delete file that DuckDB has finished. Several transactions may each take it for theirs. */
final class NewFile {
    private final Path path;
    private boolean synced;
    private @Nullable IOException failure;

    NewFile(Path path) {
        this.path = path;
    }

    Path path() {
        return path;
    }

    /** A second fsync reports success even if the first lost the data, so a failure is final. */
    synchronized void sync() throws IOException {
        if (!synced && failure == null) {
            try {
                Folders.sync(path);
                synced = true;
            } catch (NoSuchFileException replacedOrRolledBack) {
                synced = true;
            } catch (IOException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
