package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.catalog.system.Activity;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.MemoryWait;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionLocks;
import io.lakegate.worker.transaction.Transaction;
import java.util.function.Supplier;

/** Tries a statement again that may have failed because another has used up the memory: see {@link MemoryWait}. */
record OutOfMemoryRetry(
        SessionConnection engine, Transaction transaction, SessionLocks locks, Activity.Entry activity) {
    Statement plan(Supplier<Statement> planning) {
        return run(planning, transaction.canStartOver(), () -> {});
    }

    /** The work sends the client nothing. */
    void start(Portal portal, Supplier<Outcome> work) {
        Statement statement = portal.statement;
        boolean repeatable = !portal.hasStarted()
                && statement.command() instanceof Command.Engine
                && !statement.commitsByItself()
                && transaction.canStartOver();
        run(work, repeatable, portal::forgetOutcome);
    }

    /** A statement that may have taken a lock for the session is not repeated, since it would take it twice. */
    private <T> T run(Supplier<T> work, boolean repeatable, Runnable forget) {
        try {
            return MemoryWait.STATEMENT.retry(
                    attempt -> {
                        if (attempt > 1) {
                            engine.connection().checkInterrupt();
                            forget.run();
                            transaction.startOver();
                        }
                        return work.get();
                    },
                    e -> repeatable
                            && EngineErrors.isShortage(e)
                            && activity.mayBeCrowdedOut()
                            && !locks.holdsForSession());
        } catch (SqlException | EngineException e) {
            if (EngineErrors.isShortage(e)) {
                activity.ranOut();
            }
            throw e;
        }
    }
}
