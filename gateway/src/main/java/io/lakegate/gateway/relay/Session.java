package io.lakegate.gateway.relay;

import io.lakegate.gateway.net.Replies;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.pool.WorkerLease;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.codec.Frame;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.link.SessionOpen;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.Severity;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DuplexChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One logged-in client, from the wait for a worker to the last byte.
 *
 * <p>Both sockets are on the client's event loop, and so is every change of state. Each socket is read only while the
 * other has room, so a session holds a bounded number of bytes, however slow either end is.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the channel's handlers.
final class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final int MAX_HELD_BYTES = 64 * 1024;

    /** Room for the answers to statements that a client left behind, but not for a result that nobody will read. */
    private static final int MAX_UNREAD_BYTES = 1 << 20;

    private final int pid;
    private final int secret;
    private final Admission admission;
    private final Channel client;
    private final SessionMeters meters;
    private final Activity activity = new Activity();
    private final Queue<ByteBuf> held = new ArrayDeque<>();
    private final CompletableFuture<Void> gone = new CompletableFuture<>();

    private SessionState state = SessionState.WAITING;
    private @Nullable CompletableFuture<WorkerLease> request;
    private @Nullable WorkerLease lease;
    private @Nullable Channel worker;
    private @Nullable SqlException violation;
    private long heldBytes;
    private long unreadBytes;
    private boolean terminateSent;
    private boolean explained;
    private boolean draining;

    Session(int pid, int secret, Admission admission, Channel client, SessionMeters meters) {
        this.pid = pid;
        this.secret = secret;
        this.admission = admission;
        this.client = client;
        this.meters = meters;
        meters.opened();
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

    void start(Tenant tenant, Transport transport) {
        request = tenant.acquire(admission.role(), notice -> loop().execute(() -> notice(notice)));
        request.whenCompleteAsync(
                (granted, failure) -> {
                    if (failure == null) {
                        connect(granted, transport);
                    } else {
                        refused(failure instanceof CompletionException ? failure.getCause() : failure);
                    }
                },
                loop());
    }

    private void notice(SqlException notice) {
        if (state == SessionState.WAITING) {
            Replies.send(client, out -> BackendMessages.report(out, Severity.NOTICE, notice));
        }
    }

    private void refused(@Nullable Throwable failure) {
        if (failure instanceof SqlException reason) {
            end(reason);
        } else if (state != SessionState.ENDED) {
            LOG.error("No worker was found for {}", this, failure);
            end(new SqlException(SqlState.INTERNAL_ERROR, "could not get a worker; the gateway's log says why"));
        }
    }

    private void connect(WorkerLease granted, Transport transport) {
        if (state == SessionState.ENDED) {
            granted.close();
            return;
        }
        lease = granted;
        ChannelFuture connecting = WorkerSide.connect(this, transport, granted.socket());
        connecting.addListener(_ -> {
            if (!connecting.isSuccess()) {
                LOG.warn(
                        "Cannot reach the worker of {}: {}",
                        this,
                        connecting.cause().toString());
                end(new SqlException(SqlState.CANNOT_CONNECT_NOW, "could not reach the tenant's worker")
                        .withHint("It may have just stopped. Connect again."));
            } else if (state == SessionState.ENDED) {
                connecting.channel().close();
            } else {
                attach(connecting.channel());
            }
        });
    }

    private void attach(Channel socket) {
        worker = socket;
        SessionOpen open =
                new SessionOpen(pid, secret, admission.user(), admission.role().key(), admission.settings());
        Replies.send(socket, open::write);
        while (!held.isEmpty()) {
            socket.write(held.remove(), socket.voidPromise());
        }
        socket.flush();
        matchPace();
        update();
    }

    void clientSent(Frame frame) {
        if (state == SessionState.ENDED || terminateSent) {
            frame.release();
            return;
        }
        char kind = frame.kind();
        ByteBuf bytes = frame.content();
        terminateSent = kind == 'X';
        activity.clientSent(kind);
        meters.received(bytes.readableBytes());
        if (worker == null) {
            heldBytes += bytes.readableBytes();
            held.add(bytes);
            matchPace();
        } else {
            worker.write(bytes, worker.voidPromise());
        }
        update();
        // With nothing left to run there is no reason to wait for the worker, and the client's place is free at once.
        if (terminateSent && (worker == null ? held.size() == 1 : state != SessionState.ACTIVE)) {
            end(null);
        }
    }

    /** PostgreSQL would answer the messages before a bad one, so the error waits until the worker has. */
    void refuseInput(SqlException error) {
        if (terminateSent) {
            return;
        }
        LOG.info("Ending {}: {}", this, error.getMessage());
        if (state == SessionState.ACTIVE && worker instanceof DuplexChannel socket) {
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
        int size = output.readableBytes();
        if (state != SessionState.ENDED && client.isActive()) {
            meters.sent(size);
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
        switch (event) {
            case SessionEvent.Ready ready -> {
                activity.workerReady(ready.status());
                update();
            }
            case SessionEvent.Finished statement -> meters.finished(statement);
            case SessionEvent.Ended _ -> explained = true;
        }
    }

    void workerLeft() {
        if (violation != null) {
            end(violation);
        } else if (explained || (terminateSent && !activity.owesAnswers())) {
            end(null);
        } else {
            end(new SqlException(SqlState.CRASH_SHUTDOWN, "terminating connection because its worker process stopped")
                    .withDetail("Uncommitted work is rolled back. A commit that was under way may have taken effect.")
                    .withHint("Connect again, and check the outcome of the last statement before repeating it."));
        }
    }

    void flushToWorker() {
        if (worker != null) {
            worker.flush();
        }
    }

    void flushToClient() {
        client.flush();
    }

    void matchPace() {
        if (state == SessionState.ENDED) {
            return;
        }
        client.config().setAutoRead(worker == null ? heldBytes <= MAX_HELD_BYTES : worker.isWritable());
        if (worker != null) {
            worker.config().setAutoRead(client.isWritable() || !client.isActive());
        }
    }

    /** A request that finds the session idle is dropped here. Passed on, it could overtake the next statement. */
    void cancel() {
        if (state == SessionState.ACTIVE && lease != null) {
            lease.cancel(pid);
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
        if (worker != null && state != SessionState.ENDED) {
            moveTo(activity.state());
        }
        if (draining && (state == SessionState.IDLE || state == SessionState.WAITING)) {
            shutDown();
        }
    }

    private void moveTo(SessionState next) {
        if (next != state) {
            meters.moved(state, next);
            state = next;
        }
    }

    private void end(@Nullable SqlException error) {
        if (state == SessionState.ENDED) {
            return;
        }
        boolean running = state == SessionState.ACTIVE;
        moveTo(SessionState.ENDED);
        releaseWorker(running);
        (error == null ? Replies.hangUp(client) : Replies.fatal(client, error)).addListener(_ -> gone.complete(null));
    }

    private void releaseWorker(boolean running) {
        held.forEach(ByteBuf::release);
        held.clear();
        if (request != null) {
            request.cancel(false);
        }
        if (lease != null) {
            // An idle session sees its socket close. A running one is not reading, and has to be interrupted.
            if (running && worker != null && worker.isActive()) {
                lease.terminate(pid);
            }
            lease.close();
        }
        if (worker != null) {
            worker.flush().close();
        }
    }

    @Override
    public String toString() {
        return "session %d (user %s, tenant %s)".formatted(pid, admission.user(), admission.tenant());
    }
}
