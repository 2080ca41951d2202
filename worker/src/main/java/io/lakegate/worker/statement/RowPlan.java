package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.rows.RowEncoder;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The plan of a statement that can give rows, which COPY takes in another encoding than a client does. */
public abstract sealed class RowPlan implements Plan permits QueryPlan, WritePlan, MaintenancePlan {
    /** Chooses the encoding, once it is known how DuckDB holds the columns that were described. */
    public interface Encoding {
        RowEncoder encoder(List<DuckType> stored, List<PgType> shown);
    }

    final SessionEngine engine;
    final Transaction transaction;
    final BoundStatement statement;

    RowPlan(SessionEngine engine, Transaction transaction, BoundStatement statement) {
        this.engine = engine;
        this.transaction = transaction;
        this.statement = statement;
    }

    /** Finds the types of the parameters and columns. Nothing runs. */
    abstract void describe(DescribeMode mode);

    public abstract ResultRows stream(Parameters parameters, Encoding encoding);

    @Override
    public Optional<Analysis> analysis() {
        return Optional.of(statement.analysis());
    }

    @Override
    public List<PgType> parameterTypes() {
        return statement.text().parameterTypes();
    }

    @Override
    public Optional<List<Column>> columns() {
        return statement.returnsRows() ? Optional.of(statement.columns()) : Optional.empty();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        Encoding dataRows = (stored, shown) ->
                RowEncoder.dataRows(stored, shown, formats, engine.settings().style());
        return new Outcome.Rows(stream(parameters, dataRows), statement.kind()::tag);
    }

    /** As it was last translated. */
    public String engineText() {
        return statement.text().rendered().sql().text();
    }

    /** Runs it, without parameters, inside a statement of our own, and returns that one's count. */
    public long runWithin(UnaryOperator<Sql> outer) {
        if (statement.text().staging().isPresent()) {
            throw new SqlException(
                    SqlState.FEATURE_NOT_SUPPORTED, "COPY of a write's rows to Parquet or JSON is not supported");
        }
        return statement.runWithin(outer);
    }

    /** Takes the result over, and closes it if its types are no longer those that were described. */
    ResultRows rowsOf(Result result, MappedSql sql, Encoding encoding) {
        try {
            List<DuckType.Field> fields = result.columns();
            List<DuckType> stored = fields.stream().map(DuckType.Field::type).toList();
            List<PgType> shown = statement.columns().stream().map(Column::type).toList();
            DescribedTypes.require(statement.text().columns(fields), shown);
            return new ResultRows(engine, result, encoding.encoder(stored, shown), e -> statement.explain(e, sql));
        } catch (RuntimeException e) {
            result.close();
            engine.connection().abandonResult();
            throw e;
        }
    }

    @Override
    public void close() {
        statement.close();
    }
}
