package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.transaction.Transaction;

/** A block that went down with the session's last worker. It goes on here as a failed one, until the client ends it. */
final class LostTransaction {
    private final Transaction transaction;
    private boolean open;
    private boolean unreported;

    LostTransaction(Transaction transaction) {
        this.transaction = transaction;
    }

    void resume(TransactionStatus asTheClientKnows) {
        if (asTheClientKnows != TransactionStatus.IDLE) {
            transaction.begin();
            transaction.fail();
            open = true;
            unreported = asTheClientKnows == TransactionStatus.IN_TRANSACTION;
        }
    }

    /** A failed block answers COMMIT with the tag ROLLBACK, which a client that has seen no error may overlook. */
    void before(Command command) {
        if (open && (command instanceof Command.Commit || command instanceof Command.Rollback)) {
            open = false;
            if (unreported && command instanceof Command.Commit) {
                transaction.rollback();
                throw loss();
            }
        }
    }

    SqlException explain(SqlException error) {
        boolean isLoss = error.state() == SqlState.INVALID_SAVEPOINT_SPECIFICATION
                || (unreported && error.state() == SqlState.IN_FAILED_SQL_TRANSACTION);
        unreported &= !isLoss;
        return open && isLoss ? loss() : error;
    }

    private static SqlException loss() {
        return SqlState.SERIALIZATION_FAILURE
                .error("the worker process stopped during the transaction")
                .withDetail("The transaction is rolled back, and no commit was under way.")
                .withHint("The transaction can be run again.");
    }
}
