package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.util.List;

/**
 * The strings and elements of a vector that DuckDB hands to a callback count against its memory limit. The functions of
 * the C API that add them let a shortage out as a C++ exception, which ends the process when it meets Java's frames.
 * A vector that the C API has made itself is not counted, so the callback's vector is given the memory of such a one.
 */
final class UncountedVectors {
    private static final List<DuckType.Id> GROWING =
            List.of(DuckType.Id.VARCHAR, DuckType.Id.BLOB, DuckType.Id.LIST, DuckType.Id.MAP, DuckType.Id.STRUCT);

    // Vector's fields after its type: data, validity, buffer and auxiliary. None of them points into the object.
    private static final int FIELDS_START = 32;
    private static final int FIELDS_END = 104;

    private UncountedVectors() {}

    /** The vector must be flat and empty. DuckDB's library does not export duckdb_vector_reference_vector. */
    static void uncount(long vector, DuckType type) {
        if (!GROWING.contains(type.id())) {
            return;
        }
        if (Memory.pointerAt(vector + FIELDS_START) != Vector.DATA.call(vector)) {
            throw new IllegalStateException(
                    "DuckDB's vectors have another layout, so Lakegate does not know its build");
        }
        long handle = Vector.TYPE.call(vector);
        long other = OwnedVector.CREATE.call(handle, WritableChunk.CAPACITY);
        LogicalTypes.DESTROY.destroy(handle);
        if (other == 0) {
            throw new OutOfMemoryError("DuckDB cannot make a vector");
        }
        for (int at = FIELDS_START; at < FIELDS_END; at += Long.BYTES) {
            long word = Memory.pointerAt(vector + at);
            Memory.ALL.set(JAVA_LONG, vector + at, Memory.pointerAt(other + at));
            Memory.ALL.set(JAVA_LONG, other + at, word);
        }
        OwnedVector.DESTROY.destroy(other);
    }
}
