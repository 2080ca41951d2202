package io.lakegate.worker.session;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.protocol.link.Refusal;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.link.SessionOpen;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.BackendMessages.Signal;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.message.FrontendMessage.Bind;
import io.lakegate.protocol.message.FrontendMessage.Target;
import io.lakegate.protocol.message.Severity;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.access.SessionRights;
import io.lakegate.worker.catalog.system.Activity;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.schema.Login;
import io.lakegate.worker.statement.CachedReads;
import io.lakegate.worker.statement.DescribeMode;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionLocks;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.transaction.Transaction;
import java.nio.channels.SocketChannel;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers one client's messages in order. A simple query is the extended protocol's steps, with nothing named. */
final class Session implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** Query, Sync and FunctionCall, each of which is answered with ReadyForQuery. */
    private static final String ENDS_A_CYCLE = "QSF";

    final Interrupts interrupts;
    private final SessionOpen open;
    private final ClientLink client;
    private final Settings settings;
    private final SessionLocks locks;
    private final SessionConnection engine;
    private final Transaction transaction;
    private final Planner planner;
    private final SessionRights rights;
    private final Notices notices;
    private final PreparedStatements statements = new PreparedStatements(this::resume);
    private final Cycle cycle;
    private final CachedReads cachedReads;
    private final Portals portals = new Portals();
    private final Autocommit autocommit;
    private final Batch batch;
    private final OutOfMemoryRetry memoryRetry;
    private final Activity.Entry activity;
    private final Handover handover;
    private final LostTransaction lost;
    private FrontendMessage.@Nullable Parse lastParse;
    private @Nullable SqlException refusal;
    private boolean idle;
    private boolean skippingToSync;
    private boolean executedSinceSync;

    /** Whether the next Execute was here when its statement was parsed, so that one snapshot serves both. */
    private boolean executeHasArrived;

    Session(
            SharedLake shared,
            SessionOpen open,
            ClientLink client,
            SocketChannel channel,
            ScheduledExecutorService timer) {
        this.open = open;
        this.client = client;
        settings = new Settings(open.user(), open.resumption() == null ? open.settings() : Map.of());
        GatewayLine gateway = shared.system.activity().gateway();
        Role level = Role.withKey(open.role());
        Permissions permissions = new Permissions(
                () -> new Login(open.user(), level, open.account(), open.roles(), gateway.accounts()), settings);
        SessionReports reports = new SessionReports(open.pid(), this::announce);
        SessionParts parts = new SessionParts(shared, permissions, reports, portals::endTransaction);
        engine = parts.engine;
        rights = parts.rights;
        transaction = parts.transaction;
        locks = parts.locks;
        engine.listWith(sources -> {
            statements.listIn(sources);
            portals.listIn(sources);
            shared.copies.listIn(sources);
            shared.system.addSession(sources, settings, open.pid());
        });
        Activity all = shared.system.activity();
        activity = all.enter(open.pid(), open.user(), () -> engine.connection().percentDone());

        notices = new Notices(client, settings);
        handover = new Handover(client, engine, parts.sequences, locks, statements, portals);
        interrupts = new Interrupts(engine, parts.lockOwner, client, activity::query, handover, channel, timer);
        locks.whenLost(interrupts::terminate);
        cycle = new Cycle(
                notices,
                transaction,
                reports,
                interrupts,
                activity,
                () -> shared.uploads.await(engine.connection()),
                () -> all.gateway().statementMillis(open.user()));
        client.beforeSending(handover::report);

        planner = new Planner(parts, notices, statements, portals);
        batch = new Batch(notices, transaction, cycle);
        autocommit =
                new Autocommit(planner.queries.context(), parts.reports, portals, shared.commitLock, shared.writes);
        cachedReads = new CachedReads(shared.results, shared.catalog, shared.lake.head());
        memoryRetry = new OutOfMemoryRetry(engine, transaction, locks, activity);
        lost = new LostTransaction(transaction);
    }

    private Statement resume(Statement statement) {
        return ResumedStatement.resume(statement, planner);
    }

    private void announce(SessionEvent.Progress progress) {
        if (progress == SessionEvent.Progress.COMMITTING) {
            client.beginCommit();
        }
        cycle.announce(progress);
    }

    /** Returns when the client has said goodbye. An SqlException from here is fatal. */
    void serve() {
        greet();
        while (!interrupts.isTerminated()) {
            FrameReader.Frame frame = next();
            char kind = frame.kind();
            if (kind == 'X') {
                return;
            }
            if (kind == Refusal.KIND) {
                refusal = skippingToSync ? null : Refusal.read(new WireReader(frame.body()));
                continue;
            }
            if (skippingToSync && kind != 'S') {
                continue;
            }
            // An error in what the batch has deferred would have had these skipped.
            if ((kind == 'Q' || kind == 'F') && !attempt(batch::run)) {
                skippingToSync = true;
                client.flush();
                continue;
            }
            skippingToSync = !attempt(() -> handleInOrder(frame));
            if (ENDS_A_CYCLE.indexOf(kind) >= 0) {
                skippingToSync = false;
                ready();
            } else if (skippingToSync) {
                client.flush();
            } else if (batch.isEmpty()) {
                client.flushIfFull();
            }
        }
    }

    private void greet() {
        SessionOpen.Resumption resumption = open.resumption();
        if (resumption == null) {
            // The others' logins are spared a look at the catalog.
            if (open.role().equals(Role.MEMBER.key())
                    || !settings.currentUser().equals(open.user())
                    || !settings.sessionUser().equals(open.user())) {
                rights.admit(open.settings().keySet());
                engine.catalog().forgetLook();
            }
            cycle.reportSettings();
            BackendMessages.backendKeyData(client.out(), open.pid(), open.secret());
            ready();
        } else {
            handover.restore(resumption.kept());
            lost.resume(resumption.status());
            cycle.resume(resumption.status());
        }
    }

    private FrameReader.Frame next() {
        try {
            FrameReader.Frame frame = client.read();
            if (idle) {
                idle = false;
                interrupts.clear();
            }
            return frame;
        } catch (ClientLink.Closed e) {
            throw interrupts.idleTimeout().orElseThrow(() -> e);
        }
    }

    /** The one place where a failure becomes an ErrorResponse. */
    private boolean attempt(Runnable work) {
        SqlException error;
        try {
            work.run();
            return true;
        } catch (ClientLink.Closed e) {
            throw e;
        } catch (SqlException | EngineException e) {
            error = EngineErrors.asSqlException(e);
        } catch (OutOfMemoryError e) {
            error = SqlException.outOfMemory(e);
        } catch (StackOverflowError e) {
            error = SqlState.STATEMENT_TOO_COMPLEX.error("stack depth limit exceeded");
        } catch (RuntimeException e) {
            LOG.error("Session {} met an internal error", open.pid(), e);
            error = SqlState.INTERNAL_ERROR.error("internal error; the server's log has the details");
        }
        client.report(
                Severity.ERROR,
                lost.explain(interrupts.explain(SessionRights.redacted(error, engine.catalog()::last))));
        cycle.statementFailed(error.state());
        planner.savepoints.fail();
        return false;
    }

    /** What a batch has deferred comes before anything that could tell, and its error before a later one. */
    private void handleInOrder(FrameReader.Frame frame) {
        try {
            if (refusal != null) {
                SqlException refused = refusal;
                refusal = null;
                throw refused;
            }
            FrontendMessage message = FrontendMessage.decode(frame.kind(), frame.body());
            if (!batch.isEmpty() && !batch.isOverdue() && message.equals(lastParse)) {
                client.signal(Signal.PARSE_COMPLETE);
                return;
            }
            if ("BDE".indexOf(frame.kind()) < 0 || batch.isOverdue()) {
                batch.run();
                lastParse = null;
            }
            handle(message);
        } catch (ClientLink.Closed e) {
            throw e;
        } catch (RuntimeException e) {
            batch.run();
            throw e;
        }
    }

    private void handle(FrontendMessage message) {
        switch (message) {
            case FrontendMessage.Query query -> query(query.sql());
            case FrontendMessage.Parse parse -> parse(parse);
            case Bind bind -> bind(bind);
            case FrontendMessage.Describe describe -> describe(describe.target(), describe.name());
            case FrontendMessage.Execute execute -> execute(execute.portal(), execute.rowLimit());
            case FrontendMessage.Close close -> {
                Namespace<?> namespace = close.target() == Target.STATEMENT ? statements : portals;
                namespace.close(close.name());
                client.signal(Signal.CLOSE_COMPLETE);
            }
            case FrontendMessage.Flush _ -> {
                if (client.isCaughtUp()) {
                    client.tell(SessionEvent.Progress.WAITING);
                }
                client.flush();
            }
            case FrontendMessage.Sync _ -> {
                client.requireNotStuck();
                transaction.endImplicit();
                cycle.awaitCommit();
            }
            case FrontendMessage.FunctionCall _ ->
                throw SqlState.FEATURE_NOT_SUPPORTED.error("fast-path function calls are not supported");
            // The rest of a COPY that has failed.
            case FrontendMessage.CopyData _, FrontendMessage.CopyDone _, FrontendMessage.CopyFail _ -> {}
            case FrontendMessage.Terminate _ -> throw new IllegalStateException("serve() handles Terminate");
        }
    }

    private void query(String text) {
        activity.running(text);
        statements.close("");
        List<Source> sources = Lexer.statements(text);
        if (sources.isEmpty()) {
            transaction.endImplicit();
            cycle.awaitCommit();
            client.signal(Signal.EMPTY_QUERY);
        }
        new QuerySyntax(planner.gate).check(sources, settings.rewritesSql());
        planner.block.implicitBlock = sources.size() > 1;
        transaction.noteArrival();
        for (int i = 0; i < sources.size(); i++) {
            cycle.beginStatement(batch.isEmpty());
            transaction.statementBegins();
            portals.close("");
            Command command = Commands.parse(sources.get(i));
            if (!(command instanceof Command.Prepare)) {
                new Placeholders(sources.get(i)).requireNone();
            }
            Statement statement =
                    memoryRetry.plan(() -> planner.plan(command, List.of(), new DescribeMode(client.retraction())));
            List<Format> formats = statement.plan() instanceof FetchPlan fetch ? fetch.declaredFormats() : List.of();
            Bind noValues = new Bind("", "", List.of(), List.of(), formats);
            Portal.Stop stop;
            try (Plan plan = statement.plan();
                    Portal portal = new Portal(statement, noValues, settings.style())) {
                plan.columns()
                        .ifPresent(columns -> BackendMessages.rowDescription(client.out(), columns, portal.formats));
                stop = run(portal, 0, () -> sources.size() == 1);
            }
            // The last tag waits for the commit, so that a client never sees success and then an error.
            if (i == sources.size() - 1) {
                transaction.endImplicit();
            }
            cycle.statementStopped(stop);
            client.flushIfFull();
        }
    }

    private void parse(FrontendMessage.Parse parse) {
        activity.running(parse.sql());
        cycle.beginStatement(batch.isEmpty());
        Runnable retract = client.retraction();
        DescribeMode mode = parse.name().isEmpty() && client.runsUnnamedNext()
                ? new DescribeMode(() -> {
                    retract.run();
                    statements.close("");
                })
                : DescribeMode.RUNS_LATER;
        transaction.noteArrival();
        transaction.statementBegins();
        executeHasArrived = mode.retract() != null;
        Supplier<Statement> planning = () -> planner.planOne(parse.sql(), parse.parameterOids(), mode);
        statements.add(parse.name(), () -> memoryRetry.plan(planning).writtenAs(parse.sql(), false));
        handover.unnamedHasRun = false;
        lastParse = parse.name().isEmpty() ? parse : null;
        client.signal(Signal.PARSE_COMPLETE);
    }

    private void bind(Bind bind) {
        cycle.statementStarted();
        Statement statement = statements.named(bind.statement());
        activity.running(statement.text());
        planner.requireAllowed(statement.command());
        portals.add(bind.portal(), () -> new Portal(statement, bind, settings.style()));
        client.signal(Signal.BIND_COMPLETE);
    }

    private void describe(Target target, String name) {
        Portal portal = target == Target.STATEMENT ? null : portal(name);
        Plan plan = (portal == null ? statements.named(name) : portal.statement).plan();
        List<Column> columns = plan.columns().orElse(null);
        if (columns != null) {
            transaction.requireUsable();
        }
        if (portal == null) {
            BackendMessages.parameterDescription(client.out(), plan.parameterTypes());
        }
        if (columns == null) {
            client.signal(Signal.NO_DATA);
        } else {
            List<Format> formats = portal == null ? Collections.nCopies(columns.size(), Format.TEXT) : portal.formats;
            BackendMessages.rowDescription(client.out(), columns, formats);
        }
    }

    private void execute(String name, int rowLimit) {
        cycle.beginStatement(batch.isEmpty());
        Portal portal = portal(name);
        activity.running(portal.statement.text());
        handover.unnamedHasRun = true;
        planner.requireAllowed(portal.statement.command());
        if (!executeHasArrived) {
            transaction.noteArrival();
            transaction.statementBegins();
        }
        executeHasArrived = false;
        if (batch.defer(portal, rowLimit)) {
            executedSinceSync = true;
            cycle.stopClock();
        } else {
            cycle.statementStarted();
            cycle.statementStopped(run(portal, rowLimit, client::syncsNext));
            lastParse = null;
        }
    }

    private Portal.Stop run(Portal portal, int rowLimit, BooleanSupplier endsTransaction) {
        boolean isFirst = !executedSinceSync && transaction.status() == TransactionStatus.IDLE;
        executedSinceSync = true;
        lost.before(portal.statement.command());
        if (transaction.status() == TransactionStatus.IDLE && portal.statement.commitsByItself()) {
            cycle.announce(SessionEvent.Progress.COMMITTING);
        }
        boolean commits = isFirst && Autocommit.suits(portal.statement) && endsTransaction.getAsBoolean();
        memoryRetry.start(portal, () -> {
            if (commits) {
                autocommit.run(portal, rowLimit <= 0);
                return portal.start();
            }
            Outcome outcome = rowLimit <= 0 ? portal.startThrough(cachedReads) : portal.start();
            transaction.statementRan();
            return outcome;
        });
        return portal.execute(notices, rowLimit);
    }

    /** A failed transaction has closed its portals already, but to the client they last until it ends the block. */
    private Portal portal(String name) {
        if (!portals.has(name)) {
            transaction.requireUsable();
        }
        return portals.named(name);
    }

    private void ready() {
        interrupts.becomeIdle();
        if (client.isStuck()) {
            // The call may have returned with no error, but its client has had one.
            planner.savepoints.fail();
        }
        idle = true;
        executedSinceSync = false;
        executeHasArrived = false;
        planner.block.implicitBlock = false;
        cycle.end(handover);
    }

    @Override
    public void close() {
        activity.leave();
        interrupts.stopClock();
        interrupts.becomeIdle();
        try (engine) {
            transaction.rollback();
            portals.closeAll();
            statements.closeAll();
        } finally {
            locks.unlockAll();
        }
    }
}
