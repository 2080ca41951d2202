package io.lakegate.worker.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads rows in text format as a client would, for a session that needs the values itself. */
public final class TextRows {
    /** The kind and length of the envelope, and of the DataRow in it. */
    private static final int HEADERS = 10;

    private final RowSource source;
    private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    private final ClientLink link = new ClientLink(new Catcher());

    public TextRows(RowSource source) {
        this.source = source;
    }

    public Optional<List<@Nullable String>> next() {
        if (source.send(link, 1) == 0) {
            return Optional.empty();
        }
        link.flush();
        ByteBuffer row = ByteBuffer.wrap(sent.toByteArray()).position(HEADERS);
        sent.reset();
        List<@Nullable String> cells = new ArrayList<>();
        for (int left = row.getShort(); left > 0; left--) {
            int length = row.getInt();
            cells.add(length < 0 ? null : new String(row.array(), row.position(), length, UTF_8));
            row.position(row.position() + Math.max(length, 0));
        }
        return Optional.of(cells);
    }

    private final class Catcher implements ByteChannel {
        @Override
        public int read(ByteBuffer into) {
            return -1;
        }

        @Override
        public int write(ByteBuffer bytes) {
            byte[] copy = new byte[bytes.remaining()];
            bytes.get(copy);
            sent.writeBytes(copy);
            return copy.length;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
