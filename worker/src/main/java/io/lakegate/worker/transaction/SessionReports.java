package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.link.SessionEvent;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** What a session has to tell its gateway and its client while a statement runs. */
public final class SessionReports {
    private final int pid;
    private final Consumer<SessionEvent.Progress> gateway;
    private final Queue<SqlException> warnings = new ConcurrentLinkedQueue<>();

    public SessionReports(int pid, Consumer<SessionEvent.Progress> gateway) {
        this.pid = pid;
        this.gateway = gateway;
    }

    public int pid() {
        return pid;
    }

    /** For the session's own thread. */
    public void announce(SessionEvent.Progress event) {
        gateway.accept(event);
    }

    /** Any thread may call it. */
    public void warn(SqlException warning) {
        warnings.add(warning);
    }

    public void takeWarnings(Consumer<SqlException> client) {
        while (!warnings.isEmpty()) {
            client.accept(warnings.remove());
        }
    }
}
