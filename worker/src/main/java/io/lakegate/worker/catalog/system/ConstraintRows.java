package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.catalog.system.RowList.DEPENDS;
import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.SCHEMAS;

import io.lakegate.worker.catalog.SystemRelations;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.ConstraintList.Entry;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.OperatorClasses;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the system tables say of constraints and indexes. */
final class ConstraintRows {
    private static final long PG_CLASS = SystemRelations.oid("pg_class");
    private static final long PG_CONSTRAINT = SystemRelations.oid("pg_constraint");
    private static final Map<String, String> ACTIONS =
            Map.of("NO ACTION", "a", "RESTRICT", "r", "CASCADE", "c", "SET NULL", "n", "SET DEFAULT", "d");
    private static final Map<String, Long> COLLATIONS = Map.of("C", 950L, "POSIX", 951L, "ucs_basic", 950L);

    private interface Rows {
        void add(ConstraintList all, Entry entry, RowList out);
    }

    private ConstraintRows() {}

    static void addTo(SystemSources sources) {
        Predicate<Constraint> constraints = constraint -> constraint.kind().isConstraint();
        Predicate<Constraint> indexes = constraint -> constraint.index() != null;
        source(sources, "pg_constraint", constraints, ConstraintRows::constraint);
        source(sources, "pg_index", indexes, (_, entry, out) -> index(entry, out));
        source(sources, "pg_class", indexes, (_, entry, out) -> relation(entry, out));
        source(sources, "pg_attribute", indexes, (all, entry, out) -> {
            ColumnRows.attributes(all.index(entry.constraint().oid()).orElseThrow(), out);
        });
        source(sources, "pg_description", _ -> true, (_, entry, out) -> comments(entry.constraint(), out));
        source(sources, "pg_depend", _ -> true, ConstraintRows::dependencies);
    }

    private static void source(SystemSources sources, String name, Predicate<Constraint> wanted, Rows rows) {
        RowList.source(sources, name, SCHEMAS, (catalog, out) -> {
            ConstraintList all = catalog.constraints();
            all.all().stream()
                    .filter(entry -> wanted.test(entry.constraint()))
                    .forEach(entry -> rows.add(all, entry, out));
        });
    }

    private static List<Integer> numbers(Relation table, List<String> columns) {
        return columns.stream()
                .map(name -> table.column(name).orElseThrow().number())
                .toList();
    }

    private static void constraint(ConstraintList all, Entry entry, RowList out) {
        Constraint constraint = entry.constraint();
        Relation table = entry.table();
        Constraint.Reference reference = constraint.reference();
        boolean isCheck = constraint.kind() == Constraint.Kind.CHECK;
        List<Integer> columns = numbers(table, isCheck ? constraint.columns() : constraint.keyColumns());
        Constraint.Status status = constraint.status();
        out.add("oid conname connamespace", Oids.constraint(constraint.oid()), constraint.name(), table.namespace())
                .and("contype", constraint.kind().name().substring(0, 1).toLowerCase(Locale.ROOT))
                .and("condeferrable condeferred", status.deferrable(), status.deferred())
                .and("convalidated conislocal connoinherit", status.validated(), true, !isCheck || status.noInherit())
                .and("conrelid conkey conbin", table.oid(), columns.isEmpty() ? null : columns, condition(constraint));
        if (reference == null) {
            out.and("conindid confrelid confkey", isCheck ? 0 : constraint.oid(), 0, null)
                    .and("confupdtype confdeltype confmatchtype confdelsetcols", " ", " ", " ", null)
                    .and("conpfeqop conppeqop conffeqop", null, null, null);
            return;
        }
        Relation parent = all.referenced(reference).table();
        List<String> key = all.referencedColumns(reference);
        List<SqlType> referring = types(table, constraint.keyColumns());
        List<SqlType> referenced = types(parent, key);
        out.and("conindid confrelid confkey", reference.key(), parent.oid(), numbers(parent, key))
                .and("confupdtype confdeltype", ACTIONS.get(reference.onUpdate()), ACTIONS.get(reference.onDelete()))
                .and("confmatchtype", reference.matchFull() ? "f" : "s")
                .and("confdelsetcols", reference.cleared().isEmpty() ? null : numbers(table, reference.cleared()))
                .and("conpfeqop conppeqop", equalities(referenced, referring), equalities(referenced, referenced))
                .and("conffeqop", equalities(referring, referring));
    }

    private static List<SqlType> types(Relation table, List<String> columns) {
        return columns.stream()
                .map(name -> table.column(name).orElseThrow().shown())
                .toList();
    }

    private static @Nullable Lazy<List<Long>> equalities(List<SqlType> left, List<SqlType> right) {
        return left.isEmpty()
                ? null
                : new Lazy<>(() -> IntStream.range(0, left.size())
                        .mapToObj(i -> OperatorClasses.equality(left.get(i), right.get(i)))
                        .toList());
    }

    private static @Nullable Lazy<String> condition(Constraint constraint) {
        Constraint.Shown shown = constraint.shown();
        return shown == null ? null : new Lazy<>(() -> shown.text(false, Keywords::quoteIfNeeded));
    }

    private static long method(Constraint constraint) {
        return OperatorClasses.method(Objects.requireNonNull(constraint.index()).method())
                .orElseThrow();
    }

    private static void index(Entry entry, RowList out) {
        Constraint index = entry.constraint();
        List<Attribute> columns = entry.indexColumns();
        List<Integer> key = new ArrayList<>();
        List<Long> collations = new ArrayList<>();
        List<Long> classes = new ArrayList<>();
        List<Integer> options = new ArrayList<>();
        List<String> expressions = new ArrayList<>();
        for (Constraint.Part part : index.parts()) {
            SqlType type = columns.get(key.size()).type();
            Constraint.Order order = part.order();
            key.addAll(part.column() == null ? List.of(0) : numbers(entry.table(), List.of(part.column())));
            collations.add(
                    order.collation() == null
                            ? ColumnRows.collation(type)
                            : Objects.requireNonNull(COLLATIONS.get(order.collation())));
            classes.add(OperatorClasses.find(method(index), order.operatorClass(), type)
                    .map(OperatorClasses.OperatorClass::oid)
                    .orElse(0L));
            options.add((order.descending() ? 1 : 0) + (order.nullsFirst() ? 2 : 0));
            if (part.computed() != null) {
                expressions.add(part.computed().shown().text(false, Keywords::quoteIfNeeded));
            }
        }
        key.addAll(numbers(entry.table(), index.included()));
        out.add("indexrelid indrelid", index.oid(), entry.table().oid())
                .and("indnatts indnkeyatts", key.size(), index.parts().size())
                .and("indisunique indnullsnotdistinct", index.kind().isKey(), index.nullsNotDistinct())
                .and("indisprimary", index.kind() == Constraint.Kind.PRIMARY_KEY)
                .and("indimmediate", !index.status().deferrable())
                .and("indisvalid indisready indislive", true, true, true)
                .and("indkey indcollation indclass indoption", key, collations, classes, options)
                .and("indexprs", expressions.isEmpty() ? null : String.join(", ", expressions))
                .and("indpred", condition(index));
    }

    private static void relation(Entry entry, RowList out) {
        Constraint index = entry.constraint();
        Relation table = entry.table();
        List<String> options = Objects.requireNonNull(index.index()).options();
        out.add(
                        "oid relname relnamespace relowner",
                        index.oid(),
                        index.name(),
                        table.namespace(),
                        AccessRows.owner(table))
                .and("relkind relam relfilenode", Relation.Kind.INDEX.letter(), method(index), index.oid())
                .and("relpersistence relispopulated relreplident relpages", table.persistence(), true, "n", 1)
                .and("relnatts", index.parts().size() + index.included().size())
                .and("reloptions", options.isEmpty() ? null : options);
    }

    private static void comments(Constraint constraint, RowList out) {
        if (constraint.index() != null) {
            out.comment(constraint.oid(), PG_CLASS, 0, constraint.index().comment());
        }
        String comment = constraint.status().comment();
        out.comment(Oids.constraint(constraint.oid()), PG_CONSTRAINT, 0, comment);
    }

    private static void dependencies(ConstraintList all, Entry entry, RowList out) {
        Constraint constraint = entry.constraint();
        boolean isConstraint = constraint.kind().isConstraint();
        long catalog = isConstraint ? PG_CONSTRAINT : PG_CLASS;
        long oid = isConstraint ? Oids.constraint(constraint.oid()) : constraint.oid();
        long table = entry.table().oid();
        List<Integer> columns = numbers(entry.table(), constraint.columns());
        for (int column : columns.isEmpty() ? List.of(0) : columns) {
            out.add(DEPENDS, catalog, oid, 0, PG_CLASS, table, column, "a");
            if (constraint.kind() == Constraint.Kind.CHECK && column > 0) {
                out.add(DEPENDS, catalog, oid, 0, PG_CLASS, table, column, "n");
            }
        }
        if (isConstraint && constraint.index() != null) {
            out.add(DEPENDS, PG_CLASS, constraint.oid(), 0, PG_CONSTRAINT, oid, 0, "i");
        }
        Constraint.Reference reference = constraint.reference();
        if (reference != null) {
            Relation parent = all.referenced(reference).table();
            numbers(parent, all.referencedColumns(reference))
                    .forEach(column -> out.add(DEPENDS, catalog, oid, 0, PG_CLASS, parent.oid(), column, "n"));
            out.add(DEPENDS, catalog, oid, 0, PG_CLASS, reference.key(), 0, "n");
        }
    }
}
