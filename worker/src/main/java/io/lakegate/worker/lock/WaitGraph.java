package io.lakegate.worker.lock;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.lock.Entry.Wait;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Finds deadlocks in a table as it is now. Each waiter judges only itself, by rules that give one victim for a cycle
 * even if its members are on different workers.
 */
final class WaitGraph {
    /** The wait is for a lock of the holder's. */
    private record Edge(Wait from, Party holder) {}

    private final LockTable table;
    private final Map<Long, Wait> byParty = new HashMap<>();

    WaitGraph(LockTable table) {
        this.table = table;
        table.waits().forEach(wait -> wait.followers().forEach(follower -> byParty.put(follower, wait)));
        table.waits().forEach(wait -> byParty.put(wait.party().id(), wait));
    }

    /** A ticket that puts it ahead of all who are waiting for it by way of others. Behind them it would wait for ever. */
    long ticketPastDependants(Wait wait) {
        return table.ahead(wait).stream()
                .filter(other -> !path(other, wait, true).isEmpty())
                .mapToLong(other -> other.ticket() - 1)
                .reduce(wait.ticket(), Math::min);
    }

    /**
     * As in PostgreSQL, the victim is the first session whose deadlock_timeout runs out once the cycle has closed. If
     * all had looked before that, it is the session that began to wait last.
     */
    Optional<SqlException> deadlockOf(Wait wait, boolean isFirstLook) {
        List<Edge> cycle = path(wait, wait, false);
        if (cycle.isEmpty()) {
            return Optional.empty();
        }
        List<Wait> members = cycle.stream().map(Edge::from).toList();
        long closed = members.stream().mapToLong(Wait::since).max().orElseThrow();
        Comparator<Wait> byId =
                Comparator.comparingLong(member -> member.party().id());
        Optional<Wait> victim = isFirstLook
                ? members.stream()
                        .filter(member -> member.party().isSession() && member.deadline() >= closed)
                        .min(Comparator.comparingLong(Wait::deadline).thenComparing(byId))
                : members.stream()
                        .max(Comparator.comparing(
                                        (Wait member) -> member.party().isSession())
                                .thenComparingLong(Wait::since)
                                .thenComparing(byId));
        return victim.filter(chosen -> chosen.party().equals(wait.party())).map(_ -> error(cycle));
    }

    /** A shortest one, or nothing. */
    private List<Edge> path(Wait from, Wait to, boolean throughQueues) {
        Map<Party, Edge> reachedBy = new HashMap<>();
        Deque<Wait> open = new ArrayDeque<>(List.of(from));
        while (!open.isEmpty() && !reachedBy.containsKey(to.party())) {
            Wait wait = open.remove();
            Set<Party> blockers = table.holders(wait);
            if (throughQueues) {
                table.ahead(wait).forEach(other -> blockers.add(other.party()));
            }
            for (Party blocker : blockers) {
                Wait next = byParty.get(blocker.id());
                if (next != null && reachedBy.putIfAbsent(next.party(), new Edge(wait, blocker)) == null) {
                    open.add(next);
                }
            }
        }
        List<Edge> path = new ArrayList<>();
        Edge edge = reachedBy.get(to.party());
        while (edge != null) {
            path.add(edge);
            Party waiter = edge.from().party();
            edge = waiter.equals(from.party()) ? null : reachedBy.get(waiter);
        }
        return path.reversed();
    }

    private SqlException error(List<Edge> cycle) {
        StringJoiner detail = new StringJoiner("\n");
        Party waiter = cycle.getLast().holder();
        for (Edge edge : cycle) {
            Lock lock = edge.from().locks().stream()
                    .filter(wanted -> !table.refused(edge.from(), wanted).isEmpty())
                    .findFirst()
                    .orElseThrow();
            detail.add("Process %d waits for %s; blocked by process %d."
                    .formatted(
                            waiter.pid(),
                            LockTag.of(lock).describe(),
                            edge.holder().pid()));
            waiter = edge.holder();
        }
        return SqlState.DEADLOCK_DETECTED.error("deadlock detected").withDetail(detail.toString());
    }
}
