package io.lakegate.worker.catalog.system;

import io.lakegate.protocol.PasswordMask;
import io.lakegate.protocol.link.Topic;
import io.lakegate.protocol.link.WorkerStatus;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.schema.SystemSources.Lifetime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** What a worker's sessions are doing, for the gateway and for pg_stat_activity. */
public final class Activity {
    private static final Duration YOUNG = Duration.ofMillis(500);

    private static final int QUERY_LENGTH = 1023;

    private final Set<Entry> entries = ConcurrentHashMap.newKeySet();
    private final GatewayLine gateway;
    private final Locks locks;
    private volatile Instant lastShortage = Instant.MIN;

    Activity(GatewayLine gateway, Locks locks) {
        this.locks = locks;
        this.gateway = gateway;
    }

    public GatewayLine gateway() {
        return gateway;
    }

    /** One session. Its own thread reports, and any thread may read. */
    public final class Entry {
        private final int pid;
        private final String user;
        private final IntSupplier percent;
        private String application = "";
        private String state = "idle";
        private String query = "";
        private Instant changed = Instant.now();
        private @Nullable Instant queryStart;
        private @Nullable Instant transactionStart;

        private Entry(int pid, String user, IntSupplier percent) {
            this.percent = percent;
            this.pid = pid;
            this.user = user;
        }

        public synchronized void running(String sql) {
            String shown = PasswordMask.apply(sql);
            query = shown.length() > QUERY_LENGTH ? shown.substring(0, QUERY_LENGTH) : shown;
            state = "active";
            changed = Instant.now();
            queryStart = changed;
            if (transactionStart == null) {
                transactionStart = changed;
            }
        }

        public synchronized void waiting(TransactionStatus status, String applicationName) {
            application = applicationName;
            changed = Instant.now();
            state = switch (status) {
                case IDLE -> "idle";
                case IN_TRANSACTION -> "idle in transaction";
                case FAILED -> "idle in transaction (aborted)";
            };
            if (status != TransactionStatus.IN_TRANSACTION) {
                transactionStart = null;
            }
        }

        public synchronized String query() {
            return query;
        }

        private synchronized Optional<WorkerStatus.Running> asRunning() {
            return activeSince()
                    .map(start -> new WorkerStatus.Running(pid, query, start.toEpochMilli(), percent.getAsInt()));
        }

        /** Says that its statement has failed for want of memory or spill space. */
        public void ranOut() {
            lastShortage = Instant.now();
        }

        /**
         * Whether a statement that began before this one is running, or another has run out of room since. While this
         * one is young, and so cheap to repeat, a later one counts too: that may be about to run out.
         */
        public boolean mayBeCrowdedOut() {
            Instant start = activeSince().orElse(Instant.MIN);
            boolean isYoung = start.isAfter(Instant.now().minus(YOUNG));
            return lastShortage.isAfter(start)
                    || entries.stream()
                            .filter(other -> other != this)
                            .flatMap(other -> other.activeSince().stream())
                            .anyMatch(began -> isYoung || start.isAfter(began));
        }

        private synchronized Optional<Instant> activeSince() {
            return Optional.ofNullable(queryStart).filter(_ -> state.equals("active"));
        }

        private synchronized boolean isActive() {
            return state.equals("active");
        }

        public void leave() {
            entries.remove(this);
        }

        private synchronized void row(String database, List<String> told, @Nullable String awaited, RowList out) {
            out.add("datid datname pid usesysid usename", Oids.DATABASE, database, pid, Roles.oid(user), user)
                    .and("application_name backend_type client_addr", application, "client backend", told.get(2))
                    .and("backend_start xact_start", Instant.parse(told.get(3)), transactionStart)
                    .and("wait_event_type wait_event", awaited == null ? null : "Lock", awaited)
                    .and("query query_start state state_change", query, queryStart, state, changed);
        }
    }

    public Entry enter(int pid, String user, IntSupplier percent) {
        Entry entry = new Entry(pid, user, percent);
        entries.add(entry);
        return entry;
    }

    public List<WorkerStatus.Running> running() {
        return entries.stream().flatMap(entry -> entry.asRunning().stream()).toList();
    }

    /** The relations that tell the session with this process ID of its user's work. */
    void addTo(SystemSources sources, int pid) {
        RowList.source(sources, "pg_stat_activity", Lifetime.STATEMENT, (catalog, out) -> rows(catalog, pid, out));
        RecentQueries.addTo(sources, gateway, pid);
    }

    /** The gateway knows of parked sessions and other workers, and this worker knows its own sessions better. */
    private void rows(Catalog catalog, int asker, RowList out) {
        String user = catalog.rights().basis().login().user();
        Map<Integer, Entry> here = new HashMap<>();
        entries.stream().filter(entry -> entry.user.equals(user)).forEach(entry -> here.put(entry.pid, entry));
        Map<Entry, List<String>> sessions = new LinkedHashMap<>();
        for (List<String> told : gateway.ask(asker, Topic.SESSIONS, 0)) {
            sessions.put(
                    here.computeIfAbsent(Integer.valueOf(told.getFirst()), pid -> elsewhere(pid, user, told)), told);
        }
        // Asking for the locks makes other workers post theirs, which costs them round trips.
        boolean mayWait = sessions.keySet().stream().anyMatch(entry -> entry.pid != asker && entry.isActive());
        Map<Integer, String> awaited = mayWait ? locks.status(false).waitEvents() : Map.of();
        sessions.forEach((entry, told) -> entry.row(catalog.database(), told, awaited.get(entry.pid), out));
    }

    private Entry elsewhere(int pid, String user, List<String> told) {
        Entry entry = new Entry(pid, user, () -> -1);
        entry.application = told.get(1);
        entry.state = told.get(4);
        entry.changed = Instant.parse(told.get(5));
        entry.query = told.get(6);
        entry.queryStart = told.get(7).isEmpty() ? null : Instant.parse(told.get(7));
        return entry;
    }
}
