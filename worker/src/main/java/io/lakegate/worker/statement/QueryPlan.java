package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.types.Volatility;
import io.lakegate.worker.transaction.RowLocking;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A statement that only reads. Its rows stream from DuckDB as the client takes them. */
public final class QueryPlan extends RowPlan {
    /** Until the first answer, a query that was described without being planned may have its description retracted. */
    private DescribeMode unplanned = DescribeMode.RUNS_LATER;

    private Consumer<ResultRows> keeper = _ -> {};

    private Optional<LiteralRow> literals = Optional.empty();

    QueryPlan(BoundStatement statement) {
        super(statement);
    }

    @Override
    void describe(DescribeMode mode) {
        Connection connection = needsNoLake() ? engine.claimForConstants() : transaction.prepareToBind(kind);
        statement.translate();
        if (needsNoLake() && engine.settings().rewritesSql() && statement.text.knowsAllTypes()) {
            statement.describeUnbound();
            literals = LiteralRow.of(statement.text.source, statement.columns);
        }
        if (literals.isPresent()) {
            return;
        }
        if (mode.retract() != null && kind == StatementKind.SELECT && statement.mayPlanLater()) {
            statement.describeUnbound();
            statement.bindLater();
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

    /** The whole answer, if it needs neither DuckDB nor a snapshot. */
    Optional<Outcome> literalAnswer(List<Format> formats) {
        return literals.filter(_ -> needsNoLake()).map(row -> new Outcome.Rows(row.encode(formats), kind::tag));
    }

    /** From its first answer on, even one from the cache, there is nothing to retract. */
    void answered() {
        unplanned = DescribeMode.RUNS_LATER;
        statement.answered();
        engine.catalog().forgetLook();
    }

    @Override
    public ResultRows stream(Parameters parameters, Encoding encoding) {
        return analysis().rowLocks().isEmpty() ? attempt(parameters, encoding) : lockedRows(parameters, encoding);
    }

    /** For a cursor, which keeps the rows in a form of its own. It is shown those of each attempt before any is read. */
    public Outcome runFor(Consumer<ResultRows> cursor, Parameters parameters, List<Format> formats) {
        keeper = cursor;
        try {
            return run(parameters, formats);
        } finally {
            keeper = _ -> {};
        }
    }

    private ResultRows attempt(Parameters parameters, Encoding encoding) {
        ResultRows rows = rowsOf(start(parameters), running, encoding);
        keeper.accept(rows);
        return rows;
    }

    /** The client gets no row before all are locked. */
    private ResultRows lockedRows(Parameters parameters, Encoding encoding) {
        transaction.prepareToStage(false);
        while (transaction.lockTables(analysis(), false) && statement.isOutdated()) {
            statement.close();
            statement.translate();
        }
        RowLocking locks = transaction.rowLocking();
        while (true) {
            transaction.chosenRows().begin(this::analysis);
            int held = transaction.locks().owner().mark();
            ResultRows rows = attempt(parameters, encoding).spoolThen(() -> {});
            boolean areLocked = false;
            try {
                if (transaction.locks().owner().mark() != held) {
                    locks.keepLocks();
                }
                areLocked = locks.lock(List.of());
                if (areLocked) {
                    return rows;
                }
            } finally {
                if (!areLocked) {
                    rows.close();
                }
            }
        }
    }

    /** Runs a query of one row whose columns are texts, booleans or integers. */
    public Row row(Parameters parameters) {
        try (Result result = start(parameters)) {
            return new Rows(result).getFirst();
        }
    }

    private Result start(Parameters parameters) {
        Connection connection = needsNoLake() ? engine.claimForConstants() : transaction.prepareToRunBeside(kind);
        try {
            return start(connection, parameters, unplanned);
        } catch (SqlException e) {
            boolean overflowed =
                    e.state() == SqlState.NUMERIC_VALUE_OUT_OF_RANGE && running != null && statement.isOptimistic();
            boolean mayRepeat = transaction.canStartOver() && analysis().volatility() != Volatility.VOLATILE;
            if (!overflowed && !(context.copies().hasMetDamage() && running != null && mayRepeat)) {
                throw e;
            }
            transaction.startOver();
            Connection again = needsNoLake() ? engine.claimForConstants() : transaction.prepareToRunBeside(kind);
            if (overflowed) {
                statement.giveUpOptimism();
            }
            return start(again, parameters, DescribeMode.RUNS_LATER);
        } finally {
            answered();
        }
    }
}
