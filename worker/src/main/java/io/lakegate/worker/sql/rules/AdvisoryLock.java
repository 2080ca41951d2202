package io.lakegate.worker.sql.rules;

/**
 * What a client locks, and in which mode.
 *
 * @param pair whether the key was given as two integers, which never means the same as one bigint
 */
public record AdvisoryLock(long key, boolean pair, boolean shared) {
    public AdvisoryLock inOtherMode() {
        return new AdvisoryLock(key, pair, !shared);
    }

    public boolean conflictsWith(AdvisoryLock other) {
        return key == other.key && pair == other.pair && !(shared && other.shared);
    }

    /** As pg_locks calls it. */
    public String mode() {
        return shared ? "ShareLock" : "ExclusiveLock";
    }
}
