package io.lakegate.worker.lock;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.rules.AdvisoryLock;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds deadlocks. A lock is a number of 31 bits here, whose last says that it is exclusive. */
record Waits(Lake lake) {
    /** Some session holds the one lock and waits for the other. */
    record Edge(long held, long wanted) {}

    /** Stands for a SQLite catalog's one turn to write, which is as good as an exclusive lock. */
    private static final long TURN = (1L << Integer.SIZE) + 1;

    Edge holdingTurn(AdvisoryLock wanted) {
        return new Edge(TURN, number(wanted));
    }

    Edge awaitingTurn(AdvisoryLock held) {
        return new Edge(number(held), TURN);
    }

    List<Edge> edges(Collection<AdvisoryLock> held, AdvisoryLock wanted) {
        return held.stream().map(lock -> new Edge(number(lock), number(wanted))).toList();
    }

    private long number(AdvisoryLock lock) {
        return (ServerLocks.key(lake, lock) & 0x7fff_fffe) | (lock.shared() ? 0 : 1);
    }

    /** Whether one session's wait, by way of the others' waits, is for a lock of its own. */
    static boolean isDeadlock(List<Edge> own, List<Edge> others) {
        Set<Long> held = own.stream().map(Edge::held).collect(toSet());
        Map<Long, List<Edge>> byHeld = others.stream().collect(groupingBy(Edge::held));
        Set<Long> seen = new HashSet<>();
        Deque<Long> blocking = new ArrayDeque<>(inTheWayOf(own.getFirst().wanted()));
        while (!blocking.isEmpty()) {
            for (Edge edge : byHeld.getOrDefault(blocking.pop(), List.of())) {
                if (inTheWayOf(edge.wanted()).stream().anyMatch(held::contains)) {
                    return true;
                }
                if (seen.add(edge.wanted())) {
                    blocking.addAll(inTheWayOf(edge.wanted()));
                }
            }
        }
        return false;
    }

    private static List<Long> inTheWayOf(long wanted) {
        return wanted % 2 == 1 ? List.of(wanted, wanted - 1) : List.of(wanted + 1);
    }
}
