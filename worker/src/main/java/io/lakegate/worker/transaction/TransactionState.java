package io.lakegate.worker.transaction;

import io.lakegate.protocol.message.TransactionStatus;

/**
 * The state of a session's transaction: the client's, and inside it that of DuckDB's own transaction.
 *
 * <p>Outside a block, everything up to the next Sync or the end of the Query is one implicit transaction. DuckDB's
 * begins only when it is needed: at a block's first statement, or at an implicit transaction's first write. Only
 * {@link #on} changes the state, and it refuses an event that cannot happen in the present one.
 */
public final class TransactionState {
    sealed interface Client {
        default Engine engine() {
            return NONE;
        }
    }

    record Idle() implements Client {}

    record Implicit(Open engine) implements Client {}

    /** One statement is its transaction's only one, and commits before it answers. It may take several attempts. */
    record Autocommit(Engine engine) implements Client {}

    record InBlock(Engine engine) implements Client {}

    /** DuckDB's transaction is still open only if there is a savepoint to go back to. */
    record Failed(Engine engine) implements Client {}

    sealed interface Engine {}

    record None() implements Engine {}

    /** A read-only transaction of DuckDB's may still write temporary tables, as one of PostgreSQL's may. */
    record Open(boolean readOnly, Stage stage) implements Engine {}

    /** How far DuckDB's transaction has come. Each stage includes the ones before it. */
    enum Stage {
        READING,
        /** A write is being bound, and the transaction's author has been recorded. */
        SIGNED,
        WRITING,
        /** It has run DDL, and is behind the schema barrier. */
        DEFINING
    }

    enum Event {
        BEGIN_BLOCK,
        /** The block is about to commit or roll back, or what it has done passes to the implicit transaction. */
        LEAVE_BLOCK,
        ERROR,
        ROLLBACK_TO_SAVEPOINT,
        BEGIN_AUTOCOMMIT,
        END_AUTOCOMMIT,
        ENGINE_BEGIN,
        ENGINE_BEGIN_READ_ONLY,
        SIGN,
        WRITE,
        DEFINE,
        /** DuckDB's transaction has been replaced by a new one. */
        ENGINE_RESTART,
        ENGINE_END
    }

    private static final Engine NONE = new None();
    private static final Client IDLE = new Idle();

    private Client client = IDLE;

    void on(Event event) {
        Engine engine = client.engine();
        client = switch (event) {
            case BEGIN_BLOCK -> only(event, !isAutocommit() && !isFailed(), new InBlock(engine));
            case LEAVE_BLOCK -> isAutocommit() ? client : outsideBlock(engine);
            case ERROR -> status() == TransactionStatus.IDLE ? client : new Failed(engine);
            case ROLLBACK_TO_SAVEPOINT -> only(event, status() != TransactionStatus.IDLE, new InBlock(engine));
            case BEGIN_AUTOCOMMIT -> only(event, status() == TransactionStatus.IDLE, new Autocommit(engine));
            case END_AUTOCOMMIT -> only(event, isAutocommit(), outsideBlock(engine));
            case ENGINE_BEGIN -> only(event, !hasStarted(), with(new Open(false, Stage.READING)));
            case ENGINE_BEGIN_READ_ONLY -> only(event, !hasStarted(), with(new Open(true, Stage.READING)));
            case SIGN -> advance(event, Stage.READING, Stage.SIGNED);
            case WRITE -> advance(event, Stage.SIGNED, Stage.WRITING);
            case DEFINE -> advance(event, Stage.WRITING, Stage.DEFINING);
            case ENGINE_RESTART -> with(new Open(isEngineReadOnly(), Stage.READING));
            case ENGINE_END -> with(NONE);
        };
    }

    private Client only(Event event, boolean isPossible, Client next) {
        if (!isPossible) {
            throw new IllegalStateException("%s cannot happen in the state %s".formatted(event, client));
        }
        return next;
    }

    private Client advance(Event event, Stage from, Stage to) {
        return hasReached(to) ? client : only(event, hasReached(from), with(new Open(isEngineReadOnly(), to)));
    }

    private Client with(Engine engine) {
        return switch (client) {
            case Idle _, Implicit _ -> outsideBlock(engine);
            case Autocommit _ -> new Autocommit(engine);
            case InBlock _ -> new InBlock(engine);
            case Failed _ -> new Failed(engine);
        };
    }

    private static Client outsideBlock(Engine engine) {
        return engine instanceof Open open ? new Implicit(open) : IDLE;
    }

    Client client() {
        return client;
    }

    /** As ReadyForQuery reports it. */
    TransactionStatus status() {
        return switch (client) {
            case Idle _, Implicit _, Autocommit _ -> TransactionStatus.IDLE;
            case InBlock _ -> TransactionStatus.IN_TRANSACTION;
            case Failed _ -> TransactionStatus.FAILED;
        };
    }

    public boolean isInBlock() {
        return client instanceof InBlock;
    }

    boolean isFailed() {
        return client instanceof Failed;
    }

    boolean isAutocommit() {
        return client instanceof Autocommit;
    }

    /** Whether DuckDB's transaction is open. */
    boolean hasStarted() {
        return client.engine() instanceof Open;
    }

    boolean isEngineReadOnly() {
        return client.engine() instanceof Open open && open.readOnly();
    }

    boolean hasReached(Stage stage) {
        return client.engine() instanceof Open open && open.stage().compareTo(stage) >= 0;
    }
}
