package io.lakegate.worker.execution;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Answers the translator's questions by having DuckDB bind small queries. */
final class EngineEnvironment implements Environment {
    /** Before anything runs, these mean only that it does not take the query. */
    private static final Set<String> REFUSALS = Set.of("Binder", "Catalog", "Parser", "Invalid Input");

    private final SessionEngine engine;
    private final Transaction transaction;
    private long questions;

    EngineEnvironment(SessionEngine engine, Transaction transaction) {
        this.engine = engine;
        this.transaction = transaction;
    }

    /** How many answers so far have depended on the schema. */
    long questions() {
        return questions;
    }

    @Override
    public Catalog catalog() {
        return new Catalog(
                engine.shared().lake().alias(),
                engine.user(),
                "owner",
                engine.searchedSchemas(),
                new Schemas(List.of()),
                Map::of);
    }

    @Override
    public Backend backend() {
        return transaction.backend();
    }

    @Override
    public ValueStyle style() {
        return engine.settings().style();
    }

    @Override
    public Optional<Relation> relation(List<String> name) {
        Sql sql = Sql.join(".", name.stream().map(Sql::name).toList());
        try {
            List<SqlType.Field> columns =
                    columnsOf(Sql.of("SELECT * FROM $1 LIMIT 0", sql).text());
            return Optional.of(new Relation(sql, columns, List.of(new SqlType.Field("rowid", SqlType.INT8)), false));
        } catch (EngineException e) {
            throw EngineErrors.translate(e);
        }
    }

    @Override
    public Optional<List<SqlType.Field>> describe(String query) {
        try {
            return Optional.of(columnsOf(query));
        } catch (EngineException e) {
            if (REFUSALS.contains(e.type())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private List<SqlType.Field> columnsOf(String query) {
        questions++;
        LakeRewrites rewrites =
                new LakeRewrites(engine, transaction, Lexer.statements(query).getFirst());
        MappedSql sql = rewrites.apply(rewrites.standIn(
                new MappedSql.Builder(query).copy(0, query.length()).build()));
        try (Prepared prepared = engine.connection().prepare(sql.text())) {
            return prepared.columns().stream()
                    .map(column -> new SqlType.Field(column.name(), typeOf(column.type())))
                    .toList();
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
        if (type.equals(new DuckType.Decimal(SqlType.MAX_DIGITS, SqlType.WIDE_SCALE))) {
            return SqlType.NUMERIC;
        }
        return shown.base() == BaseType.NUMERIC && shown.modifier() == PgType.NO_MODIFIER
                ? SqlType.numeric(0, false)
                : SqlType.of(shown);
    }
}
