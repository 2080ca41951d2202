package io.lakegate.gateway.relay;

import io.lakegate.protocol.link.SessionEvent;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the operator is shown of a session, and what it adds to the metrics and the query log. */
final class Story {
    private final int pid;
    private final Admission who;
    private final Home home;
    private final Instant connected = Instant.now();
    private SessionState state = SessionState.WAITING;
    private long stateSince = System.currentTimeMillis();
    private String application = "";
    private QueryLog.@Nullable Entry last;

    Story(int pid, Admission who, Home home) {
        this.pid = pid;
        this.who = who;
        this.home = home;
        home.meters().opened();
    }

    SessionState state() {
        return state;
    }

    void moveTo(SessionState next) {
        if (next != state) {
            home.meters().moved(state, next);
            stateSince =
                    next == SessionState.PARKED && state == SessionState.IDLE ? stateSince : System.currentTimeMillis();
            state = next;
        }
    }

    void named(String name) {
        application = name;
    }

    void finished(SessionEvent.Finished statement) {
        home.meters().finished(statement);
        last = new QueryLog.Entry(pid, who, System.currentTimeMillis(), statement);
        home.log().add(last, home.config().get().log().slowQuery());
    }

    SessionView view(@Nullable Long worker) {
        String shown = state.name().toLowerCase(Locale.ROOT);
        return new SessionView(
                pid, who, application, connected, shown, Instant.ofEpochMilli(stateSince), worker, last, null);
    }
}
