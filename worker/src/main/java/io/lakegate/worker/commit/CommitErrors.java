package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.errors.EngineErrors;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a client is told of an error from a commit. Any state but 08007 promises that nothing was committed, so an error
 * gets one only if it is known to come before the catalog commits.
 */
public final class CommitErrors {

    /** What DuckDB and DuckLake put before the cause. */
    private static final Pattern HEADING =
            Pattern.compile("(?:Failed to commit: |Failed to commit DuckLake transaction\\.\\n"
                    + "|Exceeded the maximum retry count .*\\n|\\. Consider increasing .*\\n)*");

    /** DuckLake was still reading the catalog, checking the transaction, or sending its changes. */
    private static final Pattern EARLY = Pattern.compile("Transaction conflict - |Failed to flush changes into DuckLake"
            + "|Failed to (?:get|query|read|probe) |Failed to commit DuckLake transaction - failed to get "
            + "|Commit Information for the snapshot is required|Transactions can either make changes");

    /**
     * The catalog got the COMMIT, or may have; or it is a file, and failed just afterwards. A failed ROLLBACK hides
     * whatever led to it.
     */
    private static final Pattern LATE =
            Pattern.compile("Failed to execute query \"(?:COMMIT|ROLLBACK)|COMMIT succeeded");

    /** With these, a catalog refuses a commit that has lost to another. */
    private static final Pattern LOST = Pattern.compile("Transaction conflict - |write-write conflict|Conflict on "
            + "|could not serialize access|deadlock detected|database is locked|violates (?:primary key|unique)");

    /** DuckLake drops superseded tables of inlined rows after it has committed. */
    private static final String TIDYING = "superseded inlined-data table";

    /** A catalog file takes a commit back if it has no room for it. */
    private static final Set<SqlState> NO_ROOM =
            Set.of(SqlState.DISK_FULL, SqlState.OUT_OF_MEMORY, SqlState.CONFIGURATION_LIMIT_EXCEEDED);

    private CommitErrors() {}

    public static SqlException explain(EngineException error) {
        String cause = HEADING.matcher(error.getMessage()).replaceFirst("");
        SqlException translated = EngineErrors.translate(error);
        boolean lost = LOST.matcher(cause).find();
        boolean refused = EARLY.matcher(cause).lookingAt()
                || (lost && !cause.contains(TIDYING))
                || (NO_ROOM.contains(translated.state()) && !LATE.matcher(cause).find());
        if (!refused || error.is(ErrorKind.FATAL, ErrorKind.INTERNAL)) {
            return CommitLock.unknownOutcome(translated.getMessage(), error);
        }
        return lost && translated.state() != SqlState.SERIALIZATION_FAILURE
                ? new SqlException(
                        SqlState.SERIALIZATION_FAILURE, "could not serialize access due to concurrent update", error)
                : translated;
    }
}
