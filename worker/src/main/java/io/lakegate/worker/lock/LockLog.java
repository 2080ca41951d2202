package io.lakegate.worker.lock;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The bulletins of a lake's workers, in one order, as one worker reaches them. That worker has a lease for as long as it
 * lives and is heard from. One thread uses it.
 */
interface LockLog {
    record Posted(long worker, Bulletin bulletin) {}

    /**
     * @param bulletins those of other workers since the last exchange, in order
     * @param gone workers whose bulletins have been removed. It has 0 if one may have come and gone unheard
     * @param lapsed other workers that have no lease at this moment
     */
    record News(List<Posted> bulletins, Set<Long> gone, Set<Long> lapsed, Standing standing) {}

    enum Standing {
        LEASED,
        /** The worker's lease has ended, but its locks have not been taken from it yet. */
        LAPSED,
        EVICTED
    }

    /** Takes a lease, or takes it again. */
    void lease();

    /** Posts the bulletin if there is one, and reads all that was posted before it. */
    News exchange(@Nullable Bulletin bulletin);

    /**
     * Removes the bulletins of another worker, unless that has posted since the last exchange, has its lease again, or
     * may be in the middle of a commit.
     */
    void evict(long worker);

    /** Removes this worker's bulletins and ends its lease. It then counts as a new worker. It never fails. */
    void leave();
}
