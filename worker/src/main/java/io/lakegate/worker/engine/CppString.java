package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;

/** A std::string of libstdc++: its bytes' address, their count, and room for up to 15 bytes. A longer one may be moved. */
final class CppString {
    static final MemoryLayout LAYOUT = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(4, JAVA_LONG));

    /** {@code std::string::_M_append(const char *, size_t)} */
    static final String APPEND = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_appendEPKcm";

    private CppString() {}

    /** The padding makes even an empty string one that may be moved. */
    static void set(MemorySegment string, String text, CFunction append) {
        int length = text.getBytes(UTF_8).length;
        string.set(JAVA_LONG, Long.BYTES, 0);
        try (CallMemory memory = new CallMemory()) {
            append.call(string.address(), memory.string(text + " ".repeat(16)), length + 16);
        }
        Memory.ALL.set(JAVA_BYTE, Memory.pointerAt(string.address()) + length, (byte) 0);
        string.set(JAVA_LONG, Long.BYTES, length);
    }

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
