package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.SchemaBarrier;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.Transaction;
import java.time.Duration;
import java.util.Optional;

/**
 * Runs and commits a write that is its transaction's only statement, and tries again if it meets a conflict. The client
 * hears of it only afterwards.
 *
 * <p>A statement that has lost runs while no other can commit, so that it cannot lose for ever. That holds others up, so
 * a slow one first gets more tries without. Only a writer outside Lakegate can use up all the attempts.
 */
final class Autocommit {
    private static final int MAX_ATTEMPTS = 10;
    private static final int SHARED_ATTEMPTS = 3;
    private static final Duration SLOW = Duration.ofSeconds(1);

    /** Under contention a shared attempt is nearly always wasted, so after a loss this many writes skip it. */
    private static final int EXCLUSIVE_WRITES = 32;

    private final SessionConnection engine;
    private final Transaction transaction;
    private final Portals portals;
    private final boolean oneWriter;
    private final CommitLock commitLock;
    private final SchemaBarrier barrier;
    private Optional<RelationName> contended = Optional.empty();
    private int exclusiveWrites;

    Autocommit(StatementContext context, Portals portals, CommitLock commitLock, SchemaBarrier barrier) {
        engine = context.engine();
        transaction = context.transaction();
        this.portals = portals;
        oneWriter = context.lake().admitsOneWriter();
        this.commitLock = commitLock;
        this.barrier = barrier;
    }

    /** COPY FROM STDIN is left out: its data cannot be read twice. */
    static boolean suits(Statement statement) {
        return switch (statement.effective().command()) {
            case Command.Engine sql -> sql.kind().writes();
            case Command.CopyFromFile _, Command.Call _ -> true;
            default -> false;
        };
    }

    void run(Portal portal) {
        portals.committing = portal;
        transaction.setAutocommit(true);
        try {
            retry(portal);
        } finally {
            transaction.setAutocommit(false);
            portals.committing = null;
        }
    }

    private void retry(Portal portal) {
        Statement statement = portal.statement.effective();
        boolean exclusive =
                exclusiveWrites > 0 && contended.equals(changedTable(statement)) && !mayWaitForOthers(statement);
        if (exclusive) {
            exclusiveWrites--;
            // Describing it has fixed a snapshot, which would be old by the time its turn comes.
            transaction.rollback();
        }
        for (int attempt = 1; ; attempt++) {
            long start = System.nanoTime();
            if (exclusive ? attemptExclusively(portal, attempt) : attempt(portal, attempt)) {
                return;
            }
            boolean slow = System.nanoTime() - start > SLOW.toNanos();
            if (!slow) {
                contended = changedTable(statement);
                exclusiveWrites = contended.isEmpty() ? 0 : EXCLUSIVE_WRITES;
            }
            exclusive = (exclusive || !slow || attempt >= SHARED_ATTEMPTS) && !mayWaitForOthers(statement);
        }
    }

    /** Of a statement that changes rows that are there. Inserts do better in a shared commit. */
    private static Optional<RelationName> changedTable(Statement statement) {
        Analysis analysis = statement.plan().analysis();
        return analysis.changedTable().filter(_ -> analysis.kind().changesExistingRows());
    }

    /** False if it has lost, and may be tried again. */
    private boolean attempt(Portal portal, int number) {
        try {
            portal.start();
            engine.spoolRows();
            transaction.commit();
            return true;
        } catch (SqlException | EngineException e) {
            if (EngineErrors.asSqlException(e).state() != SqlState.SERIALIZATION_FAILURE || number == MAX_ATTEMPTS) {
                throw e;
            }
        }
        commitLock.countRetry();
        portal.forgetOutcome();
        transaction.rollback();
        engine.connection().checkInterrupt();
        return false;
    }

    /** DDL waits for maintenance, and maintenance for its turn to commit, so the barrier must come first. */
    private boolean attemptExclusively(Portal portal, int number) {
        boolean defines = !(portal.statement.effective().command() instanceof Command.Engine sql)
                || sql.kind().effect() == Effect.CHANGES_SCHEMA;
        if (defines) {
            barrier.enter(engine.connection());
        }
        try {
            return commitLock.exclusively(engine.connection(), () -> attempt(portal, number));
        } finally {
            if (defines) {
                barrier.leave();
            }
        }
    }

    /** Whoever holds the lock that it waits for might need to commit first. */
    private boolean mayWaitForOthers(Statement statement) {
        return oneWriter || statement.plan().analysis().has(Analysis.Trait.ADVISORY_LOCKS);
    }
}
