package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.Queries;
import io.lakegate.worker.sql.query.QueryRows;
import io.lakegate.worker.sql.query.QueryText;
import io.lakegate.worker.sql.query.RelationGuard;
import io.lakegate.worker.sql.query.ViewDependencies;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.PlainNumerics;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The translated query of a view, a materialized view or CREATE TABLE AS, and what it reads. */
record StoredQuery(Source source, QueryRows rows, ViewDependencies reads, DdlContext ddl) {
    static StoredQuery of(DdlContext ddl, Source source, UnaryOperator<List<String>> meaning) {
        Context context = new Context(source, ddl.context().typing(), ViewDependencies.tracing(meaning));
        QueryRows rows = Parsing.storedQuery(source)
                .map(query -> Queries.translate(context, query, null).settled(context.typing()))
                .orElseGet(() -> QueryRows.unknown(context.copy(Span.of(source))));
        return new StoredQuery(source, rows, context.reads(), ddl);
    }

    /** For a view's own text, which is translated as it is for everybody, and does not run. */
    static StoredQuery of(DdlContext ddl, String text, List<Declarations.Name> known) {
        return ddl.typing()
                .clearance()
                .in(Clearance.Mode.TRUSTED, () -> of(ddl, Lexer.statement(text), ViewDependencies.among(known)));
    }

    /** The query that fills a materialized view, with the rights of its owner. */
    static StoredQuery toFill(DdlContext ddl, Relation view) {
        return new RelationGuard(ddl.context())
                .under(
                        view,
                        () -> of(
                                ddl,
                                Lexer.statement(view.viewSql().orElseThrow()),
                                ViewDependencies.among(ddl.uses(view))));
    }

    static StoredQuery of(DdlContext ddl, Relation view) {
        return of(ddl, view.viewSql().orElseThrow(), ddl.uses(view));
    }

    /** The lake's alias may stand for the database. */
    Optional<Relation> relation(ViewDependencies.Use use) {
        List<String> name = use.name();
        return ddl.catalog()
                .relation(name.size() == 3 && name.getFirst().equals(ddl.alias()) ? name.subList(1, 3) : name);
    }

    List<Relation> relations() {
        return reads.uses().stream()
                .flatMap(use -> relation(use).stream())
                .distinct()
                .toList();
    }

    boolean isOf(ViewDependencies.Use use, Relation relation) {
        return relation(use).filter(found -> found.oid() == relation.oid()).isPresent();
    }

    List<ViewDependencies.Use> usesOf(Relation relation) {
        return reads.uses().stream().filter(use -> isOf(use, relation)).toList();
    }

    boolean readsColumn(Relation relation, int index) {
        return reads.used().stream().anyMatch(column -> column.index() == index && isOf(column.use(), relation));
    }

    List<String> names() {
        return rows.outputs().stream().map(Output::name).toList();
    }

    QueryText pinned() {
        return reads.pinned(source, ddl.context().typing(), ddl.catalog());
    }

    void requirePopulated() {
        reads.uses().forEach(use -> ddl.environment().requirePopulated(use.name()));
    }

    /** Its values, in the types that the columns of a view have. */
    List<Value> inView() {
        return rows.values().stream().map(Value::stored).toList();
    }

    /** The types of the columns of a new table for its rows. */
    List<SqlType> columnTypes(QualifiedName table) {
        return rows.values().stream()
                .map(value -> value.type().isPlainNumeric() ? PlainNumerics.columnFor(value) : value.type())
                .map(type -> table.isTemporary() ? type : type.inLake())
                .toList();
    }

    /**
     * Its rows, as a table with these columns is to hold them.
     *
     * @param columns none if only DuckDB knows them
     * @param movesPoints whether the caller makes room for numerics that do not fit
     */
    Sql inTable(QualifiedName table, List<SqlType.Field> columns, boolean movesPoints) {
        Typing typing = ddl.typing();
        Declarations.Name name = new Declarations.Name(table.schema(), movesPoints ? table.name() : "");
        List<Value> values = new ArrayList<>(rows.values());
        for (int i = 0; i < values.size(); i++) {
            Value value = values.get(i);
            SqlType type = columns.isEmpty() ? value.type() : columns.get(i).type();
            value = type.isPlainNumeric() && !columns.isEmpty()
                    ? typing.assign(value, columns.get(i), name).castTo(type)
                    : value.stored();
            values.set(i, table.isTemporary() ? value : typing.persisted(value, type));
        }
        return table.isTemporary() ? rows.sql(values) : forParquet(rows.sql(values));
    }

    /** For the types that the translator cannot see into. */
    private Sql forParquet(Sql query) {
        boolean hidden = rows.values().stream()
                .map(Value::type)
                .anyMatch(type -> type.base() == BaseType.RECORD || type.isOpaque());
        return hidden ? ParquetValues.ofQuery(ddl.typing(), query, ddl.context().withNulls(query)) : query;
    }

    /** The query of a relation that exists, which must still give that relation's columns. */
    Sql sqlFor(Relation relation) {
        List<String> names = names();
        if ((!rows.isOpen() && names.size() != relation.columns().size())
                || (reads.isShapedByData() && !names.equals(relation.columnNames()))) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error(
                            "the query of %s \"%s\" no longer gives its columns",
                            relation.kind().noun(), relation.name())
                    .withHint("Drop it and create it again.");
        }
        // As plain text, since its positions are not in the client's statement.
        List<SqlType.Field> columns = rows.isOpen() ? List.of() : relation.fields();
        return (relation.kind().isStored() ? inTable(ddl.qualify(relation), columns, true) : rows.sql(inView()))
                .detached();
    }
}
