package io.lakegate.worker.statement;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import java.util.function.Function;

/** The plan of a statement that is translated each time that it runs, into a list of steps that may be empty. */
abstract sealed class ScriptPlan extends EnginePlan permits DefinitionPlan, ExplainPlan {
    /** Whether it only fills a new table, and so can read the write set as a query does. */
    private boolean laysOver;

    ScriptPlan(BoundStatement statement) {
        super(statement);
    }

    /**
     * As PostgreSQL does, it looks at no name of a definition yet if it can: earlier statements of a pipeline may make
     * what it needs. Only the first step may have parameters.
     */
    @Override
    void describe(DescribeMode mode) {
        if (statement.text.hasPlaceholders || kind == StatementKind.EXPLAIN || kind == StatementKind.EXPLAIN_WRITE) {
            Connection connection = transaction.prepareToBind(kind);
            statement.translate();
            if (!statement.text.translation().script().statements().isEmpty()) {
                statement.describe(connection);
                statement.close();
                return;
            }
        }
        statement.describeUnbound();
    }

    /** A definition takes its locks as it is translated, unless DuckDB is left to resolve its names. */
    Script translateToRun() {
        transaction.prepareToRunBeside(kind);
        Analysis written =
                TokenAnalysis.of(statement.text.source, context.lake().alias());
        do {
            statement.translate();
        } while (kind.writes()
                && (kind.isExplain()
                        || !engine.settings().rewritesSql()
                        || statement.text.translation().untouched())
                && !context.permissions().isReadOnly()
                && transaction.definitionLocks().lockNamed(written));
        // Only now, because this locks rows, for which a writer that holds the table's lock may be waiting.
        laysOver = kind == StatementKind.CREATE_TABLE_AS
                && engine.settings().rewritesSql()
                && written.writes().stream().allMatch(write -> write.mode() == Write.Mode.CREATE);
        if (!laysOver) {
            showRowsTo(written);
        }
        return statement.text.translation().script();
    }

    /** Gives DuckDB the part of the write set that the statement may read, which can lock all of a table's rows. */
    void showRowsTo(Analysis analysis) {
        transaction.pendingRows().flushFor(analysis);
    }

    <T> T runStep(Sql step, Parameters parameters, Function<Result, T> reader) {
        StatementText.Rendered rendered = statement.text.render(step);
        Analysis analysis =
                TokenAnalysis.of(rendered.sql().text(), context.lake().alias());
        if (kind.writes() && analysis.kind().effect() != StatementKind.Effect.CHANGES_SCHEMA) {
            transaction.lockToWrite(analysis);
        }
        if (laysOver && transaction.pendingRows().concern(analysis)) {
            transaction.pendingRows().flushUnreachable(rendered.sql().text(), analysis);
            rendered =
                    new StatementText.Rendered(transaction.pendingRows().layOver(rendered.sql()), rendered.numbers());
        } else {
            showRowsTo(analysis);
        }
        Connection connection = transaction.prepareToRunBeside(kind);
        PreparedSql prepared = statement.prepare(connection, rendered, analysis);
        try (prepared;
                Result result = prepared.start(parameters, DescribeMode.RUNS_LATER)) {
            transaction.record(kind.writes() ? analysis : analysis.withoutWrites());
            return reader.apply(result);
        } catch (EngineException e) {
            throw statement.clientError(e, prepared.sql());
        }
    }
}
