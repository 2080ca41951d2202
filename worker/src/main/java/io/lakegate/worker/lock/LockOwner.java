package io.lakegate.worker.lock;

import io.lakegate.worker.sql.analysis.LockMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** A session, or a piece of background work, as a holder of locks. Its own locks never conflict. */
public final class LockOwner {
    private final Locks manager;
    private final ToLongFunction<String> settings;
    private final Runnable checkInterrupt;
    private final Runnable beforeWait;
    private final List<Lock> taken = new ArrayList<>();

    LockOwner(Locks manager, ToLongFunction<String> settings, Runnable checkInterrupt, Runnable beforeWait) {
        this.manager = manager;
        this.settings = settings;
        this.checkInterrupt = checkInterrupt;
        this.beforeWait = beforeWait;
    }

    /** Waits for all of the locks. */
    public Grant lock(List<Lock> locks) {
        int mark = mark();
        if (tryLock(locks).isEmpty()) {
            return mark == mark() ? Grant.HELD_ALREADY : Grant.GRANTED;
        }
        beforeWait.run();
        long began = System.nanoTime();
        do {
            checkInterrupt.run();
            manager.awaitRelease((System.nanoTime() - began) / 1_000_000, settings.applyAsLong("lock_timeout"));
        } while (!tryLock(locks).isEmpty());
        return Grant.GRANTED_AFTER_WAIT;
    }

    /** Takes every part that is free, and returns the rest. */
    public List<Lock> tryLock(List<Lock> locks) {
        return manager.takeFree(this, locks, taken);
    }

    public boolean holds(Lock lock) {
        return manager.heldBy(this, lock).equals(lock.ranges());
    }

    /** The values that would be refused now. */
    public Ranges heldByOthers(Space space, long object, LockMode mode) {
        return manager.heldByOthers(this, new Lock(space, object, mode, Ranges.ALL));
    }

    /** Throws if the locks have been lost with the connection to the catalog. */
    public void requireHeld() {
        checkInterrupt.run();
    }

    public int mark() {
        return taken.size();
    }

    public void releaseSince(int mark) {
        releaseSince(mark, List.of());
    }

    public void releaseSince(int mark, List<Lock> except) {
        List<Lock> since = taken.subList(Math.min(mark, taken.size()), taken.size());
        List<Lock> kept = new ArrayList<>();
        List<Lock> released = new ArrayList<>();
        for (Lock lock : since) {
            Ranges keeps = except.stream()
                    .filter(other -> lock.isOnSameObject(other) && lock.mode().covers(other.mode()))
                    .map(other -> other.ranges().intersect(lock.ranges()))
                    .reduce(Ranges.NONE, Ranges::union);
            if (!keeps.isEmpty()) {
                kept.add(lock.on(keeps));
            }
            released.add(lock.on(lock.ranges().minus(keeps)));
        }
        since.clear();
        taken.addAll(kept);
        manager.release(this, released);
    }

    public void releaseAll() {
        releaseSince(0);
    }
}
