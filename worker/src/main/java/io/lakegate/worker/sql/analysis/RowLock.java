package io.lakegate.worker.sql.analysis;

import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Locking;

/** What a locking clause asks for in one table. */
public record RowLock(Relation table, Locking clause) {
    public LockMode mode() {
        return switch (clause.strength()) {
            case KEY_SHARE -> LockMode.FOR_KEY_SHARE;
            case SHARE -> LockMode.FOR_SHARE;
            case NO_KEY_UPDATE -> LockMode.FOR_NO_KEY_UPDATE;
            case UPDATE -> LockMode.FOR_UPDATE;
        };
    }

    public StatementKind kind() {
        return StatementKind.valueOf("SELECT_FOR_" + clause.strength().name());
    }
}
