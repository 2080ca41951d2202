package io.lakegate.worker.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.copy.CopyOptions;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;

/** What COPY's options say about the output: how each column is framed, and what goes before and after the rows. */
final class CopyLayout {
    private static final byte[] SIGNATURE = "PGCOPY\n\377\r\n\0".getBytes(ISO_8859_1);

    private final CopyOptions options;
    private final List<String> names;
    private final byte[] nullText;
    private boolean owesHeader;

    CopyLayout(CopyOptions options, List<String> names) {
        for (String name : options.forceQuote()) {
            if (!names.contains(name)) {
                throw SqlState.UNDEFINED_COLUMN.error("column \"%s\" does not exist", name);
            }
            if (Collections.frequency(options.forceQuote(), name) > 1) {
                throw SqlState.DUPLICATE_COLUMN.error("column \"%s\" specified more than once", name);
            }
        }
        this.options = options;
        this.names = names;
        nullText = CopyEscapes.encode(options.nullText(), options.encoding());
    }

    boolean isBinary() {
        return options.format() == CopyOptions.DataFormat.BINARY;
    }

    Framing framing(int column, ValueWriter writer) {
        if (isBinary()) {
            return Framing.COUNTED;
        }
        // Of several columns with one name, PostgreSQL quotes the first.
        String name = names.get(column);
        boolean forced =
                options.forceQuoteAll() || (options.forceQuote().contains(name) && names.indexOf(name) == column);
        CopyEscapes escapes = new CopyEscapes(options, forced, names.size() == 1);
        boolean fixedSize = writer instanceof NumberWriter || writer instanceof FixedWriter;
        boolean neverEscaped = fixedSize && !escapes.touchesFixedSizeValues();
        return new Framing(false, nullText, terminator(column), neverEscaped ? null : escapes);
    }

    void writeHeader(WireBuffer out) {
        if (isBinary()) {
            owesHeader = true;
        } else if (options.header() != CopyOptions.Header.ABSENT) {
            // Apart from the output, because a name may not exist in the encoding.
            WireBuffer line = new WireBuffer();
            CopyEscapes escapes = new CopyEscapes(options, false, names.size() == 1);
            for (int column = 0; column < names.size(); column++) {
                byte[] name = names.get(column).getBytes(UTF_8);
                int start = line.size();
                line.resize(escapes.apply(
                        line.putBytes(name).reserve((long) name.length + CopyEscapes.EXTRA_ROOM), start, line.size()));
                line.putByte(terminator(column));
            }
            int length = out.beginMessage('d');
            out.putBytes(line.array(), 0, line.size()).endMessage(length);
        }
    }

    /** The binary header goes into the first message, as readers that take one message for each row expect. */
    void wrote(WireBuffer out, int start) {
        if (owesHeader) {
            owesHeader = false;
            WireBuffer messages = new WireBuffer().putBytes(out.array(), start, out.size() - start);
            int length = ByteBuffer.wrap(messages.array()).getInt(1) + SIGNATURE.length + 2 * Integer.BYTES;
            int payload = 1 + Integer.BYTES;
            out.resize(start);
            out.putByte('d').putInt(length).putBytes(SIGNATURE).putInt(0).putInt(0);
            out.putBytes(messages.array(), payload, messages.size() - payload);
        }
    }

    void writeTrailer(WireBuffer out) {
        if (isBinary()) {
            int start = out.size();
            int length = out.beginMessage('d');
            out.putShort(-1).endMessage(length);
            wrote(out, start);
        }
    }

    private byte terminator(int column) {
        return column == names.size() - 1 ? (byte) '\n' : options.delimiter();
    }
}
