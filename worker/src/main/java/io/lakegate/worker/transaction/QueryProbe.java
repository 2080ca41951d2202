package io.lakegate.worker.transaction;

import io.lakegate.worker.catalog.StoredTypes;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Finds out what the catalog does not know about a query, by having DuckDB bind or run it in the session's transaction.
 *
 * @param beforeEach is told of each query before DuckDB gets it
 */
record QueryProbe(SessionConnection engine, Transaction transaction, Metadata metadata, Consumer<Analysis> beforeEach) {
    /** Empty if DuckDB does not take the query. */
    Optional<List<SqlType.Field>> describe(Sql query) {
        return unlessRefused(() -> columnsOf(query));
    }

    /** With DuckDB's own names for their types. None if it does not take the query. */
    List<Layout.Column> engineColumns(Sql query) {
        return unlessRefused(() -> engine.connection()
                        .query("DESCRIBE SELECT * FROM ($1)", bindable(query))
                        .map(row -> new Layout.Column(row.text(0), row.text(1), false, null)))
                .orElse(List.of());
    }

    List<String> texts(Sql query) {
        transaction.pendingRows().flushFor(TokenAnalysis.of(query.text(), metadata.alias()));
        return EngineErrors.translating(
                () -> engine.connection().query(bindable(query)).texts());
    }

    /** A column keeps its declared type if DuckDB stores it as that. */
    Environment.Relation relation(Sql name, List<SqlType.Field> declared) {
        Sql query = Sql.of("SELECT * FROM $1 LIMIT 0", name);
        List<SqlType.Field> columns = EngineErrors.translating(() -> columnsOf(query)).stream()
                .map(actual -> asDeclared(actual, declared))
                .toList();
        return new Environment.Relation(name, columns, List.of(new SqlType.Field("rowid", SqlType.INT8)), false);
    }

    private static SqlType.Field asDeclared(SqlType.Field actual, List<SqlType.Field> declared) {
        return declared.stream()
                .filter(column -> column.name().equals(actual.name()))
                .filter(column -> !column.type().isOpaque() && !actual.type().isOpaque())
                .filter(column ->
                        column.type().engineName().equals(actual.type().engineName()))
                .findFirst()
                .orElse(actual);
    }

    private static <T> Optional<T> unlessRefused(Supplier<T> binding) {
        try {
            return Optional.of(binding.get());
        } catch (EngineException e) {
            // Before anything runs, these mean only that DuckDB does not take the query.
            e.rethrowUnless(ErrorKind.BINDER, ErrorKind.CATALOG, ErrorKind.PARSER, ErrorKind.INVALID_INPUT);
            return Optional.empty();
        }
    }

    private List<SqlType.Field> columnsOf(Sql query) {
        try (Prepared prepared = engine.connection().prepare(bindable(query))) {
            return prepared.columns().stream()
                    .map(column -> new SqlType.Field(column.name(), StoredTypes.typeOf(column.type())))
                    .toList();
        }
    }

    private Sql bindable(Sql sql) {
        String query = sql.text();
        Analysis analysis = TokenAnalysis.of(query, metadata.alias());
        beforeEach.accept(analysis);
        LakeRewrites rewrites = new LakeRewrites(engine, transaction, metadata, analysis);
        MappedSql whole = new MappedSql.Builder(query).copy(0, query.length()).build();
        return Sql.verbatim(rewrites.apply(rewrites.standIn(whole)).text());
    }
}
