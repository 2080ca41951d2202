package io.lakegate.gateway.relay;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.protocol.link.SessionEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One tenant's recent statements, by user, and its slow ones. Safe to use from any thread. */
public final class QueryLog {
    private static final Logger LOG = LoggerFactory.getLogger("io.lakegate.slow");
    private static final int RECENT_FOR_EACH_USER = 200;
    private static final int USERS = 1000;
    private static final int SLOW = 100;

    /** Lakegate refuses the statements that hold logins, but people still send them. */
    private static final Pattern BEFORE_A_SECRET =
            Pattern.compile("(?i)(password|secret|token|\\battach\\b|_scan\\b|://[^\\s/]*:)(?=[\\s\\S]*['$])");

    public record Entry(int pid, Admission who, long endMillis, SessionEvent.Finished outcome) {
        public Instant started() {
            return Instant.ofEpochMilli(endMillis).minusNanos(outcome.nanos());
        }

        public double millis() {
            return Math.round(outcome.nanos() / 1e3) / 1e3;
        }

        public String query() {
            return withoutSecrets(outcome.text());
        }
    }

    private final Map<String, Deque<Entry>> recent = Caffeine.newBuilder()
            .maximumSize(USERS)
            .executor(Runnable::run)
            .<String, Deque<Entry>>build()
            .asMap();
    private final Deque<Entry> slow = new ArrayDeque<>();

    /** Cuts the text where a quoted login may follow. */
    static String withoutSecrets(String sql) {
        Matcher word = BEFORE_A_SECRET.matcher(sql);
        return word.find() ? sql.substring(0, word.end()) + " ***" : sql;
    }

    /** @param slowFrom zero is never */
    void add(Entry entry, Duration slowFrom) {
        boolean isSlow = !slowFrom.isZero() && entry.outcome().nanos() >= slowFrom.toNanos();
        synchronized (this) {
            push(recent.computeIfAbsent(entry.who().identity(), _ -> new ArrayDeque<>()), entry, RECENT_FOR_EACH_USER);
            if (isSlow) {
                push(slow, entry, SLOW);
            }
        }
        if (isSlow) {
            LOG.atInfo()
                    .addKeyValue("tenant", entry.who().tenant())
                    .addKeyValue("session", entry.pid())
                    .addKeyValue("user", entry.who().user())
                    .addKeyValue("duration_ms", entry.millis())
                    .addKeyValue("rows", entry.outcome().rows())
                    .addKeyValue("sqlstate", entry.outcome().sqlState())
                    .addKeyValue("query", entry.query().replaceAll("\\s+", " "))
                    .log("slow query");
        }
    }

    private static void push(Deque<Entry> entries, Entry entry, int limit) {
        if (entries.size() == limit) {
            entries.removeFirst();
        }
        entries.add(entry);
    }

    synchronized List<Entry> of(Admission who) {
        return List.copyOf(recent.getOrDefault(who.identity(), new ArrayDeque<>()));
    }

    synchronized List<Entry> slow() {
        return List.copyOf(slow);
    }
}
