package io.lakegate.worker.statement;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.explain.ExplainOptions;
import io.lakegate.worker.explain.PlanReport;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.result.RowSpool;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.ddl.Script;
import java.util.List;
import java.util.Optional;

/** EXPLAIN, which is DuckDB's of the statement's first step. Its one column is the same in both formats. */
final class ExplainPlan extends ScriptPlan {
    private final ExplainOptions options;

    ExplainPlan(BoundStatement statement, ExplainOptions options) {
        super(statement);
        this.options = options;
    }

    @Override
    public Optional<List<Column>> columns() {
        BaseType type = options.layout() == ExplainOptions.Layout.JSON ? BaseType.JSON : BaseType.TEXT;
        return Optional.of(List.of(new Column("QUERY PLAN", PgType.of(type))));
    }

    @Override
    Outcome execute(Parameters parameters, List<Format> formats) {
        List<List<String>> rows = report(parameters).stream().map(List::of).toList();
        return new Outcome.Rows(RowSpool.ofTexts(context.lake().spoolDirectory(), rows), kind::tag);
    }

    @Override
    void showRowsTo(Analysis analysis) {
        if (options.analyze()) {
            super.showRowsTo(analysis);
        }
    }

    /** As in PostgreSQL, a definition that has nothing to do has no plan. */
    private List<String> report(Parameters parameters) {
        long start = System.nanoTime();
        Script script = translateToRun();
        if (script.statements().isEmpty()) {
            return List.of();
        }
        Rows plan = runStep(options.around(script.statements().getFirst()), parameters, Rows::new);
        if (options.analyze()) {
            statement.changes().ifPresent(changes -> write(changes, parameters));
            checkStoredRows();
            script.withoutFirst().run(step -> runStep(step, parameters, Result::count));
        }
        return PlanReport.rows(plan.getFirst().text(1), options, (System.nanoTime() - start) / 1e6);
    }

    /** Of a staged write, DuckDB has only run the queries. */
    private void write(ChangePlan changes, Parameters parameters) {
        try (StagedWrite write = new StagedWrite(statement, changes)) {
            if (write.run(parameters, null).isEmpty()) {
                throw CommitChecks.tryAgain("A definition has changed while the statement waited.");
            }
        }
    }
}
