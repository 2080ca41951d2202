package io.lakegate.worker.statement;

import io.lakegate.protocol.link.SessionEvent.Progress;
import io.lakegate.protocol.message.Severity;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RowLock;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionLocks;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes the row locks and advisory locks that a statement asks for. */
public record StatementLocks(
        SessionConnection engine,
        Transaction transaction,
        SessionLocks advisory,
        SessionReports reports,
        Notices notices) {
    Outcome around(StatementKind kind, Supplier<Analysis> analysis, Supplier<Outcome> statement) {
        List<RowLock> rowLocks = analysis.get().rowLocks();
        if (!rowLocks.isEmpty() && kind != StatementKind.EXPLAIN) {
            transaction.requireLakeWritable(rowLocks.getFirst().kind());
        }
        transaction.chosenRows().begin(analysis);
        Outcome outcome = analysis.get().has(Analysis.Trait.ADVISORY_LOCKS)
                ? withAdvisoryLocks(kind.effect() == StatementKind.Effect.READS, statement)
                : statement.get();
        try {
            // These are of a statement that cannot run again, such as CREATE TABLE AS.
            if (!transaction.chosenRows().isEmpty() && !transaction.rowLocking().lock(List.of())) {
                throw CommitChecks.tryAgain("Another transaction has changed or taken a row that was to be locked.");
            }
            return outcome;
        } catch (RuntimeException e) {
            throw closing(outcome, e);
        }
    }

    private static RuntimeException closing(@Nullable Outcome outcome, RuntimeException failure) {
        if (outcome instanceof Outcome.Rows rows) {
            rows.source().close();
        }
        return failure;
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
            throw closing(outcome, e);
        }
    }
}
