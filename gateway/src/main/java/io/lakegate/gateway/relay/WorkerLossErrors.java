package io.lakegate.gateway.relay;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;

/** What a client is told when its worker has died, or cannot go on with its session. */
final class WorkerLossErrors {
    private static final String UNKNOWN = "A commit was under way, and may have taken effect.";
    private static final String ROLLED_BACK = "Uncommitted work is rolled back, and no commit was under way.";
    private static final String CHECK = "Check the outcome of the last statement before repeating it.";

    private WorkerLossErrors() {}

    /** For a session that goes on. */
    static SqlException ofStatement(boolean mayHaveCommitted) {
        String message = "the worker process stopped during the statement";
        return mayHaveCommitted
                ? new SqlException(SqlState.TRANSACTION_RESOLUTION_UNKNOWN, message)
                        .withDetail(UNKNOWN)
                        .withHint(CHECK)
                : new SqlException(SqlState.SERIALIZATION_FAILURE, message)
                        .withDetail(ROLLED_BACK)
                        .withHint("The transaction can be run again.");
    }

    static SqlException ofStuckSession(String ties) {
        return new SqlException(
                        SqlState.ADMIN_SHUTDOWN, "terminating connection because its canceled statement does not stop")
                .withDetail(ROLLED_BACK + (ties.isEmpty() ? "" : " The session's %s are lost.".formatted(ties)))
                .withHint("Connect again.");
    }

    static SqlException ofSession(boolean mayHaveCommitted, String ties) {
        return new SqlException(SqlState.CRASH_SHUTDOWN, "terminating connection because its worker process stopped")
                .withDetail((mayHaveCommitted ? UNKNOWN : ROLLED_BACK)
                        + (ties.isEmpty() ? "" : " The session's %s are lost.".formatted(ties)))
                .withHint(mayHaveCommitted ? "Connect again. " + CHECK : "Connect again.");
    }
}
