package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.schema.Displaced;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Moves the records of tables that a plain DuckDB has renamed, before a definition can use their names for others. */
final class DisplacedRecords {
    private DisplacedRecords() {}

    static void moveAround(Targets targets, Definition definition, Runnable translation) {
        Map<Relation, Place> displaced = new LinkedHashMap<>();
        for (Relation table : targets.catalog().relations()) {
            if (table.content() instanceof Displaced content) {
                displaced.put(table, new Place(targets.alias(), Declarations.SCHEMA, content.recordName()));
            }
        }
        if (displaced.isEmpty() || !(definition instanceof Definition.CreateFromQuery create)) {
            move(targets, displaced, _ -> true);
            translation.run();
            return;
        }
        // Its query must stay the first statement, so the one record that it has written is left alone.
        translation.run();
        Place created = targets.placeFor(create.head(), create.head().temporary());
        boolean writes = create.head().orReplace() || targets.occupant(created).isEmpty();
        move(targets, displaced, record -> !writes || !record.equals(created.record()));
    }

    /** Two tables may have swapped names. */
    private static void move(Targets targets, Map<Relation, Place> displaced, Predicate<Place> mayWrite) {
        displaced.values().stream()
                .filter(mayWrite)
                .forEach(former -> targets.steps().keep(former, Declarations.NONE));
        for (Relation table : displaced.keySet()) {
            Place record = targets.place(table).record();
            if (mayWrite.test(record)) {
                targets.steps().keep(record, targets.declarations(table));
                new OwnedSequences(targets).moved(targets.place(table), targets.place(table));
            }
        }
    }
}
