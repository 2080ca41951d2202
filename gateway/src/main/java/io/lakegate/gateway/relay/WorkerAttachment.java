package io.lakegate.gateway.relay;

import io.lakegate.gateway.net.Replies;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.pool.WorkerLease;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.codec.EnvelopeDecoder;
import io.lakegate.protocol.link.SessionEvent;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session's time on one worker: the wait for a place, then the socket. Once closed, it tells the session no more. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the channel's handlers.
final class WorkerAttachment {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerAttachment.class);

    /** A result is read in large pieces. A small answer gets a small buffer, since its slices keep all of it alive. */
    private static final RecvByteBufAllocator READS = new AdaptiveRecvByteBufAllocator(1024, 4096, 256 * 1024);

    private static final WriteBufferWaterMark BACKLOG = new WriteBufferWaterMark(128 * 1024, 256 * 1024);

    /** The pool may hand out a worker in the moment between its death and the news of it. */
    private static final int MAX_ATTEMPTS = 20;

    private static final int RETRY_MILLIS = 100;

    private final Session session;
    private final TenantSessions tenantSessions;
    private @Nullable CompletableFuture<WorkerLease> request;
    private @Nullable WorkerLease lease;
    private @Nullable Channel socket;
    private int attempts;
    private boolean closed;

    WorkerAttachment(Session session, TenantSessions tenantSessions) {
        this.session = session;
        this.tenantSessions = tenantSessions;
    }

    void begin() {
        if (closed) {
            return;
        }
        Tenant tenant = tenantSessions.tenants().named(tenantSessions.name()).orElse(null);
        if (tenant == null) {
            session.loop().execute(() -> session.end(Admission.withdrawn()));
            return;
        }
        request = tenant.acquire(
                session.admission().role(), notice -> session.loop().execute(() -> pass(notice)));
        request.whenCompleteAsync(
                (granted, failure) -> {
                    if (failure == null) {
                        connect(granted);
                    } else if (!tenantSessions
                            .tenants()
                            .named(tenantSessions.name())
                            .equals(Optional.of(tenant))) {
                        // A reload has put another in its place.
                        begin();
                    } else if (!closed) {
                        refused(failure instanceof CompletionException ? failure.getCause() : failure);
                    }
                },
                session.loop());
    }

    private void pass(SqlException notice) {
        if (!closed && socket == null) {
            session.notice(notice);
        }
    }

    private void refused(@Nullable Throwable failure) {
        if (failure instanceof SqlException reason) {
            session.refuseStatement(reason);
        } else {
            LOG.error("No worker was found for {}", session, failure);
            session.refuseStatement(
                    new SqlException(SqlState.INTERNAL_ERROR, "could not get a worker; the gateway's log says why"));
        }
    }

    private void connect(WorkerLease granted) {
        if (closed) {
            granted.close();
            return;
        }
        lease = granted;
        // A reload misses a worker that is starting.
        granted.shareAccounts(tenantSessions.config(), tenantSessions.name());
        ChannelFuture connecting = dial(granted);
        connecting.addListener(_ -> {
            if (closed) {
                connecting.channel().close();
            } else if (connecting.isSuccess()) {
                socket = connecting.channel();
                granted.whenWanted(() -> session.loop().execute(session::advance));
                Replies.send(connecting.channel(), granted.key()::write);
                granted.answerFor(session.pid(), new Questions(tenantSessions.sessions(), session)::answer);
                session.arrived(connecting.channel());
            } else {
                granted.close();
                retry(connecting.cause());
            }
        });
    }

    private void retry(Throwable cause) {
        if (++attempts < MAX_ATTEMPTS) {
            session.loop().schedule(this::begin, RETRY_MILLIS, TimeUnit.MILLISECONDS);
            return;
        }
        LOG.warn("Cannot reach the worker of {}: {}", session, cause.toString());
        session.refuseStatement(new SqlException(SqlState.CANNOT_CONNECT_NOW, "could not reach the tenant's worker")
                .withHint("It may have just stopped. Try again."));
    }

    /** The socket shares the client's event loop, so bytes cross without a lock or a change of thread. */
    private ChannelFuture dial(WorkerLease granted) {
        Transport transport = tenantSessions.transport();
        return new Bootstrap()
                .group(session.loop())
                .channel(transport.unixClient())
                .disableResolver()
                .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .option(ChannelOption.RECVBUF_ALLOCATOR, READS)
                .option(ChannelOption.WRITE_BUFFER_WATER_MARK, BACKLOG)
                // When a write fails because the worker has closed, its last words are still to be read.
                .option(ChannelOption.AUTO_CLOSE, false)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new EnvelopeDecoder(), new WorkerSide());
                    }
                })
                .connect(transport.unixAddress(granted.socket()));
    }

    /** Null while it waits for a place. */
    @Nullable
    Channel socket() {
        return socket;
    }

    /** Says whether the session could leave now, and returns whether it then should. */
    boolean offer(boolean canLeave) {
        return lease != null && lease.offer(canLeave);
    }

    @Nullable
    Long workerPid() {
        return lease == null ? null : lease.workerPid();
    }

    void cancel() {
        if (lease != null) {
            lease.cancel(session.pid());
        }
    }

    /** An idle session sees its socket close. A running one is not reading, and has to be interrupted. */
    void close(boolean running) {
        closed = true;
        if (request != null) {
            request.cancel(false);
        }
        if (lease != null) {
            if (running && socket != null && socket.isActive()) {
                lease.terminate(session.pid());
            }
            lease.close();
        }
        if (socket != null) {
            socket.flush().close();
        }
    }

    private final class WorkerSide extends ChannelInboundHandlerAdapter {
        /** A Unix socket fails, rather than ends, if its other side went without reading everything. */
        private boolean leftUnread;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (closed) {
                ReferenceCountUtil.release(message);
            } else if (message instanceof ByteBuf output) {
                session.workerSent(output);
            } else {
                session.workerReported((SessionEvent) message);
            }
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            session.flushToClient();
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            session.matchPace();
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            if (!closed) {
                session.workerLeft(leftUnread);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            if (failure instanceof IOException) {
                leftUnread = true;
            } else {
                LOG.error("The worker connection of {} failed", session, failure);
                context.close();
            }
        }
    }
}
