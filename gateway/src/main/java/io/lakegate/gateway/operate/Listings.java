package io.lakegate.gateway.operate;

import io.lakegate.config.Config;
import io.lakegate.gateway.pool.WorkerView;
import io.lakegate.gateway.relay.Admission;
import io.lakegate.gateway.relay.QueryLog;
import io.lakegate.gateway.relay.SessionMeters;
import io.lakegate.gateway.relay.SessionView;
import io.lakegate.gateway.relay.Sessions;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.Tenants;
import io.lakegate.gateway.upkeep.CheckpointSchedule;
import io.lakegate.gateway.upkeep.LastCheckpoint;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.value.BaseType;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns and rows of each {@link Subject}. */
record Listings(Supplier<Config> config, Tenants tenants, Sessions sessions) {
    private record Query(
            int pid,
            Admission who,
            String state,
            Instant started,
            double millis,
            String text,
            @Nullable Integer percent,
            SessionEvent.@Nullable Finished outcome) {}

    Listing<?> of(Subject subject) {
        return switch (subject) {
            case TENANTS -> ofTenants();
            case WORKERS -> ofWorkers();
            case SESSIONS -> ofSessions();
            case QUERIES -> ofQueries();
            case STATS -> ofStats();
            case CONFIG ->
                new Listing<>(ConfigRows.of(config.get()))
                        .text("key", Map.Entry::getKey)
                        .text("value", Map.Entry::getValue);
        };
    }

    private Listing<Tenant> ofTenants() {
        return new Listing<>(tenants.all())
                .text("name", Tenant::name)
                .text("state", this::stateOf)
                .count("workers", tenant -> tenant.workers().size())
                .count("sessions", tenant -> sessions.count(tenant.name()))
                .text("migration.version", tenant -> tenant.migration().version())
                .add(
                        "migration.needed",
                        BaseType.BOOL,
                        tenant -> tenant.migration().needed())
                .text("migration.error", tenant -> tenant.migration().error())
                .text(
                        "last_checkpoint",
                        tenant -> checkpoint(tenant)
                                .map(LastCheckpoint::succeeded)
                                .orElse(null))
                .text(
                        "checkpoint_error",
                        tenant -> checkpoint(tenant)
                                .map(LastCheckpoint::error)
                                .filter(error -> !error.isEmpty())
                                .orElse(null));
    }

    private String stateOf(Tenant tenant) {
        if (sessions.isPaused(tenant.name())) {
            return "paused";
        }
        if (tenant.hasWorker()) {
            return "ready";
        }
        if (tenant.isStarting()) {
            return "starting";
        }
        return tenant.migration().error() == null ? "idle" : "failed";
    }

    private static Optional<LastCheckpoint> checkpoint(Tenant tenant) {
        return tenant.hook(CheckpointSchedule.class).flatMap(CheckpointSchedule::last);
    }

    private Listing<WorkerView> ofWorkers() {
        return new Listing<>(tenants.all().stream()
                        .flatMap(tenant -> tenant.workers().stream())
                        .toList())
                .count("pid", worker -> worker.process().pid())
                .text("tenant", WorkerView::pool)
                .text("state", WorkerView::state)
                .count("sessions", WorkerView::sessions)
                .count(
                        "memory_bytes",
                        worker -> worker.process().residentBytes().orElse(null))
                .text("started", WorkerView::started);
    }

    private Listing<SessionView> ofSessions() {
        return new Listing<>(sessions.views(_ -> true))
                .count("pid", SessionView::pid)
                .text("user", session -> session.who().user())
                .text("tenant", session -> session.who().tenant())
                .text("role", session -> session.who().role().key())
                .text("address", session -> session.who().address())
                .text("application", SessionView::application)
                .text("state", SessionView::state)
                .text("state_since", SessionView::stateSince)
                .text("connected", SessionView::connected)
                .count("worker", SessionView::worker)
                .text("query", SessionView::query);
    }

    private Listing<Query> ofQueries() {
        Stream<Query> live = sessions.views(_ -> true).stream().flatMap(session -> live(session).stream());
        Stream<Query> slow = sessions.slowQueries().stream()
                .sorted(Comparator.comparingLong(QueryLog.Entry::endMillis).reversed())
                .map(entry -> new Query(
                        entry.pid(),
                        entry.who(),
                        "finished",
                        entry.started(),
                        entry.millis(),
                        entry.query(),
                        null,
                        entry.outcome()));
        return new Listing<>(Stream.concat(live, slow).toList())
                .count("pid", Query::pid)
                .text("user", query -> query.who().user())
                .text("tenant", query -> query.who().tenant())
                .text("state", Query::state)
                .text("started", Query::started)
                .add("duration_ms", BaseType.FLOAT8, Query::millis)
                .count("progress", Query::percent)
                .count(
                        "rows",
                        query -> Optional.ofNullable(query.outcome())
                                .map(SessionEvent.Finished::rows)
                                .orElse(null))
                .text(
                        "sqlstate",
                        query -> Optional.ofNullable(query.outcome())
                                .map(SessionEvent.Finished::sqlState)
                                .orElse(null))
                .text("query", Query::text);
    }

    private static Optional<Query> live(SessionView session) {
        return Optional.ofNullable(session.running())
                .map(running -> new Query(
                        session.pid(),
                        session.who(),
                        "running",
                        Instant.ofEpochMilli(running.startMillis()),
                        (double) (System.currentTimeMillis() - running.startMillis()),
                        session.query(),
                        running.percent() < 0 ? null : running.percent(),
                        null));
    }

    private Listing<SessionMeters.Totals> ofStats() {
        return new Listing<>(tenants.all().stream()
                        .map(tenant -> sessions.totals(tenant.name()))
                        .toList())
                .text("tenant", SessionMeters.Totals::tenant)
                .count("logins", SessionMeters.Totals::logins)
                .count("statements", SessionMeters.Totals::statements)
                .count("errors", SessionMeters.Totals::errors)
                .add("total_ms", BaseType.FLOAT8, SessionMeters.Totals::millis)
                .count("rows", SessionMeters.Totals::rows)
                .count("sent_bytes", SessionMeters.Totals::sent)
                .count("received_bytes", SessionMeters.Totals::received);
    }
}
