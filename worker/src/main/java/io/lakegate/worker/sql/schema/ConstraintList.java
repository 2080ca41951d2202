package io.lakegate.worker.sql.schema;

import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The constraints and indexes of all tables in one state of the schemas. It is made when first needed. */
public final class ConstraintList {
    public record Entry(Relation table, Constraint constraint) {
        /** The columns of its index, as pg_attribute has them. */
        public List<Attribute> indexColumns() {
            List<Attribute> columns = new ArrayList<>();
            for (Constraint.Part part : constraint.parts()) {
                SqlType type = part.column() != null
                        ? typeOf(part.column())
                        : SqlType.named(Objects.requireNonNull(part.computed()).type())
                                .orElse(SqlType.TEXT);
                columns.add(Attribute.of(columns.size() + 1, part.label(), type, false));
            }
            for (String name : constraint.included()) {
                columns.add(Attribute.of(columns.size() + 1, name, typeOf(name), false));
            }
            return columns;
        }

        private SqlType typeOf(String column) {
            return table.column(column).orElseThrow().shown();
        }
    }

    private final Map<Long, Entry> entries = new TreeMap<>();
    private final Map<Long, List<Entry>> referrers = new HashMap<>();
    private final Map<Long, Relation> indexes = new TreeMap<>();
    private final Map<Declarations.Name, Relation> indexesByName = new HashMap<>();
    private final Set<Declarations.Name> constraintNames = new HashSet<>();

    ConstraintList(List<Relation> relations) {
        for (Relation table : relations) {
            table.constraints().forEach(constraint -> add(new Entry(table, constraint)));
        }
        // A foreign key goes with the key that it refers to, whoever dropped that, without a change to its own record.
        referrers.forEach((key, foreign) -> {
            if (!entries.containsKey(key)) {
                foreign.forEach(entry -> entries.remove(entry.constraint().oid()));
            }
        });
        entries.values().stream()
                .filter(entry -> entry.constraint().kind().isConstraint())
                .forEach(entry -> constraintNames.add(nameOf(entry)));
    }

    private void add(Entry entry) {
        Constraint constraint = entry.constraint();
        entries.put(constraint.oid(), entry);
        if (constraint.reference() != null) {
            referrers
                    .computeIfAbsent(constraint.reference().key(), _ -> new ArrayList<>())
                    .add(entry);
        }
        if (constraint.index() != null) {
            Relation table = entry.table();
            Relation index = new Relation(
                    constraint.oid(),
                    table.namespace(),
                    table.schema(),
                    constraint.name(),
                    Relation.Kind.INDEX,
                    table.origin(),
                    constraint.index().comment(),
                    new Lazy<>(() -> new Relation.Content(entry.indexColumns(), null, List.of())));
            indexes.put(index.oid(), index);
            indexesByName.put(nameOf(entry), index);
        }
    }

    private static Declarations.Name nameOf(Entry entry) {
        return new Declarations.Name(entry.table().schema(), entry.constraint().name());
    }

    /** In the order of their OIDs. */
    public Collection<Entry> all() {
        return entries.values();
    }

    /** By {@link Constraint#oid}. */
    public Optional<Entry> entry(long oid) {
        return Optional.ofNullable(entries.get(oid));
    }

    /** By the OID that pg_constraint shows. */
    public Optional<Entry> constraint(long oid) {
        return entry(oid - Oids.constraint(0))
                .filter(entry -> entry.constraint().kind().isConstraint());
    }

    /** Those of a table, less the foreign keys that have lost what they referred to. */
    public List<Constraint> of(Relation table) {
        return table.constraints().stream()
                .filter(constraint -> entries.containsKey(constraint.oid()))
                .toList();
    }

    /** The foreign keys that refer to a key. */
    public List<Entry> referrers(Constraint key) {
        return referrers.getOrDefault(key.oid(), List.of());
    }

    /** The key that a foreign key refers to. */
    public Entry referenced(Constraint.Reference reference) {
        return entry(reference.key()).orElseThrow();
    }

    public List<String> referencedColumns(Constraint.Reference reference) {
        List<Constraint.Part> parts = referenced(reference).constraint().parts();
        return reference.positions().stream()
                .map(position -> Objects.requireNonNull(parts.get(position).column()))
                .toList();
    }

    public Optional<Relation> index(long oid) {
        return Optional.ofNullable(indexes.get(oid));
    }

    public Optional<Relation> index(String schema, String name) {
        return Optional.ofNullable(indexesByName.get(new Declarations.Name(schema, name)));
    }

    public boolean hasConstraintNamed(String schema, String name) {
        return constraintNames.contains(new Declarations.Name(schema, name));
    }

    /** An OID that is still referred to must not be given again, or the foreign key would come back. */
    public boolean isTaken(long oid) {
        return entries.containsKey(oid) || referrers.containsKey(oid);
    }
}
