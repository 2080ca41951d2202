package io.lakegate.gateway.pool;

import io.lakegate.protocol.link.ControlRequest;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/** The right to one session on a worker. No method blocks, and any thread may call them. */
public final class WorkerLease implements AutoCloseable {
    private final WorkerProcess worker;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    WorkerLease(WorkerProcess worker, Runnable release) {
        this.worker = worker;
        this.release = release;
    }

    /** Where the worker takes sessions. */
    public Path socket() {
        return worker.sessionSocket();
    }

    /** Stops the statement that the session with this process id is running. */
    public void cancel(int pid) {
        worker.tell(new ControlRequest.Cancel(pid));
    }

    /** Ends the session with this process id, whatever it is doing. */
    public void terminate(int pid) {
        worker.tell(new ControlRequest.Terminate(pid));
    }

    /** Gives the place to the next client. Closing twice is harmless. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            release.run();
        }
    }
}
