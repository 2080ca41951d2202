package io.lakegate.gateway.relay;

import io.lakegate.protocol.link.WorkerStatus;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A session at one moment.
 *
 * @param worker its process ID, or null if the session has no place on one
 * @param last the statement that ended last
 * @param running what its worker says that it runs
 */
public record SessionView(
        int pid,
        Admission who,
        String application,
        Instant connected,
        String state,
        Instant stateSince,
        @Nullable Long worker,
        QueryLog.@Nullable Entry last,
        WorkerStatus.@Nullable Running running) {

    SessionView with(WorkerStatus.@Nullable Running now) {
        return new SessionView(pid, who, application, connected, state, stateSince, worker, last, now);
    }

    /** The running statement, or else the last. */
    public String query() {
        if (running != null) {
            return QueryLog.withoutSecrets(running.text());
        }
        return last == null ? "" : last.query();
    }

    public @Nullable Instant queryStart() {
        if (running != null) {
            return Instant.ofEpochMilli(running.startMillis());
        }
        return last == null ? null : last.started();
    }
}
