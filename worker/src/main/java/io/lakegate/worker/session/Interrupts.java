package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.transaction.SessionConnection;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ways in which another thread stops a session: a cancel, a timeout, or the end of its client. */
final class Interrupts {
    private static final Logger LOG = LoggerFactory.getLogger(Interrupts.class);
    private static final String TIMED_OUT = "canceling statement due to statement timeout";

    /** DuckDB forgets an interrupt that comes just before it starts a statement, so it is repeated. */
    private static final long REPEAT_MILLIS = 100;

    /** DuckDB looks for no interrupt while it binds, within one step of its optimizer, or within a function. */
    private static final int REPEATS_UNTIL_STUCK = 5;

    /** Most abandoned calls return sooner, and a new worker costs more than waiting for those. */
    private static final Duration LONG_ABANDONED = Duration.ofSeconds(20);

    private final SessionConnection engine;
    private final LockOwner locks;
    private final ClientLink client;
    private final Supplier<String> statement;
    private final Handover handover;
    private final SocketChannel channel;
    private final ScheduledExecutorService timer;
    private @Nullable Future<?> timeout;
    private long timeoutNumber;
    private boolean statementTimedOut;
    private @Nullable SqlException idleTimeout;
    private volatile boolean terminated;
    private long terminatedAt;
    private long busySince = System.nanoTime();

    /** Stands for the cancel that has yet to take effect. */
    private volatile @Nullable Object pending;

    Interrupts(
            SessionConnection engine,
            LockOwner locks,
            ClientLink client,
            Supplier<String> statement,
            Handover handover,
            SocketChannel channel,
            ScheduledExecutorService timer) {
        this.locks = locks;
        this.client = client;
        this.statement = statement;
        this.handover = handover;
        this.engine = engine;
        this.channel = channel;
        this.timer = timer;
    }

    synchronized void cancel() {
        engine.interrupt();
        locks.wake();
        if (busySince != 0 && pending == null) {
            Object cancel = new Object();
            pending = cancel;
            repeatLater(cancel, 1);
        }
    }

    private void repeatLater(Object cancel, int number) {
        if (!timer.isShutdown()) {
            Future<?> _ = timer.schedule(() -> repeat(cancel, number), REPEAT_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void repeat(Object cancel, int number) {
        if (!cancel.equals(pending)) {
            return;
        }
        engine.interrupt();
        if (number < REPEATS_UNTIL_STUCK) {
            repeatLater(cancel, number + 1);
        } else if (terminated) {
            Thread.startVirtualThread(this::releaseLocks);
        } else {
            boolean leaves = !handover.isTied();
            String reason = statementTimedOut ? TIMED_OUT : "canceling statement due to user request";
            SessionEvent.Stuck stuck =
                    new SessionEvent.Stuck(reason, System.nanoTime() - busySince, statement.get(), leaves);
            // The socket may be full, and the timer serves all sessions.
            Thread.startVirtualThread(() -> report(stuck, cancel));
        }
    }

    /** Others would wait for a session that has ended. */
    private void releaseLocks() {
        if (client.forbidCommits()) {
            locks.revoke();
        }
    }

    /** Whether the session ended a while ago, and its last call still has a processor. */
    synchronized boolean isLongAbandoned() {
        return terminated && System.nanoTime() - terminatedAt > LONG_ABANDONED.toNanos();
    }

    private void report(SessionEvent.Stuck stuck, Object cancel) {
        try {
            if (client.reportStuck(stuck, () -> cancel.equals(pending)) && stuck.leaves()) {
                terminate();
            }
        } catch (ClientLink.Closed e) {
            LOG.debug("The gateway has closed a session whose statement is stuck");
        }
    }

    /** Before the client is told that the session is ready. */
    synchronized void becomeIdle() {
        busySince = 0;
        pending = null;
    }

    synchronized void terminate() {
        terminated = true;
        terminatedAt = System.nanoTime();
        pending = null;
        cancel();
        try {
            channel.close();
        } catch (IOException e) {
            LOG.warn("Cannot close a session's socket", e);
        }
    }

    boolean isTerminated() {
        return terminated;
    }

    /** Forgets a cancel that has had its effect, or that came while nothing was running. */
    synchronized void clear() {
        stopClock();
        statementTimedOut = false;
        busySince = System.nanoTime();
        pending = null;
        if (!terminated) {
            engine.connection().clearInterrupt();
        }
    }

    /** Starts statement_timeout, unless it is running. */
    synchronized void timeStatement(long millis) {
        if (timeout == null) {
            after(millis, () -> {
                statementTimedOut = true;
                cancel();
            });
        }
    }

    /** Ends the session with this error unless the client speaks in time. */
    synchronized void timeIdling(long millis, TransactionStatus status) {
        stopClock();
        after(millis, () -> {
            idleTimeout = SessionEvent.Ready.timeout(status);
            try {
                channel.shutdownInput();
            } catch (IOException e) {
                terminate();
            }
        });
    }

    synchronized void stopClock() {
        if (timeout != null) {
            timeout.cancel(false);
            timeout = null;
            timeoutNumber++;
        }
    }

    synchronized Optional<SqlException> idleTimeout() {
        return Optional.ofNullable(idleTimeout);
    }

    /** The engine knows only that it was interrupted. */
    synchronized SqlException explain(SqlException error) {
        return statementTimedOut && error.state() == SqlState.QUERY_CANCELED
                ? SqlState.QUERY_CANCELED.error(TIMED_OUT)
                : error;
    }

    private void after(long millis, Runnable action) {
        if (millis > 0) {
            long number = timeoutNumber;
            timeout = timer.schedule(() -> fire(number, action), millis, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void fire(long number, Runnable action) {
        if (number == timeoutNumber) {
            action.run();
        }
    }
}
