package io.lakegate.gateway.tenant;

import io.lakegate.gateway.pool.WorkerLease;
import io.lakegate.gateway.pool.WorkerPool;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/** Starts the workers that serve readers from a catalog's replica. Only the primary can create or migrate the lake. */
record Replica(LakeOpening opening, WorkerPool primary) implements WorkerPool.Starter {
    private static final Duration LONGEST_LAG = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(250);

    @Override
    public WorkerProcess start(boolean forSessions, Consumer<SqlException> notices) {
        try (WorkerStarter starter = new WorkerStarter(opening, notices)) {
            if (!starter.findsCurrentLake()) {
                openPrimary(notices);
                Instant giveUp = Instant.now().plus(LONGEST_LAG);
                while (!starter.findsCurrentLake()) {
                    if (Instant.now().isAfter(giveUp)) {
                        throw lagging();
                    }
                    Thread.sleep(POLL);
                }
            }
            return starter.startIfLakeExists().orElseThrow(this::lagging);
        } catch (InterruptedException e) {
            throw WorkerStarter.interrupted(e);
        }
    }

    private void openPrimary(Consumer<SqlException> notices) throws InterruptedException {
        if (primary.serving() > 0) {
            return;
        }
        CompletableFuture<WorkerLease> lease = primary.acquire(notices);
        try {
            lease.get().close();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof SqlException refusal ? refusal : new IllegalStateException(e);
        }
    }

    private SqlException lagging() {
        return new SqlException(
                        SqlState.CANNOT_CONNECT_NOW,
                        "the replica of tenant \"%s\" (%s) does not have the current lake yet"
                                .formatted(
                                        opening.tenant().name(),
                                        opening.tenant().catalog().describe()))
                .withHint("Check that catalog.replica follows the catalog, and how far it lags.");
    }
}
