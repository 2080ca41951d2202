package io.lakegate.worker.engine;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.List;
import java.util.function.Consumer;

/** A chunk's worth of one column, written once and then lent to any number of scans without a copy. */
public final class KeptVector {
    private static final CFunction CREATE = new CFunction("duckdb_create_vector");
    private static final CFunction DESTROY = new CFunction("duckdb_destroy_vector");
    private static final CFunction REFERENCE = new CFunction("duckdb_vector_reference_vector");
    private static final Cleaner CLEANER = Cleaner.create();

    private final long handle;

    public KeptVector(DuckType type, Consumer<WritableVector> fill) {
        long vector = TypeHandles.with(List.of(type), types -> CREATE.call(types[0], WritableChunk.CAPACITY));
        handle = vector;
        // DuckDB counts the references to a vector's buffers, so a scan's chunk may outlive this object.
        CLEANER.register(this, () -> DESTROY.destroy(vector));
        fill.accept(WritableVector.ownedByEngine(type, vector));
    }

    void lendTo(long vector) {
        REFERENCE.call(vector, handle);
        Reference.reachabilityFence(this);
    }
}
