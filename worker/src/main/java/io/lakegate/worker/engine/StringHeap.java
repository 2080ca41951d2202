package io.lakegate.worker.engine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Keeps a chunk's long strings until the appender has copied them, which saves a call into DuckDB for each one. */
final class StringHeap implements AutoCloseable {
    private static final int PAGE_SIZE = 1 << 20;

    private final Arena lasting = Arena.ofConfined();
    private final MemorySegment first = lasting.allocate(PAGE_SIZE);
    private @Nullable Arena overflow;
    private MemorySegment page = first;
    private long used;

    long allocate(int size) {
        if (size > page.byteSize() - used) {
            if (overflow == null) {
                overflow = Arena.ofConfined();
            }
            page = overflow.allocate(Math.max(size, PAGE_SIZE));
            used = 0;
        }
        used += size;
        return page.address() + used - size;
    }

    void clear() {
        if (overflow != null) {
            overflow.close();
            overflow = null;
        }
        page = first;
        used = 0;
    }

    @Override
    public void close() {
        clear();
        lasting.close();
    }
}
