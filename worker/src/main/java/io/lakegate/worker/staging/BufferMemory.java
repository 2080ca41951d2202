package io.lakegate.worker.staging;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.concurrent.atomic.AtomicLong;

/** The memory of all the buffered rows in a worker, which neither DuckDB's limit nor Java's covers. */
final class BufferMemory {
    private final AtomicLong used = new AtomicLong();
    private final long limit;

    BufferMemory(long limit) {
        this.limit = limit;
    }

    void add(long bytes) {
        used.addAndGet(bytes);
    }

    /** Whether rows should go to files sooner than they otherwise would. */
    boolean isScarce() {
        return used.get() > limit / 2;
    }

    void requireRoom() {
        if (used.get() > limit) {
            throw new SqlException(SqlState.OUT_OF_MEMORY, "out of memory")
                    .withDetail("This worker's open transactions hold over %d MB of rows.".formatted(limit >> 20))
                    .withHint("Commit sooner, or raise workers.memory_limit.");
        }
    }
}
