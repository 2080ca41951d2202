package io.lakegate.worker.engine;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** The calls in flight that bind or commit a statement, and so may be loading a schema. Scans are not among them. */
public final class BindingCalls {
    private static final ScopedValue<String> STATEMENT = ScopedValue.newInstance();

    private final Set<Call> inFlight = ConcurrentHashMap.newKeySet();

    private record Call(CompletableFuture<Boolean> returned) {}

    BindingCalls() {}

    long track(String sql, LongSupplier call) {
        Call tracked = new Call(new CompletableFuture<>());
        inFlight.add(tracked);
        try {
            return ScopedValue.where(STATEMENT, sql).call(call::getAsLong);
        } finally {
            inFlight.remove(tracked);
            tracked.returned().complete(true);
        }
    }

    /** The text of the statement that this thread is binding, if it is known. */
    static String statement() {
        return STATEMENT.orElse("");
    }

    /** Completes once the calls that are in flight now have returned. Later calls are not waited for. */
    public CompletableFuture<Void> currentReturned() {
        return CompletableFuture.allOf(inFlight.stream().map(Call::returned).toArray(CompletableFuture<?>[]::new));
    }
}
