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
 * <p>A bad header is refused as soon as it is there, as a {@link SqlException} inside a DecoderException. Nothing
 * after it can be trusted to start a frame, so the rest of the stream is dropped.
 */
public final class FrameDecoder extends ByteToMessageDecoder {
    /** Past this size Netty grows a buffer by equal steps, which would copy a long message quadratically. */
    private static final int DOUBLE_FROM = 4 << 20;

    /** Judges a frame before its body is read, and throws a {@link SqlException} to refuse it. */
    public interface HeaderCheck {
        void check(char kind, int length);
    }

    private final HeaderCheck header;
    private boolean broken;

    /** The limit applies to the length field, which counts itself and the body. */
    public FrameDecoder(int maxLength) {
        this((_, length) -> {
            if (length > maxLength) {
                throw new SqlException(
                        SqlState.PROTOCOL_VIOLATION,
                        "invalid message length %d: the limit is %d".formatted(length, maxLength));
            }
        });
    }

    public FrameDecoder(HeaderCheck header) {
        this.header = header;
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
        int length = checkedLength(in);
        int present = in.readableBytes();
        if (present > length) {
            out.add(new Frame(in.readRetainedSlice(length + 1)));
        } else if (present > DOUBLE_FROM && in.refCnt() == 1 && in.writableBytes() < present / 4) {
            in.ensureWritable(Math.min(present, length + 1 - present), true);
        }
    }

    private int checkedLength(ByteBuf in) {
        int length = in.getInt(in.readerIndex() + 1);
        try {
            header.check((char) in.getUnsignedByte(in.readerIndex()), length);
            if (length < 4) {
                throw new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid message length " + length);
            }
            return length;
        } catch (SqlException e) {
            broken = true;
            throw e;
        }
    }
}
