package io.lakegate.worker.statement;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.transaction.MaintenanceCalls;
import io.lakegate.worker.upkeep.Ownership;

/** A client's call of one of DuckLake's maintenance functions. It has committed by the time that its rows are sent. */
final class MaintenancePlan extends RowPlan {
    private final MaintenanceCalls calls;

    MaintenancePlan(BoundStatement statement, MaintenanceCalls calls) {
        super(statement);
        this.calls = calls;
    }

    @Override
    void describe(DescribeMode mode) {
        Connection connection = transaction.prepareToBind(kind);
        calls.maintenance().apply(connection).describe(statement.text.source, () -> {
            statement.translate();
            statement.describe(connection);
        });
    }

    @Override
    public ResultRows stream(Parameters parameters, Encoding encoding) {
        // The call must not delete another catalog's files.
        boolean deletesOrphans = analysis().engineCalls().contains("ducklake_delete_orphaned_files");
        if (deletesOrphans || analysis().engineCalls().contains("ducklake_cleanup_old_files")) {
            Lake lake = context.lake();
            new Ownership(transaction.prepareToRun(kind), lake.alias(), lake.upkeepPlan())
                    .requireMayDelete(deletesOrphans);
        }
        Source call = statement.text.source;
        return calls.run(
                kind, call, () -> streamFromEngine(parameters, encoding).spoolThen(() -> {}));
    }
}
