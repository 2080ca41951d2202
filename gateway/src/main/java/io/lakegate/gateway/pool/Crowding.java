package io.lakegate.gateway.pool;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;

/** Gets places back from idle sessions when a pool is full and others wait. The pool's lock guards it. */
final class Crowding {
    static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

    /** A shorter pause is a client at work, whose place is only asked for once it has had its share of time. */
    private static final Duration LEAST_IDLE = Duration.ofMillis(50);

    private static final Duration SHARE = Duration.ofSeconds(1);

    private record Idle(WorkerLease lease, long nanos) {}

    private final Set<WorkerLease> leases = new HashSet<>();

    void add(WorkerLease lease) {
        leases.add(lease);
    }

    void remove(WorkerLease lease) {
        leases.remove(lease);
    }

    void askAllBack(WorkerProcess worker) {
        leases.stream().filter(lease -> lease.workerPid() == worker.pid()).forEach(WorkerLease::askBack);
    }

    /** Asks for this many places, from the longest idle first. Those that cannot move do not count as idle. */
    void makeRoom(int wanted) {
        long now = System.nanoTime();
        long coming = leases.stream()
                .filter(lease -> lease.isWanted() && lease.idleNanos(now) > 0)
                .count();
        leases.stream()
                .filter(lease -> !lease.isWanted())
                .map(lease -> new Idle(lease, lease.idleNanos(now)))
                .filter(idle ->
                        idle.nanos() >= LEAST_IDLE.toNanos() || idle.lease().ageNanos(now) >= SHARE.toNanos())
                .sorted(Comparator.comparingLong(Idle::nanos).reversed())
                .limit(Math.max(0, wanted - coming))
                .forEach(idle -> idle.lease().askBack());
    }
}
