package io.lakegate.protocol.link;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.lakegate.protocol.WireBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * The first frame on each of our Unix sockets. All workers run under one account, and most kernels cannot keep a
 * process from a socket of its own account, so whoever connects must show the key that belongs to the socket.
 */
public final class LinkKey {
    private static final int SECRET_BYTES = 32;
    private static final int FRAME_BYTES = 5 + SECRET_BYTES;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] frame;

    private LinkKey(byte[] frame) {
        this.frame = frame;
    }

    public static LinkKey random() {
        byte[] secret = new byte[SECRET_BYTES];
        RANDOM.nextBytes(secret);
        return new LinkKey(ByteBuffer.allocate(FRAME_BYTES)
                .put((byte) 'K')
                .putInt(FRAME_BYTES - 1)
                .put(secret)
                .array());
    }

    /** Reads what {@link #reveal} gave. */
    public static LinkKey read(InputStream in) throws IOException {
        String text = new String(in.readNBytes(2 * FRAME_BYTES), US_ASCII);
        if (text.length() != 2 * FRAME_BYTES || !text.chars().allMatch(HexFormat::isHexDigit)) {
            throw new IOException("the socket's key is missing or damaged");
        }
        return new LinkKey(HexFormat.of().parseHex(text));
    }

    public String reveal() {
        return HexFormat.of().formatHex(frame);
    }

    public void write(WireBuffer out) {
        out.putBytes(frame);
    }

    public void showTo(WritableByteChannel channel) throws IOException {
        channel.write(ByteBuffer.wrap(frame));
    }

    /** Reads the first frame and not a byte more, and says whether it is this key. */
    public boolean isShownBy(ReadableByteChannel channel) throws IOException {
        ByteBuffer shown = ByteBuffer.allocate(FRAME_BYTES);
        while (shown.hasRemaining()) {
            if (channel.read(shown) < 0) {
                return false;
            }
        }
        return MessageDigest.isEqual(frame, shown.array());
    }
}
