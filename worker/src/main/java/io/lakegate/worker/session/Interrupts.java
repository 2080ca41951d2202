package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.execution.SessionEngine;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ways in which another thread stops a session: a cancel, a timeout, or the end of its client. */
final class Interrupts {
    private static final Logger LOG = LoggerFactory.getLogger(Interrupts.class);

    private final SessionEngine engine;
    private final SocketChannel channel;
    private final ScheduledExecutorService timer;
    private @Nullable Future<?> timeout;
    private long timeoutNumber;
    private boolean statementTimedOut;
    private @Nullable SqlException idleTimeout;
    private volatile boolean terminated;

    Interrupts(SessionEngine engine, SocketChannel channel, ScheduledExecutorService timer) {
        this.engine = engine;
        this.channel = channel;
        this.timer = timer;
    }

    synchronized void cancel() {
        engine.interrupt();
    }

    synchronized void terminate() {
        terminated = true;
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
                ? new SqlException(SqlState.QUERY_CANCELED, "canceling statement due to statement timeout")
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
