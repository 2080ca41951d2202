package io.lakegate.worker.rows;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.Quoting;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Vector;

/** An unnamed struct, as PostgreSQL's anonymous record. */
final class RecordWriter implements ValueWriter {
    private final ValueWriter[] fields;
    private final int[] oids;
    private final boolean text;

    RecordWriter(DuckType.Struct struct, Format format, ValueStyle style) {
        fields = new ValueWriter[struct.fields().size()];
        oids = new int[fields.length];
        text = format == Format.TEXT;
        for (int i = 0; i < fields.length; i++) {
            DuckType stored = struct.fields().get(i).type();
            PgType shown = ColumnTypes.of(stored);
            fields[i] = ValueWriters.of(stored, shown, format, style);
            oids[i] = shown.oid();
        }
    }

    @Override
    public void write(Vector values, int row, WireBuffer out) {
        if (!text) {
            out.putInt(fields.length);
            for (int i = 0; i < fields.length; i++) {
                fields[i].writeCounted(values.field(i), row, out.putInt(oids[i]));
            }
            return;
        }
        out.putByte('(');
        for (int i = 0; i < fields.length; i++) {
            int start = i == 0 ? out.size() : out.putByte(',').size();
            if (!values.field(i).isNull(row)) {
                fields[i].write(values.field(i), row, out);
                Quoting.recordField(out, start);
            }
        }
        out.putByte(')');
    }
}
