package io.lakegate.gateway.relay;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lakegate.gateway.pool.WorkerPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One session's dealings with its tenant's {@link RunQueue}, on the session's event loop. */
final class RunQueueEntry {
    private final Session session;
    private final RunQueue queue;
    private RunQueue.@Nullable Ticket ticket;
    private List<Future<?>> timers = List.of();

    RunQueueEntry(Session session, RunQueue queue) {
        this.session = session;
        this.queue = queue;
    }

    /** If it returns false, the session is told later to advance, or to refuse the statement. */
    boolean take() {
        if (ticket == null) {
            ticket =
                    queue.enter(session.admission().user(), () -> session.loop().execute(session::advance));
            if (!ticket.isGranted()) {
                timers = List.of(
                        ifStillWaiting(WorkerPool.NOTICE_AFTER, () -> session.notice(queue.notice())),
                        ifStillWaiting(
                                session.tenantSessions().limits().queueTimeout(),
                                () -> session.refuseStatement(queue.refusal())));
            }
        }
        return ticket.isGranted();
    }

    private Future<?> ifStillWaiting(Duration delay, Runnable action) {
        Runnable check = () -> {
            if (isAwaited()) {
                action.run();
            }
        };
        return session.loop().schedule(check, delay.toNanos(), NANOSECONDS);
    }

    boolean isAwaited() {
        return ticket != null && !ticket.isGranted();
    }

    /** For a statement that waits for something other than its worker's time. It goes on without a turn. */
    void lend() {
        if (!isAwaited()) {
            giveUp();
        }
    }

    void giveUp() {
        if (ticket != null) {
            ticket.giveUp();
            ticket = null;
            timers.forEach(timer -> timer.cancel(false));
            timers = List.of();
        }
    }
}
