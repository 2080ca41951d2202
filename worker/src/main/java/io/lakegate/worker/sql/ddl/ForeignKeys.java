package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.change.ForeignKey;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.ConstraintList.Entry;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.syntax.ConstraintSyntax;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Defines foreign keys. What one refers to must exist, and cannot simply be dropped or emptied. */
record ForeignKeys(DdlContext ddl, ConstraintList all) {
    private static final Set<String> MOMENTS = Set.of("date", "timestamp", "timestamptz");

    ForeignKeys(DdlContext ddl) {
        this(ddl, ddl.catalog().constraints());
    }

    /** As messages call it. */
    String describe(Constraint constraint, Relation table) {
        return "constraint %s on table %s"
                .formatted(constraint.name(), ddl.catalog().nameOf(table));
    }

    /** @param own the table's constraints, with those that the statement has added so far */
    Constraint define(ConstraintSyntax.Foreign parsed, Relation table, List<Constraint> own, Constraint.Status status) {
        Relation parent = ddl.existing(parsed.table(), Privilege.REFERENCES, LockMode.SHARE_ROW_EXCLUSIVE);
        if (parent.kind() != Relation.Kind.TABLE) {
            throw SqlState.WRONG_OBJECT_TYPE.error("referenced relation \"%s\" is not a table", parent.name());
        }
        if (parent.origin() != table.origin()) {
            String kind = table.origin() == Relation.Origin.TEMPORARY ? "temporary" : "permanent";
            throw SqlState.INVALID_TABLE_DEFINITION.error(
                    "constraints on %1$s tables may reference only %1$s tables", kind);
        }
        if (parent.declared().traits().onCommit() == OnCommit.DELETE_ROWS
                && table.declared().traits().onCommit() == OnCommit.PRESERVE_ROWS) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("unsupported ON COMMIT and foreign key combination")
                    .withDetail("Table \"%s\" references \"%s\", but they do not have the same ON COMMIT setting."
                            .formatted(table.name(), parent.name()));
        }
        ConstraintSyntax.Rules rules = parsed.rules();
        parsed.columns().forEach(name -> column(table, name));
        for (String name : rules.cleared()) {
            if (!parsed.columns().contains(column(table, name).name())) {
                throw SqlState.INVALID_COLUMN_REFERENCE.error(
                        "column \"%s\" referenced in ON DELETE SET action must be part of foreign key", name);
            }
        }
        parsed.referenced().forEach(name -> column(parent, name));
        Constraint key = key(parent, parent.oid() == table.oid() ? own : parent.constraints(), parsed.referenced());
        List<String> referenced = parsed.referenced().isEmpty() ? key.keyColumns() : parsed.referenced();
        if (referenced.size() != parsed.columns().size()) {
            throw SqlState.INVALID_FOREIGN_KEY.error(
                    "number of referencing and referenced columns for foreign key disagree");
        }
        Securable subject = ddl.catalog().rights().on(parent);
        if (ddl.isChecked()
                && !referenced.stream()
                        .allMatch(name -> ddl.access().user().has(subject, Privilege.REFERENCES, name))) {
            throw subject.denied();
        }
        requireComparable(table, parsed.columns(), parent, referenced);
        List<Constraint.Part> parts =
                parsed.columns().stream().map(Constraint.Part::of).toList();
        List<String> columns = parsed.columns().stream().distinct().toList();
        List<Integer> positions =
                referenced.stream().map(key.keyColumns()::indexOf).toList();
        return Constraint.of(Constraint.Kind.FOREIGN_KEY, parts, columns, status)
                .with(new Constraint.Reference(
                        key.oid(), positions, rules.matchFull(), rules.onUpdate(), rules.onDelete(), rules.cleared()));
    }

    /** Checks the rows in a later stage, which finds the key in the catalog. */
    void validate(Relation table, Constraint foreignKey) {
        ddl.then(next -> {
            ConstraintList now = next.catalog().constraints();
            Relation parent = ForeignKey.of(now, now.entry(foreignKey.oid()).orElseThrow())
                    .parent();
            TableRewrites.requireNoWriters(next, table);
            TableRewrites.requireNoWriters(next, parent);
            next.environment().validateForeignKey(foreignKey.oid());
        });
    }

    /** As in PostgreSQL, a foreign key that is added later has its triggers enabled. */
    void enableTriggers(Relation table, boolean enabled) {
        List<Long> disabled = TableRules.foreignKeys(table, all).stream()
                .filter(_ -> !enabled)
                .map(rule -> rule.key().constraint().oid())
                .distinct()
                .toList();
        if (!disabled.equals(table.declared().traits().disabledTriggers())) {
            ddl.keep(table, ddl.declarations(table).withDisabledTriggers(disabled));
        }
    }

    private static Attribute column(Relation table, String name) {
        return table.column(name)
                .orElseThrow(() -> SqlState.UNDEFINED_COLUMN.error(
                        "column \"%s\" referenced in foreign key constraint does not exist", name));
    }

    private static Constraint key(Relation parent, List<Constraint> constraints, List<String> columns) {
        List<Constraint> fitting = constraints.stream()
                .filter(key -> columns.isEmpty()
                        ? key.kind() == Constraint.Kind.PRIMARY_KEY
                        : key.keysPlainColumns()
                                && key.parts().size() == columns.size()
                                && Set.copyOf(key.keyColumns()).equals(Set.copyOf(columns)))
                .toList();
        String table = " for referenced table \"%s\"".formatted(parent.name());
        if (fitting.isEmpty()) {
            throw columns.isEmpty()
                    ? SqlState.UNDEFINED_OBJECT.error("there is no primary key" + table)
                    : SqlState.INVALID_FOREIGN_KEY.error("there is no unique constraint matching given keys" + table);
        }
        return fitting.stream()
                .filter(key -> !key.status().deferrable())
                .findFirst()
                .orElseThrow(() -> SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error(
                        "cannot use a deferrable unique constraint" + table));
    }

    /** After a change of type, for the foreign keys among these constraints and for those that refer to them. */
    void requireComparable(Relation table, List<Constraint> constraints) {
        for (Constraint constraint : constraints) {
            List<Entry> foreign =
                    constraint.reference() == null ? all.referrers(constraint) : List.of(new Entry(table, constraint));
            for (Entry entry : foreign) {
                Constraint.Reference reference =
                        Objects.requireNonNull(entry.constraint().reference());
                Relation parent = all.referenced(reference).table();
                requireComparable(
                        entry.table(), entry.constraint().keyColumns(), parent, all.referencedColumns(reference));
            }
        }
    }

    private static void requireComparable(Relation table, List<String> columns, Relation parent, List<String> keys) {
        for (int i = 0; i < keys.size(); i++) {
            requireComparable(column(table, columns.get(i)), column(parent, keys.get(i)));
        }
    }

    private static void requireComparable(Attribute referring, Attribute referenced) {
        SqlType from = referring.type();
        SqlType to = referenced.type();
        boolean oneFamily =
                (from.isInteger() && to.isInteger()) || (MOMENTS.contains(from.name()) && MOMENTS.contains(to.name()));
        if (!oneFamily
                && !from.isOpaque()
                && !to.isOpaque()
                && !Conversions.allows(from.name(), to.name(), Conversions.Context.IMPLICIT)) {
            throw SqlState.DATATYPE_MISMATCH
                    .error("foreign key constraint cannot be implemented")
                    .withDetail("Key columns \"%s\" and \"%s\" are of incompatible types: %s and %s."
                            .formatted(referring.name(), referenced.name(), from.sqlName(), to.sqlName()));
        }
    }

    /** For tables that are dropped together. */
    void release(Collection<Relation> tables, boolean cascade) {
        Set<Long> oids = tables.stream().map(Relation::oid).collect(Collectors.toSet());
        for (Relation table : tables) {
            Predicate<Entry> goesAnyway =
                    referrer -> oids.contains(referrer.table().oid());
            release(ddl.describe(table), table.constraints(), goesAnyway, cascade);
        }
    }

    /**
     * Fails if other foreign keys refer to these constraints, unless they are to go too.
     *
     * @param object what is dropped, for the message
     * @param goesAnyway tells the foreign keys that are part of what is dropped
     */
    void release(String object, List<Constraint> dropped, Predicate<Entry> goesAnyway, boolean cascade) {
        List<String> referrers = dropped.stream()
                .flatMap(key -> all.referrers(key).stream())
                .filter(goesAnyway.negate())
                .map(entry -> describe(entry.constraint(), entry.table()))
                .toList();
        if (!referrers.isEmpty() && !cascade) {
            String why = " depends on " + object;
            throw Drops.refusal(object, String.join(why + "\n", referrers) + why);
        }
        referrers.forEach(referrer -> ddl.script().notice("drop cascades to " + referrer));
    }

    /** The tables that TRUNCATE empties: these, and with CASCADE all that refer to them. */
    List<Relation> truncated(List<Relation> named, boolean cascade) {
        List<Relation> tables = new ArrayList<>(named);
        for (int i = 0; i < tables.size(); i++) {
            Relation table = tables.get(i);
            for (Constraint key : table.constraints()) {
                for (Entry referrer : all.referrers(key)) {
                    Relation other = referrer.table();
                    if (tables.stream().noneMatch(each -> each.oid() == other.oid())) {
                        requireCascade(other, table, cascade);
                        tables.add(other);
                    }
                }
            }
        }
        return tables;
    }

    private void requireCascade(Relation referring, Relation referenced, boolean cascade) {
        if (!cascade) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("cannot truncate a table referenced in a foreign key constraint")
                    .withDetail("Table \"%s\" references \"%s\".".formatted(referring.name(), referenced.name()))
                    .withHint("Truncate table \"%s\" at the same time, or use TRUNCATE ... CASCADE."
                            .formatted(referring.name()));
        }
        ddl.script().notice("truncate cascades to table \"%s\"".formatted(referring.name()));
    }
}
