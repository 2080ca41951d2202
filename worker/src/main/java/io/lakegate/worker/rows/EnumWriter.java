package io.lakegate.worker.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.engine.Vector;
import java.util.List;

/** An ENUM's label. Its index is stored in the narrowest unsigned integer that can count the labels. */
final class EnumWriter implements ValueWriter {
    private final byte[][] labels;

    EnumWriter(List<String> labels) {
        this.labels = labels.stream().map(label -> label.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    @Override
    public void write(Vector values, int row, WireBuffer out) {
        out.putBytes(labels[index(values, row)]);
    }

    private int index(Vector values, int row) {
        if (labels.length <= 0xFF) {
            return values.getByte(row) & 0xFF;
        }
        return labels.length <= 0xFFFF ? values.getShort(row) & 0xFFFF : values.getInt(row);
    }
}
