package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.explain.ExplainOptions;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.dml.Writes;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.query.ChangePlanner.Mode;
import io.lakegate.worker.sql.query.Variables;
import io.lakegate.worker.sql.translate.Translator.Destination;
import io.lakegate.worker.transaction.MaintenanceCalls;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gives each statement that DuckDB runs the plan of its kind, and describes it. */
public record EnginePlanner(StatementContext context, MaintenanceCalls maintenance) {
    public Plan plan(Command.Engine command, List<Integer> oids, DescribeMode mode) {
        EnginePlan plan = described(ofItsKind(command, oids), mode);
        if (command.definesPrivateState() || plan.analysis().engineCalls().contains("setseed")) {
            context.engine().notePrivateState();
        }
        return plan;
    }

    private EnginePlan ofItsKind(Command.Engine command, List<Integer> oids) {
        StatementKind kind = command.kind();
        if (kind.isExplain() && context.engine().settings().rewritesSql()) {
            return explain(command, oids);
        }
        return kind == StatementKind.INSERT || kind.changesExistingRows() || command.returnsRows()
                ? rowPlan(command, oids, Destination.CLIENT)
                : new DefinitionPlan(withoutChanges(command, oids, Destination.CLIENT));
    }

    /** For the statement of a COPY TO, which has no parameters. */
    public RowPlan rows(Command.Engine command, Destination destination) {
        return described(rowPlan(command, List.of(), destination), DescribeMode.RUNS_LATER);
    }

    private RowPlan rowPlan(Command.Engine command, List<Integer> oids, Destination destination) {
        Supplier<Mode> mode = () -> context.transaction().redoLog().isRecording() ? Mode.REPEATABLE : Mode.VALUES;
        return switch (command.kind().effect()) {
            case READS -> new QueryPlan(withoutChanges(command, oids, destination));
            case CHANGES_ROWS, CHANGES_SCHEMA ->
                new WritePlan(new BoundStatement(context, command, oids, destination, mode));
            case MAINTAINS -> new MaintenancePlan(withoutChanges(command, oids, destination), maintenance);
        };
    }

    private ExplainPlan explain(Command.Engine command, List<Integer> oids) {
        ExplainOptions options = ExplainOptions.parse(command.source());
        var inner = new Command.Engine(options.statement(), options.analyze() ? command.kind() : StatementKind.EXPLAIN);
        return new ExplainPlan(
                new BoundStatement(context, inner, oids, Destination.STORAGE, () -> Mode.NEEDED), options);
    }

    /** For a query that a command has put together in the client's dialect, which quotes as DuckDB's does. */
    public QueryPlan query(Sql sql, List<Integer> oids) {
        Command.Engine command = new Command.Engine(Lexer.statement(sql.text()), StatementKind.SELECT);
        return described(new QueryPlan(withoutChanges(command, oids, Destination.CLIENT)), DescribeMode.RUNS_LATER);
    }

    /** The query does not run. */
    public List<PgType> columnTypes(Sql sql) {
        return ask(sql, Plan::columnTypes);
    }

    public Row row(Sql sql) {
        return ask(sql, query -> query.row(Parameters.NONE));
    }

    /** Its errors have no position, since the client has not sent its text. */
    private <T> T ask(Sql sql, Function<QueryPlan, T> question) {
        try (QueryPlan query = query(sql, List.of())) {
            return question.apply(query);
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        }
    }

    /** The command's text, with a literal in place of each variable of a routine. */
    public String withVariables(Command.Engine command, Function<List<String>, Optional<Variables.Binding>> lookup) {
        context.transaction().prepareToBind(StatementKind.SELECT);
        withoutChanges(command, List.of(), Destination.CLIENT).startTranslation();
        return Variables.replace(command.source(), context.environment(), Writes::translate, lookup);
    }

    private BoundStatement withoutChanges(Command.Engine command, List<Integer> oids, Destination destination) {
        return new BoundStatement(context, command, oids, destination, () -> Mode.NONE);
    }

    private static <P extends EnginePlan> P described(P plan, DescribeMode mode) {
        try {
            plan.describe(mode);
            return plan;
        } catch (RuntimeException e) {
            plan.close();
            throw e;
        }
    }
}
