package io.lakegate.worker.lake;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Symptom;

/** Tells a full disk from other failures of files. Java and DuckDB both give only the system's words for them. */
public final class DiskErrors {

    private DiskErrors() {}

    public static SqlException of(String what, Exception cause) {
        String reason = String.valueOf(cause.getMessage());
        return new SqlException(
                Symptom.DISK_FULL.isIn(reason) ? SqlState.DISK_FULL : SqlState.IO_ERROR, what + ": " + reason, cause);
    }
}
