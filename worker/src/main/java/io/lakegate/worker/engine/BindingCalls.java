package io.lakegate.worker.engine;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** The calls in flight that bind or commit a statement, and so may be loading a schema. Scans are not among them. */
public final class BindingCalls {
    private final Set<CompletableFuture<Boolean>> inFlight = ConcurrentHashMap.newKeySet();

    BindingCalls() {}

    long track(LongSupplier call) {
        CompletableFuture<Boolean> returned = new CompletableFuture<>();
        inFlight.add(returned);
        try {
            return call.getAsLong();
        } finally {
            inFlight.remove(returned);
            returned.complete(true);
        }
    }

    /** Completes once the calls that are in flight now have returned. Later calls are not waited for. */
    public CompletableFuture<Void> currentReturned() {
        return CompletableFuture.allOf(List.copyOf(inFlight).toArray(CompletableFuture<?>[]::new));
    }
}
