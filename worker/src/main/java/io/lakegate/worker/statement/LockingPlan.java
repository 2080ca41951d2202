package io.lakegate.worker.statement;

import io.lakegate.protocol.link.SessionEvent.Progress;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.message.Severity;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.SessionLocks;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Optional;

/**
 * A statement that calls the advisory lock functions. Those that wait give no value, so a query runs to its end first,
 * and the wait follows on the session's own thread rather than on one of DuckDB's few.
 */
public final class LockingPlan implements Plan {
    private final SessionEngine engine;
    private final Transaction transaction;
    private final ClientLink client;
    private final Plan plan;
    private final boolean reads;

    private LockingPlan(SessionEngine engine, Transaction transaction, ClientLink client, Plan plan, boolean reads) {
        this.engine = engine;
        this.transaction = transaction;
        this.client = client;
        this.plan = plan;
        this.reads = reads;
    }

    /** The plan itself, if the command calls none of them. */
    public static Plan around(
            Plan plan, Command command, SessionEngine engine, Transaction transaction, ClientLink client) {
        return command instanceof Command.Engine sql
                        && plan.analysis()
                                .filter(known -> known.has(Analysis.Trait.ADVISORY_LOCKS))
                                .isPresent()
                ? new LockingPlan(engine, transaction, client, plan, sql.kind().effect() == StatementKind.Effect.READS)
                : plan;
    }

    @Override
    public Optional<Analysis> analysis() {
        return plan.analysis();
    }

    @Override
    public List<PgType> parameterTypes() {
        return plan.parameterTypes();
    }

    @Override
    public Optional<List<Column>> columns() {
        return plan.columns();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        SessionLocks locks = transaction.locks();
        locks.statementBegins(reads);
        Outcome outcome = null;
        if (!reads) {
            engine.announce(Progress.WAITING);
        }
        try {
            outcome = plan.run(parameters, formats);
            engine.spoolRows();
            if (locks.hasPostponed()) {
                engine.announce(Progress.WAITING);
            }
            locks.awaitPostponed();
            SessionLocks.Report report = locks.statementEnded();
            if (!engine.settings().get("client_min_messages").equals("error")) {
                report.warnings().forEach(warning -> client.report(Severity.WARNING, warning));
            }
            if (report.tookAny()) {
                transaction.catchUp();
            }
            return outcome;
        } catch (RuntimeException e) {
            locks.statementEnded();
            if (outcome instanceof Outcome.Rows rows) {
                rows.source().close();
            }
            throw e;
        }
    }

    @Override
    public void close() {
        plan.close();
    }
}
