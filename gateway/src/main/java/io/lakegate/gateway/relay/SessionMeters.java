package io.lakegate.gateway.relay;

import io.lakegate.gateway.pool.Buckets;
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
public final class SessionMeters {
    /** Since the gateway started. */
    public record Totals(
            String tenant,
            long logins,
            long statements,
            long errors,
            double millis,
            long rows,
            long sent,
            long received) {}

    private final MeterRegistry registry;
    private final String tenant;
    private final Counter logins;
    private final Counter conflicts;
    private final AtomicIntegerArray inState = new AtomicIntegerArray(SessionState.values().length);
    private final Timer succeeded;
    private final Timer failed;
    private final Counter rows;
    private final Counter sent;
    private final Counter received;

    SessionMeters(MeterRegistry registry, String tenant) {
        this.registry = registry;
        this.tenant = tenant;
        logins = counter(registry, tenant, "lakegate.tenant.logins", "Clients that have logged in");
        conflicts = counter(registry, tenant, "lakegate.conflicts", "Statements that failed with 40001");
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
                .serviceLevelObjectives(Buckets.seconds())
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
        logins.increment();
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
        if (!ok) {
            // The worker's list of SQLSTATEs is fixed, so their classes are few.
            registry.counter(
                            "lakegate.errors",
                            "tenant",
                            tenant,
                            "class",
                            statement.sqlState().substring(0, 2))
                    .increment();
        }
        if (statement.sqlState().equals(SqlState.SERIALIZATION_FAILURE.code())) {
            conflicts.increment();
        }
    }

    Totals totals() {
        return new Totals(
                tenant,
                (long) logins.count(),
                succeeded.count() + failed.count(),
                failed.count(),
                Math.rint(succeeded.totalTime(TimeUnit.MICROSECONDS) + failed.totalTime(TimeUnit.MICROSECONDS)) / 1e3,
                (long) rows.count(),
                (long) sent.count(),
                (long) received.count());
    }

    void sent(int bytes) {
        sent.increment(bytes);
    }

    void received(int bytes) {
        received.increment(bytes);
    }
}
