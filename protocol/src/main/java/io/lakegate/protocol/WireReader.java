package io.lakegate.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Reads the fields of one message's body. A field that runs past the end is a protocol violation. */
public final class WireReader {
    private final ByteBuffer body;

    public WireReader(ByteBuffer body) {
        this.body = body;
    }

    public int remaining() {
        return body.remaining();
    }

    public byte readByte() {
        return require(1).get();
    }

    public int readUnsignedShort() {
        return Short.toUnsignedInt(require(2).getShort());
    }

    public int readInt() {
        return require(4).getInt();
    }

    public long readLong() {
        return require(8).getLong();
    }

    public byte[] readBytes(int count) {
        ByteBuffer source = require(count);
        byte[] bytes = new byte[count];
        source.get(bytes);
        return bytes;
    }

    public String readCString() {
        int start = body.position();
        int end = start;
        while (end < body.limit() && body.get(end) != 0) {
            end++;
        }
        if (end == body.limit()) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid string in message");
        }
        body.position(end + 1);
        return start == end ? "" : text(body.slice(start, end - start));
    }

    public void expectEnd() {
        if (body.hasRemaining()) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid message format");
        }
    }

    /** Decodes UTF-8 strictly, with PostgreSQL's error for bytes that are not. */
    public static String text(ByteBuffer bytes) {
        try {
            return UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw new SqlException(
                    SqlState.CHARACTER_NOT_IN_REPERTOIRE,
                    "invalid byte sequence for encoding \"UTF8\": 0x%02x".formatted(bytes.get(bytes.position())),
                    e);
        }
    }

    private ByteBuffer require(int count) {
        if (count < 0 || count > body.remaining()) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "insufficient data left in message");
        }
        return body;
    }
}
