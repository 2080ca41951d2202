package io.lakegate.gateway.relay;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionEvent;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** The metrics of one tenant's sessions. No label holds anything that a client chose. */
final class SessionMeters {
    private final AtomicIntegerArray inState = new AtomicIntegerArray(SessionState.values().length);
    private final Timer succeeded;
    private final Timer failed;
    private final Counter rows;
    private final Counter sent;
    private final Counter received;

    SessionMeters(MeterRegistry registry, String tenant) {
        for (SessionState state : SessionState.values()) {
            if (state != SessionState.ENDED) {
                Gauge.builder("lakegate.client.sessions", () -> inState.get(slot(state)))
                        .description("Logged-in clients")
                        .tags("tenant", tenant, "state", state.name().toLowerCase(Locale.ROOT))
                        .register(registry);
            }
        }
        succeeded = statements(registry, tenant, "ok");
        failed = statements(registry, tenant, "error");
        rows = counter(registry, tenant, "lakegate.rows", "Rows that statements returned or changed");
        sent = counter(registry, tenant, "lakegate.sent.bytes", "Bytes passed from workers to clients");
        received = counter(registry, tenant, "lakegate.received.bytes", "Bytes passed from clients to workers");
    }

    private static Timer statements(MeterRegistry registry, String tenant, String outcome) {
        return Timer.builder("lakegate.statements")
                .description("Statements that have ended, and their time in the worker")
                .tags("tenant", tenant, "outcome", outcome)
                .register(registry);
    }

    private static Counter counter(MeterRegistry registry, String tenant, String name, String description) {
        return Counter.builder(name)
                .description(description)
                .tag("tenant", tenant)
                .register(registry);
    }

    @SuppressWarnings("EnumOrdinal") // The array is private, and sized by the same enum.
    private static int slot(SessionState state) {
        return state.ordinal();
    }

    void opened() {
        inState.incrementAndGet(slot(SessionState.WAITING));
    }

    void moved(SessionState from, SessionState to) {
        inState.decrementAndGet(slot(from));
        inState.incrementAndGet(slot(to));
    }

    void finished(SessionEvent.Finished statement) {
        boolean ok = statement.sqlState().equals(SqlState.SUCCESSFUL_COMPLETION.code());
        (ok ? succeeded : failed).record(statement.nanos(), TimeUnit.NANOSECONDS);
        rows.increment((double) statement.rows());
    }

    void sent(int bytes) {
        sent.increment(bytes);
    }

    void received(int bytes) {
        received.increment(bytes);
    }
}
