package io.lakegate.worker.statement;

import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A statement that changes rows. If its table has rules, or its rows can be buffered, it runs as a {@link StagedWrite}.
 * Otherwise DuckDB runs it whole.
 */
final class WritePlan extends RowPlan {
    final BatchWrite batch = new BatchWrite(this);

    private final PointMoves moves = new PointMoves(context);

    private @Nullable StagedWrite staged;

    /** Its table, if it has a direct form. */
    private Optional<Relation> directTable = Optional.empty();

    WritePlan(BoundStatement statement) {
        super(statement);
    }

    @Override
    void describe(DescribeMode mode) {
        // An insert outside a block may turn out to need no transaction of DuckDB's.
        boolean mayBuffer = kind == StatementKind.INSERT && transaction.status() == TransactionStatus.IDLE;
        Connection connection =
                mayBuffer ? transaction.prepareToBind(StatementKind.SELECT) : transaction.prepareToStage(false);
        statement.translate();
        if (statement.changes().isPresent() && statement.text.knowsAllTypes()) {
            statement.describeUnbound();
        } else {
            statement.describe(
                    mayBuffer || statement.changes().isPresent() ? connection : transaction.prepareToBind(kind));
        }
    }

    @Override
    Outcome execute(Parameters parameters, List<Format> formats) {
        if (statement.returnsRows) {
            return super.execute(parameters, formats);
        }
        long count = moves.untilFits(() -> runStaged(parameters, null).orElseGet(() -> runWhole(parameters)));
        return new Outcome.Done(kind.tag(count), count);
    }

    private long runWhole(Parameters parameters) {
        long count = moves.runWhole(() -> {
            try (Result result = start(transaction.prepareToRunBeside(kind), parameters, DescribeMode.RUNS_LATER)) {
                return result.count();
            }
        });
        checkStoredRows();
        return count;
    }

    @Override
    public ResultRows stream(Parameters parameters, Encoding encoding) {
        List<ResultRows> rows = new ArrayList<>();
        try {
            StagedWrite.Reader reader =
                    (result, sql) -> rows.add(rowsOf(result, sql, encoding).spoolThen(() -> {}));
            return moves.untilFits(() -> runStaged(parameters, reader)).isPresent()
                    ? rows.getFirst()
                    : streamFromEngine(parameters, encoding).spoolThen(this::checkStoredRows);
        } catch (RuntimeException e) {
            rows.forEach(ResultRows::close);
            throw e;
        }
    }

    /** Runs an INSERT that gives no rows for a whole batch, if it only stores its values. Otherwise it does nothing. */
    boolean runConstant(List<Parameters> batch) {
        StagedWrite write = staged(true);
        return write != null && write.isDeferrable() && !statement.returnsRows && write.runConstant(batch);
    }

    /** Empty if DuckDB is to run the statement whole, and then the locks for that have been taken. */
    private OptionalLong runStaged(Parameters parameters, StagedWrite.@Nullable Reader reader) {
        try {
            for (StagedWrite write = prepareToRun(); write != null; write = prepareToRun()) {
                OptionalLong count = write.run(parameters, reader);
                if (count.isPresent()) {
                    return count;
                }
            }
            transaction.lockToWrite(analysis());
            return OptionalLong.empty();
        } finally {
            if (closed) {
                closeStaged();
            }
        }
    }

    /** Null unless the statement, as the tables are now, is a staged write. */
    private @Nullable StagedWrite prepareToRun() {
        if (statement.changes().filter(ChangePlan::deferrable).isPresent()) {
            StagedWrite write = staged(true);
            if (write != null && write.isDeferrable()) {
                return write;
            }
        }
        statement
                .changes()
                .filter(plan -> plan.traits().contains(ChangePlan.Trait.HAS_DIRECT_FORM))
                .ifPresent(plan -> directTable =
                        Optional.of(plan.changes().getLast().target().table()));
        statement.prefersDirect =
                directTable.filter(transaction.locks()::hasAllRows).isPresent();
        StagedWrite write = staged(false);
        if (write == null && !statement.needsStaging && moves.needsStaging(statement)) {
            statement.needsStaging = true;
            return staged(false);
        }
        return write;
    }

    /** Locks the tables that it writes, and brings the translation up to date. */
    private @Nullable StagedWrite staged(boolean onlyValues) {
        transaction.prepareToStage(onlyValues);
        StagedWrite write = currentStaged(statement.isOutdated()
                || (!onlyValues
                        && statement.basis.askedEngine()
                        && statement.changes().isPresent()));
        while (transaction.lockTables(analysis(), statement.text.translation().untouched())
                && (statement.isOutdated() || statement.basis.schemas() == null)) {
            write = currentStaged(true);
        }
        return write;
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
