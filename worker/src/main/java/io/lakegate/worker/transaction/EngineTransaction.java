package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.commit.Authors;
import io.lakegate.worker.commit.CommitErrors;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.SchemaBarrier;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.transaction.TransactionState.Event;
import io.lakegate.worker.transaction.TransactionState.Stage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** DuckDB's transaction behind the client's. It sends BEGIN, COMMIT and ROLLBACK, and tells the state of each step. */
public record EngineTransaction(
        SessionConnection engine,
        TransactionState state,
        TransactionEffects effects,
        TransactionSnapshot snapshot,
        Authors authors,
        SchemaBarrier barrier,
        CommitLock commitLock,
        SharedCatalog catalog) {
    private static final Logger LOG = LoggerFactory.getLogger(EngineTransaction.class);

    void begin(boolean readOnly) {
        engine.connection().execute(readOnly ? "BEGIN READ ONLY" : "BEGIN");
        state.on(readOnly ? Event.ENGINE_BEGIN_READ_ONLY : Event.ENGINE_BEGIN);
        snapshot.began();
    }

    /** Call it before a write is bound: a statement must be bound again if another runs before it. */
    void sign() {
        if (!state.hasReached(Stage.SIGNED) && !state.isEngineReadOnly()) {
            authors.sign(engine.connection(), engine.user());
        }
        state.on(Event.SIGN);
    }

    void startWrite(StatementKind kind) {
        state.on(Event.WRITE);
        if (kind.effect() == Effect.CHANGES_SCHEMA && !state.hasReached(Stage.DEFINING)) {
            barrier.enter(engine.connection());
            state.on(Event.DEFINE);
            engine.noteDdl();
        }
    }

    /** Replaces it with a new one, in which nothing has been done. */
    Connection restart() {
        engine.spoolRows();
        rollBack();
        engine.schemasChanged();
        engine.catalog().transactionEnded(false);
        forgetWrites(Event.ENGINE_RESTART);
        Connection connection = engine.claim();
        connection.execute(state.isEngineReadOnly() ? "BEGIN READ ONLY" : "BEGIN");
        snapshot.began();
        return connection;
    }

    /** False once an error has invalidated it. */
    boolean isValid() {
        try {
            engine.claim().execute("SELECT 1");
            return !snapshot.isBroken();
        } catch (EngineException | SqlException e) {
            return false;
        }
    }

    void commitWrites() {
        try {
            if (state.hasReached(Stage.DEFINING)) {
                catalog.commitDefinitions(() -> commitLock.commit(engine.connection()));
            } else {
                commitLock.commit(engine.connection());
            }
        } catch (EngineException e) {
            throw CommitErrors.explain(e);
        }
    }

    void rollBack() {
        try {
            if (state.hasReached(Stage.WRITING)) {
                commitLock.rollBack(engine.connection());
            } else {
                engine.connection().execute("ROLLBACK");
            }
        } catch (EngineException e) {
            // DuckDB has ended the transaction either way: after a failed commit, or with its catalog gone.
            LOG.debug("Nothing to roll back", e);
        }
    }

    /** After its commit or rollback. */
    void ended() {
        forgetWrites(Event.ENGINE_END);
        snapshot.ended();
    }

    private void forgetWrites(Event why) {
        if (state.hasReached(Stage.DEFINING)) {
            barrier.leave();
        }
        effects.forgetWrites();
        state.on(why);
    }
}
