package io.lakegate.worker.rows;

import io.lakegate.protocol.value.output.BinaryForms;
import org.jspecify.annotations.Nullable;

/**
 * What surrounds the values of one column: a length before each, or in text COPY, escapes and a terminator.
 *
 * <p>One final class does both, so that the encoding loops can inline it.
 */
final class Framing {
    static final Framing COUNTED = new Framing(4, new byte[0], (byte) 0, null);

    private final int prefix;
    private final byte[] nullText;
    private final byte terminator;
    private final @Nullable CopyEscapes escapes;

    private Framing(int prefix, byte[] nullText, byte terminator, @Nullable CopyEscapes escapes) {
        this.prefix = prefix;
        this.nullText = nullText;
        this.terminator = terminator;
        this.escapes = escapes;
    }

    /** Without escapes if the column's values never need any. */
    static Framing delimited(byte[] nullText, byte terminator, @Nullable CopyEscapes escapes) {
        return new Framing(0, nullText, terminator, escapes);
    }

    /** The room that a cell needs besides its value's. */
    int overhead() {
        return 4 + nullText.length;
    }

    /** The room that a value needs, once escaped. */
    long room(int length) {
        return escapes == null ? length : 2L * length;
    }

    /** Where the value goes in a cell that begins at {@code cell}. */
    int start(int cell) {
        return cell + prefix;
    }

    /** Completes a cell whose value ends at {@code end}, and returns the position after the cell. */
    int finish(byte[] out, int cell, int end) {
        if (prefix != 0) {
            BinaryForms.int4(out, cell, end - cell - 4);
            return end;
        }
        int last = escapes == null ? end : escapes.apply(out, cell, end);
        out[last] = terminator;
        return last + 1;
    }

    int putNull(byte[] out, int cell) {
        if (prefix != 0) {
            return BinaryForms.int4(out, cell, -1);
        }
        System.arraycopy(nullText, 0, out, cell, nullText.length);
        out[cell + nullText.length] = terminator;
        return cell + nullText.length + 1;
    }
}
