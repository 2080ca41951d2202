package io.lakegate.worker.rows;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.engine.Vector;

/** A value that DuckDB stores as a string of bytes, and whose form is a function of those bytes. */
final class StringWriter implements ValueWriter {
    static final ValueWriter VERBATIM = new Verbatim();

    private final Form form;
    private final WireBuffer stored = new WireBuffer();

    interface Form {
        void write(WireBuffer out, byte[] bytes, int length);
    }

    StringWriter(Form form) {
        this.form = form;
    }

    @Override
    public void write(Vector values, int row, WireBuffer out) {
        stored.resize(0);
        VERBATIM.write(values, row, stored);
        form.write(out, stored.array(), stored.size());
    }

    /** For strings that go out as they are. */
    record Verbatim() implements ValueWriter {
        @Override
        public void write(Vector values, int row, WireBuffer out) {
            byte[] bytes = out.reserve((long) values.stringLength(row) + Vector.COPY_OVERRUN);
            out.resize(values.copyString(row, bytes, out.size()));
        }
    }
}
