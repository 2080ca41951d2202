package io.lakegate.worker.engine;

/** The environment as native libraries see it. What is set here, unlike what a process starts with, ps cannot show. */
public final class ProcessEnvironment {
    private ProcessEnvironment() {}

    /** It is not safe while DuckDB runs anything. */
    public static void set(String name, String value) {
        try (CallMemory memory = new CallMemory()) {
            if ((int) CFunction.system("setenv").call(memory.string(name), memory.string(value), 1) != 0) {
                throw new IllegalArgumentException("cannot set the environment variable " + name);
            }
        }
    }
}
