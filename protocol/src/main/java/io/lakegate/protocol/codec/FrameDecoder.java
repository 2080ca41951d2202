package io.lakegate.protocol.codec;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/**
 * Cuts a stream into {@link Frame}s, which the next handler must release.
 *
 * <p>A bad length is refused as soon as the header is there, as a {@link SqlException} inside a DecoderException.
 * Nothing after it can be trusted to start a frame, so the rest of the stream is dropped.
 */
public final class FrameDecoder extends ByteToMessageDecoder {
    private final int maxLength;
    private boolean broken;

    /** The limit applies to the length field, which counts itself and the body. */
    public FrameDecoder(int maxLength) {
        this.maxLength = maxLength;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (broken) {
            in.skipBytes(in.readableBytes());
            return;
        }
        if (in.readableBytes() < Frame.HEADER) {
            return;
        }
        int length = in.getInt(in.readerIndex() + 1);
        if (length < 4 || length > maxLength) {
            broken = true;
            throw new SqlException(
                    SqlState.PROTOCOL_VIOLATION,
                    "invalid message length %d: it must be from 4 to %d".formatted(length, maxLength));
        }
        if (in.readableBytes() > length) {
            out.add(new Frame(in.readRetainedSlice(length + 1)));
        }
    }
}
