package io.lakegate.gateway.relay;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;

/**
 * Limits how many statements a tenant, or a user, runs at once. Users take turns, and each user's statements go in order, so one
 * user's many connections do not crowd out another's few. Safe to use from any thread.
 */
final class RunQueue {
    private final String kind;
    private final String name;
    private volatile int limit;
    private final SequencedMap<String, SequencedSet<Ticket>> waiting = new LinkedHashMap<>();
    private int running;

    /** A place in the queue, and then among those that run. */
    final class Ticket {
        private final String user;
        private final Runnable whenGranted;
        private volatile boolean granted;

        private Ticket(String user, Runnable whenGranted) {
            this.user = user;
            this.whenGranted = whenGranted;
        }

        boolean isGranted() {
            return granted;
        }

        /** Call it once. */
        void giveUp() {
            leave(this).forEach(next -> next.whenGranted.run());
        }
    }

    /** @param kind "tenant" or "user" */
    RunQueue(String kind, String name, int limit) {
        this.kind = kind;
        this.name = name;
        this.limit = limit;
    }

    /** @param whenGranted runs on any thread, unless the ticket is granted at once */
    synchronized Ticket enter(String user, Runnable whenGranted) {
        Ticket ticket = new Ticket(user, whenGranted);
        if (running < limit) {
            grant(ticket);
        } else {
            waiting.computeIfAbsent(user, _ -> new LinkedHashSet<>()).add(ticket);
        }
        return ticket;
    }

    /** For statements that are running already. They count even past the limit. */
    synchronized Ticket enterAtOnce(String user) {
        Ticket ticket = new Ticket(user, () -> {});
        grant(ticket);
        return ticket;
    }

    private void grant(Ticket ticket) {
        running++;
        ticket.granted = true;
    }

    private synchronized List<Ticket> leave(Ticket ticket) {
        if (ticket.granted) {
            running--;
        } else {
            waiting.computeIfPresent(ticket.user, (_, own) -> own.remove(ticket) && own.isEmpty() ? null : own);
        }
        return grantNext();
    }

    void setLimit(int newLimit) {
        limit = newLimit;
        grantNext().forEach(next -> next.whenGranted.run());
    }

    private synchronized List<Ticket> grantNext() {
        List<Ticket> next = new ArrayList<>();
        while (running < limit && !waiting.isEmpty()) {
            Map.Entry<String, SequencedSet<Ticket>> first = waiting.pollFirstEntry();
            next.add(first.getValue().removeFirst());
            grant(next.getLast());
            if (!first.getValue().isEmpty()) {
                waiting.put(first.getKey(), first.getValue());
            }
        }
        return next;
    }

    SqlException notice() {
        return new SqlException(SqlState.SUCCESSFUL_COMPLETION, atLimit() + "; waiting for one to end");
    }

    SqlException refusal() {
        return new SqlException(SqlState.CONFIGURATION_LIMIT_EXCEEDED, atLimit())
                .withDetail("The statement's turn did not come within limits.queue_timeout.")
                .withHint("Try again later, or raise limits.max_running for this " + kind + ".");
    }

    private String atLimit() {
        return "%s \"%s\" is at its limit of %d running %s"
                .formatted(kind, name, limit, limit == 1 ? "statement" : "statements");
    }
}
