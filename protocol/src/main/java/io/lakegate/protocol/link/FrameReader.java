package io.lakegate.protocol.link;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import org.jspecify.annotations.Nullable;

/** The worker's end of a link: reads frames from a blocking channel. The gateway has checked their lengths. */
public final class FrameReader {
    private static final int HEADER = 5;
    private static final int USUAL_CAPACITY = 32 * 1024;

    /** The body is a view of the reader's buffer, valid until the next frame is read. */
    public record Frame(char kind, ByteBuffer body) {}

    private final ReadableByteChannel channel;
    private ByteBuffer buffer = ByteBuffer.allocate(USUAL_CAPACITY).flip();

    public FrameReader(ReadableByteChannel channel) {
        this.channel = channel;
    }

    /** Waits for the next frame. Null means that the other end has closed. */
    public @Nullable Frame next() throws IOException {
        if (!fill(HEADER)) {
            return null;
        }
        char kind = (char) (buffer.get() & 0xff);
        int length = buffer.getInt() - 4;
        if (!fill(length)) {
            return null;
        }
        ByteBuffer body = buffer.slice(buffer.position(), length);
        buffer.position(buffer.position() + length);
        return new Frame(kind, body);
    }

    /** Waits for the next frame's kind, and leaves the frame to be read. Negative if the other end has closed. */
    public int peek() throws IOException {
        return fill(1) ? buffer.get(buffer.position()) & 0xff : -1;
    }

    /** The kind of the first frame that is of none of these kinds, or negative if it has not begun to arrive. */
    public int arrivedAfter(String kinds) {
        long at = buffer.position();
        while (at + HEADER <= buffer.limit() && kinds.indexOf(buffer.get((int) at)) >= 0) {
            at += 1L + buffer.getInt((int) at + 1);
        }
        return at < buffer.limit() ? buffer.get((int) at) & 0xff : -1;
    }

    /** The bytes that have arrived past the last frame. */
    public ByteBuffer unread() {
        return buffer.slice();
    }

    /** Whether the next frame has begun to arrive, and is of this kind. */
    public boolean nextIs(char kind) {
        return buffer.hasRemaining() && buffer.get(buffer.position()) == kind;
    }

    private boolean fill(int needed) throws IOException {
        if (buffer.remaining() >= needed) {
            return true;
        }
        int wanted = Math.max(Math.max(needed, USUAL_CAPACITY), buffer.remaining());
        boolean fits = wanted <= buffer.capacity() && buffer.capacity() <= 8L * wanted;
        buffer = fits ? buffer.compact() : ByteBuffer.allocate(wanted).put(buffer);
        int limit = buffer.capacity();
        while (buffer.position() < needed) {
            // The JDK reads through a direct buffer as large as the room offered, and keeps it for the thread.
            buffer.limit(Math.min(limit, buffer.position() + 8 * USUAL_CAPACITY));
            if (channel.read(buffer) < 0) {
                buffer.clear().flip();
                return false;
            }
        }
        buffer.flip();
        return true;
    }
}
