package io.lakegate.worker.lock;

import io.lakegate.worker.lock.Entry.Claim;
import io.lakegate.worker.lock.Entry.Wait;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One call for locks by an owner of this worker. Only {@link Locks} changes it, under its monitor. */
final class Request {
    enum State {
        QUEUED,
        /** It has its locks in this worker, and has yet to hear that no other worker was first. */
        CLAIMED,
        GRANTED,
        /** It was not to wait, and holds nothing. */
        REFUSED,
        FAILED
    }

    final LockOwner owner;
    final boolean mayWait;
    final Disclosure needs;
    final Thread thread = Thread.currentThread();
    Wait wanted;
    List<Claim> claims = List.of();
    volatile State state = State.CLAIMED;

    /** Whether someone is known to be in its way. Until then, what this worker knows of the others may be out of date. */
    volatile boolean isContended;

    /** The first exchange with the other workers that tells of its present state. */
    long round;

    @Nullable
    RuntimeException failure;

    Request(LockOwner owner, Wait wanted, boolean mayWait, Disclosure needs) {
        this.owner = owner;
        this.wanted = wanted;
        this.mayWait = mayWait;
        this.needs = needs;
    }

    boolean isPending() {
        State now = state;
        return now == State.QUEUED || now == State.CLAIMED;
    }

    void wake() {
        if (!thread.equals(Thread.currentThread())) {
            LockSupport.unpark(thread);
        }
    }
}
