package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;

/** DuckDB's estimate of how far a connection's statement has come. It needs the setting enable_progress_bar. */
final class QueryProgress {
    private static final MethodHandle READ = CFunction.link(
            "duckdb_query_progress",
            FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG, JAVA_LONG), JAVA_LONG));

    private QueryProgress() {}

    static double percentOf(long connection) {
        try (Arena arena = Arena.ofConfined()) {
            return ((MemorySegment) READ.invokeExact((SegmentAllocator) arena, connection)).get(JAVA_DOUBLE, 0);
        } catch (Throwable t) {
            throw new IllegalStateException("a call into DuckDB failed", t);
        }
    }
}
