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
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.message.FrontendMessage.Bind;
import io.lakegate.protocol.message.FrontendMessage.Target;
import io.lakegate.protocol.message.Severity;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.catalog.system.Activity;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.statement.CachedReads;
import io.lakegate.worker.statement.DescribeMode;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.transaction.SharedLake;
import io.lakegate.worker.transaction.Transaction;
import java.nio.channels.SocketChannel;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers one client's messages in order. A simple query is the extended protocol's steps, with nothing named. */
final class Session implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** Query, Sync and FunctionCall, each of which is answered with ReadyForQuery. */
    private static final String ENDS_A_CYCLE = "QSF";

    private final SessionOpen open;
    private final ClientLink client;
    private final Settings settings;
    private final SessionParts parts;
    private final SessionEngine engine;
    private final Transaction transaction;
    private final Planner planner;
    private final Interrupts interrupts;
    private final Namespace<Statement> statements = Namespace.statements();
    private final Portals portals = new Portals();
    private final Autocommit autocommit;
    private final Batch batch;
    private final OutOfMemoryRetry bystander;
    private final Activity.Entry activity;
    private final Handover handover;
    private final LostTransaction lost;
    private FrontendMessage.@Nullable Parse lastParse;
    private @Nullable SqlException refusal;
    private boolean blockAnnounced;
    private boolean hasCommitted;
    private boolean idle;
    private boolean skippingToSync;
    private boolean executedSinceSync;
    private long statementStart;

    Session(
            SharedLake shared,
            SessionOpen open,
            ClientLink client,
            SocketChannel channel,
            ScheduledExecutorService timer) {
        this.open = open;
        this.client = client;
        settings = new Settings(open.user(), open.resumption() == null ? open.settings() : Map.of());
        Permissions permissions = new Permissions(Role.withKey(open.role()), settings);
        parts = new SessionParts(
                shared, permissions, new SessionReports(open.pid(), this::announceStatement), portals::endTransaction);
        engine = parts.engine;
        transaction = parts.transaction;
        autocommit = new Autocommit(engine, transaction, portals);
        engine.listWith(sources -> {
            new Listings(statements, portals).addTo(sources);
            shared.system().addSession(sources, settings, open.pid());
        });
        planner = new Planner(parts, client, statements, portals);
        batch = new Batch(engine, client, transaction, this::started, this::stopped);
        activity = shared.system()
                .activity()
                .enter(open.pid(), open.user(), () -> engine.connection().percentDone());
        bystander = new OutOfMemoryRetry(engine, transaction, activity);
        statements.makeMovable(statement -> ResumedStatement.wake(statement, planner));
        handover = new Handover(client, engine, transaction, statements, portals);
        interrupts = new Interrupts(engine, client, activity::query, handover, channel, timer);
        lost = new LostTransaction(transaction);
        client.beforeSending(handover::report);
    }

    private void announceStatement(SessionEvent.Progress progress) {
        if (progress == SessionEvent.Progress.COMMITTING) {
            client.beginCommit();
        }
        announce(progress);
    }

    Interrupts interrupts() {
        return interrupts;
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
            // An error in what was put off would have had these skipped.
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
            settings.reportChanges((name, value) -> BackendMessages.parameterStatus(client.out(), name, value));
            BackendMessages.backendKeyData(client.out(), open.pid(), open.secret());
            ready();
        } else {
            handover.restore(resumption.kept());
            lost.resume(resumption.status());
            blockAnnounced = resumption.status() != TransactionStatus.IDLE;
        }
    }

    private void announce(SessionEvent.Progress progress) {
        hasCommitted |= progress == SessionEvent.Progress.COMMITTING;
        if (progress != SessionEvent.Progress.WAITING) {
            blockAnnounced = progress == SessionEvent.Progress.BEGAN;
        }
        client.announce(progress);
    }

    /** Comes before whatever acknowledges a commit. No lock is held by then, so other commits join the same upload. */
    private void awaitUpload() {
        if (hasCommitted) {
            hasCommitted = false;
            engine.shared().uploads().await(engine.connection());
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
        } catch (SqlException e) {
            error = e;
        } catch (EngineException e) {
            error = EngineErrors.translate(e);
        } catch (OutOfMemoryError e) {
            error = SqlException.outOfMemory(e);
        } catch (StackOverflowError e) {
            error = new SqlException(SqlState.STATEMENT_TOO_COMPLEX, "stack depth limit exceeded");
        } catch (RuntimeException e) {
            LOG.error("Session {} met an internal error", open.pid(), e);
            error = new SqlException(SqlState.INTERNAL_ERROR, "internal error; the server's log has the details");
        }
        client.report(Severity.ERROR, lost.explain(interrupts.explain(error)));
        finished(error.state(), 0);
        hasCommitted = false;
        interrupts.clear();
        parts.reports.takeWarnings(_ -> {});
        planner.savepoints().fail();
        return false;
    }

    /** What a batch has put off comes before anything that could tell, and its error before a later one. */
    private void handleInOrder(FrameReader.Frame frame) {
        try {
            if (refusal != null) {
                SqlException refused = refusal;
                refusal = null;
                throw refused;
            }
            FrontendMessage message = FrontendMessage.decode(frame.kind(), frame.body());
            if (!batch.isEmpty() && !batch.isOverdue() && message.equals(lastParse)) {
                signal(Signal.PARSE_COMPLETE);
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
                if (close.target() == Target.STATEMENT) {
                    statements.close(close.name());
                } else {
                    portals.close(close.name());
                }
                signal(Signal.CLOSE_COMPLETE);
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
                awaitUpload();
            }
            case FrontendMessage.FunctionCall _ ->
                throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "fast-path function calls are not supported");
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
            awaitUpload();
            signal(Signal.EMPTY_QUERY);
        }
        planner.checkSyntax(sources);
        planner.block().setImplicitBlock(sources.size() > 1);
        for (int i = 0; i < sources.size(); i++) {
            beginStatement();
            portals.close("");
            Command command = Commands.parse(sources.get(i));
            if (!(command instanceof Command.Prepare)) {
                new Placeholders(sources.get(i)).requireNone();
            }
            Statement statement =
                    bystander.plan(() -> planner.plan(command, List.of(), new DescribeMode(client.retraction())));
            List<Format> formats = statement.plan() instanceof FetchPlan fetch ? fetch.declaredFormats() : List.of();
            Bind noValues = new Bind("", "", List.of(), List.of(), formats);
            Portal.Stop stop;
            try (var _ = statement.plan();
                    Portal portal = new Portal(statement, noValues, settings.style())) {
                portal.describeRows(client);
                stop = run(portal, 0, () -> sources.size() == 1);
            }
            // The last tag waits for the commit, so that a client never sees success and then an error.
            if (i == sources.size() - 1) {
                transaction.endImplicit();
            }
            stopped(stop);
            client.flushIfFull();
        }
    }

    private void parse(FrontendMessage.Parse parse) {
        activity.running(parse.sql());
        beginStatement();
        Runnable retract = client.retraction();
        DescribeMode mode = parse.name().isEmpty() && client.runsUnnamedNext()
                ? new DescribeMode(() -> {
                    retract.run();
                    statements.close("");
                })
                : DescribeMode.RUNS_LATER;
        statements.add(
                parse.name(),
                () -> bystander
                        .plan(() -> planner.planOne(parse.sql(), parse.parameterOids(), mode))
                        .writtenAs(parse.sql()));
        handover.setUnnamedHasRun(false);
        lastParse = parse.name().isEmpty() ? parse : null;
        signal(Signal.PARSE_COMPLETE);
    }

    private void bind(Bind bind) {
        started();
        Statement statement = statements.named(bind.statement());
        activity.running(statement.text());
        statement.requireAllowedIn(transaction);
        portals.add(bind.portal(), () -> new Portal(statement, bind, settings.style()));
        signal(Signal.BIND_COMPLETE);
    }

    private void describe(Target target, String name) {
        Statement statement = target == Target.STATEMENT
                ? statements.named(name)
                : portal(name).statement();
        var columns = statement.plan().columns();
        if (columns.isPresent()) {
            transaction.requireUsable();
        }
        if (target == Target.STATEMENT) {
            BackendMessages.parameterDescription(client.out(), statement.plan().parameterTypes());
        }
        if (columns.isEmpty()) {
            signal(Signal.NO_DATA);
            return;
        }
        List<Format> formats = target == Target.STATEMENT
                ? Collections.nCopies(columns.get().size(), Format.TEXT)
                : portal(name).formats();
        BackendMessages.rowDescription(client.out(), columns.get(), formats);
    }

    private void execute(String name, int rowLimit) {
        beginStatement();
        Portal portal = portal(name);
        activity.running(portal.statement().text());
        handover.setUnnamedHasRun(true);
        portal.statement().requireAllowedIn(transaction);
        if (batch.takes(portal, rowLimit)) {
            executedSinceSync = true;
            statementStart = 0;
            interrupts.stopClock();
        } else {
            started();
            stopped(run(portal, rowLimit, client::syncsNext));
            lastParse = null;
        }
    }

    private Portal.Stop run(Portal portal, int rowLimit, BooleanSupplier endsTransaction) {
        boolean isFirst = !executedSinceSync && transaction.status() == TransactionStatus.IDLE;
        executedSinceSync = true;
        lost.before(portal.statement().command());
        if (transaction.status() == TransactionStatus.IDLE && portal.statement().commitsByItself()) {
            announce(SessionEvent.Progress.COMMITTING);
        }
        boolean commits = isFirst && Autocommit.suits(portal.statement()) && endsTransaction.getAsBoolean();
        bystander.start(portal, () -> {
            if (commits) {
                autocommit.run(portal);
            } else {
                if (rowLimit <= 0) {
                    portal.startWhole(new CachedReads(engine, transaction));
                }
                portal.start();
                transaction.statementRan();
            }
        });
        return portal.execute(client, rowLimit);
    }

    /** A failed transaction has closed its portals already, but to the client they last until it ends the block. */
    private Portal portal(String name) {
        if (portals.find(name).isEmpty()) {
            transaction.requireUsable();
        }
        return portals.named(name);
    }

    private void beginStatement() {
        client.requireNotStuck();
        if (batch.isEmpty() && !hasCommitted) {
            client.acknowledgeCommit();
        }
        started();
    }

    private void started() {
        if (!blockAnnounced && transaction.status() != TransactionStatus.IDLE) {
            announce(SessionEvent.Progress.BEGAN);
        }
        if (statementStart == 0) {
            statementStart = System.nanoTime();
            interrupts.timeStatement(settings.millis("statement_timeout"));
        }
    }

    private void stopped(Portal.Stop stop) {
        awaitUpload();
        parts.reports.takeWarnings(warning -> client.report(Severity.WARNING, warning));
        switch (stop) {
            case Portal.Stop.Completed completed -> {
                BackendMessages.commandComplete(client.out(), completed.tag());
                finished(SqlState.SUCCESSFUL_COMPLETION, completed.rows());
            }
            case Portal.Stop.Suspended suspended -> {
                signal(Signal.PORTAL_SUSPENDED);
                finished(SqlState.SUCCESSFUL_COMPLETION, suspended.rows());
            }
            case Portal.Stop.EmptyQuery _ -> signal(Signal.EMPTY_QUERY);
        }
    }

    private void finished(SqlState state, long rows) {
        long nanos = statementStart == 0 ? 0 : System.nanoTime() - statementStart;
        client.tell(new SessionEvent.Finished(state.code(), rows, nanos, activity.query()));
        statementStart = 0;
        interrupts.stopClock();
    }

    private void ready() {
        interrupts.rest();
        if (client.isStuck()) {
            // The call may have returned with no error, but its client has had one.
            planner.savepoints().fail();
        }
        statementStart = 0;
        idle = true;
        executedSinceSync = false;
        planner.block().setImplicitBlock(false);
        TransactionStatus status = transaction.status();
        activity.waiting(status, settings.get("application_name"));
        settings.reportChanges((name, value) -> BackendMessages.parameterStatus(client.out(), name, value));
        BackendMessages.readyForQuery(client.out(), status);
        blockAnnounced = status != TransactionStatus.IDLE;
        long idleLimit =
                settings.millis(blockAnnounced ? "idle_in_transaction_session_timeout" : "idle_session_timeout");
        // The gateway may park the session as soon as it hears Ready, so that comes last.
        handover.report();
        client.tell(new SessionEvent.Ready(status, idleLimit));
        client.flushAndRest();
        interrupts.timeIdling(idleLimit, status);
    }

    private void signal(Signal signal) {
        BackendMessages.signal(client.out(), signal);
    }

    @Override
    public void close() {
        activity.leave();
        interrupts.stopClock();
        interrupts.rest();
        try (engine) {
            transaction.rollback();
            portals.closeAll();
            statements.closeAll();
        } finally {
            transaction.locks().unlockAll();
        }
    }
}
