package io.lakegate.worker.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.explain.ExplainOptions;
import io.lakegate.worker.explain.PlanReport;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.RowSpool;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Optional;

/** EXPLAIN. Its one column is the same in both formats. */
public final class ExplainPlan implements Plan {
    private final SessionEngine engine;
    private final ExplainOptions options;
    private final EngineStatement statement;

    public ExplainPlan(
            SessionEngine engine, Transaction transaction, Command.Engine command, List<Integer> declaredOids) {
        this.engine = engine;
        options = ExplainOptions.parse(command.source());
        StatementKind kind = options.analyze() ? command.kind() : StatementKind.EXPLAIN;
        statement = EngineStatement.explain(
                engine,
                transaction,
                new Command.Engine(options.statement(), kind),
                declaredOids,
                options.enginePrefix());
    }

    @Override
    public List<PgType> parameterTypes() {
        return statement.parameterTypes();
    }

    @Override
    public Optional<List<Column>> columns() {
        return Optional.of(List.of(new Column(
                "QUERY PLAN",
                PgType.of(options.layout() == ExplainOptions.Layout.JSON ? BaseType.JSON : BaseType.TEXT))));
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        long start = System.nanoTime();
        String plan = statement.textRow(parameters).getLast().orElseThrow();
        if (options.analyze()) {
            statement.finishExplained(parameters);
        }
        List<String> lines = PlanReport.rows(plan, options, (System.nanoTime() - start) / 1e6);
        RowSpool rows = new RowSpool(engine.shared().lake().spoolDirectory());
        for (String line : lines) {
            byte[] bytes = line.getBytes(UTF_8);
            int message = rows.out().beginMessage('D');
            rows.out().putShort(1);
            rows.out().putInt(bytes.length).putBytes(bytes);
            rows.out().endMessage(message);
        }
        return new Outcome.Rows(rows, _ -> "EXPLAIN");
    }

    @Override
    public void close() {
        statement.close();
    }
}
