package io.lakegate.worker.engine;

import java.lang.foreign.ValueLayout;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.function.Consumer;

/** A chunk's worth of one column, written once and then copied whole by any number of scans. */
public final class OwnedVector {
    static final CFunction CREATE = new CFunction("duckdb_create_vector");
    static final CFunction DESTROY = new CFunction("duckdb_destroy_vector");

    /** The library in the JDBC driver does not export duckdb_vector_reference_vector, which would save the copy. */
    private static final CFunction COPY = new CFunction("duckdb_vector_copy_sel");

    private static final long ALL_ROWS = allRows();
    private static final Cleaner CLEANER = Cleaner.create();

    private final DuckType type;
    private final long handle;

    public OwnedVector(DuckType type, Consumer<WritableVector> fill) {
        long vector = TypeHandles.with(type, logical -> CREATE.call(logical, WritableChunk.CAPACITY));
        this.type = type;
        handle = vector;
        CLEANER.register(this, () -> DESTROY.destroy(vector));
        fill.accept(WritableVector.ownedByEngine(type, vector));
    }

    private static long allRows() {
        long selection = new CFunction("duckdb_create_selection_vector").call(WritableChunk.CAPACITY);
        long indexes = new CFunction("duckdb_selection_vector_get_data_ptr").call(selection);
        for (int row = 0; row < WritableChunk.CAPACITY; row++) {
            Memory.ALL.set(ValueLayout.JAVA_INT_UNALIGNED, indexes + 4L * row, row);
        }
        return selection;
    }

    static void copy(long source, int from, int count, long target, int at) {
        COPY.call(source, target, ALL_ROWS, from + count, from, at);
    }

    void copyTo(long vector, int rows) {
        try {
            UncountedVectors.uncount(vector, type);
            copy(handle, 0, rows, vector, 0);
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}
