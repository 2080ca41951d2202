package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.ConstraintSyntax;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.Change;
import io.lakegate.worker.sql.syntax.Definition.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The actions of ALTER TABLE on constraints, and what its other actions owe to them. */
final class ConstraintChanges {
    private final DdlContext ddl;
    private final Relation table;
    private final Constraints constraints;

    ConstraintChanges(DdlContext ddl, Relation table) {
        this.ddl = ddl;
        this.table = table;
        constraints = new Constraints(ddl, table);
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
            case Change.Retime retime -> retime(existing(retime.name(), "of relation"), retime.marks());
        }
    }

    /** Adds stages for the constraints of a column that is being added. */
    static void addLater(DdlContext ddl, QualifiedName target, List<ConstraintSyntax> parsed) {
        parsed.forEach(each -> ddl.then(target, (next, table) -> new ConstraintChanges(next, table).add(each)));
    }

    private void add(ConstraintSyntax parsed) {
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
            ddl.then(
                    target,
                    (next, current) -> new Alterations(next, current).alter(new Action.SetNotNull(column, true)));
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
        ConstraintList.Entry entry = all.index(table.schema(), name)
                .flatMap(index -> all.entry(index.oid()))
                .orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_OBJECT, "index", name));
        Constraint index = entry.constraint();
        if (index.kind().isConstraint() || entry.table().oid() != table.oid()) {
            throw new SqlException(
                    SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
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
            throw new SqlException(SqlState.WRONG_OBJECT_TYPE, otherwise);
        }
    }

    private void drop(Change.Drop drop) {
        Optional<Constraint> found = constraints.find(drop.name());
        if (found.isEmpty()) {
            ddl.script().skip(drop.ifExists(), SqlState.UNDEFINED_OBJECT, missing(drop.name(), "of relation"));
            return;
        }
        ForeignKeys foreign = new ForeignKeys(ddl);
        foreign.release(
                "constraint %s on table %s".formatted(drop.name(), ddl.catalog().nameOf(table)),
                List.of(found.get()),
                _ -> false,
                drop.cascade());
        constraints.remove(found.get());
        constraints.keep();
    }

    private void validate(Constraint constraint) {
        requireFit(
                constraint.index() == null,
                "constraint \"%s\" of relation \"%s\" is not a foreign key or check constraint"
                        .formatted(constraint.name(), table.name()));
        if (constraint.reference() != null) {
            constraints.noticeUnenforced(constraint, "It is marked as valid, but no row was checked against it.");
        }
        if (!constraint.status().validated()) {
            Constraint valid = constraint.with(constraint.status().asValidated());
            constraints.validate(valid);
            constraints.replace(valid);
            constraints.keep();
        }
    }

    private void retime(Constraint constraint, ConstraintSyntax.Marks marks) {
        requireFit(
                constraint.reference() != null,
                "constraint \"%s\" of relation \"%s\" is not a foreign key constraint"
                        .formatted(constraint.name(), table.name()));
        Constraint.Status old = constraint.status();
        constraints.replace(constraint.with(
                new Constraint.Status(old.validated(), marks.deferrable(), marks.deferred(), false, old.comment())));
        constraints.keep();
    }

    private Constraint existing(String name, String link) {
        return constraints
                .find(name)
                .orElseThrow(() -> new SqlException(SqlState.UNDEFINED_OBJECT, missing(name, link)));
    }

    private String missing(String name, String link) {
        return "constraint \"%s\" %s \"%s\" does not exist".formatted(name, link, table.name());
    }

    /** A column takes its constraints with it, but a foreign key that refers to one of them needs CASCADE. */
    static void beforeDropOf(DdlContext ddl, Relation table, String column, boolean cascade) {
        Predicate<Constraint> mentions = constraint -> constraint.columns().contains(column);
        ForeignKeys foreign = new ForeignKeys(ddl);
        foreign.release(
                "column %s of table %s".formatted(column, ddl.catalog().nameOf(table)),
                table.constraints().stream().filter(mentions).toList(),
                referrer -> referrer.table().oid() == table.oid() && mentions.test(referrer.constraint()),
                cascade);
    }

    static void requireOutsidePrimaryKey(Relation table, String column) {
        if (table.constraints().stream()
                .anyMatch(key -> key.kind() == Constraint.Kind.PRIMARY_KEY
                        && key.keyColumns().contains(column))) {
            throw new SqlException(
                    SqlState.INVALID_TABLE_DEFINITION, "column \"%s\" is in a primary key".formatted(column));
        }
    }

    /** A table's indexes move with it, and need their names in the other schema. */
    static void requireRoomIn(DdlContext ddl, Relation table, String schema) {
        for (Constraint constraint : table.constraints()) {
            if (constraint.index() != null
                    && ddl.catalog()
                            .relation(List.of(schema, constraint.name()))
                            .isPresent()) {
                throw new SqlException(
                        SqlState.DUPLICATE_TABLE,
                        "relation \"%s\" already exists in schema \"%s\"".formatted(constraint.name(), schema));
            }
        }
    }
}
