package io.lakegate.worker.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.JsonbText;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Vector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A VARIANT as jsonb text.
 *
 * <p>The C API shows a VARIANT as the struct that stores it: a list of keys, a list of children (key index, value
 * index), a list of values (type, byte offset) whose first is the root, and a blob with the values' bytes. That layout
 * is DuckDB's own affair, so a test sends every kind of value through it.
 */
final class VariantWriter implements ValueWriter {
    private static final int KEYS = 0;
    private static final int CHILDREN = 1;
    private static final int VALUES = 2;
    private static final int DATA = 3;
    private static final int TRUE_TAG = 1;
    private static final int DEEPEST = 1000;

    /** By DuckDB's VariantLogicalType, in which true and false are types. */
    private static final List<DuckType.Id> TYPES = List.of(
            DuckType.Id.SQLNULL,
            DuckType.Id.BOOLEAN,
            DuckType.Id.BOOLEAN,
            DuckType.Id.TINYINT,
            DuckType.Id.SMALLINT,
            DuckType.Id.INTEGER,
            DuckType.Id.BIGINT,
            DuckType.Id.HUGEINT,
            DuckType.Id.UTINYINT,
            DuckType.Id.USMALLINT,
            DuckType.Id.UINTEGER,
            DuckType.Id.UBIGINT,
            DuckType.Id.UHUGEINT,
            DuckType.Id.FLOAT,
            DuckType.Id.DOUBLE,
            DuckType.Id.DECIMAL,
            DuckType.Id.VARCHAR,
            DuckType.Id.BLOB,
            DuckType.Id.UUID,
            DuckType.Id.DATE,
            DuckType.Id.TIME,
            DuckType.Id.TIME_NS,
            DuckType.Id.TIMESTAMP_S,
            DuckType.Id.TIMESTAMP_MS,
            DuckType.Id.TIMESTAMP,
            DuckType.Id.TIMESTAMP_NS,
            DuckType.Id.TIME_TZ,
            DuckType.Id.TIMESTAMP_TZ,
            DuckType.Id.INTERVAL,
            DuckType.Id.STRUCT,
            DuckType.Id.LIST,
            DuckType.Id.BIGNUM,
            DuckType.Id.BIT,
            DuckType.Id.GEOMETRY);

    private final ValueStyle style;
    private final Map<DuckType, ValueWriter> scalars = new HashMap<>();
    private final WireBuffer text = new WireBuffer();

    VariantWriter(ValueStyle style) {
        this.style = style;
    }

    @Override
    public void write(Vector values, int row, WireBuffer out) {
        write(values, row, 0, 0, out);
    }

    private void write(Vector variant, int row, int value, int depth, WireBuffer out) {
        Vector values = variant.field(VALUES).listElements();
        int index = variant.field(VALUES).listOffset(row) + value;
        int tag = values.field(0).getByte(index) & 0xFF;
        Cursor data = new Cursor(variant.field(DATA), row, values.field(1).getInt(index));
        DuckType.Id id = TYPES.get(tag);
        switch (id) {
            case SQLNULL -> out.putBytes(JsonWriters.NULL);
            case BOOLEAN -> out.putBytes(tag == TRUE_TAG ? JsonWriters.TRUE : JsonWriters.FALSE);
            case STRUCT, LIST -> writeNested(variant, row, id, data, depth + 1, out);
            case VARCHAR, BLOB, BIT, BIGNUM, GEOMETRY -> writeString(id, data.bytes(), out);
            case DECIMAL -> writeScalar(new DuckType.Decimal(data.varint(), data.varint()), data, out);
            default -> writeScalar(DuckType.of(id), data, out);
        }
    }

    private void writeNested(Vector variant, int row, DuckType.Id id, Cursor data, int depth, WireBuffer out) {
        if (depth > DEEPEST) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error("a VARIANT is nested deeper than the limit of " + DEEPEST);
        }
        int count = data.varint();
        int first = count == 0 ? 0 : variant.field(CHILDREN).listOffset(row) + data.varint();
        Vector children = variant.field(CHILDREN).listElements();
        if (id == DuckType.Id.LIST) {
            out.putByte('[');
            for (int child = first; child < first + count; child++) {
                JsonbText.separator(out, child == first);
                write(variant, row, children.field(1).getInt(child), depth, out);
            }
            out.putByte(']');
            return;
        }
        Vector keys = variant.field(KEYS);
        Map<byte[], Integer> sorted = new TreeMap<>(JsonbText.KEY_ORDER);
        for (int child = first; child < first + count; child++) {
            String key = keys.listElements()
                    .getString(keys.listOffset(row) + children.field(0).getInt(child));
            sorted.put(key.getBytes(UTF_8), children.field(1).getInt(child));
        }
        JsonWriters.object(sorted, value -> write(variant, row, value, depth, out), out);
    }

    private void writeScalar(DuckType type, Cursor data, WireBuffer out) {
        scalars.computeIfAbsent(type, _ -> JsonWriters.of(type, style)).write(data.rest(), 0, out);
    }

    private void writeString(DuckType.Id id, byte[] bytes, WireBuffer out) {
        text.resize(0);
        StringForms.of(id, Format.TEXT, style).write(id == DuckType.Id.BIGNUM ? out : text, bytes, bytes.length);
        if (id != DuckType.Id.BIGNUM) {
            JsonbText.string(out, text.array(), text.size());
        }
    }

    /** Reads on from a place in one row's blob. */
    private static final class Cursor {
        private final Vector blobs;
        private final int row;
        private int offset;

        Cursor(Vector blobs, int row, int offset) {
            this.blobs = blobs;
            this.row = row;
            this.offset = offset;
        }

        Vector rest() {
            return blobs.insideString(row, offset);
        }

        /** Seven bits to a byte, lowest first. */
        int varint() {
            Vector bytes = rest();
            int value = 0;
            int count = 0;
            do {
                value |= (bytes.getByte(count) & 0x7F) << (7 * count);
            } while (bytes.getByte(count++) < 0);
            offset += count;
            return value;
        }

        /** A length, and that many bytes. */
        byte[] bytes() {
            byte[] bytes = new byte[varint()];
            Vector source = rest();
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = source.getByte(i);
            }
            return bytes;
        }
    }
}
