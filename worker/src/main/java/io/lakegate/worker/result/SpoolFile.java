package io.lakegate.worker.result;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.lake.DiskErrors;
import io.lakegate.worker.lake.SpoolDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** A file that has no name, is made at its first write, and counts against the worker's limit on temporary files. */
final class SpoolFile implements AutoCloseable {
    private final SpoolDirectory directory;
    private final SpoolDirectory.Claim space;
    private final String owner;
    private @Nullable FileChannel file;

    /** @param owner whose rows it keeps, for errors */
    SpoolFile(SpoolDirectory directory, String owner) {
        this.directory = directory;
        this.owner = owner;
        space = directory.claim();
    }

    /** Null until something has been written. */
    @Nullable
    FileChannel channel() {
        return file;
    }

    /** Returns the offset at which the bytes begin. */
    long append(WireBuffer rows) {
        try {
            if (file == null) {
                file = directory.open("rows");
            }
            space.add(rows.size());
            long offset = file.position();
            for (ByteBuffer bytes = rows.view(); bytes.hasRemaining(); ) {
                file.write(bytes);
            }
            return offset;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try (space) {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    SqlException failure(IOException cause) {
        return DiskErrors.of("could not keep the rows of " + owner, cause);
    }
}
