package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * A function of the C API whose arguments and result are integers or pointers.
 *
 * <p>On x86-64 and AArch64 the first six such arguments travel in registers, and a function ignores those that it does
 * not declare. So one method handle serves them all, which saves a starting worker from linking dozens. A result
 * narrower than 64 bits has undefined upper bits: read it through {@link #callInt} or {@link #callByte}.
 */
final class CFunction {
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    /** DuckDB's native library is loaded when one of its functions is first needed. */
    private static final class Library {
        static final SymbolLookup SYMBOLS = SymbolLookup.libraryLookup(LibraryFile.unpacked(), Arena.global());
    }

    private final MemorySegment address;

    CFunction(String name) {
        this(Library.SYMBOLS.findOrThrow(name));
    }

    CFunction(MemorySegment address) {
        this.address = address;
    }

    /** A function of the C library. */
    static CFunction system(String name) {
        return new CFunction(Linker.nativeLinker().defaultLookup().findOrThrow(name));
    }

    /** For the few functions that take or return floats or structures. Keep the handle {@code static final}. */
    static MethodHandle link(String name, FunctionDescriptor descriptor) {
        return Linker.nativeLinker().downcallHandle(Library.SYMBOLS.findOrThrow(name), descriptor);
    }

    /** A function that calls this method of the target or, if that is null, this static method of the lookup's class. */
    static MemorySegment upcall(
            MethodHandles.Lookup lookup, @Nullable Object target, String method, FunctionDescriptor shape) {
        try {
            MethodHandle callback = target == null
                    ? lookup.findStatic(lookup.lookupClass(), method, shape.toMethodType())
                    : lookup.bind(target, method, shape.toMethodType());
            return Linker.nativeLinker().upcallStub(callback, shape, Arena.global());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no callback " + method, e);
        }
    }

    /** The address of a static method of three longs. One shape serves all of a function's callbacks. */
    static long callback(MethodHandles.Lookup lookup, String method) {
        return upcall(lookup, null, method, FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG))
                .address();
    }

    long call(long a) {
        return call(a, 0, 0, 0, 0, 0);
    }

    long call(long a, long b) {
        return call(a, b, 0, 0, 0, 0);
    }

    long call(long a, long b, long c) {
        return call(a, b, c, 0, 0, 0);
    }

    long call(long a, long b, long c, long d, long e, long f) {
        try {
            return (long) CALL.invokeExact(address, a, b, c, d, e, f);
        } catch (Throwable t) {
            throw new IllegalStateException("a call into DuckDB failed", t);
        }
    }

    int callInt(long a) {
        return (int) call(a);
    }

    int callByte(long a) {
        return (int) (call(a) & 0xff);
    }

    /** Reads a result of type duckdb_state. */
    static boolean succeeded(long state) {
        return (int) state == 0;
    }

    /** For the functions that take the address of the handle that they free. */
    void destroy(long handle) {
        try (CallMemory memory = new CallMemory()) {
            call(memory.slot(handle));
        }
    }
}
