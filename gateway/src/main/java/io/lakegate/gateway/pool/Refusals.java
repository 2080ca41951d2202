package io.lakegate.gateway.pool;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import org.jspecify.annotations.Nullable;

/** What a client is told when a pool has no session for it. */
record Refusals(String tenant, long capacity) {
    SqlException waitingNotice() {
        return new SqlException(SqlState.SUCCESSFUL_COMPLETION, atLimit() + "; waiting for one to fall idle");
    }

    SqlException full() {
        return new SqlException(SqlState.TOO_MANY_CONNECTIONS, atLimit())
                .withDetail("No session fell idle within limits.queue_timeout.")
                .withHint("Raise workers.sessions for this tenant, or workers.max on a PostgreSQL catalog.");
    }

    SqlException noWorker(@Nullable SqlException startNotice) {
        return new SqlException(
                        SqlState.CANNOT_CONNECT_NOW, "no worker for tenant \"%s\" was ready in time".formatted(tenant))
                .withHint(
                        startNotice == null
                                ? "Its catalog may be slow or locked. See the gateway's log, and try again."
                                : "Lakegate is still " + startNotice.getMessage() + ". Try again later.");
    }

    SqlException shuttingDown() {
        return new SqlException(SqlState.CANNOT_CONNECT_NOW, "the database system is shutting down");
    }

    private String atLimit() {
        return "tenant \"%s\" is at its limit of %d %s"
                .formatted(tenant, capacity, capacity == 1 ? "session" : "sessions");
    }
}
