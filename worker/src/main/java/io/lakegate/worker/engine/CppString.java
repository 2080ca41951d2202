package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;

/** A std::string of libstdc++: its bytes' address, their count, and room for up to 15 bytes. A longer one may be moved. */
final class CppString {
    static final MemoryLayout LAYOUT = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(4, JAVA_LONG));

    private CppString() {}

    static MemorySegment bytes(long string) {
        return Memory.ALL.asSlice(Memory.pointerAt(string), Memory.pointerAt(string + 8));
    }

    static String text(long string) {
        return new String(bytes(string).toArray(JAVA_BYTE), UTF_8);
    }

    /** An empty string points to its own room. */
    static boolean isEmptyAt(long address) {
        return Memory.pointerAt(address) == address + 16 && Memory.pointerAt(address + 8) == 0;
    }
}
