package io.lakegate.worker.engine;

import java.util.List;
import java.util.function.Consumer;

/** Rows on their way to an {@link Appender}, stored by column. It belongs to the thread that made it. */
public final class WritableChunk implements AutoCloseable {
    public static final int CAPACITY = 2048;

    private static final CFunction RESET = new CFunction("duckdb_data_chunk_reset");

    private final StringHeap strings = new StringHeap();
    private final List<WritableVector> columns;
    private long handle;

    public WritableChunk(List<DuckType> types) {
        columns = types.stream().map(type -> new WritableVector(type, strings)).toList();
        handle = Chunk.create(types);
        if (handle == 0) {
            throw new IllegalArgumentException("DuckDB refuses a chunk of the types " + types);
        }
        clear();
    }

    /** The same object serves for every filling. */
    public WritableVector column(int index) {
        return columns.get(index);
    }

    /** The handle, once the chunk knows that this many rows have been written. */
    long filled(int rows) {
        Chunk.SET_SIZE.call(handle, rows);
        return handle;
    }

    /** Lends its first rows to a reader, and is empty afterwards. */
    public void drain(int rows, Consumer<Chunk> reader) {
        reader.accept(new Chunk(filled(rows), rows));
        clear();
    }

    void clear() {
        RESET.call(handle);
        strings.clear();
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).attach(Chunk.VECTOR.call(handle, i));
        }
    }

    @Override
    public void close() {
        if (handle != 0) {
            Chunk.DESTROY.destroy(handle);
            handle = 0;
            strings.close();
        }
    }
}
