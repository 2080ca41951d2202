package io.lakegate.worker.sql.ddl;

import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.schema.ExternallyRenamed;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Moves the records of tables that a plain DuckDB has renamed, before a definition can use their names for others. */
record MisnamedRecords(DdlContext ddl) {
    void moveAround(Definition definition, Runnable translation) {
        Map<Relation, QualifiedName> displaced = new LinkedHashMap<>();
        for (Relation table : ddl.catalog().relations()) {
            if (table.content() instanceof ExternallyRenamed content) {
                displaced.put(table, new QualifiedName(ddl.alias(), Declarations.SCHEMA, content.recordName()));
            }
        }
        if (displaced.isEmpty() || !(definition instanceof Definition.CreateFromQuery create)) {
            move(displaced, _ -> true);
            translation.run();
            return;
        }
        // Its query must stay the first statement, so the one record that it has written is left alone.
        translation.run();
        QualifiedName created = ddl.nameFor(create.head(), create.head().temporary());
        boolean writes = create.head().orReplace() || ddl.occupant(created).isEmpty();
        move(displaced, record -> !writes || !record.equals(created.record()));
    }

    /** Two tables may have swapped names. */
    private void move(Map<Relation, QualifiedName> displaced, Predicate<QualifiedName> mayWrite) {
        displaced.values().stream()
                .filter(mayWrite)
                .forEach(former -> ddl.script().keep(former, Declarations.NONE));
        for (Relation table : displaced.keySet()) {
            QualifiedName record = ddl.qualify(table).record();
            if (mayWrite.test(record)) {
                ddl.script().keep(record, ddl.declarations(table));
                new OwnedSequences(ddl).moved(ddl.qualify(table), ddl.qualify(table));
            }
        }
    }
}
