package io.lakegate.worker.result;

import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Result;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A result's chunks, which a second thread can fetch while the session encodes earlier ones. A streaming result does
 * most of its work inside the fetch, so without that a large one keeps only one core busy.
 */
final class ReadAhead implements AutoCloseable {
    private final Result result;
    private final Queue<Chunk> fetched = new ArrayDeque<>();
    private @Nullable Throwable failure;
    private boolean ended;
    private boolean fetching;
    private int depth;

    ReadAhead(Result result) {
        this.result = result;
    }

    /** Until {@link #stop}, the connection is the other thread's. */
    synchronized void start(int chunks) {
        if (chunks > 0) {
            depth = chunks;
            Thread.ofPlatform()
                    .name("session-fetch")
                    .daemon()
                    .stackSize(Connection.STACK_SIZE)
                    .start(this::fetch);
            fetching = true;
        }
    }

    /** Waits for the fetch that is under way. What has been fetched is still given. */
    synchronized void stop() {
        depth = 0;
        notifyAll();
        while (fetching) {
            await();
        }
    }

    private void fetch() {
        try {
            while (awaitRoom()) {
                add(result.next());
            }
            finish(null);
        } catch (RuntimeException | Error e) {
            finish(e);
        }
    }

    private synchronized boolean awaitRoom() {
        while (depth > 0 && fetched.size() >= depth) {
            await();
        }
        return depth > 0 && !ended;
    }

    private synchronized void add(@Nullable Chunk chunk) {
        if (chunk == null) {
            ended = true;
        } else {
            fetched.add(chunk);
        }
        notifyAll();
    }

    private synchronized void finish(@Nullable Throwable reason) {
        failure = reason;
        fetching = false;
        notifyAll();
    }

    /** As {@link Result#next}. An error comes after the rows that were fetched before it. */
    synchronized @Nullable Chunk next() {
        while (fetching && fetched.isEmpty()) {
            await();
        }
        if (!fetched.isEmpty()) {
            // Waking it for every chunk would cost more than the queue saves.
            if (fetched.size() <= depth / 2 + 1) {
                notifyAll();
            }
            return fetched.remove();
        }
        return switch (failure) {
            case RuntimeException e -> throw e;
            case Error e -> throw e;
            case null, default -> ended ? null : result.next();
        };
    }

    @SuppressWarnings("WaitNotInLoop") // Each caller has the loop.
    private void await() {
        try {
            wait();
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted while waiting for rows", e);
        }
    }

    @Override
    public synchronized void close() {
        stop();
        fetched.forEach(Chunk::close);
        fetched.clear();
        result.close();
    }
}
