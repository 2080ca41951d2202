package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** The process's address space as one constant segment, so that the compiler turns each access into a plain load. */
final class Memory {
    static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final CFunction FREE = new CFunction("duckdb_free");

    private Memory() {}

    static long pointerAt(long address) {
        return ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    /** A C string that DuckDB keeps. A null pointer reads as empty. */
    static String string(long address) {
        return address == 0 ? "" : ALL.getString(address);
    }

    /** A C string that the caller must free. */
    static String takeString(long address) {
        String text = string(address);
        FREE.call(address);
        return text;
    }
}
