package io.lakegate.worker.errors;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Symptom;
import io.lakegate.worker.lake.CatalogServer;
import io.lakegate.worker.lake.SpoolDirectory;
import java.util.Optional;

/** The errors that are no fault of the statement: the disk, the catalog's server or DuckDB itself has given out. */
final class Outages {
    private Outages() {}

    static Optional<SqlException> of(EngineException error) {
        String text = error.getMessage();
        if (error.is(ErrorKind.OUT_OF_MEMORY) && error.has(Symptom.SPILL_LIMIT)) {
            return Optional.of(SpoolDirectory.exceeded());
        }
        if (!error.mayBeOutage()) {
            return Optional.empty();
        }
        if (error.has(Symptom.DISK_FULL)) {
            return Optional.of(new SqlException(SqlState.DISK_FULL, "could not write a file: the disk is full", error)
                    .withDetail(text.strip()));
        }
        if (error.is(ErrorKind.FATAL) || error.has(Symptom.INVALIDATED)) {
            return Optional.of(new SqlException(SqlState.SYSTEM_ERROR, "DuckDB has stopped after a fatal error", error)
                    .withDetail(text.strip())
                    .withHint("A new worker takes over in a moment. Try again then."));
        }
        if (error.has(Symptom.SHORTAGE)) {
            return Optional.of(
                    error.has(Symptom.SPILL_LIMIT)
                            ? SpoolDirectory.exceeded()
                            : new SqlException(SqlState.OUT_OF_MEMORY, "out of memory", error)
                                    .withDetail(text.strip()));
        }
        return error.wordsOf(Symptom.CATALOG_GONE).map(words -> CatalogServer.unreachable(words, error));
    }
}
