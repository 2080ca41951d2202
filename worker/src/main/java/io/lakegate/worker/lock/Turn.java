package io.lakegate.worker.lock;

import io.lakegate.worker.engine.Connection;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A turn that is held for long, by work that may have to wait for it and must stay cancellable meanwhile. */
public final class Turn {
    private static final long INTERRUPT_CHECK_MILLIS = 50;

    private final Semaphore free = new Semaphore(1, true);

    public void take(Connection connection) {
        take(connection::checkInterrupt);
    }

    /** @param check ends the wait by throwing */
    public void take(Runnable check) {
        try {
            while (!free.tryAcquire(INTERRUPT_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                check.run();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted while waiting for a turn", e);
        }
    }

    public void release() {
        free.release();
    }
}
