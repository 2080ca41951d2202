package io.lakegate.worker.statement;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.explain.ExplainOptions;
import io.lakegate.worker.explain.PlanReport;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.result.RowSpool;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.transaction.CopyReads;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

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
        Rows plan = context.copies().mayServe(analysis())
                        && !kind.writes()
                        && analysis().kind() == StatementKind.SELECT
                ? withCopies(parameters)
                : runStep(options.around(script.statements().getFirst()), parameters, Rows::new);
        if (options.analyze()) {
            statement.changes().ifPresent(changes -> write(changes, parameters));
            checkStoredRows();
            script.withoutFirst().run(step -> runStep(step, parameters, Result::count));
        }
        boolean isRestricted = context.environment().rights().current().isRestricted();
        return PlanReport.rows(plan.getFirst().text(1), options, (System.nanoTime() - start) / 1e6, isRestricted);
    }

    /** It shows the copies that the query would read, and does not count as a read. */
    private Rows withCopies(Parameters parameters) {
        CopyReads copies = context.copies();
        Supplier<StatementText.Rendered> rendering = () -> statement.text.render(options.around(
                statement.text.translation().script().statements().getFirst()));
        if (copies.prepare(copies.slotsOf(rendering.get().sql().text(), analysis()))) {
            statement.translate();
        }
        StatementText.Rendered plain = rendering.get();
        CopyReads.Slots slots = copies.slotsOf(plain.sql().text(), analysis());
        try {
            MappedSql sql = copies.filled(plain.sql(), slots, copies.choose(slots));
            try (PreparedSql prepared = statement.prepare(
                            engine.claim(), new StatementText.Rendered(sql, plain.numbers()), analysis());
                    Result result = prepared.start(parameters, DescribeMode.RUNS_LATER, copies::planned)) {
                transaction.record(analysis());
                return new Rows(result);
            } catch (EngineException e) {
                throw statement.clientError(e, sql);
            }
        } finally {
            copies.planned();
        }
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
