package io.lakegate.worker.lake;

import io.lakegate.protocol.link.Topic;
import io.lakegate.worker.engine.CommitOutcome;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;

/** Waits until the store of a synced catalog has what was committed here. With any other catalog, nothing waits. */
public final class Uploads {
    private static final long INTERRUPT_CHECK_MILLIS = 50;

    private final GatewayLine gateway;
    private final boolean isSynced;
    private final AtomicLong reservations = new AtomicLong();
    private final AtomicLong uploadedReservations = new AtomicLong();

    public Uploads(Lake lake, GatewayLine gateway) {
        this.gateway = gateway;
        isSynced = lake.upkeepPlan().uploadMarker() != null;
    }

    /** Says that the catalog has a sequence's new position. */
    public void noteReservation() {
        reservations.incrementAndGet();
    }

    /** Before a sequence's value is used. Most values come from a range that the store knows already. */
    public void awaitReservations(Connection waiter) {
        if (isSynced && uploadedReservations.get() < reservations.get()) {
            await(waiter);
        }
    }

    /** Throws 08007 if the upload fails or the waiter is interrupted, since the commit may still reach the store. */
    public void await(Connection waiter) {
        if (!isSynced) {
            return;
        }
        long reserved = reservations.get();
        String outcome = outcome(gateway.send(0, Topic.UPLOAD, List.of()), waiter);
        if (!outcome.equals(Topic.DONE)) {
            throw CommitOutcome.unknown("the catalog's store did not confirm the commit: " + outcome, null)
                    .withDetail("The commit is on the gateway's disk, and is lost if another gateway takes over before"
                            + " the next upload.");
        }
        uploadedReservations.accumulateAndGet(reserved, Math::max);
    }

    private static String outcome(CompletableFuture<List<List<String>>> answer, Connection waiter) {
        try {
            while (true) {
                try {
                    List<List<String>> rows = answer.get(INTERRUPT_CHECK_MILLIS, TimeUnit.MILLISECONDS);
                    return rows.getFirst().getFirst();
                } catch (TimeoutException notYet) {
                    waiter.checkInterrupt();
                }
            }
        } catch (EngineException | InterruptedException | ExecutionException e) {
            answer.cancel(false);
            return "the wait for the upload was cancelled";
        }
    }
}
