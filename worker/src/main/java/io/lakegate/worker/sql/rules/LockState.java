package io.lakegate.worker.sql.rules;

import java.util.List;

/** A session's advisory locks. One that is taken several times must be unlocked as often. */
public interface LockState {
    /** The wait may be put off until the statement has run, and then comes before the client hears of it. */
    void lock(AdvisoryLock lock, boolean forTransaction);

    boolean tryLock(AdvisoryLock lock, boolean forTransaction);

    boolean unlock(AdvisoryLock lock);

    /** Those of the transaction stay. */
    void unlockAll();

    /** The sessions that hold any lock that this one waits for, or are ahead of it in the queue. */
    List<Integer> blockers(int pid);
}
