package io.lakegate.worker.session;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.link.SessionEvent.Progress;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.BackendMessages.Signal;
import io.lakegate.protocol.message.Severity;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.catalog.system.Activity;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.transaction.Transaction;
import java.util.function.LongSupplier;

/**
 * Tells the client and the gateway how a cycle of the protocol goes: when each of its statements starts, commits and
 * stops, and when the session is ready again. It also runs the timeouts for those times.
 */
final class Cycle {
    private final ClientLink client;
    private final Settings settings;
    private final Transaction transaction;
    private final SessionReports reports;
    private final Interrupts interrupts;
    private final Activity.Entry activity;
    private final Runnable awaitUpload;
    private final LongSupplier userLimit;
    private boolean blockAnnounced;
    private boolean hasCommitted;
    private long statementStart;

    /**
     * @param awaitUpload waits until the commits so far are durable
     * @param userLimit the milliseconds that a statement may take whatever statement_timeout is, or zero
     */
    Cycle(
            Notices notices,
            Transaction transaction,
            SessionReports reports,
            Interrupts interrupts,
            Activity.Entry activity,
            Runnable awaitUpload,
            LongSupplier userLimit) {
        this.userLimit = userLimit;
        client = notices.client();
        settings = notices.settings();
        this.transaction = transaction;
        this.reports = reports;
        this.interrupts = interrupts;
        this.activity = activity;
        this.awaitUpload = awaitUpload;
    }

    /** The gateway knows the status of a session that comes from another worker. */
    void resume(TransactionStatus status) {
        blockAnnounced = status != TransactionStatus.IDLE;
    }

    void announce(Progress progress) {
        hasCommitted |= progress == Progress.COMMITTING;
        if (progress != Progress.WAITING) {
            blockAnnounced = progress == Progress.BEGAN;
        }
        client.announce(progress);
    }

    /** Comes before whatever acknowledges a commit. No lock is held by then, so other commits join the same upload. */
    void awaitCommit() {
        if (hasCommitted) {
            hasCommitted = false;
            awaitUpload.run();
        }
    }

    /** @param mayFlush false while there are replies that the client must not have yet */
    void beginStatement(boolean mayFlush) {
        client.requireNotStuck();
        if (mayFlush && !hasCommitted) {
            client.acknowledgeCommit();
        }
        statementStarted();
    }

    /** It may be called again for each step of the same statement. */
    void statementStarted() {
        if (!blockAnnounced && transaction.status() != TransactionStatus.IDLE) {
            announce(Progress.BEGAN);
        }
        if (statementStart == 0) {
            statementStart = System.nanoTime();
            long asked = settings.millis("statement_timeout");
            long limit = userLimit.getAsLong();
            interrupts.timeStatement(limit > 0 && (asked == 0 || asked > limit) ? limit : asked);
        }
    }

    void statementStopped(Portal.Stop stop) {
        awaitCommit();
        reports.takeWarnings(warning -> client.report(Severity.WARNING, warning));
        switch (stop) {
            case Portal.Stop.Completed completed -> {
                BackendMessages.commandComplete(client.out(), completed.tag());
                finished(SqlState.SUCCESSFUL_COMPLETION, completed.rows());
            }
            case Portal.Stop.Suspended suspended -> {
                client.signal(Signal.PORTAL_SUSPENDED);
                finished(SqlState.SUCCESSFUL_COMPLETION, suspended.rows());
            }
            case Portal.Stop.EmptyQuery _ -> client.signal(Signal.EMPTY_QUERY);
        }
    }

    /** After the client has been sent the error. */
    void statementFailed(SqlState state) {
        finished(state, 0);
        hasCommitted = false;
        interrupts.clear();
        reports.takeWarnings(_ -> {});
    }

    private void finished(SqlState state, long rows) {
        long nanos = statementStart == 0 ? 0 : System.nanoTime() - statementStart;
        client.tell(new SessionEvent.Finished(state.code(), rows, nanos, activity.query()));
        stopClock();
    }

    void stopClock() {
        statementStart = 0;
        interrupts.stopClock();
    }

    void reportSettings() {
        settings.reportChanges((name, value) -> BackendMessages.parameterStatus(client.out(), name, value));
    }

    /** Sends ReadyForQuery. The gateway may park the session as soon as it hears of that, so the handover comes first. */
    void end(Handover handover) {
        statementStart = 0;
        TransactionStatus status = transaction.status();
        activity.waiting(status, settings.get("application_name"));
        reportSettings();
        BackendMessages.readyForQuery(client.out(), status);
        blockAnnounced = status != TransactionStatus.IDLE;
        long idleLimit =
                settings.millis(blockAnnounced ? "idle_in_transaction_session_timeout" : "idle_session_timeout");
        handover.report();
        client.tell(new SessionEvent.Ready(status, idleLimit));
        client.flushAndShrink();
        interrupts.timeIdling(idleLimit, status);
    }
}
