package io.lakegate.protocol.codec;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.StartupMessage;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/** Reads {@link StartupMessage}s. Replace it with a {@link FrameDecoder} on receiving the startup packet. */
public final class StartupDecoder extends ByteToMessageDecoder {
    private static final int MIN_LENGTH = 8;

    /** PostgreSQL's own limit. */
    private static final int MAX_LENGTH = 10_000;

    private boolean broken;

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (broken) {
            in.skipBytes(in.readableBytes());
            return;
        }
        try {
            if (in.readableBytes() >= 4 && in.readableBytes() >= checkedLength(in)) {
                out.add(message(in));
            }
        } catch (SqlException e) {
            broken = true;
            throw e;
        }
    }

    private static int checkedLength(ByteBuf in) {
        int length = in.getInt(in.readerIndex());
        if (length < MIN_LENGTH || length > MAX_LENGTH) {
            throw new SqlException(
                    SqlState.PROTOCOL_VIOLATION,
                    "invalid length of startup packet: %d is not from %d to %d"
                            .formatted(length, MIN_LENGTH, MAX_LENGTH));
        }
        return length;
    }

    private static StartupMessage message(ByteBuf in) {
        StartupMessage message =
                StartupMessage.decode(in.readSlice(in.readInt() - 4).nioBuffer());
        // Anyone on the path could have put these bytes here, and they would pass for the first ones inside TLS.
        if (message instanceof StartupMessage.TlsRequest && in.isReadable()) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "received unencrypted data after SSL request")
                    .withHint("A client must wait for the answer to its SSL request.");
        }
        return message;
    }
}
