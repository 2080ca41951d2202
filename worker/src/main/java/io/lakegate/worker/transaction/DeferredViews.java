package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.DeferredRebinding;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a block rename a table while another transaction changes a view that reads it.
 *
 * <p>A view follows a rename by being made again, and two transactions that do so conflict. dbt's threads do just that
 * when a view joins two of their models. So the views wait for the commit. If another transaction has changed one of
 * them by then, they follow in a second commit, and no other commit comes between the two.
 */
final class DeferredViews {
    private static final Logger LOG = LoggerFactory.getLogger(DeferredViews.class);

    private final SessionConnection engine;
    private final Transaction transaction;
    private final EndActions endActions;
    private final CommitLock commitLock;
    private final Lake lake;
    private @Nullable DeferredRebinding waiting;

    DeferredViews(
            SessionConnection engine,
            Transaction transaction,
            EndActions endActions,
            CommitLock commitLock,
            Lake lake) {
        this.engine = engine;
        this.transaction = transaction;
        this.endActions = endActions;
        this.commitLock = commitLock;
        this.lake = lake;
    }

    /** Outside a block a conflict is retried. */
    boolean accept(DeferredRebinding work) {
        boolean accepts = waiting == null && transaction.redoLog().isRecording();
        if (accepts) {
            waiting = work;
            endActions.whenUndone(() -> waiting = null);
        }
        return accepts;
    }

    void settleBefore(Source statement) {
        if (waiting != null && !waiting.unaffected().test(statement)) {
            settle();
        }
    }

    /** The redo log is not told, since a rename that it repeats does this at once. */
    void settle() {
        DeferredRebinding work = waiting;
        waiting = null;
        if (work != null) {
            run(work, engine.claim());
        }
    }

    private void run(DeferredRebinding work, Connection connection) {
        work.work().accept(sql -> {
            connection.execute(sql);
            transaction.effects().readWriteSet().add(TokenAnalysis.of(sql.text(), lake.alias()));
        });
    }

    void around(Runnable commit) {
        DeferredRebinding work = waiting;
        if (work == null) {
            commit.run();
            return;
        }
        waiting = null;

        Connection connection = engine.claim();
        long snapshot = engine.transactionSnapshot();
        commitLock.runExclusively(connection, () -> {
            ConcurrentCommits others = new ConcurrentCommits(lake.metadata(), snapshot, Long.MAX_VALUE);
            if (work.views().stream().noneMatch(others::changed)) {
                run(work, connection);
                commit.run();
            } else {
                commit.run();
                runAfterwards(work);
            }
        });
    }

    /** The client's commit has happened, so no error may say otherwise. */
    private void runAfterwards(DeferredRebinding work) {
        try {
            run(work, transaction.prepareToRun(StatementKind.ALTER_VIEW));
            transaction.commit();
        } catch (EngineException | SqlException e) {
            transaction.rollback();
            LOG.warn("Cannot point the views at a renamed table. They read it by its old name", e);
        }
    }
}
