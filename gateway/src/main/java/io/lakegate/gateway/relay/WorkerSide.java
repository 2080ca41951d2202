package io.lakegate.gateway.relay;

import io.lakegate.gateway.net.Transport;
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
import java.io.IOException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects a session to its worker, and tells it what happens on that socket. */
final class WorkerSide extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerSide.class);

    /** A result is read in large pieces. A small answer gets a small buffer, since its slices keep all of it alive. */
    private static final RecvByteBufAllocator READS = new AdaptiveRecvByteBufAllocator(1024, 4096, 256 * 1024);

    private static final WriteBufferWaterMark BACKLOG = new WriteBufferWaterMark(128 * 1024, 256 * 1024);

    private final Session session;

    private WorkerSide(Session session) {
        this.session = session;
    }

    /** The socket shares the client's event loop, so bytes cross without a lock or a change of thread. */
    static ChannelFuture connect(Session session, Transport transport, Path socket) {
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
                        channel.pipeline().addLast(new EnvelopeDecoder(), new WorkerSide(session));
                    }
                })
                .connect(transport.unixAddress(socket));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof ByteBuf output) {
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
        session.workerLeft();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (!(failure instanceof IOException)) {
            LOG.error("The worker connection of {} failed", session, failure);
            var _ = context.close();
        }
    }
}
