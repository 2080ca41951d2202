package io.lakegate.worker.statement;

import io.lakegate.protocol.link.SessionEvent.Progress;
import io.lakegate.protocol.message.Severity;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionLocks;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.transaction.Transaction;
import java.util.function.Supplier;

/** Takes the locks that a statement asks for, or tells the client that a lake has none of that kind. */
public record StatementLocks(
        SessionConnection engine,
        Transaction transaction,
        SessionLocks advisory,
        SessionReports reports,
        Notices notices) {
    public static final String NO_WAITING = "Transactions never wait for each other here. If two change the same table,"
            + " the second to commit may fail with SQLSTATE 40001. Advisory locks do wait.";

    Outcome around(StatementKind kind, Analysis analysis, Supplier<Outcome> statement) {
        StatementKind locking = analysis.rowLock().orElse(null);
        if (locking != null && kind.effect() != StatementKind.Effect.CHANGES_SCHEMA && !kind.isExplain()) {
            transaction.requireLakeWritable(locking);
            String clause = locking.command().substring("SELECT ".length());
            notices.tell(clause + " locks no rows, so none are waited for or skipped", NO_WAITING);
        }
        return analysis.has(Analysis.Trait.ADVISORY_LOCKS)
                ? withAdvisoryLocks(kind.effect() == StatementKind.Effect.READS, statement)
                : statement.get();
    }

    /**
     * The functions that wait give no value, so a query runs to its end first, and the wait follows on the session's own
     * thread rather than on one of DuckDB's few.
     */
    private Outcome withAdvisoryLocks(boolean reads, Supplier<Outcome> statement) {
        advisory.statementBegins(reads);
        Outcome outcome = null;
        if (!reads) {
            reports.announce(Progress.WAITING);
        }
        try {
            outcome = statement.get();
            engine.spoolRows();
            if (advisory.hasPostponed()) {
                reports.announce(Progress.WAITING);
            }
            advisory.awaitPostponed();
            SessionLocks.Report report = advisory.statementEnded();
            report.warnings().forEach(warning -> notices.send(Severity.WARNING, warning));
            if (report.tookAny()) {
                transaction.snapshot().catchUp();
            }
            return outcome;
        } catch (RuntimeException e) {
            advisory.statementEnded();
            if (outcome instanceof Outcome.Rows rows) {
                rows.source().close();
            }
            throw e;
        }
    }
}
