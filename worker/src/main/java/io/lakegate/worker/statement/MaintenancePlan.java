package io.lakegate.worker.statement;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import io.lakegate.worker.upkeep.Maintenance;
import java.util.function.Function;

/** A client's call of one of DuckLake's maintenance functions. It has committed by the time that its rows are sent. */
final class MaintenancePlan extends RowPlan {
    private final Function<Connection, Maintenance> maintenance;

    MaintenancePlan(
            SessionEngine engine,
            Transaction transaction,
            BoundStatement statement,
            Function<Connection, Maintenance> maintenance) {
        super(engine, transaction, statement);
        this.maintenance = maintenance;
    }

    @Override
    void describe(DescribeMode mode) {
        Connection connection = transaction.prepareToBind(statement.kind());
        maintenance.apply(connection).describe(statement.text().source(), () -> {
            statement.translate();
            statement.describe(connection);
        });
    }

    @Override
    public ResultRows stream(Parameters parameters, Encoding encoding) {
        StatementKind kind = statement.kind();
        statement.rewrites().requireMayMaintain(kind);
        return transaction.maintain(
                kind,
                statement.text().source(),
                () -> statement
                        .start(
                                transaction.prepareToRun(kind),
                                parameters,
                                _ -> {},
                                (result, sql) -> rowsOf(result, sql, encoding))
                        .whole(() -> {}));
    }
}
