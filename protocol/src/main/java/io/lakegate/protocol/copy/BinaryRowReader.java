package io.lakegate.protocol.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** COPY's binary format: a header, then for each row a count of fields and each one's length and bytes, then -1. */
final class BinaryRowReader extends RowReader {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final byte[] SIGNATURE = "PGCOPY\n\377\r\n\0".getBytes(ISO_8859_1);
    private static final int WITH_OIDS = 1 << 16;

    private enum State {
        HEADER,
        ROWS,
        AFTER_TRAILER
    }

    private State state = State.HEADER;
    private long rows;

    BinaryRowReader(List<String> columns) {
        super(columns);
        line = 0;
    }

    @Override
    public boolean next() {
        return switch (state) {
            case HEADER -> header() && next();
            case ROWS -> row();
            case AFTER_TRAILER -> {
                if (position < limit) {
                    throw badFormat("received copy data after EOF marker");
                }
                yield false;
            }
        };
    }

    private boolean header() {
        int flagsAt = position + SIGNATURE.length;
        if (!arrived(flagsAt, "COPY file signature not recognized")) {
            return false;
        }
        if (!Arrays.equals(buffer, position, flagsAt, SIGNATURE, 0, SIGNATURE.length)) {
            throw badFormat("COPY file signature not recognized");
        }
        if (!arrived(flagsAt + 4L, "invalid COPY file header (missing flags)")) {
            return false;
        }
        int flags = intAt(flagsAt);
        if ((flags & WITH_OIDS) != 0) {
            throw badFormat("invalid COPY file header (WITH OIDS)");
        }
        if (flags >>> 16 != 0) {
            throw badFormat("unrecognized critical flags in COPY file header");
        }
        if (!arrived(flagsAt + 8L, "invalid COPY file header (missing length)")) {
            return false;
        }
        int extension = intAt(flagsAt + 4);
        if (extension < 0) {
            throw badFormat("invalid COPY file header (missing length)");
        }
        if (!arrived(flagsAt + 8L + extension, "invalid COPY file header (wrong length)")) {
            return false;
        }
        position = flagsAt + 8 + extension;
        state = State.ROWS;
        return true;
    }

    private boolean row() {
        line = rows + 1;
        if (limit - position < 2) {
            // PostgreSQL does not insist on the trailer.
            return false;
        }
        int count = buffer[position] << 8 | (buffer[position + 1] & 0xff);
        int at = position + 2;
        if (count == -1) {
            position = at;
            state = State.AFTER_TRAILER;
            return next();
        }
        if (count != columns.size()) {
            throw badFormat("row field count is %d, expected %d".formatted(count, columns.size()));
        }
        fieldCount = 0;
        while (fieldCount < count) {
            fieldInProgress = fieldCount;
            if (!arrived(at + 4L, "unexpected EOF in COPY data")) {
                return false;
            }
            int size = intAt(at);
            at += 4;
            if (size == NULL) {
                addField(buffer, NULL, NULL);
            } else if (size < 0) {
                throw badFormat("invalid field size");
            } else if (arrived((long) at + size, "unexpected EOF in COPY data")) {
                addField(buffer, at, at + size);
                at += size;
            } else {
                return false;
            }
        }
        position = at;
        fieldInProgress = -1;
        rows++;
        return true;
    }

    /** Whether the bytes before {@code end} are here. If they never will be, the data has this fault. */
    private boolean arrived(long end, String fault) {
        checkRowSize(end - position);
        if (end > limit && inputEnded) {
            throw badFormat(fault);
        }
        return end <= limit;
    }

    private int intAt(int index) {
        return (int) INT.get(buffer, index);
    }

    @Override
    public @Nullable String rowText() {
        return null;
    }
}
