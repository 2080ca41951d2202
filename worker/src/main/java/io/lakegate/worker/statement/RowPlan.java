package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.rows.RowEncoder;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The plan of a statement that stays bound between its runs, and that can give rows to a client or to COPY. */
public abstract sealed class RowPlan extends EnginePlan permits QueryPlan, WritePlan, MaintenancePlan {
    /** Chooses the encoding, once it is known how DuckDB stores the columns that were described. */
    public interface Encoding {
        RowEncoder encoder(List<DuckType> stored, List<PgType> shown);
    }

    /** A portal may outlive its statement, so a closed plan can still run. It then keeps nothing of DuckDB's. */
    boolean closed;

    /** The SQL that DuckDB was last started on, which the positions of its errors refer to. */
    @Nullable
    MappedSql running;

    RowPlan(BoundStatement statement) {
        super(statement);
    }

    public abstract ResultRows stream(Parameters parameters, Encoding encoding);

    @Override
    public Optional<List<Column>> columns() {
        return statement.returnsRows ? Optional.of(statement.columns) : Optional.empty();
    }

    @Override
    Outcome execute(Parameters parameters, List<Format> formats) {
        return rows(parameters, formats);
    }

    final Outcome rows(Parameters parameters, List<Format> formats) {
        Encoding dataRows = (stored, shown) ->
                RowEncoder.dataRows(stored, shown, formats, engine.settings().style());
        return new Outcome.Rows(stream(parameters, dataRows), kind::tag);
    }

    /** The types of its columns, or none if only DuckDB knows them. */
    public List<SqlType.Field> fields() {
        return statement.text.translation().columns().orElse(List.of());
    }

    /** As it was last translated. */
    public String engineText() {
        return statement.text.rendered().sql().text();
    }

    /** Runs it, without parameters, inside a statement of our own, and returns that one's count. */
    public long runWithin(UnaryOperator<Sql> outer) {
        if (statement.changes().isPresent() || !analysis().rowLocks().isEmpty()) {
            throw SqlException.unsupported("COPY of written or locked rows to Parquet or JSON");
        }
        Connection connection = transaction.prepareToRunBeside(kind);
        transaction.pendingRows().flushFor(analysis());
        MappedSql inner = statement.rewritten();
        String text = outer.apply(Sql.verbatim(inner.text())).text();
        MappedSql whole = new MappedSql.Builder(inner.clientText())
                .add(text, inner.origin(0).orElse(0))
                .build();
        try (Prepared prepared = statement.prepare(connection, whole);
                Result result = prepared.start()) {
            transaction.record(analysis());
            return result.count();
        }
    }

    ResultRows streamFromEngine(Parameters parameters, Encoding encoding) {
        return rowsOf(
                start(transaction.prepareToRunBeside(kind), parameters, DescribeMode.RUNS_LATER), running, encoding);
    }

    Result start(Connection connection, Parameters parameters, DescribeMode mode) {
        running = null;
        try {
            PreparedSql binding = statement.current(connection);
            running = binding.sql();
            Result result = binding.start(parameters, mode, context.copies()::planned);
            context.copies().ran();
            transaction.record(analysis());
            return result;
        } catch (SqlException e) {
            if (running == null) {
                mode.planningFailed(e);
            }
            throw e;
        } catch (EngineException e) {
            throw statement.clientError(e, running);
        } finally {
            context.copies().planned();
            if (closed) {
                statement.close();
            }
        }
    }

    /** Takes the result over. A client that has been told the types of a result must never be sent others. */
    ResultRows rowsOf(Result result, @Nullable MappedSql sql, Encoding encoding) {
        try {
            List<DuckType.Field> fields = result.columns();
            List<DuckType> stored = fields.stream().map(DuckType.Field::type).toList();
            List<PgType> shown = statement.columns.stream().map(Column::type).toList();
            List<Column> now = statement.text.columns(fields);
            if (now.size() != shown.size()
                    || !IntStream.range(0, now.size())
                            .allMatch(i -> fits(now.get(i).type(), shown.get(i)))) {
                throw typesChanged();
            }
            ResultRows rows = new ResultRows(
                    engine.connection(),
                    context.lake().spoolDirectory(),
                    result,
                    encoding.encoder(stored, shown),
                    error -> statement.clientError(error, sql),
                    () -> engine.streaming(null));
            engine.streaming(rows);
            return rows;
        } catch (RuntimeException e) {
            result.close();
            engine.connection().abandonResult();
            throw e;
        }
    }

    /** A numeric parameter takes its precision from its value, and a NULL has none. */
    private static boolean fits(PgType actual, PgType shown) {
        return actual.oid() == shown.oid()
                || (shown.base() == BaseType.NUMERIC
                        && actual.array() == shown.array()
                        && (actual.base() == BaseType.INT4 || actual.base() == BaseType.INT8));
    }

    /** Drivers prepare the statement again when they see this routine's name. */
    public static SqlException typesChanged() {
        return SqlState.FEATURE_NOT_SUPPORTED
                .error("cached plan must not change result type")
                .with(SqlException.Field.ROUTINE, "RevalidateCachedQuery");
    }

    @Override
    public void close() {
        closed = true;
        super.close();
    }
}
