package io.lakegate.worker.statement;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.message.Column;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.declared.SequenceIds;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.gate.UnsafeDefinitions;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.transaction.EngineEnvironment;
import io.lakegate.worker.transaction.LakeRewrites;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A statement that has been translated, and that DuckDB has bound. Both are done again when what they rest on has
 * changed. Its plan decides when that happens, and on which connection it runs.
 */
final class BoundStatement implements AutoCloseable {
    private final SessionEngine engine;
    private final Transaction transaction;
    private final Lake lake;
    private final StatementKind kind;
    private final StatementText text;
    private final Translator.Destination destination;
    private final Supplier<ChangePlanner.Mode> wantedStages;

    private final boolean returnsRows;
    private final boolean mentionsDelta;
    private final boolean expands;
    private final boolean namesNothing;
    private EngineEnvironment.Basis basis = EngineEnvironment.Basis.NONE;
    private ChangePlanner.Mode stages = ChangePlanner.Mode.NONE;
    private int generation;
    private List<Column> columns = List.of();
    private @Nullable Binding binding;
    private boolean translated;
    private boolean closed;

    private record Binding(Prepared prepared, MappedSql sql) {}

    BoundStatement(
            SessionEngine engine,
            Transaction transaction,
            Lake lake,
            Command.Engine command,
            List<Integer> declaredOids,
            Translator.Destination destination,
            Supplier<ChangePlanner.Mode> wantedStages) {
        this.engine = engine;
        this.transaction = transaction;
        this.lake = lake;
        this.destination = destination;
        this.wantedStages = wantedStages;
        kind = command.kind();
        returnsRows = command.returnsRows();
        text = new StatementText(command.source(), declaredOids);

        List<Token> tokens = command.source().tokens();
        mentionsDelta = tokens.stream()
                .anyMatch(token -> token.isName() && token.value().equals("delta"));
        expands = tokens.stream().noneMatch(token -> token.is(";"))
                && (kind == StatementKind.ALTER_TABLE || tokens.stream().anyMatch(token -> token.is("pivot")));
        namesNothing = SandboxRules.namesNothing(command.source());
    }

    StatementKind kind() {
        return kind;
    }

    boolean returnsRows() {
        return returnsRows;
    }

    StatementText text() {
        return text;
    }

    /** A definition is translated only when it runs. Until then, its tokens are all that is known of it. */
    Analysis analysis() {
        return translated ? text.analysis() : TokenAnalysis.of(text.source(), lake.alias());
    }

    LakeRewrites rewrites() {
        return new LakeRewrites(engine, transaction, analysis());
    }

    EngineEnvironment.Basis basis() {
        return basis;
    }

    List<Column> columns() {
        return columns;
    }

    boolean namesNothing() {
        return namesNothing;
    }

    /** Whether DuckDB's prepared form is all that a query needs, however much later it runs. */
    boolean bindsAtEachRun() {
        return !expands && !mentionsDelta;
    }

    boolean isClosed() {
        return closed;
    }

    EngineEnvironment startTranslation() {
        checkDefinitions();
        if (mentionsDelta) {
            lake.refreshDelta();
        }
        EngineEnvironment environment = transaction.environment();
        environment.startTranslation();
        return environment;
    }

    /** Returns whether the lake has definitions that the gate refuses. Then no translation may be used twice. */
    private boolean checkDefinitions() {
        if (namesNothing) {
            return false;
        }
        UnsafeDefinitions unsafe = engine.catalog().watch(transaction.hasStarted());
        if (!kind.drops()) {
            unsafe.requireNoImpostor();
        }
        // The translation of a write takes in its table's defaults.
        if (!unsafe.isEmpty() && kind.effect() == Effect.CHANGES_ROWS) {
            engine.catalog().check(Mentions.in(text.source()));
        }
        return !unsafe.isEmpty();
    }

    void translate() {
        EngineEnvironment environment = startTranslation();
        stages = wantedStages.get();
        text.translate(
                environment,
                Optional.of(destination).filter(_ -> engine.settings().rewritesSql()),
                stages,
                lake.alias(),
                this::evaluate);
        translated = true;
        basis = environment.basis();
        generation = engine.generation();
    }

    private String evaluate(String constant) {
        try {
            return requireNonNull(engine.connection()
                    .rows("SELECT CAST(" + constant + " AS VARCHAR)")
                    .getFirst()
                    .getFirst());
        } catch (EngineException e) {
            throw EngineErrors.translate(e);
        }
    }

    /** A translation has the types of the tables that it names, and constants that were read under the settings. */
    boolean isOutdated() {
        return checkDefinitions()
                || transaction.environment().hasChanged(basis)
                || generation != engine.generation()
                || stages != wantedStages.get();
    }

    /** For a translation that knows all its types, or that has no statement to bind. */
    void describeUnbound() {
        text.settle(List.of());
        columns = text.columns(List.of());
    }

    /** Binds the translation, and learns from DuckDB the types that it has left open. */
    void describe(Connection connection) {
        if (text.script().statements().isEmpty()) {
            describeUnbound();
            return;
        }
        Binding bound = bind(connection);
        if (text.settle(bound.prepared().parameterTypes())) {
            translate();
            bound = bind(connection);
        }
        List<DuckType.Field> fields = bound.prepared().columns();
        if (!text.knowsColumns()
                && fields.stream().anyMatch(field -> field.type().id() == DuckType.Id.INVALID)) {
            // DuckDB leaves some statements unbound until it has values, such as a table function's arguments.
            try (Prepared standIn =
                    prepare(connection, rewrites().apply(rewrites().standIn(text.withNulls())))) {
                fields = standIn.columns();
            }
        }
        columns = text.columns(fields);
    }

    /** DuckDB plans the query only when it runs. */
    void bindUnplanned(Connection connection) {
        MappedSql sql = rewrites().apply(text.rendered().sql());
        binding = new Binding(
                connection.prepareUnplanned(sql.text(), text.rendered().numbers().length), sql);
    }

    private Binding bind(Connection connection) {
        unbind();
        MappedSql sql = rewrites().apply(text.rendered().sql());
        binding = new Binding(prepare(connection, sql), sql);
        return binding;
    }

    private Prepared prepare(Connection connection, MappedSql sql) {
        try {
            return expands ? connection.prepareExpanding(sql.text()) : connection.prepare(sql.text());
        } catch (EngineException e) {
            throw EngineErrors.translate(e, sql);
        }
    }

    /** Starts it with the values. The consumer is given an error that comes from planning, and not from running. */
    <T> T start(
            Connection connection,
            Parameters parameters,
            Consumer<RuntimeException> planningFailed,
            BiFunction<Result, MappedSql, T> reader) {
        MappedSql sql = text.rendered().sql();
        try {
            Binding current;
            try {
                current = currentBinding(connection);
            } catch (SqlException e) {
                planningFailed.accept(e);
                throw e;
            }
            sql = current.sql();
            parameters.bindTo(current.prepared(), text.rendered().numbers());
            Result result = current.prepared().start(planningFailed);
            transaction.record(analysis());
            return reader.apply(result, sql);
        } catch (EngineException e) {
            throw explain(e, sql);
        } finally {
            if (closed) {
                unbind();
            }
        }
    }

    private Binding currentBinding(Connection connection) {
        Binding kept = binding;
        if (kept == null || isOutdated()) {
            translate();
            return bind(connection);
        }
        boolean fresh = kept.prepared().isFresh();
        // DuckDB binds a scan of the lake again for every run. It keeps the plan of a write, though, and that points
        // into a cached schema which DuckLake pins only until the connection's next statement ends. It may also have
        // worked a catalog function out while it planned.
        boolean reusable = !rewrites().goStale()
                && (fresh || (kind.effect() == Effect.READS && bindsAtEachRun() && !basis.readsCatalog()));
        if (basis.askedEngine() && !fresh) {
            String before = text.rendered().sql().text();
            translate();
            reusable &= text.rendered().sql().text().equals(before);
        }
        return reusable ? kept : bind(connection);
    }

    /** Binds and runs one step of the translation's script, or a statement that has been built round it. */
    <T> T runStep(Sql step, Parameters parameters, Function<Result, T> reader) {
        Connection connection = transaction.prepareToRun(kind);
        StatementText.Rendered rendered = text.render(step);
        Analysis own = TokenAnalysis.of(rendered.sql().text(), lake.alias());
        MappedSql sql = new LakeRewrites(engine, transaction, own).apply(rendered.sql());
        try (Prepared prepared = prepare(connection, sql)) {
            parameters.bindTo(prepared, rendered.numbers());
            try (Result result = prepared.start()) {
                transaction.record(own);
                return reader.apply(result);
            }
        } catch (EngineException e) {
            throw explain(e, sql);
        }
    }

    /** Runs it, without parameters, inside a statement of our own, and returns that one's count. */
    long runWithin(UnaryOperator<Sql> outer) {
        Connection connection = transaction.prepareToRun(kind);
        MappedSql inner = rewrites().apply(text.rendered().sql());
        MappedSql whole = new MappedSql.Builder(inner.clientText())
                .add(
                        outer.apply(Sql.verbatim(inner.text())).text(),
                        inner.origin(0).orElse(0))
                .build();
        try (Prepared prepared = prepare(connection, whole);
                Result result = prepared.start()) {
            transaction.record(analysis());
            return result.count();
        }
    }

    SqlException explain(EngineException error) {
        return EngineErrors.isWriteRefusal(error) ? transaction.refusal(kind) : EngineErrors.translate(error);
    }

    SqlException explain(EngineException error, MappedSql sql) {
        return EngineErrors.isWriteRefusal(error) ? transaction.refusal(kind) : EngineErrors.translate(error, sql);
    }

    /** Checks the rows that DuckDB has stored without the translator having seen them. */
    void checkStoredRows() {
        transaction.addedFiles().checkRows(analysis());
        if (text.isUntouched() && kind.effect() == Effect.CHANGES_ROWS) {
            transaction.writeBuffer().validate(text.source());
        }
    }

    /** Runs a write, and enters it in the redo log to be run again, unless it has entered itself in a better way. */
    Outcome runRepeatably(Supplier<Outcome> write) {
        SequenceIds ids = new SequenceIds();
        Outcome outcome = ids.during(write);
        transaction.redoLog().rerun(text.source(), () -> {
            if (ids.during(write) instanceof Outcome.Rows rows) {
                try (RowSource _ = rows.source()) {
                    engine.spoolRows();
                }
            }
        });
        return outcome;
    }

    void unbind() {
        if (binding != null) {
            binding.prepared().close();
            binding = null;
        }
    }

    /** A portal may outlive its statement, so this can still run, and then keeps no binding. */
    @Override
    public void close() {
        closed = true;
        unbind();
    }
}
