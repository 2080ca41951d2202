package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;

/** Reads one column of a chunk in place. The caller knows its type, and picks the matching getter. */
public final class Vector {
    private static final CFunction DATA = new CFunction("duckdb_vector_get_data");
    private static final CFunction VALIDITY = new CFunction("duckdb_vector_get_validity");

    // A string is 16 bytes: a length, then up to 12 bytes of text, or else a 4-byte prefix and a pointer.
    private static final long STRING_SIZE = 16;
    private static final int INLINE_LENGTH = 12;

    private final long data;
    private final long validity;

    Vector(long handle) {
        data = DATA.call(handle);
        validity = VALIDITY.call(handle);
    }

    public boolean isNull(int row) {
        return validity != 0 && (Memory.ALL.get(JAVA_LONG_UNALIGNED, validity + (row >>> 6) * 8L) >>> row & 1) == 0;
    }

    public long getLong(int row) {
        return Memory.ALL.get(JAVA_LONG_UNALIGNED, data + row * 8L);
    }

    public String getString(int row) {
        long cell = data + row * STRING_SIZE;
        byte[] bytes = new byte[Memory.ALL.get(JAVA_INT_UNALIGNED, cell)];
        long start = bytes.length <= INLINE_LENGTH ? cell + 4 : Memory.pointerAt(cell + 8);
        MemorySegment.copy(Memory.ALL, JAVA_BYTE, start, bytes, 0, bytes.length);
        return new String(bytes, UTF_8);
    }
}
