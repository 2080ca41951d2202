package io.lakegate.worker.catalog;

import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a worker's sessions are doing, for pg_stat_activity. */
public final class Activity {
    static final String COLUMNS = "datid datname pid usesysid usename application_name backend_start xact_start"
            + " query_start state_change state query backend_type";

    private static final int QUERY_LENGTH = 1023;

    private final Set<Entry> entries = ConcurrentHashMap.newKeySet();

    /** One session. Its own thread reports, and any thread may read. */
    public final class Entry {
        private final int pid;
        private final String user;
        private final Instant start = Instant.now();
        private String application = "";
        private String state = "idle";
        private String query = "";
        private Instant changed = start;
        private @Nullable Instant queryStart;
        private @Nullable Instant transactionStart;

        private Entry(int pid, String user) {
            this.pid = pid;
            this.user = user;
        }

        public synchronized void running(String sql) {
            query = sql.length() > QUERY_LENGTH ? sql.substring(0, QUERY_LENGTH) : sql;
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

        public void leave() {
            entries.remove(this);
        }

        private synchronized @Nullable Object[] row(String database) {
            return new @Nullable Object[] {
                Oids.DATABASE,
                database,
                pid,
                Oids.USER,
                user,
                application,
                start,
                transactionStart,
                queryStart,
                changed,
                state,
                query,
                "client backend"
            };
        }
    }

    public Entry enter(int pid, String user) {
        Entry entry = new Entry(pid, user);
        entries.add(entry);
        return entry;
    }

    /** Only the user's own sessions. */
    List<@Nullable Object[]> rows(Catalog catalog) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        entries.stream()
                .filter(entry -> entry.user.equals(catalog.user()))
                .forEach(entry -> rows.add(entry.row(catalog.database())));
        return rows;
    }
}
