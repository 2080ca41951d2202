package io.lakegate.gateway.pool;

import java.time.Duration;

/** What a pool knows about one of its workers. The pool's lock guards it. */
final class PooledWorker {
    private final WorkerProcess process;
    private int sessions;
    private int jobs;
    private long lastUsed = System.nanoTime();
    private boolean stopping;

    PooledWorker(WorkerProcess process) {
        this.process = process;
    }

    WorkerProcess process() {
        return process;
    }

    int sessions() {
        return sessions;
    }

    void sessionBegan() {
        sessions++;
    }

    void sessionEnded() {
        sessions--;
        lastUsed = System.nanoTime();
    }

    void jobBegan() {
        jobs++;
    }

    /** Unlike a session, a job does not put off the worker's retirement once it is over. */
    void jobEnded() {
        jobs--;
    }

    boolean isIdleFor(Duration time) {
        return sessions == 0 && jobs == 0 && System.nanoTime() - lastUsed >= time.toNanos();
    }

    boolean isServing() {
        return !stopping && process.isLinked();
    }

    /** Whether its exit is one that the pool asked for. */
    boolean isStopping() {
        return stopping;
    }

    void stop() {
        stopping = true;
        process.stop();
    }
}
