package io.lakegate.worker.rows;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.engine.Vector;

/** Appends one value that is not NULL. A writer may keep scratch space, so it belongs to one encoder. */
interface ValueWriter {
    void write(Vector values, int row, WireBuffer out);

    /** The binary form of an array's element or a record's field: a length, then the value. */
    default void writeCounted(Vector values, int row, WireBuffer out) {
        int start = out.putInt(-1).size();
        if (!values.isNull(row)) {
            write(values, row, out);
            out.setInt(start - 4, out.size() - start);
        }
    }
}
