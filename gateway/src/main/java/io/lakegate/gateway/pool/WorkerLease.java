package io.lakegate.gateway.pool;

import io.lakegate.config.Config;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.ControlRequest;
import io.lakegate.protocol.link.JobRequest;
import io.lakegate.protocol.link.LinkKey;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The right to one session or job on a worker. Any thread may call its methods. */
public final class WorkerLease implements AutoCloseable {
    /** Answers a session's questions. It may block. */
    @FunctionalInterface
    public interface Answerer {
        List<List<String>> answer(ControlReply.Question question);
    }

    private final WorkerProcess worker;
    private volatile Runnable stopAnswering = () -> {};
    private final Consumer<WorkerLease> release;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final long since = System.nanoTime();
    private volatile Runnable whenWanted = () -> {};
    private volatile boolean wanted;
    private volatile long idleSince;

    WorkerLease(WorkerProcess worker, Consumer<WorkerLease> release) {
        this.worker = worker;
        this.release = release;
    }

    /** Where the worker takes sessions. */
    public Path socket() {
        return worker.sessionSocket();
    }

    /** The first frame on that socket. */
    public LinkKey key() {
        return worker.key();
    }

    /** As {@link WorkerProcess#run}, and so the one method here that blocks. */
    public List<String> run(JobRequest job, Consumer<String> progress) {
        return worker.run(job, progress);
    }

    /** Stops the statement that the session with this process id is running. */
    public void cancel(int pid) {
        worker.tell(new ControlRequest.Cancel(pid));
    }

    /** Ends the session with this process id, whatever it is doing. */
    public void terminate(int pid) {
        worker.tell(new ControlRequest.Terminate(pid));
    }

    public void answerFor(int pid, Answerer answerer) {
        worker.reports().answerers().put(pid, answerer);
        stopAnswering = () -> worker.reports().answerers().remove(pid, answerer);
    }

    /** As {@link WorkerProcess#shareAccounts}. */
    public void shareAccounts(Supplier<Config> live, String tenant) {
        worker.shareAccounts(live, tenant);
    }

    public long workerPid() {
        return worker.pid();
    }

    /** The action runs when the pool wants the place back, under the pool's lock. */
    public void whenWanted(Runnable action) {
        whenWanted = action;
    }

    /** The holder says whether it could give the place back now, and learns whether it then should. */
    public boolean offer(boolean isIdle) {
        if (isIdle != (idleSince != 0)) {
            idleSince = isIdle ? System.nanoTime() : 0;
        }
        return isIdle && wanted;
    }

    void askBack() {
        wanted = true;
        whenWanted.run();
    }

    boolean isWanted() {
        return wanted;
    }

    long idleNanos(long now) {
        long from = idleSince;
        return from == 0 ? 0 : Math.max(1, now - from);
    }

    long ageNanos(long now) {
        return now - since;
    }

    /** Gives the place to the next client. Closing twice is harmless. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            stopAnswering.run();
            release.accept(this);
        }
    }
}
