package io.lakegate.gateway.relay;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lakegate.gateway.pool.WorkerPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** One session's dealings with its {@link RunQueue}s, on the session's event loop. */
final class RunQueueEntry {
    private final Session session;
    private final String user;
    private final List<RunQueue> queues;
    private final List<RunQueue.Ticket> tickets = new ArrayList<>();
    private List<Future<?>> timers = List.of();

    /** @param queues the user's comes first, so that a statement holds no turn of the tenant's while it waits there */
    RunQueueEntry(Session session, List<RunQueue> queues) {
        this.session = session;
        this.user = session.admission().identity();
        this.queues = queues;
    }

    /** If it returns false, the session is told later to advance, or to refuse the statement. */
    boolean take() {
        while (tickets.size() < queues.size() && !isAwaited()) {
            tickets.add(
                    queues.get(tickets.size()).enter(user, () -> session.loop().execute(session::advance)));
        }
        // A ticket that another thread grants from here on has the session advance, and so come back.
        boolean hasTurn = tickets.size() == queues.size() && !isAwaited();
        if (!hasTurn && timers.isEmpty()) {
            timers = List.of(
                    ifStillWaiting(WorkerPool.NOTICE_AFTER, queue -> session.notice(queue.notice())),
                    ifStillWaiting(
                            session.tenantSessions().limits().queueTimeout(),
                            queue -> session.refuseStatement(queue.refusal())));
        }
        return hasTurn;
    }

    private Future<?> ifStillWaiting(Duration delay, Consumer<RunQueue> action) {
        Runnable check = () -> {
            if (isAwaited()) {
                action.accept(queues.get(tickets.size() - 1));
            }
        };
        return session.loop().schedule(check, delay.toNanos(), NANOSECONDS);
    }

    boolean isAwaited() {
        return !tickets.isEmpty() && !tickets.getLast().isGranted();
    }

    /** For a statement that waits for something other than its worker's time. It goes on without a turn. */
    void lend() {
        if (tickets.size() == queues.size() && !isAwaited()) {
            giveUp();
        }
    }

    /** Counts the rest of a pipeline again, after a statement of it that has lent its turn. */
    void reclaim() {
        if (tickets.isEmpty()) {
            queues.forEach(queue -> tickets.add(queue.enterAtOnce(user)));
        }
    }

    void giveUp() {
        tickets.forEach(RunQueue.Ticket::giveUp);
        tickets.clear();
        timers.forEach(timer -> timer.cancel(false));
        timers = List.of();
    }
}
