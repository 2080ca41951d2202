package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.execution.EngineErrors;
import io.lakegate.worker.execution.SessionEngine;
import io.lakegate.worker.execution.SharedLake;
import io.lakegate.worker.execution.Transaction;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import java.time.Duration;

/**
 * Runs and commits a write that is its transaction's only statement, and tries again if it meets a conflict. The client
 * hears of it only afterwards.
 *
 * <p>A statement that has lost runs while no other can commit, so that it cannot lose for ever. That holds others up, so
 * a slow one first gets more tries without. Only a writer outside Lakegate can use up all the attempts.
 */
record Autocommit(SessionEngine engine, Transaction transaction, Portals portals) {
    private static final int MAX_ATTEMPTS = 10;
    private static final int SHARED_ATTEMPTS = 3;
    private static final Duration SLOW = Duration.ofSeconds(1);

    /** COPY FROM STDIN is left out: its data cannot be read twice. */
    static boolean suits(Statement statement) {
        return switch (statement.command()) {
            case Command.Engine sql ->
                sql.kind().effect() == Effect.CHANGES_ROWS || sql.kind().effect() == Effect.CHANGES_SCHEMA;
            case Command.CopyFromFile _, Command.Call _ -> true;
            default ->
                statement.plan() instanceof ExecutePlan execute
                        && execute.target().filter(Autocommit::suits).isPresent();
        };
    }

    void run(Portal portal) {
        portals.spare(portal);
        transaction.setAutocommit(true);
        try {
            boolean alone = false;
            for (int attempt = 1; ; attempt++) {
                long start = System.nanoTime();
                try {
                    if (alone) {
                        attemptAlone(portal);
                    } else {
                        attempt(portal);
                    }
                    return;
                } catch (SqlException | EngineException e) {
                    SqlException error =
                            e instanceof EngineException raw ? EngineErrors.translate(raw) : (SqlException) e;
                    if (error.state() != SqlState.SERIALIZATION_FAILURE || attempt == MAX_ATTEMPTS) {
                        throw e;
                    }
                }
                portal.forgetOutcome();
                transaction.rollback();
                engine.connection().checkInterrupt();
                alone = alone
                        || ((attempt >= SHARED_ATTEMPTS || System.nanoTime() - start < SLOW.toNanos())
                                && !mayWaitForOthers(portal.statement()));
            }
        } finally {
            transaction.setAutocommit(false);
            portals.spare(null);
        }
    }

    private boolean attempt(Portal portal) {
        portal.start();
        engine.spoolRows();
        transaction.commit();
        return true;
    }

    /** DDL waits for maintenance, and maintenance for its turn to commit, so the barrier must come first. */
    private void attemptAlone(Portal portal) {
        SharedLake shared = engine.shared();
        Connection connection = engine.connection();
        boolean defines = !(target(portal.statement()) instanceof Command.Engine sql)
                || sql.kind().effect() == Effect.CHANGES_SCHEMA;
        if (defines) {
            shared.barrier().enter(connection);
        }
        try {
            shared.turns().exclusively(connection, () -> attempt(portal));
        } finally {
            if (defines) {
                shared.barrier().leave();
            }
        }
    }

    /** Whoever holds the lock that it waits for might need to commit first. */
    private boolean mayWaitForOthers(Statement statement) {
        return engine.shared().lake().admitsOneWriter()
                || (target(statement) instanceof Command.Engine sql
                        && sql.source().tokens().stream()
                                .anyMatch(
                                        token -> token.isName() && token.value().startsWith("pg_advisory")));
    }

    private static Command target(Statement statement) {
        return statement.plan() instanceof ExecutePlan execute
                ? execute.target().orElse(statement).command()
                : statement.command();
    }
}
