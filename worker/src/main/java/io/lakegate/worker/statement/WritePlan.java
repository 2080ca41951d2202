package io.lakegate.worker.statement;

import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.command.StatementKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A statement that changes rows. If its table has rules, or its rows can be buffered, it runs as a {@link StagedWrite}.
 * Otherwise DuckDB runs it whole.
 */
final class WritePlan extends RowPlan {
    /** As the client names it, since the turn to update it must be taken before any name is looked up. */
    private final Optional<RelationName> updated;

    final BatchWrite batch = new BatchWrite(this);

    private @Nullable StagedWrite staged;

    WritePlan(BoundStatement statement) {
        super(statement);
        updated = kind.changesExistingRows() ? analysis().changedTable() : Optional.empty();
    }

    @Override
    void describe(DescribeMode mode) {
        queueToUpdate();
        // An insert outside a block may turn out to need no transaction of DuckDB's.
        boolean mayBuffer = kind == StatementKind.INSERT && transaction.status() == TransactionStatus.IDLE;
        Connection connection = transaction.prepareToBind(mayBuffer ? StatementKind.SELECT : kind);
        statement.translate();
        if (statement.changes().isPresent() && statement.text.knowsAllTypes()) {
            statement.describeUnbound();
        } else {
            statement.describe(connection);
        }
    }

    private void queueToUpdate() {
        updated.ifPresent(table -> transaction.queueToUpdate(table.schema() + "." + table.name()));
    }

    @Override
    Outcome execute(Parameters parameters, List<Format> formats) {
        if (statement.returnsRows) {
            return super.execute(parameters, formats);
        }
        StagedWrite write = prepareToRun();
        long count = write == null ? runWhole(parameters) : runStaged(write, parameters, null);
        return new Outcome.Done(kind.tag(count), count);
    }

    private long runWhole(Parameters parameters) {
        long count;
        try (Result result = start(transaction.prepareToRun(kind), parameters, DescribeMode.RUNS_LATER)) {
            count = result.count();
        }
        checkStoredRows();
        return count;
    }

    @Override
    public ResultRows stream(Parameters parameters, Encoding encoding) {
        StagedWrite write = prepareToRun();
        if (write == null) {
            return streamFromEngine(parameters, encoding).spoolThen(this::checkStoredRows);
        }
        List<ResultRows> rows = new ArrayList<>();
        try {
            StagedWrite.Reader reader =
                    (result, sql) -> rows.add(rowsOf(result, sql, encoding).spoolThen(() -> {}));
            runStaged(write, parameters, reader);
            return rows.getFirst();
        } catch (RuntimeException e) {
            rows.forEach(ResultRows::close);
            throw e;
        }
    }

    /** Runs an INSERT that gives no rows for a whole batch, if it only stores its values. Otherwise it does nothing. */
    boolean runConstant(List<Parameters> batch) {
        StagedWrite write = prepareToBuffer();
        return write != null && !statement.returnsRows && write.runConstant(batch);
    }

    /** Null unless the insert, as its table is now, has rows that can be buffered. */
    private @Nullable StagedWrite prepareToBuffer() {
        transaction.prepareToBuffer(kind);
        StagedWrite write = currentStaged(statement.isOutdated());
        return write != null && write.isDeferrable() ? write : null;
    }

    /** Null unless the statement, as the tables are now, is a staged write. */
    private @Nullable StagedWrite prepareToRun() {
        queueToUpdate();
        StagedWrite buffered = kind == StatementKind.INSERT ? prepareToBuffer() : null;
        if (buffered != null) {
            return buffered;
        }
        transaction.prepareToRun(kind);
        return currentStaged(statement.isOutdated()
                || (statement.basis.askedEngine() && statement.changes().isPresent()));
    }

    @SuppressWarnings("ReferenceEquality") // Each translation has its own.
    private @Nullable StagedWrite currentStaged(boolean translateAgain) {
        if (translateAgain) {
            statement.close();
            statement.translate();
        }
        ChangePlan changes = statement.changes().orElse(null);
        if (changes != (staged == null ? null : staged.plan)) {
            closeStaged();
            staged = changes == null ? null : new StagedWrite(statement, changes);
        }
        return staged;
    }

    private long runStaged(StagedWrite write, Parameters parameters, StagedWrite.@Nullable Reader reader) {
        try {
            return write.run(parameters, reader);
        } finally {
            if (closed) {
                closeStaged();
            }
        }
    }

    private void closeStaged() {
        if (staged != null) {
            staged.close();
        }
    }

    @Override
    public void close() {
        super.close();
        batch.close();
        closeStaged();
    }
}
