package io.lakegate.worker.engine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Holds a chunk's long strings until the appender has copied them, which saves a call into DuckDB for each one. */
final class StringHeap implements AutoCloseable {
    private static final int BLOCK_SIZE = 1 << 20;

    private final Arena lasting = Arena.ofConfined();
    private final MemorySegment first = lasting.allocate(BLOCK_SIZE);
    private @Nullable Arena overflow;
    private MemorySegment block = first;
    private long used;

    long allocate(int size) {
        if (size > block.byteSize() - used) {
            if (overflow == null) {
                overflow = Arena.ofConfined();
            }
            block = overflow.allocate(Math.max(size, BLOCK_SIZE));
            used = 0;
        }
        used += size;
        return block.address() + used - size;
    }

    void clear() {
        if (overflow != null) {
            overflow.close();
            overflow = null;
        }
        block = first;
        used = 0;
    }

    @Override
    public void close() {
        clear();
        lasting.close();
    }
}
