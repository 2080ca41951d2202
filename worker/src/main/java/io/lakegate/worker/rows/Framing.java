package io.lakegate.worker.rows;

import io.lakegate.protocol.value.output.BinaryForms;
import io.lakegate.worker.engine.Vector;
import org.jspecify.annotations.Nullable;

/** What surrounds the values of one column: a length before each, or in text COPY, escapes and a terminator. */
@SuppressWarnings("ArrayRecordComponent")
record Framing(
        boolean counted,
        byte[] nullText,
        byte terminator,
        @Nullable CopyEscapes escapes) {
    static final int LENGTH_SIZE = 4;
    static final Framing COUNTED = new Framing(true, new byte[0], (byte) 0, null);

    /** The room that a cell needs besides its value's. */
    int overhead() {
        return LENGTH_SIZE + nullText.length;
    }

    /** The room that a value needs, once escaped. */
    long room(int length) {
        return escapes == null ? length : 2L * length + CopyEscapes.EXTRA_ROOM;
    }

    /** Completes the cells of values that have been written, and moves each start on to the next column's value. */
    void finish(Vector values, Batch batch, byte[] out) {
        if (!counted) {
            terminate(values, batch, out);
            return;
        }
        int count = batch.count();
        int[] starts = batch.starts();
        int[] ends = batch.ends();
        boolean hasNulls = values.mayHaveNulls(batch.from(), count);
        for (int i = 0; i < count; i++) {
            int start = starts[i];
            int length = hasNulls && values.isNull(batch.from() + i) ? -1 : ends[i] - start;
            BinaryForms.int4(out, start - LENGTH_SIZE, length);
            starts[i] = start + Math.max(length, 0) + LENGTH_SIZE;
        }
    }

    private void terminate(Vector values, Batch batch, byte[] out) {
        int count = batch.count();
        int[] starts = batch.starts();
        int[] ends = batch.ends();
        boolean hasNulls = values.mayHaveNulls(batch.from(), count);
        for (int i = 0; i < count; i++) {
            int end = ends[i];
            if (hasNulls && values.isNull(batch.from() + i)) {
                System.arraycopy(nullText, 0, out, starts[i], nullText.length);
                end = starts[i] + nullText.length;
            } else if (escapes != null) {
                end = escapes.apply(out, starts[i], end);
            }
            out[end] = terminator;
            starts[i] = end + 1;
        }
    }
}
