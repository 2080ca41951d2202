package io.lakegate.worker.engine;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an error's message tells beyond its {@link ErrorKind}. DuckLake and the catalog's extensions pass on the message
 * of an error but not its type, so for these there is nothing else to go by.
 */
public enum Symptom {
    /** Memory or spill space has run out. */
    SHORTAGE("(?:failed to allocate data|could not allocate block|failed to pin block|failed to offload data block)"
            + " of size"),
    SPILL_LIMIT("'max_temp_directory_size'"),
    DISK_FULL("No space left on device|Disk quota exceeded|File too large|database or disk is full"),
    /** DuckDB has stopped after an earlier fatal error. */
    INVALIDATED("has been invalidated"),
    /**
     * These are libpq's words, and the server's last. DuckLake drops the error of its search for inlined deletes, so an
     * outage just then shows only in its next query.
     */
    CATALOG_GONE("server closed the connection unexpectedly|no connection to the server"
            + "|terminating connection [^\\n\"]*|connection not open|SSL SYSCALL error|SSL connection has been closed"
            + "|could not (?:receive data from|send data to) server|Unable to connect to Postgres"
            + "|(?<=DuckLake: )Current transaction is aborted"),
    /** The PostgreSQL extension could not prepare a query, which it reports as an error in binding. */
    CATALOG_QUERY_FAILED("Failed to prepare query \"|Failed to describe prepared statement: "),
    /** DuckLake or a catalog server has found a conflict with another transaction. */
    CONFLICT("Transaction conflict - |could not serialize access|deadlock detected"),
    /** Another transaction was first to write the same rows of the catalog. */
    CATALOG_RACE("write-write conflict|Conflict on |database is locked|violates (?:primary key|unique)"),
    OBJECT_NOT_FOUND("HTTP 404", ErrorKind.HTTP),
    READ_ONLY_TRANSACTION("^Cannot write to database", ErrorKind.TRANSACTION_CONTEXT),
    /** The lake of a replica's worker is attached read-only. */
    READ_ONLY_LAKE("^Cannot execute statement of type", ErrorKind.INVALID_INPUT),
    NO_SNAPSHOT("(?s)(?<=^No snapshot found at ).*", ErrorKind.INVALID_INPUT),
    NO_COLUMN_MAPPING("^Unknown name map id", ErrorKind.INVALID_INPUT);

    private final Pattern words;
    private final @Nullable ErrorKind onlyOf;

    Symptom(String words) {
        this(words, null);
    }

    Symptom(String words, @Nullable ErrorKind onlyOf) {
        this.words = Pattern.compile(words);
        this.onlyOf = onlyOf;
    }

    /** For a message that comes without a type, from Java or from one of DuckLake's hooks. */
    public boolean isIn(String message) {
        return words.matcher(message).find();
    }

    Optional<String> wordsIn(ErrorKind kind, String message) {
        Matcher found = words.matcher(message);
        return (onlyOf == null || onlyOf == kind) && found.find() ? Optional.of(found.group()) : Optional.empty();
    }
}
