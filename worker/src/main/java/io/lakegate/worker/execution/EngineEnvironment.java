package io.lakegate.worker.execution;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Answers the translator's questions by having DuckDB bind small queries. */
record EngineEnvironment(Connection connection, ValueStyle style, UnaryOperator<String> standIn)
        implements Environment {
    /** These leave DuckDB's transaction usable, and mean only that it does not take the query. */
    private static final Set<String> REFUSALS = Set.of("Binder", "Catalog", "Parser");

    @Override
    public Optional<Relation> relation(List<String> name) {
        Sql sql = Sql.join(".", name.stream().map(Sql::name).toList());
        return describe(Sql.of("SELECT * FROM $1", sql).text())
                .map(columns -> new Relation(sql, columns, List.of(), true));
    }

    @Override
    public Optional<List<SqlType.Field>> describe(String query) {
        try (Prepared prepared = connection.prepare(standIn.apply(query))) {
            return Optional.of(prepared.columns().stream()
                    .map(column -> new SqlType.Field(column.name(), typeOf(column.type())))
                    .toList());
        } catch (EngineException e) {
            if (REFUSALS.contains(e.type())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static SqlType typeOf(DuckType type) {
        if (type instanceof DuckType.ListOf list) {
            return typeOf(list.element()).array();
        }
        PgType shown = ColumnTypes.of(type);
        boolean ownType = switch (type.id()) {
            case STRUCT, MAP, UNION, ARRAY, VARIANT, GEOMETRY, ENUM, BIGNUM, SQLNULL, INVALID -> true;
            default -> false;
        };
        if (ownType) {
            return SqlType.OPAQUE;
        }
        return shown.base() == BaseType.NUMERIC && shown.modifier() == PgType.NO_MODIFIER
                ? SqlType.numeric(0, false)
                : SqlType.of(shown);
    }
}
