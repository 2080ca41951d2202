package io.lakegate.worker.result;

import io.lakegate.protocol.WireBuffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The counts and returned rows of statements that ran together. They are taken in the order of the statements. */
public final class BatchResults implements AutoCloseable {
    /** The length and the value of the last cell, which has the statement's number. */
    private static final int NUMBER_BYTES = 2 * Integer.BYTES;

    private final @Nullable RowSource rows;
    private final WireBuffer row = new WireBuffer();
    private int statement;

    private BatchResults(@Nullable RowSource rows) {
        this.rows = rows;
    }

    public static BatchResults oneRowEach() {
        return new BatchResults(null);
    }

    public static BatchResults of(RowSource numbered) {
        return new BatchResults(numbered);
    }

    /**
     * Writes the next statement's rows, if it returns any, and gives its count.
     *
     * @param drain runs between whole messages, and may empty the buffer
     */
    public long writeNext(WireBuffer out, Runnable drain) {
        if (rows == null) {
            return 1;
        }
        statement++;
        long count = 0;
        while (row.size() > 0 || rows.write(row, 1, () -> {}) > 0) {
            ByteBuffer bytes = ByteBuffer.wrap(row.array());
            if (bytes.getInt(row.size() - Integer.BYTES) != statement) {
                break;
            }
            int cells = bytes.getShort(ClientLink.HEADER) - 1;
            if (cells > 0) {
                int first = ClientLink.HEADER + Short.BYTES;
                int message = out.beginMessage('D');
                out.putShort(cells).putBytes(row.array(), first, row.size() - first - NUMBER_BYTES);
                out.endMessage(message);
                drain.run();
            }
            row.resize(0);
            count++;
        }
        return count;
    }

    @Override
    public void close() {
        if (rows != null) {
            rows.close();
        }
    }
}
