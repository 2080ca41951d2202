package io.lakegate.worker.upkeep;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** When each of this worker's open transactions began. A query outside a transaction block counts as one. */
public final class OpenTransactions {
    private final Map<Object, Instant> starts = new ConcurrentHashMap<>();

    /** Call it before the transaction first touches the lake. Calling it again changes nothing. */
    public void began(Object transaction) {
        starts.computeIfAbsent(transaction, _ -> Instant.now());
    }

    public void ended(Object transaction) {
        starts.remove(transaction);
    }

    Map<Object, Instant> starts() {
        return new HashMap<>(starts);
    }
}
