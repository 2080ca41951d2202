package io.lakegate.protocol.codec;

import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.link.SessionEvent;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.CorruptedFrameException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Opens the envelopes on a session's socket. The next handler gets a {@link SessionEvent} for each event, and the
 * output as ByteBufs, which it must release.
 *
 * <p>Every row passes through here, so nothing is gathered by copying: the output is slices of the buffers that were
 * read. They are held until their envelope is whole, so that a worker's death never leaves a client half a message.
 */
public final class EnvelopeDecoder extends ChannelInboundHandlerAdapter {
    private final ByteBuf header =
            Unpooled.wrappedBuffer(new byte[Frame.HEADER]).clear();
    private final Queue<ByteBuf> parts = new ArrayDeque<>();
    private int missing;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf in = (ByteBuf) message;
        try {
            while (in.isReadable()) {
                if (header.isWritable()) {
                    readHeader(in);
                } else {
                    readPayload(in);
                }
                if (!header.isWritable() && missing == 0) {
                    deliver(context);
                }
            }
        } finally {
            in.release();
        }
    }

    private void readHeader(ByteBuf in) {
        header.writeBytes(in, Math.min(header.writableBytes(), in.readableBytes()));
        if (!header.isWritable()) {
            int length = header.getInt(1);
            if (length < 4) {
                throw new CorruptedFrameException("a worker sent an envelope of length " + length);
            }
            missing = length - 4;
        }
    }

    private void readPayload(ByteBuf in) {
        int count = Math.min(missing, in.readableBytes());
        parts.add(in.readRetainedSlice(count));
        missing -= count;
    }

    private void deliver(ChannelHandlerContext context) {
        char kind = (char) header.getUnsignedByte(0);
        int size = header.getInt(1) - 4;
        header.clear();
        if (kind == SessionEvent.OUTPUT) {
            while (!parts.isEmpty()) {
                context.fireChannelRead(parts.remove());
            }
        } else {
            ByteBuffer payload = ByteBuffer.allocate(size);
            parts.forEach(part -> payload.put(ByteBufUtil.getBytes(part)));
            releaseParts();
            context.fireChannelRead(SessionEvent.read(kind, new WireReader(payload.flip())));
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        releaseParts();
    }

    private void releaseParts() {
        while (!parts.isEmpty()) {
            parts.remove().release();
        }
    }
}
