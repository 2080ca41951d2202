package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.ConstraintList.Entry;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.ConstraintSyntax;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.Change;
import io.lakegate.worker.sql.syntax.Definition.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The actions of ALTER TABLE on constraints, and what its other actions owe to them. */
record ConstraintChanges(DdlContext ddl, Relation table, Constraints constraints) {
    ConstraintChanges(DdlContext ddl, Relation table) {
        this(ddl, table, new Constraints(ddl, table));
    }

    void apply(Change change) {
        switch (change) {
            case Change.Add add -> add(add.constraint());
            case Change.Drop drop -> drop(drop);
            case Change.Rename rename -> {
                constraints.rename(existing(rename.name(), "for table"), rename.to());
                constraints.keep();
            }
            case Change.Validate validate -> validate(existing(validate.name(), "of relation"));
            case Change.EnableTriggers set -> new ForeignKeys(ddl).enableTriggers(table, set.enabled());
            case Change.Retime retime -> retime(existing(retime.name(), "of relation"), retime.marks());
        }
    }

    void add(ConstraintSyntax parsed) {
        Constraint defined = parsed instanceof ConstraintSyntax.Key key && key.adopted() != null
                ? adopted(key, key.adopted())
                : constraints.define(parsed);
        boolean isNew = defined.oid() == 0;
        Constraint added = constraints.add(defined, parsed.name() != null || isNew ? parsed.name() : defined.name());
        if (isNew) {
            constraints.validate(added);
        }
        if (added.kind() != Constraint.Kind.PRIMARY_KEY) {
            constraints.keep();
            return;
        }
        // NOT NULL comes first: the columns of a recorded primary key would seem to have it already.
        QualifiedName target = ddl.qualify(table);
        for (String column : added.keyColumns()) {
            Action action = new Action.SetNotNull(column, true);
            ddl.then(target, (next, current) -> new Alterations(next, current).alter(action));
        }
        ddl.then(target, (next, current) -> {
            List<Constraint> kept = new ArrayList<>(current.constraints());
            kept.removeIf(old -> old.oid() == added.oid());
            kept.add(added);
            next.script().keep(target.record(), next.declarations(current).withConstraints(kept));
        });
    }

    private Constraint adopted(ConstraintSyntax.Key key, String name) {
        ConstraintList all = ddl.catalog().constraints();
        Entry entry = all.index(table.schema(), name)
                .flatMap(index -> all.entry(index.oid()))
                .orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_OBJECT, "index", name));
        Constraint index = entry.constraint();
        if (index.kind().isConstraint() || entry.table().oid() != table.oid()) {
            throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error(
                    index.kind().isConstraint()
                            ? "index \"%s\" is already associated with a constraint".formatted(name)
                            : "index \"%s\" does not belong to table \"%s\"".formatted(name, table.name()));
        }
        requireFit(index.kind().isKey(), "\"%s\" is not a unique index".formatted(name));
        requireFit(
                index.keyColumns().size() == index.parts().size(), "index \"%s\" contains expressions".formatted(name));
        requireFit(index.condition() == null, "\"%s\" is a partial index".formatted(name));
        requireFit(
                index.parts().stream().allMatch(part -> part.order().equals(Constraint.Order.PLAIN)),
                "index \"%s\" does not have default sorting behavior".formatted(name));
        constraints.remove(index);
        return index.as(key.primary() ? Constraint.Kind.PRIMARY_KEY : Constraint.Kind.UNIQUE)
                .with(Constraints.status(key.marks()));
    }

    private static void requireFit(boolean fits, String otherwise) {
        if (!fits) {
            throw SqlState.WRONG_OBJECT_TYPE.error(otherwise);
        }
    }

    private void drop(Change.Drop drop) {
        Optional<Constraint> found = constraints.find(drop.name());
        if (found.isEmpty()) {
            ddl.script().skip(drop.ifExists(), SqlState.UNDEFINED_OBJECT, missing(drop.name(), "of relation"));
            return;
        }
        ForeignKeys foreign = new ForeignKeys(ddl);
        foreign.release(foreign.describe(found.get(), table), List.of(found.get()), _ -> false, drop.cascade());
        constraints.remove(found.get());
        constraints.keep();
    }

    private void validate(Constraint constraint) {
        String described = describe(constraint.name(), "of relation");
        requireFit(constraint.index() == null, described + " is not a foreign key or check constraint");
        if (constraint.reference() != null && !ddl.environment().enforcesForeignKeys()) {
            new ForeignKeys(ddl).validate(table, constraint);
            constraints.noticeUnenforced(constraint, "Its rows have been checked, but it stays NOT VALID.");
        } else if (!constraint.status().validated()) {
            Constraint valid = constraint.with(constraint.status().asValidated());
            constraints.validate(valid);
            constraints.replace(valid);
            constraints.keep();
        }
    }

    private void retime(Constraint constraint, ConstraintSyntax.Marks marks) {
        String described = describe(constraint.name(), "of relation");
        requireFit(constraint.reference() != null, described + " is not a foreign key constraint");
        Constraint.Status old = constraint.status();
        constraints.replace(constraint.with(
                new Constraint.Status(old.validated(), marks.deferrable(), marks.deferred(), false, old.comment())));
        constraints.keep();
    }

    Constraint existing(String name, String link) {
        return constraints.find(name).orElseThrow(() -> SqlState.UNDEFINED_OBJECT.error(missing(name, link)));
    }

    private String missing(String name, String link) {
        return describe(name, link) + " does not exist";
    }

    private String describe(String name, String link) {
        return "constraint \"%s\" %s \"%s\"".formatted(name, link, table.name());
    }

    /** A column takes its constraints with it, but a foreign key that refers to one of them needs CASCADE. */
    static void beforeDropOf(DdlContext ddl, Relation table, String column, boolean cascade) {
        Predicate<Constraint> mentions = constraint -> constraint.columns().contains(column);
        Predicate<Entry> goesAnyway = entry -> entry.table().oid() == table.oid() && mentions.test(entry.constraint());
        String object = "column %s of table %s".formatted(column, ddl.catalog().nameOf(table));
        List<Constraint> dropped = table.constraints().stream().filter(mentions).toList();
        new ForeignKeys(ddl).release(object, dropped, goesAnyway, cascade);
    }

    static void requireOutsidePrimaryKey(Relation table, String column) {
        if (table.constraints().stream()
                .anyMatch(key -> key.kind() == Constraint.Kind.PRIMARY_KEY
                        && key.keyColumns().contains(column))) {
            throw SqlState.INVALID_TABLE_DEFINITION.error("column \"%s\" is in a primary key", column);
        }
    }
}
