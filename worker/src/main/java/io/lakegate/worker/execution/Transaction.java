package io.lakegate.worker.execution;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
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
    private TransactionStatus status = TransactionStatus.IDLE;
    private boolean open;
    private boolean openedReadOnly;
    private boolean wrote;
    private boolean behindBarrier;
    private boolean changedSchemas;
    private boolean ranDdl;

    public Transaction(SessionEngine engine, String role, Runnable closePortals) {
        this.engine = engine;
        this.settings = engine.settings();
        this.role = role;
        this.closePortals = closePortals;
    }

    public TransactionStatus status() {
        return status;
    }

    /** Whether a statement has run in it, which fixes its snapshot. */
    public boolean hasStarted() {
        return open;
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
        if (kind.effect() == Effect.MAINTAINS) {
            requireNoBlock(kind.name());
            if (!role.equals("owner") || isReadOnly()) {
                throw refusal(kind);
            }
        } else if (!open && (status == TransactionStatus.IN_TRANSACTION || kind.effect() != Effect.READS)) {
            // A read-only transaction of DuckDB's may still write temporary tables, as one of PostgreSQL's may.
            openedReadOnly = isReadOnly();
            connection.execute(openedReadOnly ? "BEGIN READ ONLY" : "BEGIN");
            open = true;
        }
        return connection;
    }

    /** The connection, ready to run a statement of this kind. */
    Connection toRun(StatementKind kind) {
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
            changedSchemas = true;
            engine.schemasChanged();
        }
        return connection;
    }

    private boolean isReadOnly() {
        return role.equals("read") || settings.isOn("transaction_read_only");
    }

    /** Why this transaction may not run a statement of this kind. */
    SqlException refusal(StatementKind kind) {
        if (role.equals("read") || !isReadOnly()) {
            return new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for " + kind.name())
                    .withDetail("Your role in this tenant is " + role + ".");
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
            if (wrote) {
                engine.shared().turns().commit(engine.connection());
            } else if (open) {
                engine.connection().execute("COMMIT");
            }
        } catch (EngineException e) {
            rollback();
            throw e;
        }
        ended();
        settings.commit();
    }

    public void rollback() {
        closePortals.run();
        status = TransactionStatus.IDLE;
        if (open) {
            try {
                engine.connection().execute("ROLLBACK");
            } catch (EngineException e) {
                // DuckDB has ended the transaction either way: after a failed commit, or with its catalog gone.
                LOG.debug("Nothing to roll back", e);
            }
        }
        if (changedSchemas) {
            engine.schemasChanged();
        }
        ended();
        settings.rollback();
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
        open = false;
        wrote = false;
        behindBarrier = false;
        changedSchemas = false;
    }
}
