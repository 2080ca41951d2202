package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.input.Present;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.gate.UnsafeDefinitions;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.rules.Arithmetic;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.Volatility;
import io.lakegate.worker.transaction.CopyReads;
import io.lakegate.worker.transaction.LakeRewrites;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionEnvironment;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A statement that has been translated, and that DuckDB has bound. Both are done again when what they rest on has
 * changed. Its plan decides when that happens, and on which connection it runs.
 */
final class BoundStatement implements AutoCloseable {
    final StatementContext context;
    final StatementKind kind;
    final StatementText text;
    final boolean returnsRows;
    final boolean namesNothing;
    SessionEnvironment.Basis basis = SessionEnvironment.Basis.NONE;
    List<Column> columns = List.of();

    /** Whether a constant such as 'today' may have been read while it was translated or bound. */
    boolean readClock;

    /** Whether a write is left to DuckDB if it can be, because the transaction has locked all the rows. */
    boolean prefersDirect;

    /** Whether it is staged even so, because it may meet {@link Misfits} where DuckDB's work cannot be undone. */
    boolean needsStaging;

    private final SessionConnection engine;
    private final SessionEnvironment environment;
    private final Translator.Destination destination;
    private final Supplier<ChangePlanner.Mode> wantedMode;
    private final boolean expands;
    private ChangePlanner.Mode mode = ChangePlanner.Mode.NONE;
    private int generation;
    /** Whether it is a query that gives the client no row before its aggregates are done, as UNION ALL might. */
    private boolean mayRunTwice;

    private @Nullable Analysis analysis;
    private CopyReads.@Nullable Slots slots;
    private @Nullable PreparedSql binding;
    private CopyReads.Choice boundTo = CopyReads.Choice.NONE;

    /** Whether it has just been translated for a run that comes next. */
    private boolean awaitsBinding;

    /** Whether the binding has a write set in it. */
    private boolean overlaid;

    BoundStatement(
            StatementContext context,
            Command.Engine command,
            List<Integer> declaredOids,
            Translator.Destination destination,
            Supplier<ChangePlanner.Mode> wantedMode) {
        this.context = context;
        engine = context.engine();
        environment = context.environment();
        this.destination = destination;
        this.wantedMode = wantedMode;
        kind = command.kind();
        returnsRows = command.returnsRows();
        text = new StatementText(command.source(), declaredOids);
        expands = command.mayExpand();
        mayRunTwice = kind == StatementKind.SELECT
                && destination == Translator.Destination.CLIENT
                && command.source().tokens().stream().noneMatch(token -> token.is("union"));
        namesNothing = text.namesNothing;
    }

    /** A definition is translated only when it runs. Until then, its tokens are all that is known of it. */
    Analysis analysis() {
        if (analysis == null) {
            analysis = TokenAnalysis.of(text.source, context.lake().alias());
        }
        return analysis;
    }

    private LakeRewrites rewrites(Analysis step) {
        return new LakeRewrites(engine, context.transaction(), context.lake().metadata(), step);
    }

    Optional<ChangePlan> changes() {
        return text.translation().changes();
    }

    /** Whether DuckDB's prepared form is all that a query needs, however much later it runs. */
    boolean bindsAtEachRun() {
        return !expands && !analysis().readsDelta() && !basis.readsCatalog();
    }

    void startTranslation() {
        checkDefinitions();
        environment.startTranslation();
    }

    /** Returns whether the lake has definitions that the gate refuses. Then no translation may be used twice. */
    private boolean checkDefinitions() {
        if (namesNothing) {
            return false;
        }
        UnsafeDefinitions unsafe = engine.catalog().watch(context.transaction().hasStarted());
        if (!kind.drops()) {
            unsafe.requireNoImpostor();
        }
        // The translation of a write takes in its table's defaults.
        if (!unsafe.isEmpty() && kind.effect() == Effect.CHANGES_ROWS) {
            engine.catalog().check(Mentions.in(text.source));
        }
        return !unsafe.isEmpty();
    }

    void translate() {
        long clockUses = Present.uses();
        startTranslation();
        mode = wantedMode();
        boolean rewrites = engine.settings().rewritesSql();
        Arithmetic arithmetic =
                mayRunTwice && context.transaction().canStartOver() ? Arithmetic.OPTIMISTIC : Arithmetic.FAST;
        text.translate(
                environment, rewrites ? Optional.of(destination) : Optional.empty(), mode, arithmetic, this::evaluate);
        analysis = text.translation().analysis();
        slots = null;
        if (isOptimistic()
                && (analysis.volatility() == Volatility.VOLATILE
                        || !analysis.complete()
                        || !analysis.rowLocks().isEmpty())) {
            giveUpOptimism();
            return;
        }
        environment.refreshDeltaFor(analysis);
        basis = environment.basis();
        generation = engine.generation();
        readClock = clockUses != Present.uses();
    }

    boolean isOptimistic() {
        return analysis().has(Analysis.Trait.OPTIMISTIC_ARITHMETIC);
    }

    /** From now on its arithmetic has room for every result. */
    void giveUpOptimism() {
        mayRunTwice = false;
        close();
        translate();
    }

    private String evaluate(Sql constant) {
        context.transaction()
                .pendingRows()
                .flushFor(TokenAnalysis.of(
                        Sql.of("SELECT $1", constant).text(), context.lake().alias()));
        Rows rows = EngineErrors.translating(() -> engine.connection().query("SELECT CAST($1 AS VARCHAR)", constant));
        return rows.text().orElseThrow();
    }

    /** A translation has the types of the tables that it names, and constants that were read under the settings. */
    boolean isOutdated() {
        return checkDefinitions()
                || environment.hasChanged(basis)
                || text.translation().analysis().clearance().isOutdated(environment.backend()::findSetting)
                || generation != engine.generation()
                || mode != wantedMode()
                || (isOptimistic() && !context.transaction().canStartOver());
    }

    private ChangePlanner.Mode wantedMode() {
        if (needsStaging) {
            return ChangePlanner.Mode.STAGED;
        }
        return prefersDirect ? ChangePlanner.Mode.NEEDED : wantedMode.get();
    }

    /** For a translation that knows all its types, or that has no statement to bind. */
    void describeUnbound() {
        text.resolveParameters(List.of());
        columns = text.columns(List.of());
    }

    /** Binds the translation, and learns from DuckDB the types that it has left open. */
    void describe(Connection connection) {
        PreparedSql bound = bind(connection, CopyReads.Choice.NONE);
        if (text.resolveParameters(bound.prepared().parameterTypes())) {
            translate();
            bound = bind(connection, CopyReads.Choice.NONE);
        }
        List<DuckType.Field> fields = bound.prepared().columns();
        if (!text.knowsColumns()
                && fields.stream().anyMatch(field -> field.type().id() == DuckType.Id.INVALID)) {
            // DuckDB leaves some statements unbound until it has values, such as a table function's arguments.
            LakeRewrites rewrites = rewrites(analysis());
            try (Prepared standIn = prepare(connection, rewrites.apply(rewrites.standIn(text.withNulls())))) {
                fields = standIn.columns();
            }
        }
        columns = text.columns(fields);
    }

    /** The translation as DuckDB gets it. */
    MappedSql rewritten() {
        return rewrites(analysis()).apply(text.rendered().sql());
    }

    /** For a query that runs next. DuckDB gets it only then, and so plans it once. */
    void bindLater() {
        awaitsBinding = true;
    }

    /** From now on, it is translated again before it is bound. */
    void answered() {
        awaitsBinding = false;
    }

    /** For a query that runs next. Returns whether it had to be. */
    boolean translateIfOutdated() {
        boolean isOutdated = isOutdated();
        if (isOutdated) {
            close();
            translate();
            awaitsBinding = true;
        }
        return isOutdated;
    }

    private PreparedSql unplanned(Connection connection, StatementText.Rendered rendered) {
        MappedSql sql = rewrites(analysis()).apply(rendered.sql());
        return new PreparedSql(connection.prepareUnplanned(sql, rendered.numbers().length), sql, rendered.numbers());
    }

    /** A query that takes an array is planned at once, because the array's dimensions are checked against the plan. */
    boolean mayPlanLater() {
        return basis.schemas() != null
                && !expands
                && !basis.readsCatalog()
                && text.knowsAllTypes()
                && (mode == ChangePlanner.Mode.BATCH || !text.takesArrays());
    }

    /** For a query with the write set in it, which runs once. Preparing it would plan it twice. */
    PreparedSql prepareOnce(Connection connection, StatementText.Rendered rendered) {
        return mayPlanLater()
                ? unplanned(connection, overlay(rendered))
                : prepare(connection, overlay(rendered), analysis());
    }

    /** The binding to run now, for which the statement may be translated or bound again. */
    PreparedSql current(Connection connection) {
        refresh();
        if (seesWriteSet()) {
            close();
            context.transaction()
                    .pendingRows()
                    .flushUnreachable(text.rendered().sql().text(), analysis());
            binding = kind == StatementKind.SELECT
                    ? prepareOnce(connection, text.rendered())
                    : prepare(connection, overlay(text.rendered()), analysis());
            overlaid = true;
            return binding;
        }
        CopyReads copies = context.copies();
        if (copies.prepare(slots()) && !translateIfOutdated() && !bindsAtEachRun()) {
            close();
        }
        CopyReads.Choice choice = copies.choose(slots());
        return binding != null && choice.equals(boundTo) ? binding : bind(connection, choice);
    }

    /** Brings the translation up to date, and closes a binding that cannot be used again. */
    private void refresh() {
        PreparedSql kept = binding;
        if ((kept == null && !awaitsBinding) || isOutdated() || (seesWriteSet() && basis.askedEngine())) {
            close();
            translate();
        } else if (kept != null) {
            boolean fresh = kept.prepared().isFresh();
            // DuckDB binds a scan of the lake again for every run. It keeps the plan of a write, though, and that
            // points
            // into a cached schema which DuckLake pins only until the connection's next statement ends. It may also
            // have
            // worked a catalog function out while it planned.
            boolean reusable = !overlaid
                    && !rewrites(analysis()).goStale()
                    && (fresh || (kind.effect() == Effect.READS && bindsAtEachRun()));
            if (basis.askedEngine() && !fresh) {
                String before = text.rendered().sql().text();
                translate();
                reusable &= text.rendered().sql().text().equals(before);
            }
            if (!reusable) {
                close();
            }
        }
    }

    private CopyReads.Slots slots() {
        if (kind != StatementKind.SELECT || !context.copies().mayServe(analysis())) {
            return CopyReads.Slots.NONE;
        }
        if (slots == null) {
            slots = context.copies().slotsOf(text.rendered().sql().text(), analysis());
        }
        return slots;
    }

    private boolean seesWriteSet() {
        return context.transaction().pendingRows().concern(analysis());
    }

    /** With the transaction's write set laid over the tables. */
    StatementText.Rendered overlay(StatementText.Rendered rendered) {
        return seesWriteSet()
                ? new StatementText.Rendered(
                        context.transaction().pendingRows().layOver(rendered.sql()), rendered.numbers())
                : rendered;
    }

    private PreparedSql bind(Connection connection, CopyReads.Choice choice) {
        close();
        long clockUses = Present.uses();
        StatementText.Rendered rendered = text.rendered();
        if (slots != null) {
            rendered = new StatementText.Rendered(
                    context.copies().filled(rendered.sql(), slots, choice), rendered.numbers());
        }
        // With no parameter and no table of the lake, DuckDB runs the plan that it has prepared.
        boolean plansLate = awaitsBinding && mayPlanLater() && !(choice.isAll() && rendered.numbers().length == 0);
        awaitsBinding = false;
        binding = plansLate ? unplanned(connection, rendered) : prepare(connection, rendered, analysis());
        boundTo = choice;
        readClock |= clockUses != Present.uses();
        return binding;
    }

    /** For the statement itself, a step of its script, or one of a staged write's queries. */
    PreparedSql prepare(Connection connection, StatementText.Rendered rendered, Analysis itsAnalysis) {
        MappedSql sql = rewrites(itsAnalysis).apply(rendered.sql());
        return new PreparedSql(prepare(connection, sql), sql, rendered.numbers());
    }

    Prepared prepare(Connection connection, MappedSql sql) {
        try {
            return expands ? connection.prepareExpanding(sql) : connection.prepare(sql);
        } catch (EngineException e) {
            context.copies().failed(e);
            throw EngineErrors.translate(e, sql);
        }
    }

    /** @param sql what DuckDB was running, if that is known */
    SqlException clientError(EngineException error, @Nullable MappedSql sql) {
        context.copies().failed(error);
        if (EngineErrors.isWriteRefusal(error)) {
            return context.permissions().refusal(kind);
        }
        return sql == null ? EngineErrors.translate(error) : EngineErrors.translate(error, sql);
    }

    /** Frees DuckDB's binding. It is translated and bound again if it is needed. */
    @Override
    public void close() {
        if (binding != null) {
            binding.close();
            binding = null;
            overlaid = false;
        }
    }
}
