package io.lakegate.worker.execution;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.history.SnapshotPin;
import io.lakegate.worker.history.UncommittedTables;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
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
    private final String role;
    private final Runnable closePortals;
    private final EngineEnvironment environment;
    private final EngineBackend backend;
    private final UncommittedTables uncommitted;
    private final List<Runnable> atEnd = new ArrayList<>();
    private TransactionStatus status = TransactionStatus.IDLE;
    private final Journal journal = new Journal(() -> status == TransactionStatus.IN_TRANSACTION);
    private boolean autocommit;
    private boolean open;
    private boolean openedReadOnly;
    private boolean signed;
    private boolean wrote;
    private boolean holdsTurn;
    private boolean behindBarrier;
    private boolean changedSchemas;
    private boolean ranDdl;

    public Transaction(SessionEngine engine, String role, Runnable closePortals) {
        this.engine = engine;
        this.settings = engine.settings();
        this.role = role;
        this.closePortals = closePortals;
        environment = new EngineEnvironment(engine, this);
        backend = new EngineBackend(engine, this);
        engine.serve(environment);
        uncommitted = new UncommittedTables(engine.shared().snapshots());
    }

    EngineEnvironment environment() {
        return environment;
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

    public Journal journal() {
        return journal;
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

    /** The connection, ready to bind a statement of this kind. */
    Connection toBind(StatementKind kind) {
        if (!kind.name().equals("CHECKPOINT")) {
            engine.shared().checkpoint().openTransactions().began(this);
        }
        Connection connection = engine.claim();
        takeTurnToWrite(kind, connection);
        if (kind.effect() == Effect.MAINTAINS) {
            requireOwner(kind.name());
            requireLakeWritable(kind);
            requireNoBlock(kind.name());
        } else if (!open && (status == TransactionStatus.IN_TRANSACTION || kind.effect() != Effect.READS)) {
            // A read-only transaction of DuckDB's may still write temporary tables, as one of PostgreSQL's may.
            openedReadOnly = isReadOnly();
            connection.execute(openedReadOnly ? "BEGIN READ ONLY" : "BEGIN");
            open = true;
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
            engine.shared().writing().take(connection);
            holdsTurn = true;
            atEnd(() -> {
                holdsTurn = false;
                engine.shared().writing().release();
            });
        }
    }

    /** The connection, ready to run a statement of this kind. */
    public Connection toRun(StatementKind kind) {
        Connection connection = toBind(kind);
        if (kind.effect() == Effect.READS || kind.effect() == Effect.MAINTAINS) {
            return connection;
        }
        if (isReadOnly() && !openedReadOnly) {
            throw refusal(kind);
        }
        wrote = true;
        if (kind.effect() == Effect.CHANGES_SCHEMA && !behindBarrier) {
            engine.shared().barrier().enter(connection);
            behindBarrier = true;
            ranDdl = true;
        }
        if (kind.name().endsWith(" SCHEMA")) {
            changesSchemas();
        }
        return connection;
    }

    /** Says that the next statement may create or drop a schema. */
    public void changesSchemas() {
        changedSchemas = true;
        engine.schemasChanged();
    }

    /** Runs a maintenance function in a transaction of its own, which has committed when this returns. */
    <T extends RowSource> T maintain(StatementKind kind, Supplier<T> work) {
        Connection connection = toBind(kind);
        SharedLake shared = engine.shared();
        return shared.barrier().maintain(connection, () -> {
            connection.execute("BEGIN");
            T rows = null;
            try {
                shared.authors().sign(connection, engine.user());
                rows = work.get();
                shared.turns().commit(connection);
                return rows;
            } catch (RuntimeException e) {
                if (rows != null) {
                    rows.close();
                }
                rollBackEngine();
                throw e;
            } finally {
                shared.authors().optionsChanged();
            }
        });
    }

    /** Empty unless lakegate.snapshot is set. It serves one statement, on a connection that has been claimed. */
    Optional<SnapshotPin> pin() {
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
        engine.snapshot().ifPresent(snapshot -> {
            throw SnapshotPin.writeRefusal(kind.name(), snapshot);
        });
    }

    public void requireOwner(String action) {
        if (!role.equals("owner")) {
            throw denied(action).withHint("It needs the role owner.");
        }
    }

    void requireWriter(String action) {
        if (role.equals("read")) {
            throw denied(action).withHint("It needs the role write.");
        }
    }

    /** Runs once this transaction has committed or rolled back. */
    public void atEnd(Runnable action) {
        atEnd.add(action);
    }

    private SqlException denied(String action) {
        return new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for " + action)
                .withDetail("Your role in this tenant is " + role + ".");
    }

    private boolean isReadOnly() {
        return role.equals("read") || settings.isOn("transaction_read_only");
    }

    /** Why this transaction may not run a statement of this kind. */
    SqlException refusal(StatementKind kind) {
        if (role.equals("read") || !isReadOnly()) {
            return denied(kind.name());
        }
        return new SqlException(
                SqlState.READ_ONLY_SQL_TRANSACTION, "cannot execute " + kind.name() + " in a read-only transaction");
    }

    public void begin() {
        status = TransactionStatus.IN_TRANSACTION;
    }

    /** Commits unless a block is open. */
    public void endImplicit() {
        if (status == TransactionStatus.IDLE) {
            commit();
        }
    }

    /** If it throws, the transaction has ended all the same. */
    public void commit() {
        closePortals.run();
        status = TransactionStatus.IDLE;
        try {
            if (behindBarrier) {
                engine.shared()
                        .catalog()
                        .commitDefinitions(() -> engine.shared().turns().commit(engine.connection()));
            } else if (wrote) {
                engine.shared().turns().commit(engine.connection());
            } else if (open) {
                engine.connection().execute("COMMIT");
            }
        } catch (EngineException e) {
            rollback();
            throw e;
        }
        engine.catalog().transactionEnded(true);
        ended();
        settings.commit();
    }

    public void rollback() {
        closePortals.run();
        status = TransactionStatus.IDLE;
        if (open) {
            rollBackEngine();
        }
        if (changedSchemas) {
            engine.schemasChanged();
        }
        engine.catalog().transactionEnded(false);
        ended();
        settings.rollback();
    }

    private void rollBackEngine() {
        try {
            engine.connection().execute("ROLLBACK");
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

    private void ended() {
        engine.shared().checkpoint().openTransactions().ended(this);
        if (behindBarrier) {
            engine.shared().barrier().leave();
        }
        atEnd.forEach(Runnable::run);
        atEnd.clear();
        uncommitted.clear();
        journal.clear();
        open = false;
        signed = false;
        wrote = false;
        behindBarrier = false;
        changedSchemas = false;
    }
}
