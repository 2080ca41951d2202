package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.copy.CopyInPlan;
import io.lakegate.worker.copy.CopyOutPlan;
import io.lakegate.worker.copy.ExportPlan;
import io.lakegate.worker.copy.ImportPlan;
import io.lakegate.worker.procedure.ProcedurePlan;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.routine.EmbeddedSql;
import io.lakegate.worker.routine.Interpreter;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.gate.StatementGate;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.statement.DescribeMode;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.InternalQueries;
import io.lakegate.worker.statement.LockingPlan;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.function.Supplier;

/** Gives each command its plan, and carries out those that concern only the session. */
public final class Planner {
    private final SessionParts parts;
    private final SessionEngine engine;
    private final Settings settings;
    private final Transaction transaction;
    private final ClientLink client;
    private final StatementGate gate;
    private final Namespace<Statement> statements;
    private final Portals portals;
    private final Savepoints savepoints;
    private final TransactionCommands block;
    private final InternalQueries queries;
    private final LockCommands locks;
    private final Notices notices;

    Planner(SessionParts parts, ClientLink client, Namespace<Statement> statements, Portals portals) {
        this.parts = parts;
        engine = parts.engine;
        transaction = parts.transaction;
        gate = new StatementGate(
                engine.shared().screen(),
                parts.permissions::requireMayCall,
                engine.shared().lake().deltaPath().isPresent(),
                parts.environment::isInLake);

        this.settings = engine.settings();

        this.client = client;
        this.statements = statements;
        this.portals = portals;
        notices = new Notices(client, settings);
        savepoints = new Savepoints(transaction, settings, portals);
        block = new TransactionCommands(transaction, settings, savepoints, notices);
        queries = new InternalQueries(engine, transaction);
        locks = new LockCommands(queries, block, notices);
    }

    Savepoints savepoints() {
        return savepoints;
    }

    TransactionCommands block() {
        return block;
    }

    /** For text that may hold one statement at most. */
    Statement planOne(String sql, List<Integer> parameterOids, DescribeMode mode) {
        List<Source> sources = Lexer.statements(sql);
        if (sources.size() > 1) {
            throw new SqlException(SqlState.SYNTAX_ERROR, "cannot insert multiple commands into a prepared statement");
        }
        return plan(sources.isEmpty() ? new Command.Empty() : Commands.parse(sources.getFirst()), parameterOids, mode);
    }

    void checkSyntax(List<Source> statements) {
        new QuerySyntax(gate).check(statements, settings.rewritesSql());
    }

    public Statement plan(Command command, List<Integer> parameterOids) {
        return plan(command, parameterOids, DescribeMode.RUNS_LATER);
    }

    Statement plan(Command command, List<Integer> parameterOids, DescribeMode mode) {
        if (!command.endsTransaction()) {
            transaction.requireUsable();
        }
        Command admitted = gate.admit(command);

        Plan plan = switch (admitted) {
            case Command.Engine sql ->
                locks.withRowLocks(sql, new EnginePlanner(engine, transaction).plan(sql, parameterOids, mode));
            case Command.CopyIn copy -> new CopyInPlan(engine, transaction, client, copy);
            case Command.CopyOut copy -> new CopyOutPlan(engine, transaction, client, copy);
            case Command.CopyFromFile copy -> new ImportPlan(engine, transaction, copy);
            case Command.CopyToFile copy -> new ExportPlan(engine, transaction, copy);
            case Command.Call call -> new ProcedurePlan(engine, transaction, client, call, parameterOids);
            case Command.Show show ->
                new ShowPlan(settings, engine.shared().lake().spoolDirectory(), show.name());
            case Command.Empty _ -> (_, _) -> new Outcome.EmptyQuery();
            case Command.Begin begin -> tagged(() -> block.begin(begin));
            case Command.Commit commit -> tagged(() -> block.end(true, commit.chain()));
            case Command.Rollback rollback -> tagged(() -> block.end(false, rollback.chain()));
            case Command.SetModes modes -> tagged(() -> block.setModes(modes));
            case Command.SetSnapshot set -> tagged(() -> block.setSnapshot(set.id()));
            case Command.Savepoint savepoint -> tagged(() -> savepoints.define(savepoint.name()));
            case Command.Release release -> tagged(() -> savepoints.release(release.name()));
            case Command.RollbackTo rollback -> tagged(() -> savepoints.rollBackTo(rollback.name()));
            case Command.Lock lock -> tagged(() -> locks.lock(lock));
            case Command.SetConstraints set -> tagged(() -> locks.setConstraints(set));
            case Command.Declare declare ->
                new DeclarePlan(
                        engine,
                        transaction,
                        block,
                        portals,
                        declare,
                        plan(declare.query(), parameterOids)
                                .writtenAs(declare.query().source().text()));
            case Command.Fetch fetch -> new FetchPlan(engine, portals, fetch);
            case Command.Close close -> tagged(() -> close(close));
            case Command.Prepare prepare -> tagged(() -> prepare(prepare));
            case Command.Execute execute -> new ExecutePlan(this, statements, queries, execute);
            case Command.Do code ->
                tagged(() -> new Interpreter(new EmbeddedSql(this, gate, queries, client)).run(code.block()));
            case Command.Skipped skipped -> tagged(() -> skip(skipped));
            // No session can LISTEN.
            case Command.Unlisten _ -> tagged(() -> "UNLISTEN");
            case Command.Set set -> tagged(() -> set(set));
            case Command.ResetAll _ -> tagged(this::resetAll);
            case Command.Deallocate deallocate -> tagged(() -> deallocate(deallocate));
            case Command.Discard discard -> tagged(() -> discard(discard.what()));
        };
        if (command instanceof Command.Engine sql && leavesPrivateState(sql, plan)) {
            engine.notePrivateState();
        }
        return new Statement(command, LockingPlan.around(plan, command, engine, transaction, client));
    }

    private static boolean leavesPrivateState(Command.Engine sql, Plan plan) {
        return switch (sql.kind()) {
            case SET -> true;
            case CREATE_MACRO, CREATE_FUNCTION, CREATE_TYPE ->
                StatementHead.of(sql.source()).temporary();
            default ->
                plan.analysis()
                        .filter(analysis -> analysis.engineCalls().contains("setseed"))
                        .isPresent();
        };
    }

    private static Plan tagged(Supplier<String> action) {
        return (_, _) -> new Outcome.Done(action.get());
    }

    private String skip(Command.Skipped skipped) {
        skipped.notices().forEach(notices::tell);
        return skipped.tag();
    }

    private String close(Command.Close close) {
        String name = close.cursor();
        if (name == null) {
            portals.closeAll();
            return "CLOSE CURSOR ALL";
        }
        portals.cursor(name);
        portals.close(name);
        return "CLOSE CURSOR";
    }

    private String prepare(Command.Prepare prepare) {
        List<Integer> oids = prepare.types().stream()
                .map(type -> type.text().equalsIgnoreCase("unknown")
                        ? 0
                        : queries.columnTypes("SELECT CAST(NULL AS %s)".formatted(type.text()))
                                .getFirst()
                                .oid())
                .toList();
        statements.add(
                prepare.name(),
                () -> plan(prepare.statement(), oids)
                        .preparedBy(prepare.statement().source().text()));
        return "PREPARE";
    }

    private String set(Command.Set set) {
        if (set.local()) {
            block.warnOutsideBlock("SET LOCAL");
        }
        if (settings.modes().containsKey(set.name())) {
            block.setMode(set.name(), set.values());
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
        if (!statements.has(name)) {
            statements.named(name);
        }
        statements.close(name);
        return "DEALLOCATE";
    }

    private String discard(Command.Discarded what) {
        switch (what) {
            case ALL -> {
                transaction.requireNoBlock("DISCARD ALL");
                portals.closeAll();
                statements.closeAll();
                settings.resetAll();
                transaction.locks().unlockAll();
                transaction.sequences().discard();
                transaction.commit();
                if (transaction.ranDdl() || engine.hasPrivateState()) {
                    engine.reconnect();
                }
            }
            case TEMP -> parts.temporaryObjects.drop();
            // Plans are checked against the schema whenever they run.
            case PLANS -> {}
            case SEQUENCES -> transaction.sequences().discard();
        }
        return "DISCARD " + what;
    }
}
