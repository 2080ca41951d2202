package io.lakegate.worker.rows;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.Digits;
import io.lakegate.protocol.value.output.Quoting;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Vector;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Nested lists as one array of several dimensions. As in PostgreSQL's ARRAY[...], a NULL inner list counts as empty. */
final class ArrayWriter implements ValueWriter {
    private static final int MOST_DIMENSIONS = 6;
    private static final int UNSEEN = -1;

    private final Sequence[] levels;
    private final ValueWriter element;
    private final int elementOid;
    private final boolean text;

    /** Of the value that is being written. */
    private final int[] dimensions;

    ArrayWriter(DuckType stored, PgType shownElement, Format format, ValueStyle style) {
        levels = Stream.iterate(
                        Sequence.of(stored),
                        Optional::isPresent,
                        level -> level.map(Sequence::element).flatMap(Sequence::of))
                .flatMap(Optional::stream)
                .toArray(Sequence[]::new);
        element = ValueWriters.of(levels[levels.length - 1].element(), shownElement, format, style);
        elementOid = shownElement.oid();
        text = format == Format.TEXT;
        dimensions = new int[levels.length];
    }

    @Override
    public void write(Vector values, int row, WireBuffer out) {
        Arrays.fill(dimensions, UNSEEN);
        measure(values, row, 0);
        boolean empty = dimensions[levels.length - 1] <= 0;
        if (!empty && levels.length > MOST_DIMENSIONS) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
                    "number of array dimensions (%d) exceeds the maximum allowed (%d)", levels.length, MOST_DIMENSIONS);
        }
        if (empty && text) {
            out.putByte('{').putByte('}');
        } else if (empty) {
            out.putInt(0).putInt(0).putInt(elementOid);
        } else if (text) {
            writeText(values, row, 0, out);
        } else {
            int nullFlag = out.putInt(levels.length).size();
            out.putInt(0).putInt(elementOid);
            for (int length : dimensions) {
                out.putInt(length).putInt(1);
            }
            out.setInt(nullFlag, writeBinary(values, row, 0, out) ? 1 : 0);
        }
    }

    private void measure(Vector values, int row, int depth) {
        Sequence level = levels[depth];
        int length = values.isNull(row) ? 0 : level.length(values, row);
        if (dimensions[depth] != UNSEEN && dimensions[depth] != length) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR
                    .error("multidimensional arrays must have sub-arrays with matching dimensions")
                    .withDetail("A list holds lists of %d and of %d elements.".formatted(dimensions[depth], length))
                    .withHint("Wrap the column in to_json() to read it as JSON.");
        }
        dimensions[depth] = length;
        for (int i = 0; depth + 1 < levels.length && i < length; i++) {
            measure(level.elements(values), level.offset(values, row) + i, depth + 1);
        }
    }

    private void writeText(Vector values, int row, int depth, WireBuffer out) {
        Vector elements = levels[depth].elements(values);
        int first = levels[depth].offset(values, row);
        for (int i = first; i < first + dimensions[depth]; i++) {
            int start = out.putByte(i == first ? '{' : ',').size();
            if (depth + 1 < levels.length) {
                writeText(elements, i, depth + 1, out);
            } else if (elements.isNull(i)) {
                out.resize(Digits.ascii(out.reserve(4), start, "NULL"));
            } else {
                element.write(elements, i, out);
                Quoting.arrayElement(out, start);
            }
        }
        out.putByte('}');
    }

    /** Returns whether an element is NULL. */
    private boolean writeBinary(Vector values, int row, int depth, WireBuffer out) {
        Vector elements = levels[depth].elements(values);
        int first = levels[depth].offset(values, row);
        boolean hasNull = false;
        for (int i = first; i < first + dimensions[depth]; i++) {
            if (depth + 1 < levels.length) {
                hasNull |= writeBinary(elements, i, depth + 1, out);
            } else {
                hasNull |= elements.isNull(i);
                element.writeCounted(elements, i, out);
            }
        }
        return hasNull;
    }
}
