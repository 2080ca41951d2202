package io.lakegate.worker.statement;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.explain.ExplainOptions;
import io.lakegate.worker.explain.PlanReport;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.RowSpool;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Optional;

/** EXPLAIN, which is DuckDB's of the statement's first step. Its one column is the same in both formats. */
record ExplainPlan(
        SessionEngine engine,
        Transaction transaction,
        SpoolDirectory spools,
        ExplainOptions options,
        BoundStatement statement)
        implements Plan {
    void describe() {
        StatementKind kind = statement.kind();
        if (kind.effect() == StatementKind.Effect.CHANGES_SCHEMA
                && !statement.text().hasPlaceholders()) {
            statement.describeUnbound();
            return;
        }
        Connection connection = transaction.prepareToBind(kind);
        statement.translate();
        statement.describe(connection);
        statement.unbind();
    }

    @Override
    public Optional<Analysis> analysis() {
        return Optional.of(statement.analysis());
    }

    @Override
    public List<PgType> parameterTypes() {
        return statement.text().parameterTypes();
    }

    @Override
    public Optional<List<Column>> columns() {
        return Optional.of(List.of(new Column(
                "QUERY PLAN",
                PgType.of(options.layout() == ExplainOptions.Layout.JSON ? BaseType.JSON : BaseType.TEXT))));
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        return statement.runRepeatably(() -> {
            List<String> lines = report(parameters);
            return new Outcome.Rows(
                    RowSpool.ofTexts(spools, lines.stream().map(List::of).toList()), _ -> "EXPLAIN");
        });
    }

    /** As in PostgreSQL, a definition that has nothing to do has no plan. */
    private List<String> report(Parameters parameters) {
        long start = System.nanoTime();
        transaction.prepareToRun(statement.kind());
        statement.translate();
        Script script = statement.text().script();
        if (script.statements().isEmpty()) {
            return List.of();
        }
        String plan;
        try {
            plan = statement
                    .runStep(options.around(script.statements().getFirst()), parameters, QueryPlan::firstRow)
                    .getLast()
                    .orElseThrow();
        } finally {
            engine.connection().abandonResult();
        }
        if (options.analyze()) {
            statement.text().staging().ifPresent(staging -> write(staging, parameters));
            statement.checkStoredRows();
            script.withoutFirst().run(step -> statement.runStep(step, parameters, Result::count));
        }
        return PlanReport.rows(plan, options, (System.nanoTime() - start) / 1e6);
    }

    /** Of a staged write, DuckDB has only run the queries. */
    private void write(ChangePlan staging, Parameters parameters) {
        try (var write = new StagedWrite(engine, transaction, statement.text(), statement.rewrites(), staging)) {
            write.run(statement.kind(), parameters, null);
        } catch (EngineException e) {
            throw statement.explain(e);
        }
    }

    @Override
    public void close() {
        statement.close();
    }
}
