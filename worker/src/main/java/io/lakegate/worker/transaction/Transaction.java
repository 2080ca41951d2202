package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.history.SnapshotPin;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.transaction.TransactionState.Event;
import io.lakegate.worker.transaction.TransactionState.Stage;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Carries out the events of a session's transaction: a statement is about to run, or the client begins, commits, rolls
 * back or uses a savepoint. {@link TransactionState} says where that leaves it.
 */
public final class Transaction {
    private static final AtomicLong LAST_ID = new AtomicLong();

    private final SessionConnection engine;
    private final SessionReports reports;
    private final Permissions permissions;
    private final TransactionState state;
    private final EndActions endActions;
    private final TransactionEffects effects;
    private final TransactionLocks locks;
    private final EngineTransaction engineTransaction;
    private final SavepointReplay replay;
    private final DeferredViews deferredViews;
    private final Consumer<Boolean> endPortals;
    private final WriteBuffer writeBuffer;
    private final AtomicLong id = new AtomicLong();
    private Runnable afterCommit = () -> {};

    /** @param endPortals runs before each end, and is told whether that is a commit */
    public Transaction(
            EngineTransaction engineTransaction,
            TransactionLocks locks,
            EndActions endActions,
            SessionReports reports,
            Permissions permissions,
            Lake lake,
            GroupCommit groupCommit,
            Consumer<Boolean> endPortals) {
        this.engineTransaction = engineTransaction;
        this.locks = locks;
        this.endActions = endActions;
        this.reports = reports;
        this.permissions = permissions;
        this.endPortals = endPortals;
        engine = engineTransaction.engine();
        state = engineTransaction.state();
        effects = engineTransaction.effects();
        replay = new SavepointReplay(engineTransaction, endActions, lake.metadata());
        deferredViews = new DeferredViews(engine, this, endActions, engineTransaction.commitLock(), lake);
        writeBuffer = new WriteBuffer(engine, this, endActions, groupCommit, engineTransaction.catalog());
        engine.afterEach(_ -> locks.noteProgress());
    }

    /** The action runs after every commit of the session, and must not throw. */
    public void afterEachCommit(Runnable action) {
        afterCommit = action;
    }

    /** Takes note of a statement that DuckDB has run in this transaction, or that was answered from the cache. */
    public void record(Analysis statement) {
        locks.noteProgress();
        if (state.hasStarted()) {
            // In a session that reads a snapshot, a write can only be to a temporary table.
            effects.record(statement, engine.snapshot().isPresent());
        }
    }

    /** It is given at the first call, on any thread. The clock keeps the numbers growing from one worker to the next. */
    long id() {
        long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        return id.updateAndGet(given -> given != 0 ? given : LAST_ID.updateAndGet(last -> Math.max(last + 1, now)));
    }

    TransactionEffects effects() {
        return effects;
    }

    DeferredViews deferredViews() {
        return deferredViews;
    }

    public RedoLog redoLog() {
        return effects.redoLog();
    }

    public WriteBuffer writeBuffer() {
        return writeBuffer;
    }

    public TransactionStatus status() {
        return state.status();
    }

    /** Whether the running statement is its transaction's only one, and commits before its tag or rows are sent. */
    boolean isAutocommit() {
        return state.isAutocommit();
    }

    public void setAutocommit(boolean autocommit) {
        state.on(autocommit ? Event.BEGIN_AUTOCOMMIT : Event.END_AUTOCOMMIT);
    }

    /** Whether a statement has run in it, which fixes its snapshot. */
    public boolean hasStarted() {
        return state.hasStarted();
    }

    public boolean hasWritten() {
        return state.hasReached(Stage.WRITING) || writeBuffer.hasRows();
    }

    /** Whether a query that names nothing can do without {@link #prepareToBind} and {@link #prepareToRun}. */
    public boolean isUntouched() {
        return status() == TransactionStatus.IDLE && !hasStarted() && !writeBuffer.hasRows();
    }

    public void requireUsable() {
        if (state.isFailed()) {
            throw SqlState.IN_FAILED_SQL_TRANSACTION.error(
                    "current transaction is aborted, commands ignored until end of transaction block");
        }
    }

    public void requireNoBlock(String command) {
        if (status() != TransactionStatus.IDLE || hasStarted()) {
            throw SqlState.ACTIVE_SQL_TRANSACTION.error(command + " cannot run inside a transaction block");
        }
    }

    public void requireLakeWritable(StatementKind kind) {
        if (permissions.isReadOnly()) {
            throw permissions.refusal(kind);
        }
        replay.aboutToWrite();
        engine.snapshot().ifPresent(snapshot -> {
            throw SnapshotPin.writeRefusal(kind.command(), snapshot);
        });
    }

    /** The connection, ready to bind a statement of this kind. */
    public Connection prepareToBind(StatementKind kind) {
        if (kind != StatementKind.CHECKPOINT) {
            locks.keepSnapshots();
        }
        if (kind.effect() != Effect.READS) {
            replay.aboutToWrite();
        }
        Connection connection = engine.claim();
        switch (kind.effect()) {
            case READS -> {
                if (state.isInBlock()) {
                    start();
                }
            }
            case CHANGES_ROWS, CHANGES_SCHEMA -> {
                if (!permissions.isReadOnly()) {
                    locks.takeTurnToWrite();
                }
                start();
                engineTransaction.sign();
            }
            case MAINTAINS -> {
                permissions.requireOwner(kind.command());
                requireLakeWritable(kind);
                requireNoBlock(kind.command());
            }
        }
        return connection;
    }

    private void start() {
        if (!hasStarted()) {
            boolean readOnly = permissions.isReadOnly() && !replay.hasWritablePoint();
            if (!readOnly) {
                locks.admitWriter();
            }
            engineTransaction.begin(readOnly);
            replay.noteStart();
        }
    }

    /** Before a statement that changes a table's rows is bound. It matters only if that starts a block. */
    public void queueToUpdate(String table) {
        if (state.isInBlock() && !hasStarted() && !permissions.isReadOnly()) {
            locks.queueToUpdate(table);
        }
    }

    /** The connection, ready to run a statement of this kind. */
    public Connection prepareToRun(StatementKind kind) {
        writeBuffer.flush();
        Connection connection = prepareToBind(kind);
        if (kind.effect() == Effect.READS || kind.effect() == Effect.MAINTAINS) {
            return connection;
        }
        if (permissions.isReadOnly() && !state.isEngineReadOnly()) {
            throw permissions.refusal(kind);
        }
        return prepareToWrite(kind);
    }

    /** The connection for an insert whose rows may be buffered. By itself, that needs no transaction of DuckDB's. */
    public Connection prepareToBuffer(StatementKind kind) {
        return prepareToBind(isAutocommit() && !permissions.isReadOnly() ? StatementKind.SELECT : kind);
    }

    /** For a write that has been allowed already. */
    Connection prepareToWrite(StatementKind kind) {
        Connection connection = prepareToBind(kind);
        engineTransaction.startWrite(kind);
        if (kind.definesSchema()) {
            changesSchemas();
        }
        redoLog().aboutToWrite(kind);
        return connection;
    }

    /** Says that the next statement may create or drop a schema. */
    public void changesSchemas() {
        engine.schemasChanged();
        endActions.whenUndone(engine::schemasChanged);
    }

    /** After a statement has run, and before the client hears of it. */
    public void statementRan() {
        redoLog().statementEnded();
        replay.requireSameSnapshot();
    }

    /** Runs once this transaction has committed or rolled back. */
    public void atEnd(Runnable action) {
        endActions.atEnd(action);
    }

    public void begin() {
        state.on(Event.BEGIN_BLOCK);
    }

    /** Takes {@link #begin} back, so that what has been done since commits with the implicit transaction. */
    public void becomeImplicit() {
        redoLog().statementEnded();
        state.on(Event.LEAVE_BLOCK);
    }

    /** For a savepoint. */
    public SavepointReplay.Point mark() {
        deferredViews.settle();
        writeBuffer.flush();
        return replay.mark(!permissions.isReadOnly());
    }

    /** If it throws, the client must be told, and the block has failed. */
    public void rewind(SavepointReplay.Point point) {
        writeBuffer.discard();
        boolean mayBeInvalid = state.isFailed() && hasStarted();
        state.on(Event.ROLLBACK_TO_SAVEPOINT);
        replay.rewind(point, mayBeInvalid);
    }

    /** After an error in a block whose last savepoint is at this point. */
    public void failAfter(SavepointReplay.Point point) {
        state.on(Event.ERROR);
        replay.revertSession(point);
    }

    /** After a lock is granted: lets later statements see what its last holder committed, if nothing is written yet. */
    public void catchUp() {
        if (!hasStarted()) {
            engine.catalog().transactionEnded(true);
        } else if (!hasWritten() && state.isInBlock()) {
            replay.catchUp();
        }
    }

    /** See {@link SavepointReplay#revive}. */
    public boolean revive() {
        return replay.revive();
    }

    /** Whether {@link #startOver} would lose nothing. */
    public boolean canStartOver() {
        return !hasWritten() && redoLog().isEmpty() && !state.isFailed() && (!hasStarted() || replay.isReadCommitted());
    }

    /** Takes back a statement that has failed, if {@link #canStartOver} was true before it. */
    public void startOver() {
        writeBuffer.discard();
        if (hasStarted()) {
            redoLog().rewind(0);
            engineTransaction.restart();
        }
    }

    /** Commits unless a block is open. */
    public void endImplicit() {
        if (status() == TransactionStatus.IDLE) {
            commit();
        }
    }

    /** If it throws, the transaction has ended all the same. */
    public void commit() {
        try {
            deferredViews.around(this::commitAndEnd);
        } catch (RuntimeException e) {
            if (hasStarted()) {
                rollback();
            }
            throw e;
        }
        afterCommit.run();
    }

    private void commitAndEnd() {
        state.on(Event.LEAVE_BLOCK);
        try {
            endPortals.accept(true);
            if (hasWritten()) {
                reports.announce(SessionEvent.Progress.COMMITTING);
            }
            if (state.hasReached(Stage.WRITING)) {
                writeBuffer.flush();
                Consumer<ConcurrentCommits> keyCheck = writeBuffer.hasKeys() ? writeBuffer::requireKeysFree : null;
                effects.conflicts().commit(engine.connection(), keyCheck, engineTransaction::commitWrites);
            } else if (writeBuffer.hasRows()) {
                if (hasStarted()) {
                    // DuckDB has nothing to keep, and its COMMIT could fail for want of memory.
                    engineTransaction.rollBack();
                    engineTransaction.ended();
                }
                writeBuffer.commitInGroup(locks.holdsTurn());
            } else if (hasStarted()) {
                engine.connection().execute("COMMIT");
            }
        } catch (RuntimeException e) {
            rollback();
            throw e;
        }
        ended(true);
        engine.settings().commit();
    }

    public void rollback() {
        abort(Event.LEAVE_BLOCK);
    }

    /** After an error: the work is undone at once, and a block refuses statements until the client ends it. */
    public void fail() {
        abort(Event.ERROR);
    }

    private void abort(Event why) {
        endPortals.accept(false);
        state.on(why);
        if (hasStarted()) {
            engineTransaction.rollBack();
        }
        ended(false);
        engine.settings().rollback();
    }

    private void ended(boolean committed) {
        engine.catalog().transactionEnded(committed);
        writeBuffer.discard();

        engineTransaction.ended();
        replay.ended();
        // First, because an action that fails must not leave other writers waiting.
        locks.release();
        endActions.ended(committed);
        effects.clear();
        id.set(0);
    }
}
