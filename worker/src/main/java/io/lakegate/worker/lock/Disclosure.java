package io.lakegate.worker.lock;

import io.lakegate.worker.sql.analysis.LockMode;
import java.util.List;

/** How many of its locks a worker tells the others of. A lock that it need not tell of costs no round trip. */
enum Disclosure {
    /** No other worker uses locks. */
    NONE,
    /** All but the table locks of readers and writers, which do not conflict among themselves. */
    MOST,
    ALL;

    /** A worker that tells at least this much must tell of these locks. */
    static Disclosure revealing(List<Lock> locks) {
        boolean weak = locks.stream()
                .allMatch(lock -> lock.space() == Space.RELATION && LockMode.ROW_EXCLUSIVE.covers(lock.mode()));
        return weak ? ALL : MOST;
    }

    /** What every other worker must tell, before it is known whether these locks are free. */
    static Disclosure neededFor(List<Lock> locks) {
        boolean strong = locks.stream()
                .anyMatch(lock -> lock.space() == Space.RELATION && lock.mode().conflictsWith(LockMode.ROW_EXCLUSIVE));
        return strong ? ALL : MOST;
    }

    boolean includes(Disclosure other) {
        return compareTo(other) >= 0;
    }

    Disclosure atLeast(Disclosure other) {
        return includes(other) ? this : other;
    }
}
