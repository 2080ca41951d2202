package io.lakegate.worker.statement;

import io.lakegate.worker.explain.ExplainOptions;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.query.Variables;
import io.lakegate.worker.sql.translate.Translator.Destination;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gives each statement that DuckDB runs the plan of its kind, and describes it. */
public record EnginePlanner(SessionEngine engine, Transaction transaction) {
    public Plan plan(Command.Engine command, List<Integer> declaredOids, DescribeMode mode) {
        StatementKind kind = command.kind();
        if (kind == StatementKind.CHECKPOINT) {
            return new CheckpointPlan(engine, transaction, command);
        }
        if (kind.isExplain() && engine.settings().rewritesSql()) {
            return explain(command, declaredOids);
        }
        if (command.returnsRows() || kind == StatementKind.INSERT || kind.changesExistingRows()) {
            return rows(command, declaredOids, Destination.CLIENT, mode);
        }
        BoundStatement statement = bind(command, declaredOids, Destination.CLIENT, () -> ChangePlanner.Mode.NONE);
        return described(new DefinitionPlan(transaction, engine.settings(), statement), DefinitionPlan::describe);
    }

    /** For the statement of a COPY TO, which has no parameters. */
    public RowPlan rows(Command.Engine command, Destination destination) {
        return rows(command, List.of(), destination, DescribeMode.RUNS_LATER);
    }

    private RowPlan rows(
            Command.Engine command, List<Integer> declaredOids, Destination destination, DescribeMode mode) {
        RowPlan plan = switch (command.kind().effect()) {
            case READS ->
                new QueryPlan(
                        engine, transaction, bind(command, declaredOids, destination, () -> ChangePlanner.Mode.NONE));
            case CHANGES_ROWS, CHANGES_SCHEMA ->
                new WritePlan(engine, transaction, bind(command, declaredOids, destination, this::stagesOfWrites));
            case MAINTAINS ->
                new MaintenancePlan(
                        engine,
                        transaction,
                        bind(command, declaredOids, destination, () -> ChangePlanner.Mode.NONE),
                        engine.shared()::maintenance);
        };
        return described(plan, _ -> plan.describe(mode));
    }

    private ChangePlanner.Mode stagesOfWrites() {
        return transaction.redoLog().isRecording() ? ChangePlanner.Mode.REPEATABLE : ChangePlanner.Mode.VALUES;
    }

    /** For a query in the session's dialect that a command has put together. */
    public QueryPlan query(String sql, List<Integer> declaredOids) {
        Command.Engine command = new Command.Engine(Lexer.statements(sql).getFirst(), StatementKind.SELECT);
        return (QueryPlan) rows(command, declaredOids, Destination.CLIENT, DescribeMode.RUNS_LATER);
    }

    private Plan explain(Command.Engine command, List<Integer> declaredOids) {
        ExplainOptions options = ExplainOptions.parse(command.source());
        StatementKind kind = options.analyze() ? command.kind() : StatementKind.EXPLAIN;
        BoundStatement statement = bind(
                new Command.Engine(options.statement(), kind),
                declaredOids,
                Destination.STORAGE,
                () -> ChangePlanner.Mode.NEEDED);
        return described(
                new ExplainPlan(engine, transaction, engine.shared().lake().spoolDirectory(), options, statement),
                ExplainPlan::describe);
    }

    /** The command's text, with a literal in place of each variable of a routine. */
    public String withVariables(Command.Engine command, Function<List<String>, Optional<Variables.Held>> lookup) {
        transaction.prepareToBind(StatementKind.SELECT);
        BoundStatement statement = bind(command, List.of(), Destination.CLIENT, () -> ChangePlanner.Mode.NONE);
        return Variables.replace(command.source(), statement.startTranslation(), lookup);
    }

    private BoundStatement bind(
            Command.Engine command,
            List<Integer> declaredOids,
            Destination destination,
            Supplier<ChangePlanner.Mode> stages) {
        return new BoundStatement(
                engine, transaction, engine.shared().lake(), command, declaredOids, destination, stages);
    }

    private static <P extends Plan> P described(P plan, Consumer<P> describe) {
        try {
            describe.accept(plan);
            return plan;
        } catch (RuntimeException e) {
            plan.close();
            throw e;
        }
    }
}
