package io.lakegate.gateway.console;

import io.lakegate.gateway.net.Replies;
import io.lakegate.gateway.operate.Caller;
import io.lakegate.gateway.operate.Operations;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.codec.Frame;
import io.lakegate.protocol.codec.FrameDecoder;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.flow.FlowControlHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An administrator's connection to the console. It needs no worker, and takes no client's place. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the channel's handlers.
public final class Console extends SimpleChannelInboundHandler<Frame> {
    public static final String DATABASE = "lakegate_admin";

    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final int MAX_MESSAGE_BYTES = 8 * 1024;

    private final Conversation conversation;

    private Console(Conversation conversation) {
        this.conversation = conversation;
    }

    /** Call it on the client's event loop, with a pipeline that ends in a {@link FrameDecoder} and {@code login}. */
    public static void open(Channel client, Operations operations, Caller caller, ChannelHandler login) {
        Replies.send(client, Conversation::greet);
        client.pipeline().replace(login, null, new FlowControlHandler());
        client.pipeline().addLast(new Console(new Conversation(operations, caller)));
        client.pipeline().replace(FrameDecoder.class, null, new FrameDecoder(MAX_MESSAGE_BYTES));
    }

    /** The next message is read only when this one's answer has left. */
    @Override
    protected void channelRead0(ChannelHandlerContext context, Frame frame) {
        char kind = frame.kind();
        if (kind == 'X') {
            context.close();
            return;
        }
        ByteBuffer body = ByteBuffer.wrap(ByteBufUtil.getBytes(frame.content()))
                .position(Frame.HEADER)
                .slice();
        context.channel().config().setAutoRead(false);
        Thread.startVirtualThread(() -> {
            WireBuffer out = new WireBuffer();
            try {
                conversation.answer(kind, body, out);
                context.writeAndFlush(Unpooled.wrappedBuffer(out.view()))
                        .addListener(_ -> context.channel().config().setAutoRead(true));
            } catch (RuntimeException e) {
                context.pipeline().fireExceptionCaught(e);
            }
        });
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (failure.getCause() instanceof SqlException violation) {
            Replies.fatal(context.channel(), violation);
            return;
        }
        if (!(failure instanceof IOException || failure.getCause() instanceof IOException)) {
            LOG.error("A console session failed", failure);
        }
        context.close();
    }
}
