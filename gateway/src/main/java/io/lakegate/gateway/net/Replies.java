package io.lakegate.gateway.net;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.Severity;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Sends the messages that the gateway writes itself. Call these on the channel's event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the channel's handlers.
public final class Replies {
    private static final int LINGER_SECONDS = 5;

    private Replies() {}

    public static void send(Channel channel, Consumer<WireBuffer> messages) {
        channel.writeAndFlush(encode(messages), channel.voidPromise());
    }

    /**
     * Sends a FATAL error after whatever is waiting, and ends the connection. The future completes once it is sent.
     *
     * <p>Closing a socket that has unread input resets it, and a client that is still sending would see only the reset.
     * So input is dropped until the client closes, or has had time to.
     */
    public static ChannelFuture fatal(Channel client, SqlException error) {
        return last(client, encode(out -> BackendMessages.report(out, Severity.FATAL, error)));
    }

    /** Ends the connection as {@link #fatal} does, with nothing more to say. */
    public static ChannelFuture hangUp(Channel client) {
        return last(client, Unpooled.EMPTY_BUFFER);
    }

    private static ByteBuf encode(Consumer<WireBuffer> messages) {
        WireBuffer out = new WireBuffer();
        messages.accept(out);
        return Unpooled.wrappedBuffer(out.array(), 0, out.size());
    }

    private static ChannelFuture last(Channel client, ByteBuf bytes) {
        client.pipeline().addFirst(new DropInput());
        client.config().setAutoRead(true);
        return client.writeAndFlush(bytes).addListener(sent -> {
            if (sent.isSuccess() && client instanceof DuplexChannel socket && !socket.isInputShutdown()) {
                linger(socket);
            } else {
                client.close();
            }
        });
    }

    private static void linger(DuplexChannel client) {
        SslHandler tls = client.pipeline().get(SslHandler.class);
        (tls == null ? client.newSucceededFuture() : tls.closeOutbound()).addListener(_ -> client.shutdownOutput());
        Future<?> timer = client.eventLoop().schedule(() -> client.close(), LINGER_SECONDS, TimeUnit.SECONDS);
        client.closeFuture().addListener(_ -> timer.cancel(false));
    }

    private static final class DropInput extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ReferenceCountUtil.release(message);
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof ChannelInputShutdownEvent
                    && context.channel() instanceof DuplexChannel socket
                    && socket.isOutputShutdown()) {
                context.close();
            }
        }
    }
}
