package io.lakegate.gateway.relay;

import io.lakegate.protocol.link.SessionEvent;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the operator is shown of a session, and what it adds to the metrics and the query log. */
final class SessionStats {
    private final int pid;
    private final Admission who;
    private final TenantSessions tenantSessions;
    private final Instant connected = Instant.now();
    private SessionState state = SessionState.WAITING;
    private long stateSince = System.currentTimeMillis();
    private String application = "";
    private QueryLog.@Nullable Entry last;

    SessionStats(int pid, Admission who, TenantSessions tenantSessions) {
        this.pid = pid;
        this.who = who;
        this.tenantSessions = tenantSessions;
        tenantSessions.meters().opened();
    }

    SessionState state() {
        return state;
    }

    void moveTo(SessionState next) {
        if (next != state) {
            tenantSessions.meters().moved(state, next);
            stateSince =
                    next == SessionState.PARKED && state == SessionState.IDLE ? stateSince : System.currentTimeMillis();
            state = next;
        }
    }

    void named(String name) {
        application = name;
    }

    void finished(SessionEvent.Finished statement) {
        tenantSessions.meters().finished(statement);
        last = new QueryLog.Entry(pid, who, System.currentTimeMillis(), statement);
        tenantSessions.log().add(last, tenantSessions.config().get().log().slowQuery());
    }

    SessionView view(@Nullable Long worker) {
        String shown = state.name().toLowerCase(Locale.ROOT);
        return new SessionView(
                pid, who, application, connected, shown, Instant.ofEpochMilli(stateSince), worker, last, null);
    }
}
