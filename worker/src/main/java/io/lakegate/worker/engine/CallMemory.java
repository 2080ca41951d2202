package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;

/** Native memory for the arguments of one call. Each method returns an address. */
final class CallMemory implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();

    long string(String text) {
        return arena.allocateFrom(text).address();
    }

    long bytes(byte[] bytes) {
        return arena.allocateFrom(JAVA_BYTE, bytes).address();
    }

    /** A pointer-sized cell, for a function to read or fill. */
    long slot(long value) {
        return arena.allocateFrom(JAVA_LONG, value).address();
    }

    long array(long[] values) {
        return arena.allocateFrom(JAVA_LONG, values).address();
    }

    @Override
    public void close() {
        arena.close();
    }
}
