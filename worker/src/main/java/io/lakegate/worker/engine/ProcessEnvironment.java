package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** The environment as native libraries see it. What is set here, unlike what a process starts with, ps cannot show. */
public final class ProcessEnvironment {
    private static final MethodHandle SET = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("setenv"),
                    FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT));

    private ProcessEnvironment() {}

    /** It is not safe while DuckDB runs anything. */
    public static void set(String name, String value) {
        int status;
        try (Arena arena = Arena.ofConfined()) {
            status = (int) SET.invokeExact(arena.allocateFrom(name), arena.allocateFrom(value), 1);
        } catch (Throwable t) {
            throw new IllegalStateException("the call of setenv failed", t);
        }
        if (status != 0) {
            throw new IllegalArgumentException("cannot set the environment variable " + name);
        }
    }
}
