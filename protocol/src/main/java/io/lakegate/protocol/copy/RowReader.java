package io.lakegate.protocol.copy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Divides the data of a COPY FROM, which arrives in pieces that end anywhere, into rows and fields.
 *
 * <p>After each {@link #feed}, call {@link #next} until it answers false. A field is a range of an array that is
 * reused, so it is valid only until the next call.
 */
public abstract sealed class RowReader permits TextRowReader, BinaryRowReader {
    public static final int MAX_ROW_BYTES = 64 << 20;

    static final int NULL = -1;

    final List<String> columns;
    final byte[][] fieldBytes;
    final int[] fieldStart;
    final int[] fieldEnd;
    int fieldCount;
    int fieldInProgress = -1;

    byte[] buffer = new byte[1 << 16];
    /** Where the first row that is not yet whole begins. */
    int position;

    int limit;
    boolean inputEnded;
    long line = 1;

    RowReader(List<String> columns) {
        this.columns = columns;
        fieldBytes = new byte[columns.size()][];
        fieldStart = new int[columns.size()];
        fieldEnd = new int[columns.size()];
    }

    /** The names in FORCE_NULL and FORCE_NOT_NULL must be spelled as in {@code columns}. */
    public static RowReader of(CopyOptions options, List<String> columns) {
        return options.format() == CopyOptions.DataFormat.BINARY
                ? new BinaryRowReader(columns)
                : new TextRowReader(options, columns);
    }

    /** Takes all that remains of {@code data}. */
    public final void feed(ByteBuffer data) {
        int count = data.remaining();
        if (count > buffer.length - limit) {
            int kept = limit - position;
            if (kept + count > buffer.length / 2) {
                buffer = Arrays.copyOfRange(buffer, position, position + 2 * (kept + count));
            } else {
                System.arraycopy(buffer, position, buffer, 0, kept);
            }
            position = 0;
            limit = kept;
        }
        data.get(buffer, limit, count);
        limit += count;
    }

    /** Says that no more will be fed, so that {@link #next} may take a last row without its line break. */
    public final void endInput() {
        inputEnded = true;
    }

    /** Moves to the next row, if the whole of it has arrived. */
    public abstract boolean next();

    /** The start of the current row as the client sent it, for an error's context. Null if it has no valid text. */
    public abstract @Nullable String rowText();

    /** The number of the line, or of the binary row, that is being read. Zero in a binary file's header. */
    public final long line() {
        return line;
    }

    /** The field in which {@link #next} failed, or -1 if the fault is the whole row's. */
    public final int failedField() {
        return fieldInProgress;
    }

    /** A row of text may have fewer fields than there are columns, but never more. */
    public final int fieldCount() {
        return fieldCount;
    }

    public final boolean isNull(int field) {
        return fieldStart[field] == NULL;
    }

    public final byte[] bytes(int field) {
        return fieldBytes[field];
    }

    public final int start(int field) {
        return fieldStart[field];
    }

    public final int end(int field) {
        return fieldEnd[field];
    }

    /** Fields past the last column are only counted. */
    final void addField(byte[] bytes, int start, int end) {
        int field = fieldCount++;
        if (field < fieldStart.length) {
            if (fieldBytes[field] != bytes) {
                fieldBytes[field] = bytes;
            }
            fieldStart[field] = start;
            fieldEnd[field] = end;
        }
    }

    static void checkRowSize(long size) {
        if (size > MAX_ROW_BYTES) {
            throw new SqlException(
                            SqlState.PROGRAM_LIMIT_EXCEEDED,
                            "COPY row is longer than the limit of %d bytes".formatted(MAX_ROW_BYTES))
                    .withHint("Check the format, and look for a quote that is never closed.");
        }
    }

    static SqlException badFormat(String message) {
        return new SqlException(SqlState.BAD_COPY_FILE_FORMAT, message);
    }
}
