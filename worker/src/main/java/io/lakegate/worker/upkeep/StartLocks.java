package io.lakegate.worker.upkeep;

import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.sql.analysis.LockMode;
import java.time.Instant;
import java.util.Optional;

/**
 * Tells other workers when a transaction began, by a shared lock on that second. They otherwise go by its transaction in the
 * catalog, which starts again whenever its snapshot moves.
 */
public final class StartLocks {
    /** The other objects of its space are hashes of 64 bits. */
    private static final long OBJECT = 0;

    private StartLocks() {}

    public static Lock of(Instant start) {
        return new Lock(Space.OBJECT, OBJECT, LockMode.SHARE, Ranges.of(start.getEpochSecond()));
    }

    static Optional<Instant> oldest(LockOwner asker) {
        Ranges seconds = asker.heldByOthers(Space.OBJECT, OBJECT, LockMode.EXCLUSIVE);
        return seconds.isEmpty() ? Optional.empty() : Optional.of(Instant.ofEpochSecond(seconds.first(0)));
    }
}
