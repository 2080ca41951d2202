package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Severity;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.execution.CheckpointPlan;
import io.lakegate.worker.execution.ClientLink;
import io.lakegate.worker.execution.CopyInPlan;
import io.lakegate.worker.execution.CopyOutPlan;
import io.lakegate.worker.execution.EngineStatement;
import io.lakegate.worker.execution.ExplainPlan;
import io.lakegate.worker.execution.ExportPlan;
import io.lakegate.worker.execution.ImportPlan;
import io.lakegate.worker.execution.LockingPlan;
import io.lakegate.worker.execution.Outcome;
import io.lakegate.worker.execution.Plan;
import io.lakegate.worker.execution.SessionEngine;
import io.lakegate.worker.execution.TemporaryObjects;
import io.lakegate.worker.execution.Transaction;
import io.lakegate.worker.procedure.ProcedurePlan;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementGate;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Gives each command its plan, and carries out those that concern only the session. */
final class Planner {
    private final SessionEngine engine;
    private final Settings settings;
    private final Transaction transaction;
    private final ClientLink client;
    private final StatementGate gate;
    private final Namespace<Statement> statements;

    Planner(
            SessionEngine engine,
            Transaction transaction,
            ClientLink client,
            Namespace<Statement> statements,
            String role) {
        gate = new StatementGate(role, engine.shared().lake().deltaPath().isPresent());
        this.engine = engine;
        this.settings = engine.settings();
        this.transaction = transaction;
        this.client = client;
        this.statements = statements;
    }

    Statement plan(Command command, List<Integer> parameterOids) {
        if (!command.endsTransaction()) {
            transaction.requireUsable();
        }
        gate.check(command);
        Plan plan = switch (command) {
            case Command.Engine sql
            when sql.kind().name().equals("CHECKPOINT") -> new CheckpointPlan(engine, transaction, sql);
            case Command.Engine sql
            when sql.kind().name().equals("EXPLAIN") && settings.rewritesSql() ->
                new ExplainPlan(engine, transaction, sql, parameterOids);
            case Command.Engine sql -> EngineStatement.describe(engine, transaction, sql, parameterOids);
            case Command.CopyIn copy -> new CopyInPlan(engine, transaction, client, copy);
            case Command.CopyOut copy -> new CopyOutPlan(engine, transaction, client, copy);
            case Command.CopyFromFile copy -> new ImportPlan(engine, transaction, copy);
            case Command.CopyToFile copy -> new ExportPlan(engine, transaction, copy);
            case Command.Call call -> new ProcedurePlan(engine, transaction, client, call, parameterOids);
            case Command.Show show -> new ShowPlan(engine, show.name());
            case Command.Empty _ -> (_, _) -> new Outcome.EmptyQuery();
            case Command.Begin begin -> tagged(() -> begin(begin));
            case Command.Commit commit -> tagged(() -> end(true, commit.chain()));
            case Command.Rollback rollback -> tagged(() -> end(false, rollback.chain()));
            case Command.SetModes modes -> tagged(() -> setModes(modes));
            case Command.Set set -> tagged(() -> set(set));
            case Command.ResetAll _ -> tagged(this::resetAll);
            case Command.Deallocate deallocate -> tagged(() -> deallocate(deallocate));
            case Command.Discard discard -> tagged(() -> discard(discard.what()));
        };
        return new Statement(command, LockingPlan.around(plan, command, engine, transaction, client));
    }

    private static Plan tagged(Supplier<String> action) {
        return (_, _) -> new Outcome.Done(action.get());
    }

    private String begin(Command.Begin begin) {
        if (inBlock()) {
            warn(SqlState.ACTIVE_SQL_TRANSACTION, "there is already a transaction in progress");
        }
        transaction.begin();
        begin.modes().forEach((name, value) -> setMode(name, List.of(value)));
        return begin.tag();
    }

    private String end(boolean commit, boolean chain) {
        if (!inBlock() && chain) {
            throw new SqlException(
                    SqlState.NO_ACTIVE_SQL_TRANSACTION,
                    (commit ? "COMMIT" : "ROLLBACK") + " AND CHAIN can only be used in transaction blocks");
        }
        if (!inBlock()) {
            warn(SqlState.NO_ACTIVE_SQL_TRANSACTION, "there is no transaction in progress");
        }
        Map<String, String> modes = chain ? settings.modes() : Map.of();
        // PostgreSQL answers COMMIT in a failed transaction with the tag ROLLBACK, and drivers rely on it.
        boolean commits = commit && transaction.status() != TransactionStatus.FAILED;
        if (commits) {
            transaction.commit();
        } else {
            transaction.rollback();
        }
        if (chain) {
            begin(new Command.Begin("BEGIN", modes));
        }
        return commits ? "COMMIT" : "ROLLBACK";
    }

    private String setModes(Command.SetModes set) {
        if (set.asDefault()) {
            set.modes().forEach((name, value) -> settings.set("default_" + name, value, false));
        } else {
            warnOutsideBlock("SET TRANSACTION");
            set.modes().forEach((name, value) -> setMode(name, List.of(value)));
        }
        return "SET";
    }

    private void setMode(String name, List<String> values) {
        String before = settings.get(name);
        settings.set(name, values, true);
        boolean tightens = name.equals("transaction_read_only") && settings.isOn(name);
        if (transaction.hasStarted() && !tightens && !before.equals(settings.get(name))) {
            throw new SqlException(SqlState.ACTIVE_SQL_TRANSACTION, name + " must be set before any query");
        }
    }

    private String set(Command.Set set) {
        if (set.local()) {
            warnOutsideBlock("SET LOCAL");
        }
        if (settings.modes().containsKey(set.name())) {
            setMode(set.name(), set.values());
        } else {
            settings.set(set.name(), set.values(), set.local());
        }
        return set.tag();
    }

    private String resetAll() {
        settings.resetAll();
        return "RESET";
    }

    private String deallocate(Command.Deallocate deallocate) {
        String name = deallocate.name();
        if (name == null) {
            statements.closeAll();
            return "DEALLOCATE ALL";
        }
        statements.named(name);
        statements.close(name);
        return "DEALLOCATE";
    }

    private String discard(Command.Discarded what) {
        switch (what) {
            case ALL -> {
                transaction.requireNoBlock("DISCARD ALL");
                statements.closeAll();
                settings.resetAll();
                transaction.locks().unlockAll();
                transaction.sequences().discard();
                transaction.commit();
                if (transaction.ranDdl()) {
                    engine.reconnect();
                }
            }
            case TEMP -> TemporaryObjects.drop(transaction);
            // Plans are checked against the schema whenever they run.
            case PLANS -> {}
            case SEQUENCES -> transaction.sequences().discard();
        }
        return "DISCARD " + what;
    }

    private boolean inBlock() {
        return transaction.status() != TransactionStatus.IDLE;
    }

    private void warnOutsideBlock(String command) {
        if (!inBlock()) {
            warn(SqlState.NO_ACTIVE_SQL_TRANSACTION, command + " can only be used in transaction blocks");
        }
    }

    private void warn(SqlState state, String message) {
        if (!settings.get("client_min_messages").equals("error")) {
            client.report(Severity.WARNING, new SqlException(state, message));
        }
    }
}
