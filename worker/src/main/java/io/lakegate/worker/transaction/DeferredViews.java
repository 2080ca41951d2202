package io.lakegate.worker.transaction;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.DeferredRebinding;
import org.jspecify.annotations.Nullable;

/**
 * Lets a block rename a table while another transaction renames one that the same view reads.
 *
 * <p>A view follows a rename by being made again, under the lock on its name. dbt's threads would so wait for each other,
 * or deadlock, when a view joins two of their models. So the views wait for the commit.
 */
final class DeferredViews {
    private final SessionConnection engine;
    private final Transaction transaction;
    private final EndActions endActions;
    private final String alias;
    private @Nullable DeferredRebinding waiting;

    DeferredViews(SessionConnection engine, Transaction transaction, EndActions endActions, String alias) {
        this.engine = engine;
        this.transaction = transaction;
        this.endActions = endActions;
        this.alias = alias;
    }

    /** Outside a block the commit is about to come anyway. */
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
            Connection connection = engine.claim();
            work.work().accept(sql -> {
                connection.execute(sql);
                transaction.effects().readWriteSet().add(TokenAnalysis.of(sql.text(), alias));
            });
        }
    }
}
