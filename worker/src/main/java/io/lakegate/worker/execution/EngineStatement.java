package io.lakegate.worker.execution;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.rows.RowEncoder;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement that DuckDB runs. Describing it binds it and no more. */
public final class EngineStatement implements Plan {
    private final SessionEngine engine;
    private final Transaction transaction;
    private final StatementKind kind;
    private final Placeholders placeholders;
    private final ParameterTypes parameterTypes;
    private final boolean mentionsDelta;
    private final boolean expands;
    private final LakeRewrites rewrites;
    private MappedSql sql;
    private MappedSql preparedSql;
    private List<Column> columns = List.of();
    private @Nullable Prepared prepared;
    private int generation;
    private boolean closed;

    private EngineStatement(
            SessionEngine engine, Transaction transaction, Command.Engine command, List<Integer> declaredOids) {
        this.engine = engine;
        this.transaction = transaction;
        kind = command.kind();
        placeholders = new Placeholders(command.source());
        parameterTypes = new ParameterTypes(placeholders, declaredOids);
        List<Token> tokens = command.source().tokens();
        mentionsDelta = tokens.stream()
                .anyMatch(token -> token.isName() && token.value().equals("delta"));
        expands = tokens.stream().noneMatch(token -> token.is(";"))
                && (kind.name().equals("ALTER TABLE") || tokens.stream().anyMatch(token -> token.is("pivot")));
        rewrites = new LakeRewrites(engine, transaction, command.source());
        sql = parameterTypes.withCasts();
        preparedSql = sql;
    }

    public static EngineStatement describe(
            SessionEngine engine, Transaction transaction, Command.Engine command, List<Integer> declaredOids) {
        EngineStatement statement = new EngineStatement(engine, transaction, command, declaredOids);
        try {
            statement.describe(command.source());
            return statement;
        } catch (RuntimeException e) {
            statement.close();
            throw e;
        }
    }

    private void describe(Source source) {
        // Like PostgreSQL, look at DDL only when it runs: earlier statements of a pipeline may make what it needs.
        boolean deferred = kind.effect() == Effect.CHANGES_SCHEMA;
        if (deferred && placeholders.highest() == 0) {
            parameterTypes.settle(List.of());
            return;
        }
        Connection connection = transaction.toBind(kind);
        if (parameterTypes.infer(
                source, new EngineEnvironment(connection, engine.settings().style(), rewrites::standIn))) {
            sql = parameterTypes.withCasts();
        }
        Prepared bound = bind(connection);
        List<DuckType.Field> fields = bound.columns();
        if (parameterTypes.settle(bound.parameterTypes())) {
            sql = parameterTypes.withCasts();
            fields = bind(connection).columns();
        }
        if (fields.stream().anyMatch(field -> field.type().id() == DuckType.Id.INVALID)) {
            // DuckDB leaves some statements unbound until it has values, such as a table function's arguments.
            try (Prepared standIn = prepare(connection, rewrites.apply(rewrites.standIn(parameterTypes.withNulls())))) {
                fields = standIn.columns();
            }
        }
        columns = fields.stream()
                .map(field -> new Column(field.name(), ColumnTypes.of(field.type())))
                .toList();
    }

    @Override
    public List<PgType> parameterTypes() {
        return parameterTypes.all();
    }

    @Override
    public Optional<List<Column>> columns() {
        return kind.returnsRows() ? Optional.of(columns) : Optional.empty();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        if (kind.returnsRows()) {
            BiFunction<List<DuckType>, List<PgType>, RowEncoder> encoder = (stored, shown) -> RowEncoder.dataRows(
                    stored, shown, formats, engine.settings().style());
            ResultRows rows = kind.effect() == Effect.MAINTAINS
                    ? transaction.maintain(kind, () -> whole(stream(parameters, encoder)))
                    : stream(parameters, encoder);
            return new Outcome.Rows(rows, kind::tag);
        }
        try (Result result = start(parameters)) {
            long count = result.count();
            return new Outcome.Done(kind.tag(count), count);
        }
    }

    /** Maintenance must finish and commit however few of its rows the client takes. */
    private static ResultRows whole(ResultRows rows) {
        try {
            rows.spoolRest();
            return rows;
        } catch (RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    /** Runs a query of one row whose columns are text. */
    public List<Optional<String>> textRow(Parameters parameters) {
        try (Result result = start(parameters);
                Chunk chunk = requireNonNull(result.next())) {
            return IntStream.range(0, columns.size())
                    .mapToObj(chunk::column)
                    .map(values -> values.isNull(0) ? Optional.<String>empty() : Optional.of(values.getString(0)))
                    .toList();
        } finally {
            engine.connection().abandonResult();
        }
    }

    /** Runs this query, which has no parameters, as part of a statement of our own, and returns that one's count. */
    long runWithin(String before, String after) {
        Connection connection = transaction.toRun(kind);
        MappedSql whole = new MappedSql.Builder(sql.clientText())
                .add(before + rewrites.apply(sql).text() + after, sql.origin(0).orElse(0))
                .build();
        try (Prepared statement = prepare(connection, whole);
                Result result = statement.start()) {
            return result.count();
        }
    }

    ResultRows stream(Parameters parameters, BiFunction<List<DuckType>, List<PgType>, RowEncoder> encoder) {
        Result result = start(parameters);
        try {
            List<DuckType> stored =
                    result.columns().stream().map(DuckType.Field::type).toList();
            List<PgType> shown = columns.stream().map(Column::type).toList();
            requireDescribed(stored, shown);
            return new ResultRows(engine, result, encoder.apply(stored, shown), this::translate);
        } catch (RuntimeException e) {
            result.close();
            engine.connection().abandonResult();
            throw e;
        }
    }

    private Result start(Parameters parameters) {
        Connection connection = transaction.toRun(kind);
        try {
            Prepared statement = prepared != null && isReusable(prepared) ? prepared : bind(connection);
            parameters.bindTo(statement, placeholders.numbers());
            if (kind.effect() == Effect.CHANGES_ROWS || kind.effect() == Effect.CHANGES_SCHEMA) {
                rewrites.ran();
            }
            return statement.start();
        } catch (EngineException e) {
            throw translate(e);
        } finally {
            if (closed) {
                release();
            }
        }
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
        if (mentionsDelta) {
            engine.shared().lake().refreshDelta();
        }
        generation = engine.generation();
        preparedSql = rewrites.apply(sql);
        prepared = prepare(connection, preparedSql);
        return prepared;
    }

    private Prepared prepare(Connection connection, MappedSql text) {
        try {
            return expands ? connection.prepareExpanding(text.text()) : connection.prepare(text.text());
        } catch (EngineException e) {
            throw EngineErrors.translate(e, text);
        }
    }

    private SqlException translate(EngineException e) {
        return EngineErrors.isWriteRefusal(e) ? transaction.refusal(kind) : EngineErrors.translate(e, preparedSql);
    }

    private static void requireDescribed(List<DuckType> stored, List<PgType> shown) {
        boolean same = stored.size() == shown.size();
        for (int i = 0; same && i < stored.size(); i++) {
            PgType actual = ColumnTypes.of(stored.get(i));
            // A numeric parameter takes its precision from its value, and a NULL has none.
            same = actual.oid() == shown.get(i).oid()
                    || (shown.get(i).base() == BaseType.NUMERIC
                            && actual.array() == shown.get(i).array()
                            && (actual.base() == BaseType.INT4 || actual.base() == BaseType.INT8));
        }
        if (!same) {
            // Drivers prepare the statement again when they see this routine's name.
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "cached plan must not change result type")
                    .with(SqlException.Field.ROUTINE, "RevalidateCachedQuery");
        }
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
    }
}
