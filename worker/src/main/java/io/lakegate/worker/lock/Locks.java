package io.lakegate.worker.lock;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Who holds which locks. */
public final class Locks {
    private record Holding(LockOwner owner, Space space, long object, LockMode mode) {}

    private final Map<Holding, RangeTree> held = new HashMap<>();

    /** @param settings gives lock_timeout and deadlock_timeout, in milliseconds */
    public LockOwner sessionOwner(
            int pid, ToLongFunction<String> settings, Runnable checkInterrupt, Runnable beforeWait) {
        return new LockOwner(this, settings, checkInterrupt, beforeWait);
    }

    /** For work of no session, which has no timeouts. */
    public LockOwner internalOwner(Runnable checkInterrupt) {
        return new LockOwner(this, _ -> 0, checkInterrupt, () -> {});
    }

    synchronized Ranges heldBy(LockOwner owner, Lock lock) {
        Ranges values = Ranges.NONE;
        for (LockMode mode : LockMode.values()) {
            RangeTree tree = held.get(new Holding(owner, lock.space(), lock.object(), mode));
            if (tree != null && mode.covers(lock.mode())) {
                values = values.union(tree.intersect(lock.ranges()));
            }
        }
        return values;
    }

    synchronized Ranges heldByOthers(LockOwner owner, Lock lock) {
        Ranges values = Ranges.NONE;
        for (Map.Entry<Holding, RangeTree> entry : held.entrySet()) {
            Holding other = entry.getKey();
            if (!other.owner().equals(owner)
                    && other.space() == lock.space()
                    && other.object() == lock.object()
                    && other.mode().conflictsWith(lock.mode())) {
                values = values.union(entry.getValue().intersect(lock.ranges()));
            }
        }
        return values;
    }

    synchronized List<Lock> takeFree(LockOwner owner, List<Lock> locks, List<Lock> taken) {
        List<Lock> refused = new ArrayList<>();
        for (Lock lock : locks) {
            Ranges others = heldByOthers(owner, lock);
            Ranges free = lock.ranges().minus(others).minus(heldBy(owner, lock));
            if (!others.isEmpty()) {
                refused.add(lock.on(others));
            }
            if (!free.isEmpty()) {
                held.computeIfAbsent(new Holding(owner, lock.space(), lock.object(), lock.mode()), _ -> new RangeTree())
                        .add(free);
                taken.add(lock.on(free));
            }
        }
        return refused;
    }

    synchronized void awaitRelease(long waitedMillis, long mostMillis) {
        if (mostMillis > 0 && waitedMillis >= mostMillis) {
            throw SqlState.LOCK_NOT_AVAILABLE.error("canceling statement due to lock timeout");
        }
        try {
            long began = System.nanoTime();
            do {
                wait(5);
            } while (System.nanoTime() == began);
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted while waiting for a lock", e);
        }
    }

    synchronized void release(LockOwner owner, List<Lock> locks) {
        for (Lock lock : locks) {
            held.computeIfPresent(new Holding(owner, lock.space(), lock.object(), lock.mode()), (_, tree) -> {
                tree.remove(lock.ranges());
                return tree.isEmpty() ? null : tree;
            });
        }
        notifyAll();
    }
}
