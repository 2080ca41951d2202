package io.lakegate.worker.rows;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.BinaryForms;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns chunks into messages, one for each row. One thread uses an encoder at a time.
 *
 * <p>DuckDB stores columns and the wire wants rows. Each row of a small batch gets a slot, past the end of the output,
 * that is sure to be large enough. The columns then fill the slots one after another, each in a tight loop of its own
 * type that may store whole words without care for the end of a value. Last, the rows move together, one copy each. A
 * batch is small enough to stay in the processor's first cache throughout.
 */
public final class RowEncoder {
    static final int BATCH_ROWS = 64;
    static final int BATCH_BYTES = 48 * 1024;

    private static final int SMALLEST_BATCH_BYTES = 4096;
    private static final int KIND_AND_LENGTH = 5;

    private final ColumnWriter[] columns;
    private final @Nullable CopyLayout copy;
    private final byte kind;
    private final boolean countsColumns;
    private final long fixedRoom;
    private final long[] room = new long[BATCH_ROWS];
    private final int[] slots = new int[BATCH_ROWS];
    private final int[] starts = new int[BATCH_ROWS];
    private final int[] ends = new int[BATCH_ROWS];
    private final long[] numbers = new long[BATCH_ROWS];

    private RowEncoder(int count, @Nullable CopyLayout copy, IntFunction<ColumnWriter> writerOf) {
        columns = new ColumnWriter[count];
        Arrays.setAll(columns, writerOf);
        this.copy = copy;
        kind = (byte) (copy == null ? 'D' : 'd');
        countsColumns = copy == null || copy.isBinary();
        long sum = KIND_AND_LENGTH + 2 + Framing.LENGTH_SIZE;
        for (ColumnWriter column : columns) {
            sum += column.fixedRoom();
        }
        fixedRoom = sum;
    }

    /**
     * Writes DataRow messages. Each list has an entry for each column.
     *
     * @param shown the types that the client was told. Besides its own, a stored type can be shown as any string type
     *     or as JSON, and a whole number as any integer type, oid or numeric.
     */
    public static RowEncoder dataRows(
            List<DuckType> stored, List<PgType> shown, List<Format> formats, ValueStyle style) {
        return new RowEncoder(stored.size(), null, i -> {
            ValueWriter writer = ValueWriters.of(stored.get(i), shown.get(i), formats.get(i), style);
            return ColumnWriter.of(writer, Framing.COUNTED);
        });
    }

    /** Writes the CopyData messages of COPY TO. */
    public static RowEncoder copyRows(
            List<DuckType> stored, List<PgType> shown, CopyOptions options, List<String> names, ValueStyle style) {
        CopyLayout layout = new CopyLayout(options, names);
        Format format = layout.isBinary() ? Format.BINARY : Format.TEXT;
        return new RowEncoder(stored.size(), layout, i -> {
            ValueWriter writer = ValueWriters.of(stored.get(i), shown.get(i), format, style);
            return ColumnWriter.of(writer, layout.framing(i, writer));
        });
    }

    /** Writes COPY's header, if it has one. */
    public void begin(WireBuffer out) {
        if (copy != null) {
            copy.writeHeader(out);
        }
    }

    /** Writes COPY's trailer, if it has one. */
    public void end(WireBuffer out) {
        if (copy != null) {
            copy.writeTrailer(out);
        }
    }

    /**
     * Appends rows from {@code fromRow} up to {@code toRow}, at least one, and stops soon after the output has passed
     * the limit. If it throws, the output holds only whole messages.
     *
     * @return the first row that was not written
     */
    public int encode(Chunk chunk, int fromRow, int toRow, WireBuffer out, int softLimitBytes) {
        Objects.checkFromToIndex(fromRow, toRow, chunk.size());
        Vector[] vectors = new Vector[columns.length];
        Arrays.setAll(vectors, chunk::column);
        int row = fromRow;
        int start = out.size();
        while (row < toRow && (row == fromRow || out.size() < softLimitBytes)) {
            int budget = Math.clamp((long) softLimitBytes - out.size(), SMALLEST_BATCH_BYTES, BATCH_BYTES);
            row += encodeBatch(vectors, row, Math.min(toRow - row, BATCH_ROWS), budget, out);
        }
        if (copy != null && row > fromRow) {
            copy.wrote(out, start);
        }
        return row;
    }

    private int encodeBatch(Vector[] vectors, int from, int most, int budget, WireBuffer out) {
        int count = Math.clamp(budget / fixedRoom, 1, most);
        Arrays.fill(room, 0, count, fixedRoom);
        for (int i = 0; i < columns.length; i++) {
            count = columns[i].measure(vectors[i], from, count, room);
        }
        count = makeSlots(count, budget, out);
        Batch batch = new Batch(from, count, starts, ends, numbers);
        for (int i = 0; i < columns.length; i++) {
            columns[i].write(vectors[i], batch, out.array());
        }
        closeGaps(count, out);
        return count;
    }

    /** Returns how many rows got a slot before the budget ran out. */
    private int makeSlots(int most, int budget, WireBuffer out) {
        int header = countsColumns ? KIND_AND_LENGTH + 2 + Framing.LENGTH_SIZE : KIND_AND_LENGTH;
        long used = 0;
        int count = 0;
        while (count < most && used <= budget) {
            slots[count] = out.size() + (int) used;
            starts[count] = slots[count] + header;
            used += room[count++];
        }
        out.reserve(used);
        return count;
    }

    private void closeGaps(int count, WireBuffer out) {
        byte[] bytes = out.array();
        int end = out.size();
        for (int i = 0; i < count; i++) {
            int length = starts[i] - slots[i] - (countsColumns ? Framing.LENGTH_SIZE : 0);
            System.arraycopy(bytes, slots[i], bytes, end, length);
            bytes[end] = kind;
            BinaryForms.int4(bytes, end + 1, length - 1);
            if (countsColumns) {
                BinaryForms.int2(bytes, end + KIND_AND_LENGTH, columns.length);
            }
            end += length;
        }
        out.resize(end);
    }
}
