package io.lakegate.protocol.codec;

import io.lakegate.protocol.WireReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.DefaultByteBufHolder;

/** One whole message. Its {@link #content} is the kind, a length that counts itself, and the body. */
public final class Frame extends DefaultByteBufHolder {
    public static final int HEADER = 5;

    Frame(ByteBuf whole) {
        super(whole);
    }

    public char kind() {
        return (char) content().getUnsignedByte(content().readerIndex());
    }

    /** Reads the body, which is valid until the frame is released. */
    public WireReader body() {
        ByteBuf whole = content();
        return new WireReader(whole.nioBuffer(whole.readerIndex() + HEADER, whole.readableBytes() - HEADER));
    }
}
