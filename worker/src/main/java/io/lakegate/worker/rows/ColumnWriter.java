package io.lakegate.worker.rows;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.output.Digits;
import io.lakegate.worker.engine.Vector;

/** Writes one column's cells for a batch of rows, in two steps: first it claims room, and then it fills it. */
sealed interface ColumnWriter {
    static ColumnWriter of(ValueWriter writer, Framing framing) {
        return switch (writer) {
            case NumberWriter numbers -> new Numbers(numbers, framing);
            case FixedWriter fixed -> new Fixed(fixed, framing);
            case StringWriter.Verbatim _ -> new Strings(framing);
            default -> new Buffered(writer, framing);
        };
    }

    /** The room that every cell needs. */
    long fixedRoom();

    /** Adds what each cell needs beyond that to its row's room. Returns for how many rows it did so: one at least. */
    default int measure(Vector values, int from, int count, long[] room) {
        return count;
    }

    /** Writes each row's cell, and moves its start on to the next column's value. */
    void write(Vector values, Batch batch, byte[] out);

    record Numbers(NumberWriter writer, Framing framing) implements ColumnWriter {
        @Override
        public long fixedRoom() {
            return framing.overhead() + framing.room(Digits.NUMBER_ROOM);
        }

        @Override
        public void write(Vector values, Batch batch, byte[] out) {
            writer.putAll(values, batch, out);
            framing.finish(values, batch, out);
        }
    }

    record Fixed(FixedWriter writer, Framing framing) implements ColumnWriter {
        @Override
        public long fixedRoom() {
            return framing.overhead() + framing.room(writer.room());
        }

        @Override
        public void write(Vector values, Batch batch, byte[] out) {
            writer.putAll(values, batch, out);
            framing.finish(values, batch, out);
        }
    }

    record Strings(Framing framing) implements ColumnWriter {
        @Override
        public long fixedRoom() {
            return (long) framing.overhead() + Vector.COPY_OVERRUN;
        }

        @Override
        public int measure(Vector values, int from, int count, long[] room) {
            boolean hasNulls = values.mayHaveNulls(from, count);
            for (int i = 0; i < count; i++) {
                room[i] += hasNulls && values.isNull(from + i) ? 0 : framing.room(values.stringLength(from + i));
            }
            return count;
        }

        @Override
        public void write(Vector values, Batch batch, byte[] out) {
            values.copyStrings(batch.from(), batch.count(), out, batch.starts(), batch.ends());
            framing.finish(values, batch, out);
        }
    }

    /** For values whose length is known only once they are written. */
    final class Buffered implements ColumnWriter {
        private final ValueWriter writer;
        private final Framing framing;
        private final WireBuffer buffer = new WireBuffer();
        private final int[] bounds = new int[RowEncoder.BATCH_ROWS + 1];

        private Buffered(ValueWriter writer, Framing framing) {
            this.writer = writer;
            this.framing = framing;
        }

        @Override
        public long fixedRoom() {
            return framing.overhead();
        }

        @Override
        public int measure(Vector values, int from, int count, long[] room) {
            buffer.resize(0);
            for (int i = 0; i < count; i++) {
                if (!values.isNull(from + i)) {
                    writer.write(values, from + i, buffer);
                }
                bounds[i + 1] = buffer.size();
                room[i] += framing.room(bounds[i + 1] - bounds[i]);
                if (buffer.size() > RowEncoder.BATCH_BYTES) {
                    return i + 1;
                }
            }
            return count;
        }

        @Override
        public void write(Vector values, Batch batch, byte[] out) {
            for (int i = 0; i < batch.count(); i++) {
                int length = bounds[i + 1] - bounds[i];
                System.arraycopy(buffer.array(), bounds[i], out, batch.starts()[i], length);
                batch.ends()[i] = batch.starts()[i] + length;
            }
            framing.finish(values, batch, out);
        }
    }
}
