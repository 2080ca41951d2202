package io.lakegate.worker.engine;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Whether a COMMIT that ended in an error has taken effect. This is the only place that decides it. The answer is
 * {@link #NOT_COMMITTED} only where that is certain, because a transaction is then run again.
 */
public enum CommitOutcome {
    COMMITTED,
    NOT_COMMITTED,
    UNKNOWN;

    /** What DuckDB and DuckLake put before the cause. */
    private static final Pattern HEADING =
            Pattern.compile("(?:Failed to commit: |Failed to commit DuckLake transaction\\.\\n"
                    + "|Exceeded the maximum retry count .*\\n|\\. Consider increasing .*\\n)*");

    /** DuckLake was still reading the catalog, checking the transaction, or sending its changes. */
    private static final Pattern BEFORE =
            Pattern.compile("Transaction conflict - |Failed to flush changes into DuckLake"
                    + "|Failed to (?:get|query|read|probe) |Failed to commit DuckLake transaction - failed to get "
                    + "|Commit Information for the snapshot is required|Transactions can either make changes");

    /** In a message that has no heading yet: a step of DuckLake's has failed, or the catalog has taken its changes back. */
    private static final Pattern TAKEN_BACK = Pattern.compile(" DuckLake: |Failed to commit: ");

    /** The catalog got the COMMIT, or may have. A failed ROLLBACK hides whatever led to it. */
    private static final Pattern DURING = Pattern.compile("Failed to execute query \"(?:COMMIT|ROLLBACK)");

    /** A catalog file has failed in its checkpoint, or DuckLake in dropping old tables of inlined rows. */
    private static final Pattern AFTER = Pattern.compile("COMMIT succeeded|superseded inlined-data table");

    private static final Pattern GIVEN_UP = Pattern.compile("invalidated|FATAL");

    /** By the error alone, which can never show that the commit has happened. */
    public static CommitOutcome of(EngineException error) {
        String cause = HEADING.matcher(error.getMessage()).replaceFirst("");
        // A catalog file takes a commit back if it has no room for it.
        boolean isRefused =
                isLostRace(error) || (lacksRoom(error) && !DURING.matcher(cause).find());
        boolean isCertain = BEFORE.matcher(cause).lookingAt()
                || (isRefused && !AFTER.matcher(cause).find());
        return isCertain && !error.is(ErrorKind.FATAL, ErrorKind.INTERNAL) ? NOT_COMMITTED : UNKNOWN;
    }

    /** Whether the catalog has refused the commit because another came first. */
    public static boolean isLostRace(EngineException error) {
        return error.has(Symptom.CONFLICT) || error.has(Symptom.CATALOG_RACE);
    }

    private static boolean lacksRoom(EngineException error) {
        boolean isShortage = error.has(Symptom.SHORTAGE) && !error.has(Symptom.INVALIDATED);
        return error.is(ErrorKind.OUT_OF_MEMORY)
                || (error.mayBeOutage() && (isShortage || error.has(Symptom.DISK_FULL)));
    }

    /** The error of a query that Lakegate runs before a commit, worded so that {@link #of} knows it for that. */
    public static EngineException failedBeforehand(EngineException error) {
        return EngineException.of(error.heading() + ": Failed to read the catalog: " + error.getMessage());
    }

    /** Whether memory has run out, neither after the catalog had committed nor so that DuckDB has given up. */
    public static boolean isPassingShortage(String message) {
        return Symptom.SHORTAGE.isIn(message)
                && !AFTER.matcher(message).find()
                && !GIVEN_UP.matcher(message).find();
    }

    /**
     * For one of DuckLake's attempts that has met a passing shortage. The catalog's own COMMIT may fail just after it has
     * taken effect, with the same error as just before, and only the lake's newest snapshot tells the two apart.
     *
     * @param before the newest snapshot before the commit, if it is known
     */
    public static CommitOutcome ofShortage(
            String message, OptionalLong before, Supplier<OptionalLong> newest, boolean isOnlyWriter) {
        if (TAKEN_BACK.matcher(message).find()) {
            return NOT_COMMITTED;
        }
        OptionalLong now = before.isEmpty() ? before : newest.get();
        if (now.isPresent() && now.equals(before)) {
            return NOT_COMMITTED;
        }
        return now.isPresent() && isOnlyWriter ? COMMITTED : UNKNOWN;
    }

    /**
     * For DuckDB's own COMMIT, which may likewise run out of memory just before it takes effect or just after.
     *
     * @param rollBack sends ROLLBACK, and tells whether the transaction was still open
     */
    static CommitOutcome ofOutOfMemory(BooleanSupplier rollBack) {
        try {
            return MemoryWait.ROLLBACK.retry(
                    _ -> rollBack.getAsBoolean() ? NOT_COMMITTED : COMMITTED,
                    e -> e instanceof EngineException error && error.is(ErrorKind.OUT_OF_MEMORY));
        } catch (EngineException e) {
            return UNKNOWN;
        }
    }

    /** What a client is told of {@link #UNKNOWN}. Any other SQLSTATE promises that nothing was committed. */
    public static SqlException unknown(String message, @Nullable Throwable cause) {
        return new SqlException(SqlState.TRANSACTION_RESOLUTION_UNKNOWN, message, cause)
                .withHint("Check whether the changes are there before you repeat them.");
    }
}
