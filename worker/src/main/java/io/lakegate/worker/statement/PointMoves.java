package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.DrawnValues;
import io.lakegate.worker.sql.rules.Misfits;
import io.lakegate.worker.sql.rules.PlainNumerics;
import io.lakegate.worker.sql.rules.SequenceState;
import io.lakegate.worker.sql.types.NeededDigits;
import io.lakegate.worker.staging.TableChanges;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a write until its values fit their plain numeric columns. After an attempt that has met {@link Misfits}, it
 * moves the columns' points, in the same transaction.
 */
final class PointMoves {

    private static final Logger LOG = LoggerFactory.getLogger(PointMoves.class);

    private final StatementContext context;
    private final Transaction transaction;
    private final Misfits misfits;

    /** Whether the attempt is all that its transaction has done, so that DuckDB's own writes can be undone. */
    private boolean canStartOver;

    PointMoves(StatementContext context) {
        this.context = context;
        transaction = context.transaction();
        misfits = context.environment().backend().misfits();
    }

    <T> T untilFits(Supplier<T> attempt) {
        SequenceState sequences = context.environment().backend().sequences();
        DrawnValues drawn = new DrawnValues();
        DrawnValues outer = sequences.drawThrough(drawn);
        try {
            return untilFits(attempt, drawn);
        } finally {
            sequences.drawThrough(outer);
        }
    }

    private <T> T untilFits(Supplier<T> attempt, DrawnValues drawn) {
        Misfits.Needs needs = new Misfits.Needs();
        while (true) {
            int locks = transaction.locks().owner().mark();
            Map<Long, TableChanges> writeSet = transaction.writeBuffer().tables();
            boolean isFirst = transaction.status() == TransactionStatus.IDLE && transaction.canStartOver();
            canStartOver = isFirst;
            try {
                return attempt.get();
            } catch (Misfits.Found found) {
                if (isFirst) {
                    transaction.startOver();
                }
                // Two writers that kept their locks would each wait for the other. Rows that DuckDB was given need
                // theirs.
                if (writeSet.equals(transaction.writeBuffer().tables())) {
                    transaction.locks().owner().releaseSince(locks);
                }
                found.tables.forEach((table, columns) -> move(table, needs.adding(table, columns)));
                drawn.startOver();
            }
        }
    }

    /** Whether a write that DuckDB could run by itself must be staged, so that its rows can be thrown away. */
    boolean needsStaging(BoundStatement write) {
        return !canStartOver
                && PlainNumerics.mayMisfit(write.text.rendered().sql().text())
                && write.analysis().writes().stream()
                        .flatMap(
                                each -> each.relation().in(context.environment().catalog()))
                        .flatMap(table -> table.columns().stream())
                        .noneMatch(column -> column.type().isOpaque());
    }

    /** Runs a write that DuckDB does by itself. Unless that can be undone, a value that does not fit is an error. */
    long runWhole(Supplier<Long> write) {
        return !canStartOver
                ? write.get()
                : misfits.watch(() -> {
                    try {
                        return write.get();
                    } catch (SqlException e) {
                        if (e.state() == SqlState.NOT_NULL_VIOLATION) {
                            misfits.requireNone();
                        }
                        throw e;
                    }
                });
    }

    private void move(Declarations.Name table, Map<String, NeededDigits> columns) {
        LOG.info("Making room for more digits in {}.{}: {}", table.schema(), table.name(), columns);
        Sql actions = Sql.list(
                columns.entrySet(),
                column -> Sql.of(
                        "ALTER COLUMN $1 RESERVE DIGITS ($2, $3)",
                        Sql.name(column.getKey()),
                        Sql.number(column.getValue().whole()),
                        Sql.number(column.getValue().fraction())));
        Sql statement = Sql.of("ALTER TABLE $1 $2", Sql.name(List.of(table.schema(), table.name())), actions);
        try {
            new NestedStatements(context.triggers().planner(), null).write(statement);
        } catch (SqlException e) {
            throw e.state() == SqlState.DEADLOCK_DETECTED
                    ? e.withHint("A numeric column needed room. Try again, or first run: " + statement.text())
                    : e;
        }
    }
}
