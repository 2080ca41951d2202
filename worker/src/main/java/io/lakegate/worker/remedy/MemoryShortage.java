package io.lakegate.worker.remedy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.RetryHooks;
import io.lakegate.worker.engine.Symptom;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * DuckDB's limits on memory and spill space are for all connections together. While one query has used them up, every
 * other fails at its next allocation, and so do the statements that DuckLake sends its catalog during a commit. The large
 * query fails too, and gives its memory back, so the others wait a moment and try again.
 *
 * <p>The catalog's own COMMIT may fail in this way just after it has taken effect, with the same error as just before.
 * Only the lake's newest snapshot tells the two apart.
 */
public final class MemoryShortage {
    private static final int ATTEMPTS = 12;
    private static final int ROLLBACK_ATTEMPTS = 600;
    private static final Duration FIRST_WAIT = Duration.ofMillis(50);
    private static final Duration LONGEST_WAIT = Duration.ofMillis(400);

    /** The catalog has committed, or DuckDB has given up. */
    private static final Pattern TOO_LATE = Pattern.compile("COMMIT succeeded|superseded inlined|invalidated|FATAL");

    /** DuckLake was reading the catalog or sending its changes, or the catalog has taken them back. */
    private static final Pattern EARLY = Pattern.compile(" DuckLake: |Failed to commit: ");

    private enum Outcome {
        NOT_COMMITTED,
        COMMITTED,
        UNKNOWN
    }

    private final RetryHooks hooks;
    private final CommitHeadroom headroom;
    private final Database database;
    private final String newest;
    private final boolean isOnlyWriter;

    // Of the commit that is under way, which DuckDB may run on any thread.
    private volatile OptionalLong before = OptionalLong.empty();
    private volatile Outcome outcome = Outcome.NOT_COMMITTED;
    private volatile int attempts;

    /** Once in a process. The schema is the catalog's, as SQL. */
    public MemoryShortage(Path extension, Database database, String schema, boolean isOnlyWriter, long limit) {
        headroom = new CommitHeadroom(database, limit);
        this.database = database;
        this.isOnlyWriter = isOnlyWriter;
        newest = "SELECT id::VARCHAR FROM (SELECT snapshot_id AS id FROM %s.ducklake_snapshot ORDER BY 1 DESC LIMIT 1)"
                .formatted(schema);
        hooks = new RetryHooks(extension, this::repeatsCommit);
    }

    private static boolean isPassing(String message) {
        return Symptom.SHORTAGE.isIn(message) && !TOO_LATE.matcher(message).find();
    }

    /** Waits after the attempt with this number, from one. False if that was the last. */
    public static boolean await(int attempt) {
        if (attempt >= ATTEMPTS) {
            return false;
        }
        LockSupport.parkNanos(Math.min(FIRST_WAIT.toNanos() << (attempt - 1), LONGEST_WAIT.toNanos()));
        return true;
    }

    /** Runs a query of our own on a connection of its own, and again while memory is short. */
    static List<List<@Nullable String>> ask(Database database, String query) {
        for (int attempt = 1; ; attempt++) {
            try (Connection asking = database.connect()) {
                return asking.quickRows(query);
            } catch (EngineException e) {
                if (!isPassing(e.getMessage()) || !await(attempt)) {
                    throw e;
                }
            }
        }
    }

    /** Runs a commit, under the commit lock. A catalog server is spared the query while no other statement runs. */
    public void around(Runnable commit) {
        headroom.around(() -> outlast(commit));
    }

    private void outlast(Runnable commit) {
        before = isOnlyWriter || Connection.anyIsRunning() ? newestSnapshot() : OptionalLong.empty();
        outcome = Outcome.NOT_COMMITTED;
        attempts = 0;
        try {
            commit.run();
        } catch (EngineException e) {
            if (isPassing(e.getMessage())) {
                rollBackCatalog();
            }
            if (outcome == Outcome.UNKNOWN) {
                throw new SqlException(
                                SqlState.TRANSACTION_RESOLUTION_UNKNOWN,
                                "memory ran out during the commit, which may or may not have happened",
                                e)
                        .withHint("Check whether the changes are there before you repeat them.");
            }
            if (outcome == Outcome.NOT_COMMITTED) {
                throw e;
            }
        } finally {
            before = OptionalLong.empty();
        }
    }

    /** With no memory for its ROLLBACK, DuckLake leaves the catalog's transaction open, and later commits conflict. */
    private void rollBackCatalog() {
        for (int attempt = 1; attempt < ROLLBACK_ATTEMPTS; attempt++) {
            try {
                hooks.rollBackUnfinished();
                return;
            } catch (EngineException e) {
                if (!isPassing(e.getMessage()) || !await(1)) {
                    return;
                }
            }
        }
    }

    private OptionalLong newestSnapshot() {
        try {
            return OptionalLong.of(Long.parseLong(
                    String.valueOf(ask(database, newest).getFirst().getFirst())));
        } catch (RuntimeException e) {
            return OptionalLong.empty();
        }
    }

    private boolean repeatsCommit(String message) {
        if (!isPassing(message)) {
            return false;
        }
        if (!EARLY.matcher(message).find()) {
            OptionalLong now = before.isEmpty() ? before : newestSnapshot();
            if (now.isEmpty() || !now.equals(before)) {
                outcome = now.isPresent() && isOnlyWriter ? Outcome.COMMITTED : Outcome.UNKNOWN;
                return false;
            }
        }
        int attempt = attempts + 1;
        attempts = attempt;
        return await(attempt);
    }
}
