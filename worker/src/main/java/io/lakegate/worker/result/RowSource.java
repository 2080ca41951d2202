package io.lakegate.worker.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.WireBuffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that have not been sent yet. */
public interface RowSource extends AutoCloseable {
    /**
     * Writes up to {@code limit} rows and returns how many. Fewer than the limit means that none are left.
     *
     * @param drain runs between whole messages, and may empty the buffer
     */
    long write(WireBuffer out, long limit, Runnable drain);

    default long send(ClientLink client, long limit) {
        return write(client.out(), limit, client::flushIfFull);
    }

    /** Takes one row in text format, for a session that needs the values itself. Null if none is left. */
    default @Nullable List<@Nullable String> nextTexts() {
        WireBuffer out = new WireBuffer();
        if (write(out, 1, () -> {}) == 0) {
            return null;
        }
        ByteBuffer row = ByteBuffer.wrap(out.array()).position(ClientLink.HEADER);
        List<@Nullable String> cells = new ArrayList<>();
        for (int left = row.getShort(); left > 0; left--) {
            int length = row.getInt();
            cells.add(length < 0 ? null : new String(row.array(), row.position(), length, UTF_8));
            row.position(row.position() + Math.max(length, 0));
        }
        return cells;
    }

    @Override
    default void close() {}
}
