package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Queries in PostgreSQL's SQL that a command puts together, and runs in the session's transaction. */
public record InternalQueries(SessionEngine engine, Transaction transaction) {
    /** The query does not run. */
    public List<PgType> columnTypes(String sql) {
        return with(
                sql,
                query ->
                        query.columns().orElseThrow().stream().map(Column::type).toList());
    }

    public List<Optional<String>> textRow(String sql) {
        return with(sql, query -> query.textRow(Parameters.NONE));
    }

    private <T> T with(String sql, Function<QueryPlan, T> use) {

        try (QueryPlan query = new EnginePlanner(engine, transaction).query(sql, List.of())) {
            return use.apply(query);
        } catch (SqlException e) {
            throw withoutPosition(e);
        }
    }

    /** For an error that points into another text than the one that the client has just sent. */
    public static SqlException withoutPosition(SqlException error) {
        SqlException plain = new SqlException(error.state(), error.getMessage(), error.getCause());
        error.fields().forEach((field, value) -> {
            if (field != SqlException.Field.POSITION) {
                plain.with(field, value);
            }
        });
        return plain;
    }
}
