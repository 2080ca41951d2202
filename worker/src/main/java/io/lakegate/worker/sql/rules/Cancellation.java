package io.lakegate.worker.sql.rules;

/** Lets the long loops of a {@link JavaFunction} see that their statement has been cancelled. */
public final class Cancellation {
    private static final ScopedValue<Backend> CALLER = ScopedValue.newInstance();

    private Cancellation() {}

    public static void runFor(Backend caller, Runnable function) {
        ScopedValue.where(CALLER, caller).run(function);
    }

    /** Throws if it has. Outside a function it does nothing. */
    public static void check() {
        if (CALLER.isBound()) {
            CALLER.get().checkInterrupt();
        }
    }
}
