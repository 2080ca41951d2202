package io.lakegate.worker.session;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.access.SessionRights;
import io.lakegate.worker.copy.CopyInPlan;
import io.lakegate.worker.copy.CopyOutPlan;
import io.lakegate.worker.copy.ExportPlan;
import io.lakegate.worker.copy.ImportPlan;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.procedure.ImportDelta;
import io.lakegate.worker.procedure.ProcedurePlan;
import io.lakegate.worker.procedure.RepairLake;
import io.lakegate.worker.procedure.RestoreTable;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.routine.EmbeddedSql;
import io.lakegate.worker.routine.Interpreter;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.StatementGate;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.statement.CheckpointPlan;
import io.lakegate.worker.statement.ConstraintTriggers;
import io.lakegate.worker.statement.DescribeMode;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.statement.StatementLocks;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.function.Supplier;

/** Gives each command its plan. It builds the plans with what they use, so it alone sees all the session's parts. */
final class Planner {
    final StatementGate gate;
    final EnginePlanner queries;
    final Savepoints savepoints;
    final TransactionCommands block;
    private final SessionParts parts;
    private final SharedLake shared;
    private final SessionConnection engine;
    private final Settings settings;
    private final Transaction transaction;
    private final Notices notices;
    private final LockCommands lockCommands;
    private final PreparedStatements statements;
    private final Portals portals;

    Planner(SessionParts parts, Notices notices, PreparedStatements statements, Portals portals) {
        this.parts = parts;
        this.notices = notices;
        this.statements = statements;
        this.portals = portals;
        shared = parts.shared;
        engine = parts.engine;
        settings = engine.settings();
        transaction = parts.transaction;
        gate = new StatementGate(
                shared.sandbox,
                parts.permissions::requireMayCall,
                shared.lake.deltaPath().isPresent(),
                parts.environment::isInLake);
        savepoints = new Savepoints(transaction, settings, portals);
        block = new TransactionCommands(transaction, settings, savepoints, notices);
        StatementLocks locks = new StatementLocks(engine, transaction, parts.locks, parts.reports, notices);
        ConstraintTriggers triggers = new ConstraintTriggers(this::queries, parts.deferredChecks, shared.parents);
        transaction.beforeEachCommit(triggers::beforeCommit);
        parts.environment.validateForeignKeysWith(triggers::validate);
        StatementContext context = new StatementContext(
                engine,
                transaction,
                parts.environment,
                parts.permissions,
                locks,
                shared.lake,
                shared.buffers,
                parts.copies,
                triggers);
        queries = new EnginePlanner(context, parts.maintenance);
        lockCommands = new LockCommands(queries, block, notices);
    }

    private EnginePlanner queries() {
        return queries;
    }

    /** For text that may hold one statement at most. */
    Statement planOne(String sql, List<Integer> parameterOids, DescribeMode mode) {
        List<Source> sources = Lexer.statements(sql);
        if (sources.size() > 1) {
            throw SqlState.SYNTAX_ERROR.error("cannot insert multiple commands into a prepared statement");
        }
        return plan(sources.isEmpty() ? new Command.Empty() : Commands.parse(sources.getFirst()), parameterOids, mode);
    }

    Statement plan(Command command, List<Integer> parameterOids) {
        return plan(command, parameterOids, DescribeMode.RUNS_LATER);
    }

    Statement plan(Command command, List<Integer> parameterOids, DescribeMode mode) {
        requireAllowed(command);
        return new Statement(command, planAdmitted(gate.admit(command), parameterOids, mode));
    }

    void requireAllowed(Command command) {
        if (!command.endsTransaction()) {
            transaction.requireUsable();
        }
    }

    private Plan planAdmitted(Command command, List<Integer> oids, DescribeMode mode) {
        ClientLink client = notices.client();
        return switch (command) {
            case Command.Engine sql
            when sql.kind() == StatementKind.CHECKPOINT ->
                new CheckpointPlan(transaction, shared.lake.alias(), sql.source(), this::checkpoint);
            case Command.Engine sql -> queries.plan(sql, oids, mode);
            case Command.CopyIn copy -> new CopyInPlan(queries, client, copy);
            case Command.CopyOut copy -> new CopyOutPlan(queries, client, copy);
            case Command.CopyFromFile copy -> new ImportPlan(queries.context(), queries, copy);
            case Command.CopyToFile copy -> new ExportPlan(queries.context(), queries, copy);
            case Command.Call call -> new ProcedurePlan(queries, procedures(), call, oids);
            case Command.Do code -> tagged(() -> interpreter().run(code.block()));

            case Command.Begin begin -> tagged(() -> block.begin(begin));
            case Command.Commit commit -> tagged(() -> block.end(true, commit.chain()));
            case Command.Rollback rollback -> tagged(() -> block.end(false, rollback.chain()));
            case Command.SetModes modes -> tagged(() -> block.setModes(modes));
            case Command.SetSnapshot set -> tagged(() -> block.setSnapshot(set.id()));
            case Command.Savepoint savepoint -> tagged(() -> savepoints.define(savepoint.name()));
            case Command.Release release -> tagged(() -> savepoints.release(release.name()));
            case Command.RollbackTo rollback -> tagged(() -> savepoints.rollBackTo(rollback.name()));
            case Command.Lock lock -> tagged(() -> lockCommands.lock(lock));
            case Command.SetConstraints set -> tagged(() -> lockCommands.setConstraints(set));

            case Command.Declare declare ->
                new DeclarePlan(queries.context(), block, portals, declare, planPart(declare.query(), oids, false));
            case Command.Fetch fetch -> new FetchPlan(settings, shared.lake.spoolDirectory(), portals, fetch);
            case Command.Close close -> tagged(() -> portals.closeBy("CLOSE CURSOR", close.cursor()));
            case Command.Prepare prepare -> tagged(() -> prepare(prepare));
            case Command.Execute execute -> new ExecutePlan(this, statements, settings, execute);
            case Command.Deallocate deallocate -> tagged(() -> statements.closeBy("DEALLOCATE", deallocate.name()));

            case Command.Show show -> new ShowPlan(settings, shared.lake.spoolDirectory(), show.name());
            case Command.Set set -> tagged(() -> block.set(set));
            case Command.ResetAll _ -> tagged(this::resetAll);
            case Command.Discard discard -> tagged(() -> discard(discard.what()));
            case Command.Skipped skipped -> tagged(() -> skip(skipped));
            case Command.Empty _ -> (_, _) -> new Outcome.EmptyQuery();
        };
    }

    private void checkpoint(Connection connection) {
        shared.runCheckpoint(connection, engine.user()).ifPresent(parts.reports::warn);
    }

    private Interpreter interpreter() {
        var sql = new EmbeddedSql(command -> plan(command, List.of()).plan(), queries, gate, transaction, notices);
        return new Interpreter(
                sql, engine.connection(), error -> SessionRights.redacted(error, engine.catalog()::last));
    }

    private ProcedurePlan.Procedures procedures() {
        StatementContext context = queries.context();
        return new ProcedurePlan.Procedures(
                new RestoreTable(context, shared.snapshots, shared.catalog, shared.counters, notices),
                new ImportDelta(context, shared.adopting, notices),
                new RepairLake(context, parts.reports, shared.commitLock, shared.repairs));
    }

    private static Plan tagged(Supplier<String> action) {
        return (_, _) -> new Outcome.Done(action.get());
    }

    private String skip(Command.Skipped skipped) {
        skipped.notices().forEach(notices::tell);
        return skipped.tag();
    }

    private String prepare(Command.Prepare prepare) {
        List<Integer> oids =
                prepare.types().stream().map(type -> oidOf(type.text())).toList();
        statements.add(prepare.name(), () -> planPart(prepare.statement(), oids, true));
        return "PREPARE";
    }

    private int oidOf(String type) {
        Sql probe = Sql.of("SELECT CAST(NULL AS $1)", Sql.verbatim(type));
        return type.equalsIgnoreCase("unknown")
                ? 0
                : queries.columnTypes(probe).getFirst().oid();
    }

    /** For the statement within a DECLARE or a PREPARE. */
    private Statement planPart(Command.Engine part, List<Integer> oids, boolean prepared) {
        return plan(part, oids).writtenAs(part.source().text(), prepared);
    }

    private String resetAll() {
        settings.resetAll();
        return "RESET";
    }

    private String discard(Command.Discarded what) {
        switch (what) {
            case ALL -> {
                transaction.requireNoBlock("DISCARD ALL");
                portals.closeAll();
                statements.closeAll();
                settings.set(Settings.SESSION_USER, List.of(), false);
                settings.set(Settings.ROLE, List.of(), false);
                settings.resetAll();
                parts.locks.unlockAll();
                parts.sequences.discard();
                transaction.commit();
                if (engine.ranDdl() || engine.hasPrivateState()) {
                    engine.reconnect();
                }
            }
            case TEMP -> parts.temporaryObjects.drop();
            // Plans are checked against the schema whenever they run.
            case PLANS -> {}
            case SEQUENCES -> parts.sequences.discard();
        }
        return "DISCARD " + what;
    }
}
