package io.lakegate.worker.engine;

import java.util.List;

/** Up to 2,048 rows, stored by column. Its vectors are valid until it closes, even if its result ends first. */
public final class Chunk implements AutoCloseable {
    static final CFunction VECTOR = new CFunction("duckdb_data_chunk_get_vector");
    static final CFunction DESTROY = new CFunction("duckdb_destroy_data_chunk");
    static final CFunction SET_SIZE = new CFunction("duckdb_data_chunk_set_size");
    private static final CFunction CREATE = new CFunction("duckdb_create_data_chunk");
    private static final CFunction SIZE = new CFunction("duckdb_data_chunk_get_size");

    private final int size;
    private long handle;

    Chunk(long handle) {
        this(handle, (int) SIZE.call(handle));
    }

    Chunk(long handle, int size) {
        this.handle = handle;
        this.size = size;
    }

    /** The handle of a new, empty chunk, or zero if DuckDB refuses the types. */
    static long create(List<DuckType> types) {
        try (CallMemory memory = new CallMemory()) {
            return TypeHandles.with(types, handles -> CREATE.call(memory.array(handles), handles.length));
        }
    }

    long vector(int index) {
        return VECTOR.call(handle, index);
    }

    public int size() {
        return size;
    }

    public Vector column(int index) {
        return new Vector(vector(index));
    }

    @Override
    public void close() {
        DESTROY.destroy(handle);
        handle = 0;
    }
}
