package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Constraint.Kind;
import io.lakegate.worker.sql.declared.Constraint.Status;
import io.lakegate.worker.sql.deparse.RowExpressions;
import io.lakegate.worker.sql.deparse.RowExpressions.Checked;
import io.lakegate.worker.sql.deparse.RowExpressions.Use;
import io.lakegate.worker.sql.dml.Validations;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.ConstraintSyntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's constraints and indexes while a stage changes them. {@link #keep} then writes its record. */
final class Constraints {
    private final DdlContext ddl;
    private final Relation table;
    private final ConstraintList all;
    private final List<Constraint> list;
    private final RowExpressions expressions;

    Constraints(DdlContext ddl, Relation table) {
        this.ddl = ddl;
        this.table = table;
        all = ddl.catalog().constraints();
        list = new ArrayList<>(all.of(table));
        expressions = new RowExpressions(ddl.context(), ddl.evaluator(), table);
    }

    /** The columns of the primary key among these, which must be NOT NULL. */
    static List<String> primaryKey(List<ConstraintSyntax> parsed) {
        return parsed.stream()
                .flatMap(each -> each instanceof ConstraintSyntax.Key key && key.primary()
                        ? key.columns().stream()
                        : Stream.of())
                .toList();
    }

    /** Changes the table's constraints, and writes its record. */
    static void change(DdlContext ddl, Relation table, Consumer<Constraints> change) {
        Constraints constraints = new Constraints(ddl, table);
        change.accept(constraints);
        constraints.keep();
    }

    /** PostgreSQL's order decides which of two gets a name, and a key that repeats another is made only once. */
    void create(List<ConstraintSyntax> parsed) {
        List<Long> unnamed = new ArrayList<>();
        for (ConstraintSyntax each :
                parsed.stream().sorted(Comparator.comparing(Constraints::rank)).toList()) {
            Constraint defined = define(each);
            Optional<Constraint> twin = list.stream()
                    .filter(other -> defined.kind() == Kind.UNIQUE && isSameKey(defined, other))
                    .findFirst();
            String name = each.name();
            if (twin.isEmpty()) {
                Constraint added = add(defined.with(defined.status().asValidated()), name);
                unnamed.addAll(name == null ? List.of(added.oid()) : List.of());
            } else if (name != null && unnamed.remove(twin.get().oid())) {
                rename(twin.get(), name);
            }
        }
        keep();
    }

    private static int rank(ConstraintSyntax parsed) {
        return switch (parsed) {
            case ConstraintSyntax.Check _ -> 0;
            case ConstraintSyntax.Key key -> key.primary() ? 1 : 2;
            case ConstraintSyntax.Foreign _ -> 3;
        };
    }

    private static boolean isSameKey(Constraint key, Constraint other) {
        return other.kind().isKey()
                && key.parts().equals(other.parts())
                && Objects.equals(key.index(), other.index())
                && key.status().equals(other.status());
    }

    static Status status(ConstraintSyntax.Marks marks) {
        return new Status(!marks.notValid(), marks.deferrable(), marks.deferred(), marks.noInherit(), null);
    }

    Constraint define(ConstraintSyntax parsed) {
        return switch (parsed) {
            case ConstraintSyntax.Check check -> {
                Checked checked = expressions.check(check.condition(), Use.CHECK);
                yield Constraint.of(Kind.CHECK, List.of(), checked.columns(), status(check.marks()))
                        .where(checked.text(), checked.shown());
            }
            case ConstraintSyntax.Key key -> indexes().key(key, status(key.marks()));
            case ConstraintSyntax.Foreign foreign ->
                new ForeignKeys(ddl).define(foreign, table, list, status(foreign.marks()));
        };
    }

    IndexDefinitions indexes() {
        return new IndexDefinitions(ddl.context(), table, expressions);
    }

    /** Gives it its OID, and a name if there is none. */
    Constraint add(Constraint defined, @Nullable String name) {
        if (defined.kind() == Kind.PRIMARY_KEY && list.stream().anyMatch(other -> other.kind() == Kind.PRIMARY_KEY)) {
            throw SqlState.INVALID_TABLE_DEFINITION.error(
                    "multiple primary keys for table \"%s\" are not allowed", table.name());
        }
        if (name != null) {
            requireFree(defined, name);
        }
        boolean unchecked =
                defined.kind() == Kind.FOREIGN_KEY && !ddl.environment().enforcesForeignKeys();
        Constraint added = defined.with(unchecked ? defined.status().asNotValid() : defined.status())
                .identified(
                        defined.oid() != 0 ? defined.oid() : newOid(),
                        name != null
                                ? name
                                : ConstraintNames.choose(table.name(), defined, each -> isTaken(defined, each)));
        if (added.index() != null) {
            ddl.locks().newName(ddl.qualify(table).named(added.name()));
        }
        list.add(added);
        if (unchecked) {
            noticeUnenforced(added, "This lake has the setting \"foreign_keys: declare\".");
        } else if (added.kind().isKey() && !ddl.catalog().enforcesKeys()) {
            noticeUnenforced(added, "This lake has the setting \"keys: declare\".");
        }
        return added;
    }

    void noticeUnenforced(Constraint constraint, String detail) {
        String noun = constraint.kind() == Kind.FOREIGN_KEY ? "foreign key" : "key";
        String message = "%s \"%s\" is recorded but not enforced".formatted(noun, constraint.name());
        ddl.script().notice(SqlState.SUCCESSFUL_COMPLETION.error(message).withDetail(detail));
    }

    private long newOid() {
        long oid = list.stream().mapToLong(Constraint::oid).max().orElseGet(Oids::anyDeclared);
        do {
            oid = Oids.declaredAfter(oid);
        } while (all.isTaken(oid));
        return oid;
    }

    private boolean isTaken(Constraint constraint, String name) {
        return (constraint.index() != null && namesRelation(name))
                || (constraint.kind().isConstraint()
                        && (find(name).isPresent() || all.hasConstraintNamed(table.schema(), name)));
    }

    private boolean namesRelation(String name) {
        return list.stream().anyMatch(own -> own.index() != null && own.name().equals(name))
                || ddl.catalog().relation(List.of(table.schema(), name)).stream()
                        .anyMatch(found -> table.constraints().stream().noneMatch(own -> own.oid() == found.oid()));
    }

    private void requireFree(Constraint constraint, String name) {
        if (constraint.index() != null && namesRelation(name)) {
            throw SqlState.DUPLICATE_TABLE.error(DdlContext.taken(name));
        }
        if (constraint.kind().isConstraint() && find(name).isPresent()) {
            throw SqlState.DUPLICATE_OBJECT.error(
                    "constraint \"%s\" for relation \"%s\" already exists", name, table.name());
        }
    }

    /** A bare index is no constraint. */
    Optional<Constraint> find(String name) {
        return list.stream()
                .filter(constraint ->
                        constraint.kind().isConstraint() && constraint.name().equals(name))
                .findFirst();
    }

    void rename(Constraint constraint, String name) {
        requireFree(constraint, name);
        if (constraint.index() != null) {
            ddl.locks().newName(ddl.qualify(table).named(name));
        }
        replace(constraint.identified(constraint.oid(), name));
    }

    void replace(Constraint changed) {
        list.replaceAll(old -> old.oid() == changed.oid() ? changed : old);
    }

    void remove(Constraint constraint) {
        list.removeIf(old -> old.oid() == constraint.oid());
    }

    /** Adds the statements that fail if the table's rows break it. */
    void validate(Constraint constraint) {
        if (constraint.reference() != null && constraint.status().validated()) {
            new ForeignKeys(ddl).validate(table, constraint);
        }
        boolean enforced = constraint.kind() == Kind.CHECK
                || (constraint.kind().isKey() && ddl.catalog().enforcesKeys());
        if (enforced
                && constraint.status().validated()
                && table.declared().traits().populated()) {
            ddl.script().add(Validations.of(ddl.context(), table, constraint));
            TableRewrites.requireNoWriters(ddl, table);
        }
    }

    /** After ALTER COLUMN TYPE, the expressions over that column must still make sense, and the rows still pass. */
    void retyped(String column) {
        List<Constraint> affected =
                list.stream().filter(each -> each.columns().contains(column)).toList();
        for (Constraint old : affected) {
            Constraint changed = old.withParts(
                    old.parts().stream().map(part -> retyped(old, part)).toList());
            if (old.condition() != null) {
                Checked checked = expressions.recheck(old.condition(), old.index() == null ? Use.CHECK : Use.PREDICATE);
                changed = changed.where(checked.text(), checked.shown());
            }
            replace(changed);
            validate(changed);
        }
        ForeignKeys foreign = new ForeignKeys(ddl);
        foreign.requireComparable(table, affected);
        affected.stream()
                .flatMap(key -> all.referrers(key).stream())
                .filter(entry -> entry.constraint().status().validated())
                .forEach(entry -> foreign.validate(entry.table(), entry.constraint()));
        if (!affected.isEmpty()) {
            keep();
        }
    }

    private Constraint.Part retyped(Constraint constraint, Constraint.Part part) {
        Checked checked = expressions.recheck(part.expression(), Use.INDEXED);
        if (constraint.index() != null) {
            IndexDefinitions.requireClass(
                    constraint.index().method(), part.order().operatorClass(), checked.type());
        }
        return part.column() != null
                ? part
                : new Constraint.Part(
                        checked.text(), null, part.label(), IndexDefinitions.computed(checked), part.order());
    }

    /** For LIKE. A check keeps its name, a key or index gets a new one, and no foreign key is copied. */
    void copy(Relation source, Set<String> including) {
        boolean comments = including.contains("comments");
        for (Constraint original : source.constraints()) {
            Constraint copy =
                    (comments ? original : original.withComment(null).withIndexComment(null)).identified(0, "");
            if (including.contains("constraints") && original.kind() == Kind.CHECK) {
                add(copy.with(copy.status().asValidated()), original.name());
            } else if (including.contains("indexes") && original.index() != null) {
                add(copy, null);
            }
        }
        keep();
    }

    void keep() {
        ddl.keep(table, ddl.declarations(table).withConstraints(list));
    }
}
