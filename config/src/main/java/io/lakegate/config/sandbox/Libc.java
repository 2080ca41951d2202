package io.lakegate.config.sandbox;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** Calls functions of Linux's C library that take up to five integers or pointers. One shape is linked for them all. */
final class Libc {
    private static final int ARGUMENTS = 5;
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                    Linker.Option.captureCallState("errno"),
                    Linker.Option.firstVariadicArg(1));

    private Libc() {}

    /** A negative result is thrown. */
    static int call(String function, long... arguments) throws IOException {
        long[] all = Arrays.copyOf(arguments, ARGUMENTS);
        MemorySegment symbol = Linker.nativeLinker().defaultLookup().findOrThrow(function);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment errno = arena.allocate(Linker.Option.captureStateLayout());
            int result;
            try {
                result = (int) CALL.invokeExact(symbol, errno, all[0], all[1], all[2], all[3], all[4]);
            } catch (Throwable t) {
                throw new IllegalStateException("the call of " + function + " failed", t);
            }
            if (result < 0) {
                throw new IOException("%s failed with errno %d".formatted(function, errno.get(JAVA_INT, 0)));
            }
            return result;
        }
    }
}
