package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.history.SnapshotPin;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.transaction.TransactionState.Event;
import io.lakegate.worker.transaction.TransactionState.Stage;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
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
    private final PendingRows pendingRows;
    private final TransactionSnapshot snapshot;
    private final RowBuffers buffers;
    private final ChosenRows chosenRows;
    private final AtomicLong id = new AtomicLong();
    private volatile Instant arrival = Instant.now();
    private Runnable beforeCommit = () -> {};
    /** A write that finds its work done changes nothing, and yet tells the client that it is durable. */
    private boolean hasRunWrite;

    private boolean isForOneRead;
    private boolean hasOnlyQueried = true;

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
            RowBuffers buffers,
            Snapshots snapshots,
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
        this.buffers = buffers;
        chosenRows = new ChosenRows(locks.owner());
        snapshot = engineTransaction.snapshot();
        deferredViews = new DeferredViews(engine, this, endActions, lake.alias());
        writeBuffer = new WriteBuffer(engine, this, endActions, groupCommit, buffers);
        pendingRows = new PendingRows(engine, writeBuffer, snapshots);
        replay = new SavepointReplay(engineTransaction, endActions, writeBuffer, locks.owner());
    }

    /** If the check throws, the transaction is rolled back. It may run statements. */
    public void beforeEachCommit(Runnable check) {
        beforeCommit = check;
    }

    /** The transaction is over by then, so an error from the action must say that it has committed. */
    public void afterEachCommit(Runnable action) {
        afterCommit = action;
    }

    /** Takes note of a statement that DuckDB has run in this transaction, or that was answered from the cache. */
    public void record(Analysis statement) {
        if (state.hasStarted()) {
            // In a session that reads a snapshot, a write can only be to a temporary table.
            effects.record(statement, engine.snapshot().isPresent());
        }
    }

    /** The same for a statement whose writes go through the {@link WriteBuffer}, and which a redo must not run again. */
    public void recordReads(Analysis statement) {
        hasRunWrite = true;
        if (state.hasStarted() && !redoLog().isRedoing()) {
            effects.readWriteSet().add(statement.withoutWrites());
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

    public PendingRows pendingRows() {
        return pendingRows;
    }

    public TransactionLocks locks() {
        return locks;
    }

    public DefinitionLocks definitionLocks() {
        return new DefinitionLocks(engine, state, snapshot, locks, permissions);
    }

    public TransactionSnapshot snapshot() {
        return snapshot;
    }

    public ChosenRows chosenRows() {
        return chosenRows;
    }

    /** For one statement. */
    public RowLocking rowLocking() {
        return new RowLocking(engine, state, snapshot, locks.owner(), buffers, chosenRows);
    }

    public TransactionStatus status() {
        return state.status();
    }

    /** Whether the running statement is its transaction's only one, and commits before its tag or rows are sent. */
    public boolean isAutocommit() {
        return state.isAutocommit();
    }

    public void setAutocommit(boolean autocommit) {
        state.on(autocommit ? Event.BEGIN_AUTOCOMMIT : Event.END_AUTOCOMMIT);
    }

    /** Whether DuckDB's transaction is open. */
    public boolean hasStarted() {
        return state.hasStarted();
    }

    public boolean hasWritten() {
        return state.hasReached(Stage.WRITING) || writeBuffer.hasRows();
    }

    /** Whether a query that names nothing can do without {@link #prepareToBind} and {@link #prepareToRun}. */
    public boolean isUntouched() {
        return status() == TransactionStatus.IDLE
                && !hasStarted()
                && !writeBuffer.hasRows()
                && snapshot.isReadCommitted();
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
        engine.snapshot().ifPresent(pinned -> {
            throw SnapshotPin.writeRefusal(kind.command(), pinned);
        });
    }

    /** When a message with statements has come from the client. */
    public void noteArrival() {
        arrival = Instant.now();
    }

    Instant arrival() {
        return arrival;
    }

    /** Before each of the client's statements. In READ COMMITTED, it will get a new snapshot when it needs one. */
    public void statementBegins() {
        if (isForOneRead && hasStarted() && canStartOver()) {
            engine.spoolRows();
            engineTransaction.rollBack();
            engineTransaction.ended();
            engine.catalog().snapshotMoved();
        }
        isForOneRead = false;
        snapshot.statementBegins();
    }

    /** The connection, ready to bind a statement of this kind. */
    public Connection prepareToBind(StatementKind kind) {
        if (hasStarted()) {
            snapshot.moveIfDue();
        }
        return startFor(kind);
    }

    /** Shows the newest names to a statement that reads no rows, and so does not fix the transaction's snapshot. */
    public void prepareToLock() {
        locks.keepSnapshots();
        engine.claim();
        snapshot.catchUpIfUnused();
    }

    private Connection startFor(StatementKind kind) {
        if (kind != StatementKind.CHECKPOINT) {
            locks.keepSnapshots();
        }
        Connection connection = engine.claim();
        switch (kind.effect()) {
            case READS -> {
                if (state.isInBlock() || !snapshot.isReadCommitted()) {
                    start();
                }
            }
            case CHANGES_ROWS, CHANGES_SCHEMA -> {
                start();
                engineTransaction.sign();
            }
            case MAINTAINS -> {
                permissions.requireOwner(kind.command());
                requireLakeWritable(kind);
                requireNoBlock(kind.command());
            }
        }
        hasOnlyQueried &= kind == StatementKind.SELECT;
        engine.catalog().letFloat(hasOnlyQueried && hasStarted() && snapshot.isReadCommitted());
        return connection;
    }

    /** Outside a block. The next statement finds DuckDB's transaction gone, as it would after any other read. */
    void startForOneRead() {
        start();
        isForOneRead = true;
    }

    private void start() {
        if (!hasStarted()) {
            engineTransaction.begin(permissions.isReadOnly() && !replay.hasWritablePoint());
            replay.noteStart();
        }
    }

    /** The connection, ready to run a statement of this kind that may use any table. */
    public Connection prepareToRun(StatementKind kind) {
        prepareToBind(kind);
        writeBuffer.flush(_ -> true);
        return prepareToRunBeside(kind);
    }

    /** The same for a caller that sees to the {@link PendingRows}. */
    public Connection prepareToRunBeside(StatementKind kind) {
        Connection connection = prepareToBind(kind);
        if (kind.effect() == Effect.READS || kind.effect() == Effect.MAINTAINS) {
            return connection;
        }
        if (permissions.isReadOnly() && !state.isEngineReadOnly()) {
            throw permissions.refusal(kind);
        }
        return prepareToWrite(kind);
    }

    /** Before a write whose rows may go into the write set. It leaves the snapshot alone if it inserts given values. */
    public Connection prepareToStage(boolean onlyValues) {
        hasOnlyQueried = false;
        if (hasStarted() && !(onlyValues && writeBuffer.hasRows())) {
            snapshot.moveIfDue();
        }
        Connection connection = startFor(StatementKind.SELECT);
        if (!(onlyValues && isAutocommit()) || permissions.isReadOnly()) {
            start();
        }
        return connection;
    }

    /** See {@link TransactionLocks#lockTables}. A transaction that may not write gets no locks. */
    public boolean lockTables(Analysis analysis, boolean unseen) {
        return !permissions.isReadOnly() && locks.lockTables(analysis, unseen);
    }

    /**
     * Takes the locks for what DuckDB is to write by itself, and gives it the changes that those tables have so far.
     * Returns true if the snapshot may have moved.
     */
    public boolean lockToWrite(Analysis analysis) {
        if (permissions.isReadOnly()) {
            return false;
        }
        boolean moved = locks.lockTables(analysis, false);
        for (Write write : analysis.writes()) {
            if (write.mode() == Write.Mode.CHANGE) {
                boolean keepsKeys = analysis.kind() == StatementKind.UPDATE;
                for (Relation table : locks.meant(write.relation())) {
                    moved |= !locks.hasAllRows(table);
                    lockAllRows(table, keepsKeys ? LockMode.FOR_NO_KEY_UPDATE : LockMode.FOR_UPDATE);
                }
            }
            if (write.mode() != Write.Mode.APPEND) {
                writeBuffer.flush(table -> write.relation().mayBe(RelationName.of(table)));
            }
        }
        return moved;
    }

    /** From then on, the table's rows are changed in DuckDB at once. */
    public void lockAllRows(Relation table, LockMode mode) {
        locks.lockAllRows(table, mode);
        writeBuffer.flush(other -> other.oid() == table.oid());
    }

    /** For a write that has been allowed already. */
    Connection prepareToWrite(StatementKind kind) {
        Connection connection = startFor(kind);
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
        snapshot.statementEnded();
    }

    /** Runs once this transaction has committed or rolled back. */
    public void atEnd(Runnable action) {
        endActions.atEnd(action);
    }

    /** Runs if the transaction rolls back, whole or to a savepoint that is older than this call. */
    void whenUndone(Runnable action) {
        endActions.whenUndone(action);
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
        return replay.mark(!permissions.isReadOnly());
    }

    /** If it throws, the client must be told, and the block has failed. */
    public void rewind(SavepointReplay.Point point) {
        boolean mayBeInvalid = state.isFailed() && hasStarted();
        state.on(Event.ROLLBACK_TO_SAVEPOINT);
        replay.rewind(point, mayBeInvalid);
    }

    /** After an error in a block whose last savepoint is at this point. */
    public void failAfter(SavepointReplay.Point point) {
        state.on(Event.ERROR);
        replay.revertSession(point);
    }

    /** Takes back a write that has failed after it changed rows. If that cannot be done, it must end in an error. */
    public boolean takeBackTo(SavepointReplay.Point point) {
        // Outside a block, the log knows only whether DuckDB has written at all.
        if (!redoLog().isRecording() && point.writes() > 0) {
            return false;
        }
        try {
            replay.rewind(point, hasStarted());
            return true;
        } catch (SqlException cannotBeRepeated) {
            return false;
        }
    }

    /** See {@link SavepointReplay#revive}. */
    public boolean revive() {
        return replay.revive();
    }

    /** Whether {@link #startOver} would lose nothing. */
    public boolean canStartOver() {
        return !hasWritten()
                && redoLog().isEmpty()
                && !state.isFailed()
                && (!hasStarted() || snapshot.isReadCommitted());
    }

    /** Takes back a statement that has failed, if {@link #canStartOver} was true before it. */
    public void startOver() {
        writeBuffer.returnTo(Map.of());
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
            beforeCommit.run();
            state.on(Event.LEAVE_BLOCK);
            endPortals.accept(true);
            if (hasWritten() || hasRunWrite) {
                reports.announce(SessionEvent.Progress.COMMITTING);
            }
            if (state.hasReached(Stage.WRITING)
                    || (writeBuffer.hasRows() && (snapshot.hasSerializableReads() || !writeBuffer.suitsGroup()))) {
                commitAlone();
            } else {
                commitWithoutEngine();
                committed();
            }
        } catch (RuntimeException e) {
            rollback();
            throw e;
        }
        afterCommit.run();
    }

    private void commitAlone() {
        long read = snapshot.id();
        boolean checksReads = snapshot.hasSerializableReads()
                && (writeBuffer.hasRows() || effects.readWriteSet().hasWrites());
        deferredViews.settle();
        writeBuffer.flushToCommit();
        Connection connection = engine.connection();

        effects.conflicts().commit(connection, snapshot.moving(), connection::checkInterrupt, () -> {
            if (checksReads) {
                snapshot.requireReadsUnchanged(read);
            }
            locks.owner().requireHeld();
            engineTransaction.commitWrites();
        });
        committed();
    }

    private void commitWithoutEngine() {
        if (writeBuffer.hasRows()) {
            if (hasStarted()) {
                // DuckDB has nothing to keep, and its COMMIT could fail for want of memory.
                engineTransaction.rollBack();
                engineTransaction.ended();
            }
            writeBuffer.commitInGroup();
        } else if (hasStarted()) {
            engine.connection().execute("COMMIT");
        }
    }

    private void committed() {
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
        hasRunWrite = false;
        isForOneRead = false;
        hasOnlyQueried = true;
        engine.catalog().transactionEnded(committed);
        writeBuffer.returnTo(Map.of());
        engineTransaction.ended();
        replay.ended();
        // First, because an action that fails must not leave other writers waiting.
        locks.release();
        endActions.ended(committed);
        effects.clear();
        id.set(0);
    }
}
