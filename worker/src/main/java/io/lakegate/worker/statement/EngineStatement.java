package io.lakegate.worker.statement;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.rows.RowEncoder;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.gate.UnsafeDefinitions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.query.Stages;
import io.lakegate.worker.sql.query.Variables;
import io.lakegate.worker.sql.translate.Translator.Destination;
import io.lakegate.worker.transaction.EngineEnvironment;
import io.lakegate.worker.transaction.LakeRewrites;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement that DuckDB runs. Describing it binds it and no more. */
public final class EngineStatement implements Plan {
    private final SessionEngine engine;
    private final Transaction transaction;
    private final StatementKind kind;
    private final StatementText text;
    private final Destination destination;
    private final boolean deferred;
    private final boolean returnsRows;
    private final boolean mentionsDelta;
    private final boolean expands;
    private final boolean explains;
    private final boolean isConstant;
    private final LakeRewrites rewrites;
    private MappedSql sql;
    private MappedSql preparedSql;
    private EngineEnvironment.Basis basis = EngineEnvironment.Basis.NONE;
    private List<Column> columns = List.of();
    private @Nullable Prepared prepared;
    private @Nullable StagedWrite staged;
    private Stages.Use stages = Stages.Use.NONE;
    private Consumer<RuntimeException> retract = _ -> {};
    private int generation;
    private boolean closed;

    private EngineStatement(
            SessionEngine engine,
            Transaction transaction,
            Command.Engine command,
            List<Integer> declaredOids,
            Destination destination,
            String prefix) {
        this.destination = destination;
        this.engine = engine;
        this.transaction = transaction;
        kind = command.kind();
        returnsRows = command.returnsRows();
        explains = !prefix.isEmpty();
        int highest = new Placeholders(command.source()).highest();
        text = new StatementText(prefix, command.source(), highest, declaredOids);
        // Like PostgreSQL, look at DDL only when it runs: earlier statements of a pipeline may make what it needs.
        deferred = highest == 0 && kind.effect() == Effect.CHANGES_SCHEMA;
        List<Token> tokens = command.source().tokens();
        mentionsDelta = tokens.stream()
                .anyMatch(token -> token.isName() && token.value().equals("delta"));
        expands = tokens.stream().noneMatch(token -> token.is(";"))
                && (kind == StatementKind.ALTER_TABLE || tokens.stream().anyMatch(token -> token.is("pivot")));
        isConstant = SandboxRules.namesNothing(command.source());
        rewrites = new LakeRewrites(engine, transaction, command.source());
        sql = text.withCasts();
        preparedSql = sql;
    }

    public static EngineStatement describe(
            SessionEngine engine, Transaction transaction, Command.Engine command, List<Integer> declaredOids) {
        return describe(engine, transaction, command, declaredOids, DescribeMode.NO);
    }

    public static EngineStatement describe(
            SessionEngine engine,
            Transaction transaction,
            Command.Engine command,
            List<Integer> declaredOids,
            DescribeMode mode) {
        return described(new EngineStatement(engine, transaction, command, declaredOids, Destination.CLIENT, ""), mode);
    }

    public static EngineStatement describe(
            SessionEngine engine,
            Transaction transaction,
            Command.Engine command,
            List<Integer> declaredOids,
            Destination destination) {
        return described(
                new EngineStatement(engine, transaction, command, declaredOids, destination, ""), DescribeMode.NO);
    }

    /** The command's statement after DuckDB's EXPLAIN, whose options the prefix has. */
    static EngineStatement explain(
            SessionEngine engine,
            Transaction transaction,
            Command.Engine command,
            List<Integer> declaredOids,
            String prefix) {
        return described(
                new EngineStatement(engine, transaction, command, declaredOids, Destination.STORAGE, prefix),
                DescribeMode.NO);
    }

    /** The command's text, with a literal in place of each variable of a DO block. */
    public static String withVariables(
            SessionEngine engine,
            Transaction transaction,
            Command.Engine command,
            Function<List<String>, Optional<Variables.Held>> lookup) {
        try (EngineStatement statement =
                new EngineStatement(engine, transaction, command, List.of(), Destination.CLIENT, "")) {
            transaction.prepareToBind(StatementKind.SELECT);
            return Variables.replace(command.source(), statement.startTranslation(), lookup);
        }
    }

    private static EngineStatement described(EngineStatement statement, DescribeMode mode) {
        try {
            if (statement.kind.effect() == Effect.MAINTAINS) {
                var upkeep = statement.engine.shared().maintenance(statement.transaction.prepareToBind(statement.kind));
                upkeep.describe(statement.source(), () -> statement.describe(DescribeMode.NO));
            } else {
                statement.describe(mode);
            }
            return statement;
        } catch (RuntimeException e) {
            statement.close();
            throw e;
        }
    }

    private void describe(DescribeMode mode) {
        if (deferred) {
            text.settle(List.of());
            return;
        }
        queueToUpdate();
        // An insert outside a block may turn out to need no transaction of DuckDB's.
        boolean light = kind == StatementKind.INSERT && transaction.status() == TransactionStatus.IDLE;
        Connection connection = needsNoLake()
                ? engine.claimForConstants()
                : transaction.prepareToBind(light ? StatementKind.SELECT : kind);
        translate();
        if (staged != null && !explains && text.knowsAllTypes()) {
            text.settle(List.of());
            columns = text.columns(List.of());
            return;
        }
        if (mode instanceof DescribeMode.Yes yes && mayPlanLater()) {
            text.settle(List.of());
            columns = text.columns(List.of());
            preparedSql = rewrites.apply(sql);
            prepared = connection.prepareUnplanned(preparedSql.text(), text.numbers().length);
            retract = yes::planningFailed;
            return;
        }
        Prepared bound = bind(connection);
        if (text.settle(bound.parameterTypes())) {
            translate();
            bound = bind(connection);
        }
        List<DuckType.Field> fields = bound.columns();
        if (!text.knowsColumns()
                && fields.stream().anyMatch(field -> field.type().id() == DuckType.Id.INVALID)) {
            // DuckDB leaves some statements unbound until it has values, such as a table function's arguments.
            try (Prepared standIn = prepare(connection, rewrites.apply(rewrites.standIn(text.withNulls())))) {
                fields = standIn.columns();
            }
        }
        columns = text.columns(fields);
    }

    private boolean needsNoLake() {
        return isConstant
                && kind == StatementKind.SELECT
                && transaction.isUntouched()
                && engine.snapshot().isEmpty();
    }

    /** An array's dimensions are checked against the plan. */
    private boolean mayPlanLater() {
        return kind == StatementKind.SELECT
                && basis.schemas() != null
                && !basis.readsCatalog()
                && !expands
                && !mentionsDelta
                && text.knowsAllTypes()
                && !text.takesArrays();
    }

    private void queueToUpdate() {
        if (kind.changesExistingRows() && !transaction.hasStarted()) {
            transaction.queueToUpdate(
                    String.join(".", StatementHead.of(text.source()).target()));
        }
    }

    /** Returns whether the lake holds definitions that the gate refuses. */
    private boolean watchDefinitions() {
        if (isConstant) {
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

    private EngineEnvironment startTranslation() {
        watchDefinitions();
        if (mentionsDelta) {
            engine.shared().lake().refreshDelta();
        }
        EngineEnvironment environment = transaction.environment();
        environment.startTranslation();
        return environment;
    }

    private void translate() {
        EngineEnvironment environment = startTranslation();
        stages = wantedStages();
        text.translate(
                environment,
                Optional.of(destination).filter(_ -> engine.settings().rewritesSql()),
                stages,
                engine.shared().lake().alias(),
                this::evaluate);
        basis = environment.basis();
        generation = engine.generation();
        sql = text.withCasts();
        releaseStaged();
        staged = text.staging()
                .map(staging -> new StagedWrite(engine, transaction, text, rewrites, staging))
                .orElse(null);
    }

    private Stages.Use wantedStages() {
        if (explains) {
            return Stages.Use.NEEDED;
        }
        if (kind.effect() != Effect.CHANGES_ROWS) {
            return Stages.Use.NONE;
        }
        return transaction.redoLog().isRecording() ? Stages.Use.REPEATABLE : Stages.Use.VALUES;
    }

    /** Null unless the statement, as the tables are now, is a staged write. */
    private @Nullable StagedWrite staged() {
        if (kind.effect() != Effect.CHANGES_ROWS) {
            return null;
        }
        queueToUpdate();
        if (kind == StatementKind.INSERT) {
            transaction.prepareToBuffer(kind);
            translateIfOutdated(false);
            if (staged != null && staged.isPlain()) {
                return staged;
            }
        }
        transaction.prepareToRun(kind);
        translateIfOutdated(basis.askedEngine() && staged != null);
        return staged;
    }

    private void translateIfOutdated(boolean anyway) {
        if (watchDefinitions()
                || transaction.environment().hasChanged(basis)
                || anyway
                || generation != engine.generation()
                || stages != wantedStages()) {
            release();
            translate();
        }
    }

    private long runStaged(StagedWrite write, Parameters parameters, StagedWrite.@Nullable Reader reader) {
        try {
            return write.run(kind, parameters, reader);
        } catch (EngineException e) {
            throw EngineErrors.isWriteRefusal(e) ? transaction.refusal(kind) : EngineErrors.translate(e);
        } finally {
            if (closed) {
                close();
            }
        }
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

    StatementKind kind() {
        return kind;
    }

    Source source() {
        return text.source();
    }

    /** From its first answer on, even one from the cache, there is nothing to retract. */
    void answered() {
        retract = _ -> {};
    }

    boolean readsCatalog() {
        return basis.readsCatalog();
    }

    public String engineText() {
        return sql.text();
    }

    @Override
    public List<PgType> parameterTypes() {
        return text.parameterTypes();
    }

    @Override
    public Optional<List<Column>> columns() {
        return returnsRows ? Optional.of(columns) : Optional.empty();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        if (kind == StatementKind.VACUUM) {
            transaction.requireNoBlock(kind.command());
        }
        if (kind.effect() == Effect.CHANGES_SCHEMA && engine.settings().isOn("transaction_read_only")) {
            throw transaction.refusal(kind);
        }
        if (returnsRows) {
            BiFunction<List<DuckType>, List<PgType>, RowEncoder> encoder = (stored, shown) -> RowEncoder.dataRows(
                    stored, shown, formats, engine.settings().style());
            if (kind.effect() == Effect.MAINTAINS) {
                rewrites.requireMayMaintain(kind);
            }
            ResultRows rows = kind.effect() == Effect.MAINTAINS
                    ? transaction.maintain(
                            kind,
                            text.source(),
                            () -> stream(parameters, encoder).whole(() -> {}))
                    : stream(parameters, encoder);
            return new Outcome.Rows(rows, kind::tag);
        }
        StagedWrite write = staged();
        if (write != null) {
            long changed = runStaged(write, parameters, null);
            return new Outcome.Done(kind.tag(changed), changed);
        }
        long count;
        try (Result result = start(parameters)) {
            count = result.count();
        }
        List<SqlException> notices = finishScript();
        Script script = text.script();
        boolean quiet = !notices.isEmpty()
                && List.of("warning", "error").contains(engine.settings().get("client_min_messages"));
        return new Outcome.Done(
                script.counts() ? kind.tag(count) : kind.command(),
                count,
                notices.stream()
                        .filter(notice -> !quiet || notice.state().isWarning())
                        .toList());
    }

    /** Runs an INSERT that gives no rows for a whole batch, if it only stores its values. Otherwise it does nothing. */
    boolean runGiven(List<Parameters> batch) {
        transaction.prepareToBuffer(kind);
        translateIfOutdated(false);
        return staged != null && staged.isPlain() && !returnsRows && staged.runGiven(kind, batch);
    }

    /** After EXPLAIN ANALYZE, which for a staged write has only run its queries. */
    void finishExplained(Parameters parameters) {
        Optional.ofNullable(staged).ifPresent(write -> runStaged(write, parameters, null));
        finishScript();
    }

    /** Runs what must follow the statement: the rest of a definition, or the checks of an untranslated write. */
    List<SqlException> finishScript() {
        transaction.addedFiles().checkRows(text.source());
        if (text.isUntouched() && kind.effect() == Effect.CHANGES_ROWS) {
            transaction.writeBuffer().validate(text.source());
        }
        return text.script().run(step -> {
            MappedSql mapped = step.render(sql.clientText(), number -> "$" + number);
            LakeRewrites own = new LakeRewrites(
                    engine, transaction, Lexer.statements(mapped.text()).getFirst());
            try (Prepared statement = prepare(transaction.prepareToRun(kind), own.apply(mapped));
                    Result result = statement.start()) {
                result.count();
                own.ran();
            } catch (EngineException e) {
                throw EngineErrors.isWriteRefusal(e) ? transaction.refusal(kind) : EngineErrors.translate(e);
            }
        });
    }

    /** Runs a query of one row whose columns are text. */
    public List<Optional<String>> textRow(Parameters parameters) {
        try (Result result = start(parameters);
                Chunk chunk = requireNonNull(result.next())) {
            return IntStream.range(0, result.columns().size())
                    .mapToObj(chunk::column)
                    .map(values -> values.isNull(0) ? Optional.<String>empty() : Optional.of(values.getString(0)))
                    .toList();
        } finally {
            engine.connection().abandonResult();
        }
    }

    /** Runs this query, which has no parameters, as part of a statement of our own, and returns that one's count. */
    public long runWithin(String before, String after) {
        if (staged != null) {
            throw new SqlException(
                    SqlState.FEATURE_NOT_SUPPORTED, "COPY of a write's rows to Parquet or JSON is not supported");
        }
        Connection connection = transaction.prepareToRun(kind);
        MappedSql whole = new MappedSql.Builder(sql.clientText())
                .add(before + rewrites.apply(sql).text() + after, sql.origin(0).orElse(0))
                .build();
        try (Prepared statement = prepare(connection, whole);
                Result result = statement.start()) {
            return result.count();
        }
    }

    public ResultRows stream(Parameters parameters, BiFunction<List<DuckType>, List<PgType>, RowEncoder> encoder) {
        StagedWrite write = staged();
        if (write == null) {
            ResultRows rows = rowsOf(start(parameters), encoder);
            return kind.effect() == Effect.CHANGES_ROWS ? rows.whole(this::finishScript) : rows;
        }
        List<ResultRows> rows = new ArrayList<>();
        try {
            runStaged(write, parameters, (result, mapped) -> {
                preparedSql = mapped;
                rows.add(rowsOf(result, encoder).whole(() -> {}));
            });
            return rows.getFirst();
        } catch (RuntimeException e) {
            rows.forEach(ResultRows::close);
            throw e;
        }
    }

    private ResultRows rowsOf(Result result, BiFunction<List<DuckType>, List<PgType>, RowEncoder> encoder) {
        try {
            List<DuckType.Field> fields = result.columns();
            List<DuckType> stored = fields.stream().map(DuckType.Field::type).toList();
            List<PgType> shown = columns.stream().map(Column::type).toList();
            DescribedTypes.require(text.columns(fields), shown);
            return new ResultRows(engine, result, encoder.apply(stored, shown), this::translate);
        } catch (RuntimeException e) {
            result.close();
            engine.connection().abandonResult();
            throw e;
        }
    }

    private Result start(Parameters parameters) {
        Connection connection = needsNoLake() ? engine.claimForConstants() : transaction.prepareToRun(kind);
        try {
            Prepared statement;
            try {
                statement = current(connection);
            } catch (SqlException e) {
                retract.accept(e);
                throw e;
            }
            parameters.bindTo(statement, text.numbers());
            if (kind.effect() == Effect.CHANGES_ROWS || kind.effect() == Effect.CHANGES_SCHEMA) {
                rewrites.ran();
            }
            return statement.start(retract);
        } catch (EngineException e) {
            throw translate(e);
        } finally {
            answered();
            if (closed) {
                release();
            }
        }
    }

    /** A translation holds the types of the tables that it names, and constants that were read under the settings. */
    private Prepared current(Connection connection) {
        boolean outdated = prepared != null
                && (watchDefinitions() || transaction.environment().hasChanged(basis));
        // DuckDB may have worked a catalog function out while it planned.
        Prepared kept =
                prepared != null && !outdated && isReusable(prepared) && (!basis.readsCatalog() || prepared.isFresh())
                        ? prepared
                        : null;
        String before = sql.text();
        if (prepared == null
                || outdated
                || generation != engine.generation()
                || (basis.askedEngine() && !prepared.isFresh())) {
            translate();
        }
        return kept != null && sql.text().equals(before) ? kept : bind(connection);
    }

    /**
     * DuckDB binds a scan of the lake again for every run. It keeps the plan of a write, though, and that points into a
     * cached schema which DuckLake pins only until the connection's next statement ends.
     */
    private boolean isReusable(Prepared statement) {
        return generation == engine.generation()
                && !rewrites.goStale()
                && (statement.isFresh() || (kind.effect() == Effect.READS && !expands && !mentionsDelta));
    }

    private Prepared bind(Connection connection) {
        release();
        preparedSql = rewrites.apply(sql);
        prepared = prepare(connection, preparedSql);
        return prepared;
    }

    private Prepared prepare(Connection connection, MappedSql mapped) {
        try {
            return expands ? connection.prepareExpanding(mapped.text()) : connection.prepare(mapped.text());
        } catch (EngineException e) {
            throw EngineErrors.translate(e, mapped);
        }
    }

    private SqlException translate(EngineException e) {
        return EngineErrors.isWriteRefusal(e) ? transaction.refusal(kind) : EngineErrors.translate(e, preparedSql);
    }

    private void release() {
        if (prepared != null) {
            prepared.close();
            prepared = null;
        }
    }

    @Override
    public void close() {
        closed = true;
        release();
        releaseStaged();
    }

    private void releaseStaged() {
        Optional.ofNullable(staged).ifPresent(StagedWrite::close);
    }
}
