package io.lakegate.worker.lock;

import io.lakegate.worker.sql.analysis.LockMode;

/** A lock on some values of an object. One with no values locks nothing. */
public record Lock(Space space, long object, LockMode mode, Ranges ranges) {
    /** Whether two owners cannot hold the two at once. */
    public boolean conflictsWith(Lock other) {
        return isOnSameObject(other) && mode.conflictsWith(other.mode) && ranges.overlaps(other.ranges);
    }

    boolean isOnSameObject(Lock other) {
        return space == other.space && object == other.object;
    }

    public Lock on(Ranges values) {
        return new Lock(space, object, mode, values);
    }
}
