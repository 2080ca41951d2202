package io.lakegate.worker.copy;

import static java.util.stream.Collectors.joining;

import io.lakegate.config.SqlText;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.catalog.RelationNames;
import io.lakegate.worker.load.DeclaredColumn;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.transaction.EngineEnvironment;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The table of a COPY FROM.
 *
 * @param sql its name for DuckDB
 * @param declared by the name of a column
 */
record CopyDestination(
        String sql,
        Map<String, DeclaredColumn> declared,
        @Nullable Relation relation) {
    /** A name that the catalog does not know is left for DuckDB to find, or to refuse. */
    static CopyDestination find(SessionEngine engine, Transaction transaction, List<String> name) {
        EngineEnvironment environment = transaction.environment();
        engine.catalog().watch(transaction.hasStarted()).requireNoImpostor();
        Relation table = environment.catalog().relation(name).orElse(null);
        if (table == null || table.origin() == Relation.Origin.SYSTEM || table.origin() == Relation.Origin.DELTA) {
            return new CopyDestination(name.stream().map(SqlText::identifier).collect(joining(".")), Map.of(), null);
        }
        CopyChecks.requireTable(table, "to");
        Map<String, DeclaredColumn> declared = new HashMap<>();
        for (Attribute column : table.columns()) {
            SqlType type = Declarations.Column.of(column.type(), null, null).type();
            if (type != null && type.base() != BaseType.NUMERIC) {
                // Reading a varchar has checked its length, with the line at hand for the error.
                Value read = Value.of(
                        Sql.name(column.name()), type.base() == BaseType.VARCHAR ? type : type.withoutModifier());
                Typing typing = new Typing(BuiltInRules.RULES, environment, new HashMap<>());
                Value stored = type.hasLabels()
                        ? typing.convert(
                                read.as(SqlType.TEXT.withDimensions(type.dimensions())),
                                type,
                                Conversions.Context.EXPLICIT)
                        : typing.assign(read, new SqlType.Field(column.name(), type));
                declared.put(
                        column.name(),
                        new DeclaredColumn(type.onWire(), stored.sql().text()));
            }
        }
        return new CopyDestination(
                RelationNames.stored(table, engine.shared().lake().alias())
                        .sql()
                        .text(),
                declared,
                table);
    }
}
