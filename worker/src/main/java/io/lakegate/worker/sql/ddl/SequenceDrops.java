package io.lakegate.worker.sql.ddl;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.lakegate.worker.sql.builtin.system.SequenceNames;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** What a drop means for sequences: those that are owned go too, and the defaults that use one stand in its way. */
record SequenceDrops(DdlContext ddl) {
    private record Use(Relation table, String column, Relation sequence) {

        String dependency() {
            return described() + " depends on sequence " + sequence.name();
        }

        String described() {
            return "default value for column %s of table %s".formatted(column, table.name());
        }
    }

    /** The caller drops these relations, of which some may be sequences. Call it before it adds its steps. */
    void along(Collection<Relation> dropped, boolean cascade) {
        Set<Long> oids = dropped.stream().map(Relation::oid).collect(toSet());
        List<Relation> named = dropped.stream()
                .filter(relation -> relation.kind() == Relation.Kind.SEQUENCE)
                .toList();
        named.forEach(sequence -> requireUnneeded(sequence, oids));
        List<Relation> owned = dropped.stream()
                .flatMap(table -> ddl.sequences().ownedBy(table.schema(), table.name()).stream())
                .filter(sequence -> !oids.contains(sequence.oid()))
                .toList();
        if (!named.isEmpty() || !owned.isEmpty()) {
            Relation first = dropped.iterator().next();
            List<Relation> all = Stream.concat(named.stream(), owned.stream()).toList();
            dropDefaults(
                    all, (table, _) -> oids.contains(table.oid()), first.kind().noun() + " " + first.name(), cascade);
            owned.forEach(ddl::drop);
        }
    }

    /** Their table was dropped without them. One that another table uses stays, and has no owner. */
    void orphaned(List<Relation> sequences, QualifiedName former) {
        for (Relation sequence : sequences) {
            if (uses(List.of(sequence)).stream()
                    .allMatch(use -> ddl.qualify(use.table()).equals(former))) {
                ddl.drop(sequence);
            } else {
                new SequenceDefinitions(ddl)
                        .keep(sequence, Sequences.definition(sequence).ownedBy(null));
            }
        }
    }

    /** Sequences of a column, whose own default is no obstacle. */
    void drop(List<Relation> owned, Relation table, String column, boolean cascade) {
        if (!owned.isEmpty()) {
            String what = "column %s of table %s".formatted(column, table.name());
            dropDefaults(owned, (user, name) -> user.oid() == table.oid() && name.equals(column), what, cascade);
            owned.forEach(ddl::drop);
        }
    }

    private void requireUnneeded(Relation sequence, Set<Long> dropped) {
        Sequence.Owner owner = Sequences.definition(sequence).owner();
        if (owner != null
                && owner.identity()
                && ddl.catalog().relation(List.of(sequence.schema(), owner.table())).stream()
                        .anyMatch(table -> !dropped.contains(table.oid()))) {
            throw Drops.requiredBy(
                    "sequence " + sequence.name(), "column %s of table %s".formatted(owner.column(), owner.table()));
        }
    }

    private void dropDefaults(
            List<Relation> sequences, BiPredicate<Relation, String> goes, String what, boolean cascade) {
        List<Use> uses = uses(sequences).stream()
                .filter(use -> !goes.test(use.table(), use.column()))
                .toList();
        if (!uses.isEmpty() && !cascade) {
            throw Drops.refusal(what, uses.stream().map(Use::dependency).collect(joining("\n")));
        }
        for (Use use : uses) {
            ddl.script().notice("drop cascades to " + use.described());
            ddl.then(
                    ddl.qualify(use.table()),
                    (next, table) -> next.redeclare(table, use.column(), was -> was.withDefault(null)));
        }
    }

    private List<Use> uses(List<Relation> sequences) {
        Set<Long> oids = sequences.stream().map(Relation::oid).collect(toSet());
        List<Use> uses = new ArrayList<>();
        for (Relation table : new SequenceDefinitions(ddl).tables()) {
            for (Attribute column : table.columns()) {
                if (column.defaultText() != null) {
                    SequenceNames.usedBy(ddl.catalog(), column.defaultText()).stream()
                            .filter(used -> oids.contains(used.oid()))
                            .forEach(used -> uses.add(new Use(table, column.name(), used)));
                }
            }
        }
        return uses;
    }
}
