package io.lakegate.gateway.relay;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.codec.Frame;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a session what happens on its client's connection. */
final class ClientSide extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ClientSide.class);

    private final Session session;

    ClientSide(Session session) {
        this.session = session;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        session.clientSent((Frame) message);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        session.flushToWorker();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        session.matchPace();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            session.clientLeft();
        } else if (event instanceof SslCloseCompletionEvent) {
            // TLS drops whatever is written from now on, so no failed write would show that the client has gone.
            var _ = context.close();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        session.clientLeft();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (failure.getCause() instanceof SqlException violation) {
            session.refuseInput(violation);
            return;
        }
        if (!(failure instanceof IOException || failure.getCause() instanceof IOException)) {
            LOG.error("The client connection of {} failed", session, failure);
        }
        var _ = context.close();
    }
}
