package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.transaction.Transaction;

/**
 * Runs and commits a write that is its transaction's only statement, and tries again if it meets a conflict. The client
 * hears of it only afterwards.
 *
 * <p>Locks keep Lakegate's own writers apart, so that is rare: a writer outside Lakegate, a stricter isolation level, or a
 * table that was altered just as an insert began.
 */
final class Autocommit {
    private static final int MAX_ATTEMPTS = 25;

    private final StatementContext context;
    private final SessionReports reports;
    private final SharedWrites shared;
    private final SessionConnection engine;
    private final Transaction transaction;
    private final Portals portals;
    private final CommitLock commitLock;

    Autocommit(
            StatementContext context,
            SessionReports reports,
            Portals portals,
            CommitLock commitLock,
            SharedWrites shared) {
        this.context = context;
        this.reports = reports;
        this.shared = shared;
        engine = context.engine();
        transaction = context.transaction();
        this.portals = portals;
        this.commitLock = commitLock;
    }

    /** COPY FROM STDIN is left out: its data cannot be read twice. */
    static boolean suits(Statement statement) {
        return switch (statement.effective().command()) {
            case Command.Engine sql -> sql.kind().writes();
            case Command.CopyFromFile _, Command.Call _ -> true;
            default -> false;
        };
    }

    /** @param takesAllRows false if the client has set a limit */
    void run(Portal portal, boolean takesAllRows) {
        portals.committing = portal;
        transaction.setAutocommit(true);
        try {
            if (takesAllRows || portal.formats.isEmpty()) {
                shared.run(context, reports, portal, () -> runAlone(portal));
            } else {
                runAlone(portal);
            }
        } finally {
            transaction.setAutocommit(false);
            portals.committing = null;
        }
    }

    private void runAlone(Portal portal) {
        int attempt = 1;
        while (!attempt(portal, attempt)) {
            attempt++;
        }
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
}
