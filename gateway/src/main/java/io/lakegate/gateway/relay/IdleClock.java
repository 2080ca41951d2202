package io.lakegate.gateway.relay;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Acts once a session has been idle for some time. A busy session sets no timer for each statement. */
final class IdleClock {
    private final EventLoop loop;
    private @Nullable Future<?> timer;
    private @Nullable Runnable action;
    private long since;
    private long due;
    private long timerDue;

    IdleClock(EventLoop loop) {
        this.loop = loop;
    }

    void fellIdle() {
        since = System.nanoTime();
    }

    /** Replaces what was to be done. The time counts from when the session fell idle. */
    void after(Duration idleTime, Runnable then) {
        action = then;
        due = since + idleTime.toNanos();
        if (timer == null || due - timerDue < 0) {
            arm();
        }
    }

    void woke() {
        action = null;
    }

    private void arm() {
        stop();
        timerDue = due;
        timer = loop.schedule(this::ring, due - System.nanoTime(), NANOSECONDS);
    }

    private void ring() {
        timer = null;
        if (action != null && due - System.nanoTime() > 0) {
            arm();
        } else if (action != null) {
            action.run();
        }
    }

    void stop() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }
}
