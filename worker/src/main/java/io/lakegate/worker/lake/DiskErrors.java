package io.lakegate.worker.lake;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.regex.Pattern;

/** Tells a full disk from other failures of files. Java and DuckDB both give only the system's words for them. */
public final class DiskErrors {
    private static final Pattern FULL =
            Pattern.compile("No space left on device|Disk quota exceeded|File too large|database or disk is full");

    private DiskErrors() {}

    public static boolean isFull(String message) {
        return FULL.matcher(message).find();
    }

    public static SqlException of(String what, Exception cause) {
        String reason = String.valueOf(cause.getMessage());
        return new SqlException(isFull(reason) ? SqlState.DISK_FULL : SqlState.IO_ERROR, what + ": " + reason, cause);
    }
}
