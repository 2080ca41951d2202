package io.lakegate.worker.load;

import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.ArrayLiteral;
import io.lakegate.protocol.value.input.BinaryInput;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.WritableVector;
import java.nio.ByteBuffer;
import java.util.List;

/** Writes lists, and DuckDB's arrays of a fixed length, from PostgreSQL's arrays. */
record ListWriter(CellWriter element, int requiredLength) implements CellWriter {
    static final int ANY_LENGTH = -1;

    @Override
    public DuckType vectorType() {
        return new DuckType.ListOf(element.vectorType());
    }

    @Override
    public PgType clientType() {
        return element.clientType().arrayOf();
    }

    @Override
    public void writeText(WritableVector vector, int row, byte[] bytes, int from, int to) {
        Datum.Array array = element instanceof ListWriter
                ? ArrayLiteral.parseRagged(bytes, from, to)
                : ArrayLiteral.parse(bytes, from, to, Datum.Bytes::of);
        write(vector, row, array, Format.TEXT);
    }

    @Override
    public void writeBinary(WritableVector vector, int row, byte[] bytes, int from, int to) {
        WireReader in = new WireReader(ByteBuffer.wrap(bytes, from, to - from));
        write(vector, row, BinaryInput.array(clientType().element(), in, Datum.Bytes::of), Format.BINARY);
        CellWriter.requireEnd(in);
    }

    private void write(WritableVector vector, int row, Datum.Array array, Format format) {
        WritableVector child = vector.child(0);
        int next = start(vector, row, array.elements().size());
        for (Datum item : array.elements()) {
            switch (item) {
                case Datum.Null _ -> child.setNull(next);
                case Datum.Array inner
                when element instanceof ListWriter list -> list.write(child, next, inner, format);
                case Datum.Bytes value
                when !(element instanceof ListWriter) -> {
                    byte[] bytes = value.array();
                    if (format == Format.TEXT) {
                        element.writeText(child, next, bytes, 0, bytes.length);
                    } else {
                        element.writeBinary(child, next, bytes, 0, bytes.length);
                    }
                }
                default ->
                    throw CellWriter.mismatch("array has %s dimensions than its column"
                                    .formatted(item instanceof Datum.Array ? "more" : "fewer"))
                            .withHint("A column has as many dimensions as its type has pairs of brackets.");
            }
            next++;
        }
    }

    @Override
    public void writeJson(WritableVector vector, int row, JsonValue value) {
        if (!(value instanceof JsonValue.Elements(List<JsonValue> items))) {
            throw CellWriter.mismatch("expected a JSON array for a list");
        }
        int next = start(vector, row, items.size());
        for (JsonValue item : items) {
            element.writeJsonOrNull(vector.child(0), next++, item);
        }
    }

    private int start(WritableVector vector, int row, int length) {
        if (requiredLength != ANY_LENGTH && length != requiredLength) {
            throw CellWriter.mismatch(
                    "array has %d elements, but its column takes %d".formatted(length, requiredLength));
        }
        return vector.startList(row, length);
    }
}
