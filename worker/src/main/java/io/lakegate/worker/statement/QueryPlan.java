package io.lakegate.worker.statement;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.sql.command.StatementKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A statement that only reads. Its rows stream from DuckDB as the client takes them. */
public final class QueryPlan extends RowPlan {
    /** Until the first answer, a query that was described without being planned may have its description retracted. */
    private DescribeMode unplanned = DescribeMode.RUNS_LATER;

    QueryPlan(StatementContext context, BoundStatement statement) {
        super(context, statement);
    }

    @Override
    void describe(DescribeMode mode) {
        Connection connection = needsNoLake() ? engine.claimForConstants() : transaction.prepareToBind(kind);
        statement.translate();
        if (mode.runsNext() && mayPlanLater()) {
            statement.describeUnbound();
            statement.bindUnplanned(connection);
            unplanned = mode;
        } else {
            statement.describe(connection);
        }
    }

    private boolean needsNoLake() {
        return statement.namesNothing
                && kind == StatementKind.SELECT
                && transaction.isUntouched()
                && engine.snapshot().isEmpty();
    }

    /** A query that takes an array is planned at once, because the array's dimensions are checked against the plan. */
    private boolean mayPlanLater() {
        return kind == StatementKind.SELECT
                && statement.basis().schemas() != null
                && statement.bindsAtEachRun()
                && statement.text.knowsAllTypes()
                && !statement.text.takesArrays();
    }

    /** From its first answer on, even one from the cache, there is nothing to retract. */
    void answered() {
        unplanned = DescribeMode.RUNS_LATER;
    }

    @Override
    public ResultRows stream(Parameters parameters, Encoding encoding) {
        return rowsOf(start(parameters), running, encoding);
    }

    public List<PgType> columnTypes() {
        return statement.columns().stream().map(Column::type).toList();
    }

    public List<Optional<String>> textRow() {
        return textRow(Parameters.NONE);
    }

    /** Runs a query of one row whose columns are text. */
    public List<Optional<String>> textRow(Parameters parameters) {
        try (Result result = start(parameters)) {
            return firstRow(result);
        } finally {
            engine.connection().abandonResult();
        }
    }

    static List<Optional<String>> firstRow(Result result) {
        try (Chunk chunk = requireNonNull(result.next())) {
            return IntStream.range(0, result.columns().size())
                    .mapToObj(chunk::column)
                    .map(values -> values.isNull(0) ? Optional.<String>empty() : Optional.of(values.getString(0)))
                    .toList();
        }
    }

    private Result start(Parameters parameters) {
        Connection connection = needsNoLake() ? engine.claimForConstants() : transaction.prepareToRun(kind);
        try {
            return start(connection, parameters, unplanned);
        } finally {
            answered();
        }
    }
}
