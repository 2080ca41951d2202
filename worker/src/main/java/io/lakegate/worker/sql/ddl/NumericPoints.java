package io.lakegate.worker.sql.ddl;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Misfits;
import io.lakegate.worker.sql.rules.PlainNumerics;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.NeededDigits;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Moves the points of a table's plain numeric columns, so that they hold new values beside their old ones. */
record NumericPoints(DdlContext ddl, Relation table) {

    /**
     * Adds a stage, to follow a statement that fills the table. If that has met values which do not fit, the stage
     * makes room for them and fills the table again.
     *
     * @param discards whether the table must be emptied first
     * @param again must add such a stage too
     */
    static void afterFilling(
            DdlContext ddl, QualifiedName target, boolean discards, BiConsumer<DdlContext, Relation> again) {
        Declarations.Name name = new Declarations.Name(target.schema(), target.name());
        ddl.then(next -> {
            Misfits misfits = next.environment().backend().misfits();
            Map<String, NeededDigits> needed = misfits.of(name);
            if (needed.isEmpty()) {
                return;
            }
            if (discards) {
                next.add("TRUNCATE $1", target);
            }
            new NumericPoints(next, next.occupant(target).orElseThrow()).reserve(needed);
            next.then(target, (last, table) -> {
                misfits.forget(name);
                again.accept(last, table);
            });
        });
    }

    /** Copies the table, unless the columns have room already. Only a later stage may call it. */
    void reserve(Map<String, NeededDigits> wanted) {
        DdlContext.requireKind(table, table.kind().isStored() ? table.kind().noun() : "table");
        Map<String, TableRewrites.Replacement> replaced = new HashMap<>();
        Declarations declared = ddl.declarations(table);
        for (String name : new TreeSet<>(wanted.keySet())) {
            NeededDigits digits = requireNonNull(wanted.get(name));
            SqlType old = table.requireColumn(name).type();
            if (!old.isPlainNumeric()) {
                throw SqlState.DATATYPE_MISMATCH.error(
                        table.describeColumn(name) + " is not a numeric without a precision");
            }
            if (!digits.fit(old.scale())) {
                Value value = Value.of(Sql.name(name), old);
                SqlType type = digits.and(digitsOf(value, old)).typeOf(name).withDimensions(old.dimensions());
                Sql fallback = ddl.layout(table).column(name).fallback();
                replaced.put(name, new TableRewrites.Replacement(type.sql(), fallback, value.castTo(type)));
                declared = declared.changing(name, was -> was.withType(type));
            }
        }
        if (!replaced.isEmpty()) {
            QualifiedName target = ddl.qualify(table);
            ddl.locks().relation(table, LockMode.ACCESS_EXCLUSIVE);
            TableRewrites.copy(ddl, table, target, replaced);
            ddl.script().keep(target.record(), declared);
            ddl.then(target, (next, copy) -> new DependentViews(next).followTypes(copy));
        }
    }

    /** What a value needs over all the table's rows, on its way into a column of this type. */
    NeededDigits digitsOf(Value value, SqlType column) {
        Sql rows = Sql.of("$1 AS $2", ddl.qualify(table), Sql.name(table.name()));
        return NeededDigits.parse(ddl.evaluator().apply(NeededDigits.query(PlainNumerics.text(value, column), rows)));
    }
}
