package io.lakegate.worker.lock;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The latest releases of the locks that writers take. Whoever finds none that concerns its own locks knows, without
 * asking the catalog, that no writer inside Lakegate has changed what they protect. It is not thread-safe.
 */
final class Releases {
    private static final int MOST_RANGES = 50_000;

    private record Release(long number, Lock lock) {}

    private final Deque<Release> latest = new ArrayDeque<>();
    private long count;
    private long forgotten;
    private int ranges;

    long count() {
        return count;
    }

    void add(Lock lock) {
        if (lock.space() == Space.ADVISORY || !lock.mode().conflictsWith(lock.mode())) {
            return;
        }
        latest.add(new Release(++count, lock));
        ranges += lock.ranges().count();
        while (ranges > MOST_RANGES) {
            Release oldest = latest.removeFirst();
            forgotten = Math.max(forgotten, oldest.number());
            ranges -= oldest.lock().ranges().count();
        }
    }

    /** Says that some may have been missed. */
    void lostTrack() {
        forgotten = ++count;
    }

    /** Whether one after the first so many may conflict with these. */
    boolean concern(List<Lock> locks, long since) {
        return since < forgotten
                || latest.reversed().stream()
                        .takeWhile(release -> release.number() > since)
                        .anyMatch(release -> locks.stream().anyMatch(release.lock()::conflictsWith));
    }
}
