package io.lakegate.worker.statement;

import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.declared.SequenceIds;
import io.lakegate.worker.sql.gate.Assignments;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.TableValidator;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What the plans of all the statements that DuckDB runs have in common: their types, their locks and the redo log. */
public abstract sealed class EnginePlan implements Plan permits RowPlan, ScriptPlan {
    final StatementContext context;
    final SessionConnection engine;
    final Transaction transaction;
    final BoundStatement statement;
    final StatementKind kind;

    EnginePlan(BoundStatement statement) {
        context = statement.context;
        this.statement = statement;
        engine = context.engine();
        transaction = context.transaction();
        kind = statement.kind;
    }

    /** Finds the types of the parameters and columns. Nothing runs. */
    abstract void describe(DescribeMode mode);

    abstract Outcome execute(Parameters parameters, List<Format> formats);

    @Override
    public List<PgType> parameterTypes() {
        return statement.text.parameterTypes;
    }

    @Override
    public Analysis analysis() {
        return statement.analysis();
    }

    @Override
    public final Outcome run(Parameters parameters, List<Format> formats) {
        return run(() -> execute(parameters, formats));
    }

    final Outcome run(Supplier<Outcome> work) {
        if (kind.effect() == Effect.CHANGES_SCHEMA && engine.settings().isOn("transaction_read_only")) {
            throw context.permissions().refusal(kind);
        }
        context.environment().backend().sequences().startStatement();
        Supplier<Outcome> once = kind.writes() ? () -> repeatably(work) : work;
        return context.locks().around(kind, this::analysis, () -> withForeignKeys(once));
    }

    /** A translated write sets off the foreign keys itself. */
    private Outcome withForeignKeys(Supplier<Outcome> work) {
        boolean addsFiles = analysis().writes().stream().anyMatch(write -> write.mode() == Write.Mode.ADD_FILES);
        boolean untranslated = kind.effect() == Effect.CHANGES_ROWS
                && (!engine.settings().rewritesSql()
                        || statement.text.translation().untouched());
        if (!addsFiles && !untranslated) {
            return work.get();
        }
        transaction.prepareToBind(kind);
        transaction.lockTables(analysis(), untranslated);
        List<Relation> tables =
                new TableValidator(transaction, context.environment()).unseenTargets(analysis(), !untranslated);
        Predicate<String> assigns = column -> Assignments.mayAssign(statement.text.source, column);
        return context.triggers().unseen().around(tables, addsFiles ? StatementKind.INSERT : kind, assigns, work);
    }

    /** Runs a write, and enters it in the redo log to be run again, unless it has entered itself in a better way. */
    private Outcome repeatably(Supplier<Outcome> write) {
        SequenceIds ids = new SequenceIds();
        Outcome outcome = ids.during(write);
        transaction.redoLog().rerun(statement.text.source, () -> {
            if (ids.during(write) instanceof Outcome.Rows rows) {
                try (RowSource _ = rows.source()) {
                    engine.spoolRows();
                }
            }
        });
        return outcome;
    }

    /** Checks the rows that DuckDB has stored without the translator having seen them. */
    void checkStoredRows() {
        boolean untranslated = statement.text.translation().untouched() && kind.effect() == Effect.CHANGES_ROWS;
        new TableValidator(transaction, context.environment()).validate(statement.analysis(), !untranslated);
    }

    @Override
    public void close() {
        statement.close();
    }
}
