package io.lakegate.gateway.relay;

import io.lakegate.gateway.log.LogSubject;
import io.lakegate.gateway.net.Replies;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.codec.Frame;
import io.lakegate.protocol.link.Refusal;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.link.SessionOpen;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.Severity;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DuplexChannel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One logged-in client, from the wait for a worker to the last byte. It may outlive many {@link WorkerAttachment}s on workers.
 *
 * <p>Both sockets are on the client's event loop, and so is every change of state. Each socket is read only while the
 * other has room, so a session holds a bounded number of bytes, however slow either end is.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the channel's handlers.
final class Session implements LogSubject {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** Room for the answers to statements that a client left behind, but not for a result that nobody will read. */
    private static final int MAX_UNREAD_BYTES = 1 << 20;

    private static final String NEEDS_A_TURN = "QPBEF";

    /** Flush, and the rest of a COPY that has failed. */
    private static final String NEEDS_NO_WORKER = "Hdcf";

    /** How long after a cancel a session that cannot move waits for the cancelled call. */
    private static final Duration STUCK_PATIENCE = Duration.ofSeconds(10);

    private static final Duration IDLE_STUCK_PATIENCE = Duration.ofMinutes(5);

    /** A cancelled call that the worker is still in. The gateway answers for it, and drops the worker's own answer. */
    private enum Overrun {
        NONE,
        AWAITS_SYNC,
        ANSWERED
    }

    private final int pid;
    private final int secret;
    private final Admission admission;
    private final Channel client;
    private final TenantSessions tenantSessions;
    private final Activity activity = new Activity();
    private final Backlog backlog = new Backlog();
    private final Pipeline pipeline = new Pipeline();
    private final PortableState portableState = new PortableState();
    private final RunQueueEntry turn;
    private final IdleClock idleClock;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();

    private final SessionStats stats;
    private Overrun overrun = Overrun.NONE;
    private boolean awaitsResume;
    private @Nullable WorkerAttachment attachment;
    private @Nullable SqlException violation;
    private long idleLimitMillis;
    private long unreadBytes;
    private boolean started;
    private boolean skipsToSync;
    private boolean passesRefused;
    private boolean terminateSent;
    private boolean explained;
    private boolean draining;

    Session(int pid, int secret, Admission admission, Channel client, TenantSessions tenantSessions) {
        this.pid = pid;
        this.secret = secret;
        this.admission = admission;
        this.client = client;
        this.tenantSessions = tenantSessions;
        turn = new RunQueueEntry(
                this,
                Stream.concat(tenantSessions.sessions().queueOf(admission).stream(), Stream.of(tenantSessions.queue()))
                        .toList());
        idleClock = new IdleClock(client.eventLoop());
        stats = new SessionStats(pid, admission, tenantSessions);
    }

    int pid() {
        return pid;
    }

    Admission admission() {
        return admission;
    }

    TenantSessions tenantSessions() {
        return tenantSessions;
    }

    SessionView view() {
        return stats.view(attachment == null ? null : attachment.workerPid());
    }

    EventLoop loop() {
        return client.eventLoop();
    }

    /** Completes when the worker is let go and the client has been sent all that it is owed. */
    CompletableFuture<Void> gone() {
        return gone;
    }

    /** Ints are compared in one step, so the time says nothing of how much of a guess was right. */
    boolean hasSecret(int candidate) {
        return candidate == secret;
    }

    private @Nullable Channel worker() {
        return attachment == null ? null : attachment.socket();
    }

    void notice(SqlException notice) {
        Replies.send(client, out -> BackendMessages.report(out, Severity.NOTICE, notice));
    }

    void arrived(Channel socket) {
        SessionOpen.Resumption resumption =
                started ? new SessionOpen.Resumption(activity.status(), portableState.all()) : null;
        Replies.send(socket, admission.opening(pid, secret, resumption)::write);
        advance();
    }

    void clientSent(Frame frame) {
        char kind = frame.kind();
        if (stats.state() == SessionState.ENDED
                || terminateSent
                || (attachment == null && NEEDS_NO_WORKER.indexOf(kind) >= 0)) {
            frame.release();
            return;
        }
        boolean wasIdle = activity.state() != SessionState.ACTIVE;
        terminateSent = kind == 'X';
        tenantSessions.meters().received(frame.content().readableBytes());
        // With nothing left to run there is no reason to wait for the worker, and the client's place is free at once.
        if (terminateSent && (wasIdle || (worker() == null && backlog.isEmpty()))) {
            frame.release();
            end(null);
        } else if (skipsToSync) {
            frame.release();
            if (kind == 'S') {
                answerSync();
            }
        } else {
            awaitsResume |= activity.state() == SessionState.IDLE
                    && tenantSessions.paused().get()
                    && NEEDS_NO_WORKER.indexOf(kind) < 0;
            activity.clientSent(kind);
            backlog.add(frame.content(), wasIdle);
            passOn();
            answerOverrun();
            update();
        }
    }

    /** Does whatever has become possible. */
    void advance() {
        if (stats.state() != SessionState.ENDED) {
            passOn();
            flushToWorker();
            matchPace();
            update();
        }
    }

    private void passOn() {
        awaitsResume &= tenantSessions.paused().get();
        if (awaitsResume) {
            matchPace();
            return;
        }
        if (attachment == null && !(started && backlog.isEmpty())) {
            attachment = new WorkerAttachment(this, tenantSessions);
            attachment.begin();
        }
        Channel worker = worker();
        while (worker != null && !backlog.isEmpty()) {
            char kind = backlog.nextKind();
            if (NEEDS_A_TURN.indexOf(kind) >= 0 && !passesRefused && !turn.take()) {
                break;
            }
            passesRefused &= kind != 'Q' && kind != 'S' && kind != 'F';
            ByteBuf message = backlog.take();
            pipeline.add(message);
            worker.write(message, worker.voidPromise());
        }
        if (backlog.isFull()) {
            matchPace();
        }
    }

    /** Fails the statement that waits for a worker or for its turn. */
    void refuseStatement(SqlException error) {
        awaitsResume = false;
        turn.giveUp();
        Channel worker = worker();
        if (worker != null) {
            backlog.answered();
            Replies.send(worker, out -> Refusal.write(out, error));
            passesRefused = true;
            advance();
        } else if (started && activity.isInOneCycle() && !terminateSent) {
            leaveWorker(false);
            answerWith(error);
        } else {
            end(error);
        }
    }

    /** Answers in a worker's place. */
    private void answerWith(SqlException error) {
        backlog.clear();
        Replies.send(client, out -> BackendMessages.report(out, Severity.ERROR, error));
        skipsToSync = true;
        if (activity.owesAnswers()) {
            answerSync();
        }
        matchPace();
    }

    private void answerSync() {
        skipsToSync = false;
        activity.failed();
        Replies.send(client, out -> BackendMessages.readyForQuery(out, activity.status()));
        idleClock.fellIdle();
        update();
    }

    /** PostgreSQL would answer the messages before a bad one, so the error waits until the worker has. */
    void refuseInput(SqlException error) {
        if (terminateSent) {
            return;
        }
        LOG.info("Ending {}: {}", this, error.getMessage());
        if (stats.state() == SessionState.ACTIVE && worker() instanceof DuplexChannel socket) {
            violation = error;
            socket.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(_ -> socket.shutdownOutput());
        } else {
            end(error);
        }
    }

    /** A client that said Terminate wants what it sent to be run. Any other has given up on it. */
    void clientLeft() {
        if (terminateSent) {
            flushToWorker();
            matchPace();
        } else {
            end(null);
            client.close();
        }
    }

    void workerSent(ByteBuf output) {
        backlog.answered();
        if (overrun != Overrun.NONE) {
            output.release();
            return;
        }
        int size = output.readableBytes();
        if (client.isActive()) {
            tenantSessions.meters().sent(size);
            client.write(output, client.voidPromise());
            return;
        }
        output.release();
        unreadBytes += size;
        if (unreadBytes > MAX_UNREAD_BYTES) {
            end(null);
        }
    }

    void workerReported(SessionEvent event) {
        backlog.answered();
        switch (event) {
            case SessionEvent.Ready ready -> workerReady(ready);
            case SessionEvent.Finished statement -> statementFinished(statement);
            case SessionEvent.Named named -> stats.named(named.application());
            case SessionEvent.Kept kept -> portableState.keep(kept);
            case SessionEvent.Tied tied -> portableState.tie(tied.what());
            case SessionEvent.Progress.BEGAN -> activity.began();
            case SessionEvent.Progress.COMMITTING -> activity.committing();
            case SessionEvent.Progress.WAITING -> turn.lend();
            case SessionEvent.Stuck stuck -> answerStuck(stuck);
            case SessionEvent.Ended _ -> explained = overrun == Overrun.NONE;
        }
    }

    private void statementFinished(SessionEvent.Finished statement) {
        stats.finished(statement);
        if (client.isWritable()) {
            turn.reclaim();
        }
    }

    private void workerReady(SessionEvent.Ready ready) {
        if (started) {
            pipeline.dropFirstCycle();
        }
        started = true;
        idleLimitMillis = ready.idleLimitMillis();
        if (overrun == Overrun.NONE) {
            activity.workerReady(ready.status());
        }
        overrun = Overrun.NONE;
        if (activity.state() != SessionState.ACTIVE) {
            pipeline.clear();
            turn.giveUp();
            idleClock.fellIdle();
        }
        update();
    }

    /** The client is answered now. Its session leaves the call behind, unless it would lose more than its transaction. */
    private void answerStuck(SessionEvent.Stuck stuck) {
        SqlException error = new SqlException(SqlState.QUERY_CANCELED, stuck.error());
        LOG.info("A cancelled statement of {} cannot be interrupted, and runs on", this);
        if (!stuck.leaves()) {
            Replies.send(client, out -> BackendMessages.report(out, Severity.ERROR, error));
            overrun = Overrun.AWAITS_SYNC;
            idleClock.fellIdle();
            answerOverrun();
            update();
            return;
        }
        stats.finished(new SessionEvent.Finished(SqlState.QUERY_CANCELED.code(), 0, stuck.nanos(), stuck.text()));
        boolean canMove = portableState.ties().isEmpty();
        if (canMove && activity.isInOneCycle() && !terminateSent) {
            leaveWorker(false);
            answerWith(error);
            return;
        }
        Replies.send(client, out -> BackendMessages.report(out, Severity.ERROR, error));
        if (canMove && pipeline.hasLaterCycles()) {
            backlog.putFirst(pipeline.takeLaterCycles());
            leaveWorker(false);
            answerSync();
            advance();
        } else {
            giveUpOverrun();
        }
    }

    private void answerOverrun() {
        if (overrun == Overrun.AWAITS_SYNC && activity.owesAnswers()) {
            overrun = Overrun.ANSWERED;
            turn.lend();
            answerSync();
        }
    }

    private void giveUpOverrun() {
        end(WorkerLossErrors.ofStuckSession(portableState.ties()));
    }

    void workerLeft(boolean leftUnread) {
        if (overrun != Overrun.NONE && violation == null) {
            end(WorkerLossErrors.ofSession(false, portableState.ties()));
            return;
        }
        leaveWorker(false);
        if (violation != null) {
            end(violation);
        } else if (explained || (terminateSent && !activity.owesAnswers())) {
            end(null);
        } else if (!started || !portableState.ties().isEmpty()) {
            end(WorkerLossErrors.ofSession(activity.mayHaveCommitted(), portableState.ties()));
        } else if (activity.state() != SessionState.ACTIVE || backlog.putBack(leftUnread)) {
            advance();
        } else if (activity.isInOneCycle() && !terminateSent) {
            answerWith(WorkerLossErrors.ofStatement(activity.mayHaveCommitted()));
        } else {
            // The rest of a pipeline may rely on a BEGIN that was lost.
            end(WorkerLossErrors.ofSession(activity.mayHaveCommitted(), ""));
        }
    }

    void flushToWorker() {
        Channel worker = worker();
        if (worker != null) {
            worker.flush();
        }
    }

    void flushToClient() {
        client.flush();
    }

    void matchPace() {
        if (stats.state() == SessionState.ENDED) {
            return;
        }
        Channel worker = worker();
        boolean clientReads = client.isWritable() || !client.isActive();
        // Answers that the gateway gives itself must not pile up either.
        client.config().setAutoRead(!backlog.isFull() && (worker == null ? clientReads : worker.isWritable()));
        if (worker != null) {
            worker.config().setAutoRead(clientReads);
        }
        if (!clientReads) {
            turn.lend();
        }
    }

    /** A request that finds the session idle is dropped here. Passed on, it could overtake the next statement. */
    void cancel() {
        if (stats.state() == SessionState.WAITING && started) {
            refuseStatement(new SqlException(SqlState.QUERY_CANCELED, "canceling statement due to user request"));
        } else if (stats.state() == SessionState.ACTIVE && overrun == Overrun.ANSWERED) {
            giveUpOverrun();
        } else if (stats.state() == SessionState.ACTIVE && attachment != null) {
            attachment.cancel();
        }
    }

    void endWhenIdle() {
        draining = true;
        update();
    }

    void shutDown() {
        end(new SqlException(SqlState.ADMIN_SHUTDOWN, "terminating connection due to administrator command"));
    }

    private void update() {
        if (stats.state() == SessionState.ENDED) {
            return;
        }
        boolean isIdle = activity.state() == SessionState.IDLE;
        if (draining && (isIdle || awaitsResume || !started)) {
            shutDown();
            return;
        }
        boolean isFree = portableState.ties().isEmpty() && overrun == Overrun.NONE;
        boolean canLeave = isIdle && isFree;
        if (attachment != null && (attachment.offer(canLeave) || (awaitsResume && isFree))) {
            leaveWorker(false);
        }
        if (attachment != null && canLeave) {
            idleClock.after(tenantSessions.limits().parkAfter(), this::park);
        } else if (overrun != Overrun.NONE) {
            idleClock.after(
                    activity.state() == SessionState.ACTIVE ? STUCK_PATIENCE : IDLE_STUCK_PATIENCE,
                    this::giveUpOverrun);
        } else if (attachment == null && idleLimitMillis > 0 && activity.state() != SessionState.ACTIVE) {
            idleClock.after(Duration.ofMillis(idleLimitMillis), this::timeOut);
        } else {
            idleClock.woke();
        }
        if (awaitsResume) {
            stats.moveTo(SessionState.WAITING);
        } else if (attachment == null) {
            stats.moveTo(isIdle ? SessionState.PARKED : activity.state());
        } else {
            stats.moveTo(worker() == null || turn.isAwaited() ? SessionState.WAITING : activity.state());
        }
    }

    private void park() {
        leaveWorker(false);
        update();
    }

    /** While there is a worker, it keeps this time. */
    private void timeOut() {
        end(SessionEvent.Ready.timeout(activity.status()));
    }

    private void leaveWorker(boolean running) {
        turn.giveUp();
        passesRefused = false;
        pipeline.clear();
        if (attachment != null) {
            attachment.close(running || overrun != Overrun.NONE);
            overrun = Overrun.NONE;
            attachment = null;
            flushToClient();
        }
    }

    void end(@Nullable SqlException error) {
        if (stats.state() == SessionState.ENDED) {
            return;
        }
        stats.moveTo(SessionState.ENDED);
        leaveWorker(activity.state() == SessionState.ACTIVE);
        backlog.clear();
        portableState.release();
        idleClock.stop();
        (error == null ? Replies.hangUp(client) : Replies.fatal(client, error)).addListener(_ -> gone.complete(null));
    }

    @Override
    public String toString() {
        return "session %d (user %s, tenant %s)".formatted(pid, admission.user(), admission.tenant());
    }

    @Override
    public Map<String, Object> logFields() {
        return Map.of("tenant", admission.tenant(), "session", pid);
    }
}
