package io.lakegate.worker.errors;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.DiskErrors;
import io.lakegate.worker.lake.SpoolDirectory;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The errors that are no fault of the statement: the disk, the catalog's server or DuckDB itself has given out. */
final class Outages {
    /** The types whose messages do not begin with a user's own value. A commit's error has lost its first type. */
    private static final Set<String> TYPES =
            Set.of("IO", "Invalid", "Unknown", "TransactionContext", "FATAL", "Connection");

    /** libpq's words, and the server's last. */
    private static final Pattern CATALOG_GONE = Pattern.compile("server closed the connection unexpectedly"
            + "|no connection to the server|terminating connection [^\\n\"]*|connection not open|SSL SYSCALL error"
            + "|SSL connection has been closed|could not (?:receive data from|send data to) server"
            + "|Unable to connect to Postgres");

    /** The PostgreSQL extension reports these as errors in binding. */
    private static final Pattern WHILE_BINDING =
            Pattern.compile("Failed to prepare query \"|Failed to describe prepared statement: ");

    private static final String SPILL_LIMIT = "'max_temp_directory_size'";

    private Outages() {}

    static Optional<SqlException> of(EngineException error) {
        String text = error.getMessage();
        if (error.type().equals("Out of Memory") && text.contains(SPILL_LIMIT)) {
            return Optional.of(SpoolDirectory.exceeded());
        }
        if (!TYPES.contains(error.type()) && !WHILE_BINDING.matcher(text).find()) {
            return Optional.empty();
        }
        if (DiskErrors.isFull(text)) {
            return Optional.of(new SqlException(SqlState.DISK_FULL, "could not write a file: the disk is full", error)
                    .withDetail(text.strip()));
        }
        if (error.type().equals("FATAL") || text.contains("has been invalidated")) {
            return Optional.of(new SqlException(SqlState.SYSTEM_ERROR, "DuckDB has stopped after a fatal error", error)
                    .withDetail(text.strip())
                    .withHint("A new worker takes over in a moment. Try again then."));
        }
        if (EngineException.tellsOfShortage(text)) {
            return Optional.of(
                    text.contains(SPILL_LIMIT)
                            ? SpoolDirectory.exceeded()
                            : new SqlException(SqlState.OUT_OF_MEMORY, "out of memory", error)
                                    .withDetail(text.strip()));
        }
        Matcher gone = CATALOG_GONE.matcher(text);
        return gone.find()
                ? Optional.of(new SqlException(
                                SqlState.CONNECTION_FAILURE, "the lake's catalog database cannot be reached", error)
                        .withDetail(gone.group())
                        .withHint("The session can go on once the catalog is back."))
                : Optional.empty();
    }
}
