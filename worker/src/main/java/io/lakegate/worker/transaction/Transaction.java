package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionEvent.Progress;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.commit.CommitErrors;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.ReadWriteSet;
import io.lakegate.worker.commit.UpdateQueues;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.history.SnapshotPin;
import io.lakegate.worker.history.UncommittedTables;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.lex.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The transaction that the client sees, and DuckDB's behind it.
 *
 * <p>Outside a block, everything up to the next Sync or the end of the Query is one implicit transaction. DuckDB's
 * begins only when it is needed: at a block's first statement, or at an implicit transaction's first write.
 */
public final class Transaction {
    private static final Logger LOG = LoggerFactory.getLogger(Transaction.class);

    private final SessionEngine engine;
    private final Settings settings;
    private final Permissions permissions;
    private final Consumer<Boolean> endPortals;
    private final EngineEnvironment environment;
    private final EngineBackend backend;
    private final UncommittedTables uncommitted;
    private final List<Runnable> atEnd = new ArrayList<>();
    private TransactionStatus status = TransactionStatus.IDLE;
    private final RedoLog redoLog;
    private final ReadWriteSet readWriteSet;
    private final SavepointReplay replay;
    private final Conflicts conflicts;
    private final AddedFiles addedFiles;
    private final WriteBuffer writeBuffer;
    private final PostponedViews postponed;
    private UpdateQueues.@Nullable Place place;
    private boolean autocommit;
    private boolean open;
    private boolean openedReadOnly;
    private boolean signed;
    private boolean wrote;
    private boolean holdsTurn;
    private boolean behindBarrier;
    private boolean changedSchemas;
    private boolean ranDdl;

    /** @param endPortals runs before each end, and is told whether that is a commit */
    public Transaction(SessionEngine engine, Permissions permissions, Consumer<Boolean> endPortals) {
        this.engine = engine;
        this.settings = engine.settings();
        this.permissions = permissions;
        this.endPortals = endPortals;
        environment = new EngineEnvironment(engine, this);
        backend = new EngineBackend(engine, this);
        engine.serve(environment);
        uncommitted = new UncommittedTables(engine.shared().snapshots());
        redoLog = new RedoLog(engine, () -> status == TransactionStatus.IN_TRANSACTION);
        readWriteSet = new ReadWriteSet(engine.shared().lake().alias());
        replay = new SavepointReplay(engine, this, redoLog, readWriteSet);
        conflicts = new Conflicts(engine.shared(), readWriteSet);
        addedFiles = new AddedFiles(engine, this);
        postponed = new PostponedViews(engine, this);
        writeBuffer = new WriteBuffer(engine, this);
        engine.afterEach(this::ran);
    }

    /** Also for a query that was answered without running. */
    public void ran(String sql) {
        if (place != null) {
            place.progress();
        }
        if (wrote) {
            addedFiles.ran(sql);
        }
        if (open && !redoLog.isRedoing()) {
            redoLog.ran(sql);
            readWriteSet.add(sql);
            conflicts.ran(sql);
        }
    }

    public EngineEnvironment environment() {
        return environment;
    }

    /** Whether the first of a name's qualifiers is the lake or, if it is alone, a schema of the lake. */
    public boolean isInLake(List<String> qualifiers) {
        engine.spoolRows();
        return qualifiers.getFirst().equalsIgnoreCase(engine.shared().lake().alias())
                || (qualifiers.size() == 1
                        && environment
                                .catalog()
                                .schemas()
                                .namespace(qualifiers.getFirst())
                                .isPresent());
    }

    Conflicts conflicts() {
        return conflicts;
    }

    public AddedFiles addedFiles() {
        return addedFiles;
    }

    PostponedViews postponed() {
        return postponed;
    }

    EngineBackend backend() {
        return backend;
    }

    public SessionSequences sequences() {
        return backend.sequences();
    }

    public SessionLocks locks() {
        return backend.locks();
    }

    public TransactionStatus status() {
        return status;
    }

    public WriteBuffer writeBuffer() {
        return writeBuffer;
    }

    public RedoLog redoLog() {
        return redoLog;
    }

    /** Whether the running statement is its transaction's only one, and commits before its tag or rows are sent. */
    public boolean isAutocommit() {
        return autocommit;
    }

    public void setAutocommit(boolean autocommit) {
        this.autocommit = autocommit;
    }

    /** Whether a statement has run in it, which fixes its snapshot. */
    public boolean hasStarted() {
        return open;
    }

    public boolean hasWritten() {
        return wrote || writeBuffer.hasRows();
    }

    public Permissions permissions() {
        return permissions;
    }

    public UncommittedTables uncommitted() {
        return uncommitted;
    }

    /** Whether the session may have temporary objects. */
    public boolean ranDdl() {
        return ranDdl;
    }

    public void requireUsable() {
        if (status == TransactionStatus.FAILED) {
            throw new SqlException(
                    SqlState.IN_FAILED_SQL_TRANSACTION,
                    "current transaction is aborted, commands ignored until end of transaction block");
        }
    }

    public void requireNoBlock(String command) {
        if (status != TransactionStatus.IDLE || open) {
            throw new SqlException(SqlState.ACTIVE_SQL_TRANSACTION, command + " cannot run inside a transaction block");
        }
    }

    /** Whether a query that names nothing can do without {@link #prepareToBind} and {@link #prepareToRun}. */
    public boolean isUntouched() {
        return status == TransactionStatus.IDLE && !open && !writeBuffer.hasRows();
    }

    /** The connection, ready to bind a statement of this kind. */
    public Connection prepareToBind(StatementKind kind) {
        if (kind != StatementKind.CHECKPOINT) {
            engine.shared().checkpoint().openTransactions().began(this);
        }
        if (kind.effect() != Effect.READS) {
            replay.aboutToWrite();
        }
        Connection connection = engine.claim();
        takeTurnToWrite(kind, connection);
        if (kind.effect() == Effect.MAINTAINS) {
            requireOwner(kind.command());
            requireLakeWritable(kind);
            requireNoBlock(kind.command());
        } else if (!open && (status == TransactionStatus.IN_TRANSACTION || kind.effect() != Effect.READS)) {
            // A read-only transaction of DuckDB's may still write temporary tables, as one of PostgreSQL's may.
            openedReadOnly = isReadOnly() && !replay.hasWritablePoint();
            if (!openedReadOnly) {
                atEnd(engine.shared().smallFiles().admit());
            }
            connection.execute(openedReadOnly ? "BEGIN READ ONLY" : "BEGIN");
            open = true;
            replay.noteStart();
        }
        // Before the statement is bound: one that is bound and then has another run before it must be bound again.
        if (open && !signed && !openedReadOnly && kind.effect() != Effect.READS) {
            engine.shared().authors().sign(connection, engine.user());
            signed = true;
        }
        return connection;
    }

    /** SQLite cannot commit a transaction that another commit has overtaken, so on it whole transactions take turns. */
    private void takeTurnToWrite(StatementKind kind, Connection connection) {
        boolean writes = kind.effect() == Effect.CHANGES_ROWS || kind.effect() == Effect.CHANGES_SCHEMA;
        if (writes && !holdsTurn && !isReadOnly() && engine.shared().lake().admitsOneWriter()) {
            engine.announce(Progress.WAITING);
            engine.shared()
                    .advisoryLocks()
                    .awaitTurn(engine.pid(), () -> engine.shared().writing().take(connection));
            holdsTurn = true;
            atEnd(() -> {
                holdsTurn = false;
                engine.shared().writing().release();
            });
        }
    }

    /** Before a statement that changes a table's rows is bound. It matters only if that starts a block. */
    public void queueToUpdate(String table) {
        if (!open
                && place == null
                && status == TransactionStatus.IN_TRANSACTION
                && !isReadOnly()
                && !engine.shared().lake().admitsOneWriter()) {
            UpdateQueues.Place joined = engine.shared().updates().join(table);
            place = joined;
            atEnd(() -> {
                place = null;
                joined.leave();
            });
            joined.await(engine.connection(), () -> engine.announce(Progress.WAITING));
        }
    }

    boolean holdsTurn() {
        return holdsTurn;
    }

    /** The connection, ready to run a statement of this kind. */
    public Connection prepareToRun(StatementKind kind) {
        writeBuffer.flush();
        Connection connection = prepareToBind(kind);
        if (kind.effect() == Effect.READS || kind.effect() == Effect.MAINTAINS) {
            return connection;
        }
        if (isReadOnly() && !openedReadOnly) {
            throw refusal(kind);
        }
        return prepareToWrite(kind);
    }

    /** The connection for an insert whose rows may be held back. By itself, that needs no transaction of DuckDB's. */
    public Connection prepareToBuffer(StatementKind kind) {
        return prepareToBind(autocommit && !isReadOnly() ? StatementKind.SELECT : kind);
    }

    /** For a write that has been allowed already. */
    Connection prepareToWrite(StatementKind kind) {
        Connection connection = prepareToBind(kind);
        wrote = true;
        if (kind.effect() == Effect.CHANGES_SCHEMA && !behindBarrier) {
            engine.shared().barrier().enter(connection);
            behindBarrier = true;
            ranDdl = true;
        }
        if (kind.definesSchema()) {
            changesSchemas();
        }
        redoLog.aboutToWrite(kind);
        return connection;
    }

    /** Says that the next statement may create or drop a schema. */
    public void changesSchemas() {
        changedSchemas = true;
        engine.schemasChanged();
    }

    /** Runs a maintenance function in a transaction of its own, which has committed when this returns. */
    public <T extends RowSource> T maintain(StatementKind kind, Source statement, Supplier<T> work) {
        Connection connection = prepareToBind(kind);
        SharedLake shared = engine.shared();
        atEnd(shared.smallFiles().admit());
        List<T> rows = new ArrayList<>();
        Runnable call = () -> {
            shared.authors().sign(connection, engine.user());
            rows.add(work.get());
        };
        try {
            return shared.barrier().maintain(connection, () -> {
                shared.maintenance(connection).run(statement, call, this::commitWrites);
                return rows.getFirst();
            });
        } catch (RuntimeException e) {
            rows.forEach(RowSource::close);
            throw e instanceof EngineException raw ? EngineErrors.translate(raw) : e;
        } finally {
            shared.authors().optionsChanged();
        }
    }

    /** Empty unless lakegate.snapshot is set. It serves one statement, on a connection that has been claimed. */
    public Optional<SnapshotPin> pin() {
        OptionalLong snapshot = engine.snapshot();
        return snapshot.isEmpty()
                ? Optional.empty()
                : Optional.of(new SnapshotPin(
                        engine.shared().snapshots(),
                        snapshot.getAsLong(),
                        engine.connection(),
                        ranDdl,
                        engine.searchedSchemas()));
    }

    public void requireLakeWritable(StatementKind kind) {
        if (isReadOnly()) {
            throw refusal(kind);
        }
        replay.aboutToWrite();
        engine.snapshot().ifPresent(snapshot -> {
            throw SnapshotPin.writeRefusal(kind.command(), snapshot);
        });
    }

    public void requireOwner(String action) {
        permissions.requireOwner(action);
    }

    public void requireWriter(String action) {
        permissions.requireWriter(action);
    }

    /** Runs once this transaction has committed or rolled back. */
    public void atEnd(Runnable action) {
        atEnd.add(action);
    }

    /** Runs once: when the transaction ends, or earlier if it goes back to a savepoint from before this call. */
    public void releaseAtEnd(Runnable release) {
        replay.releaseAtEnd(release);
    }

    /** Runs if the transaction rolls back, wholly or to a savepoint from before this call. */
    public void whenUndone(Runnable action) {
        replay.whenUndone(action);
    }

    boolean isReadOnly() {
        return permissions.isReadOnly();
    }

    /** Why this transaction may not run a statement of this kind. */
    public SqlException refusal(StatementKind kind) {
        return permissions.refusal(kind);
    }

    public void begin() {
        status = TransactionStatus.IN_TRANSACTION;
    }

    /** Takes {@link #begin} back, so that what has been done since commits with the implicit transaction. */
    public void becomeImplicit() {
        redoLog.statementEnded();
        status = TransactionStatus.IDLE;
    }

    /** After a statement has run, and before the client hears of it. */
    public void statementRan() {
        redoLog.statementEnded();
        replay.requireSameSnapshot();
    }

    /** For a savepoint. */
    public SavepointReplay.Point mark() {
        postponed.settle();
        writeBuffer.flush();
        return replay.mark();
    }

    /** If it throws, the client must be told, and the block has failed. */
    public void rewind(SavepointReplay.Point point) {
        writeBuffer.discard();
        boolean afterError = status == TransactionStatus.FAILED;
        status = TransactionStatus.IN_TRANSACTION;
        replay.rewind(point, afterError && open);
    }

    /** After an error in a block whose last savepoint is at this point. */
    public void failAfter(SavepointReplay.Point point) {
        status = TransactionStatus.FAILED;
        replay.revertSession(point);
    }

    /** After a lock is granted: lets later statements see what its last holder committed, if nothing is written yet. */
    public void catchUp() {
        if (!open) {
            engine.catalog().transactionEnded(true);
        } else if (!wrote && !writeBuffer.hasRows() && status == TransactionStatus.IN_TRANSACTION) {
            replay.catchUp();
        }
    }

    /**
     * Lets a write of many rows that has failed go on, to find out at which row. If DuckDB's transaction had to be
     * replaced for that, this returns true; earlier writes may then be missing, and the write must end in an error.
     */
    public boolean revive() {
        return replay.revive();
    }

    public SavepointReplay replay() {
        return replay;
    }

    /** Replaces DuckDB's transaction with a new one, in which nothing has been done. */
    Connection restart() {
        engine.spoolRows();
        rollBackEngine();
        engine.schemasChanged();
        engine.catalog().transactionEnded(false);
        forgetWrites();
        Connection connection = engine.claim();
        connection.execute(openedReadOnly ? "BEGIN READ ONLY" : "BEGIN");
        return connection;
    }

    /** Commits unless a block is open. */
    public void endImplicit() {
        if (status == TransactionStatus.IDLE) {
            commit();
        }
    }

    /** If it throws, the transaction has ended all the same. */
    public void commit() {
        try {
            postponed.around(this::commitAndEnd);
        } catch (RuntimeException e) {
            if (open) {
                rollback();
            }
            throw e;
        }
        try {
            TemporaryObjects.afterCommit(engine, environment);
        } catch (EngineException | SqlException e) {
            // An error would tell the client that its commit had not happened.
            LOG.warn("Cannot empty or drop a session's temporary tables after its commit", e);
        }
    }

    private void commitAndEnd() {
        status = TransactionStatus.IDLE;
        try {
            endPortals.accept(true);
            if (wrote || writeBuffer.hasRows()) {
                engine.announce(Progress.COMMITTING);
            }
            if (wrote) {
                writeBuffer.flush();
                conflicts.commit(engine.connection(), writeBuffer, this::commitWrites);
            } else if (open && writeBuffer.hasRows()) {
                // DuckDB has nothing to keep, and its COMMIT could fail for want of memory.
                rollBackEngine();
            } else if (open) {
                engine.connection().execute("COMMIT");
            }
            if (writeBuffer.hasRows()) {
                open = false;
                writeBuffer.commitShared(holdsTurn);
            }
        } catch (RuntimeException e) {
            rollback();
            throw e;
        }
        engine.catalog().transactionEnded(true);
        ended(true);
        settings.commit();
    }

    private void commitWrites() {
        SharedLake shared = engine.shared();
        try {
            if (behindBarrier) {
                shared.catalog().commitDefinitions(() -> shared.commitLock().commit(engine.connection()));
            } else {
                shared.commitLock().commit(engine.connection());
            }
        } catch (EngineException e) {
            throw CommitErrors.explain(e);
        }
    }

    public void rollback() {
        endPortals.accept(false);
        status = TransactionStatus.IDLE;
        if (open) {
            rollBackEngine();
        }
        if (changedSchemas) {
            engine.schemasChanged();
        }
        engine.catalog().transactionEnded(false);
        ended(false);
        settings.rollback();
    }

    void rollBackEngine() {
        try {
            if (wrote) {
                engine.shared().lake().commits().rollBack(engine.connection());
            } else {
                engine.connection().execute("ROLLBACK");
            }
        } catch (EngineException e) {
            // DuckDB has ended the transaction either way: after a failed commit, or with its catalog gone.
            LOG.debug("Nothing to roll back", e);
        }
    }

    /** After an error: the work is undone at once, and a block refuses statements until the client ends it. */
    public void fail() {
        boolean inBlock = status != TransactionStatus.IDLE;
        rollback();
        if (inBlock) {
            status = TransactionStatus.FAILED;
        }
    }

    private void ended(boolean committed) {
        writeBuffer.discard();
        engine.shared().checkpoint().openTransactions().ended(this);
        open = false;
        changedSchemas = false;
        forgetWrites();
        replay.ended(committed);
        atEnd.forEach(Runnable::run);
        atEnd.clear();
        readWriteSet.clear();
        conflicts.clear();
    }

    private void forgetWrites() {
        if (behindBarrier) {
            engine.shared().barrier().leave();
        }
        uncommitted.clear();
        addedFiles.clear();
        signed = false;
        wrote = false;
        behindBarrier = false;
    }
}
