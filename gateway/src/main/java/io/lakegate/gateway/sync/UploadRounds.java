package io.lakegate.gateway.sync;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lets commits wait for the next upload that begins. All that came while one was under way share the next. */
final class UploadRounds {
    private CompletableFuture<String> next = new CompletableFuture<>();
    private boolean isWanted;
    private boolean isClosed;

    /** Blocks until the next round has ended, and gives its outcome. */
    String await() {
        CompletableFuture<String> round;
        synchronized (this) {
            round = next;
            isWanted = true;
            notifyAll();
        }
        return round.join();
    }

    /** Waits for this long, or until a commit wants a round. False means that there are to be no more. */
    synchronized boolean rest(Duration pause) throws InterruptedException {
        long end = System.nanoTime() + pause.toNanos();
        while (!isWanted && !isClosed && end - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
        }
        return !isClosed;
    }

    /** The caller must complete the round, and may look at the catalog only after this call. */
    synchronized CompletableFuture<String> begin() {
        CompletableFuture<String> round = next;
        if (!isClosed) {
            next = new CompletableFuture<>();
            isWanted = false;
        }
        return round;
    }

    synchronized void close() {
        isClosed = true;
        next.complete("the gateway is stopping");
        notifyAll();
    }
}
