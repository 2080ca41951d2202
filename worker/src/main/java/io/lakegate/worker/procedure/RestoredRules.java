package io.lakegate.worker.procedure;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.sequence.Counters;
import io.lakegate.worker.sequence.Progression;
import io.lakegate.worker.sql.builtin.system.SequenceNames;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Gives a table that is made again its record, and brings back the sequences and types that it needs.
 *
 * @param table as the older of the two catalogs has it
 */
record RestoredRules(ProcedureSql sql, Counters counters, Notices notices, Relation table, Catalog then, Catalog now) {
    /** The old rows hold an enum's labels as text. */
    void requireSameLabels() {
        for (Relation type : types(table)) {
            List<String> labels = type.userType().labels();
            Relation present = now.type(type.userType().oid()).orElse(type);
            if (!present.userType().labels().containsAll(labels)) {
                throw refusal("a label of its type \"%s\" has been renamed since".formatted(type.name()));
            }
        }
    }

    /** Call it once the table exists. */
    void restore() {
        for (Relation type : types(table)) {
            if (now.type(type.userType().oid()).isEmpty()) {
                if (isTaken(type.schema(), type.name())) {
                    throw refusal("the name of its type \"%s\" is now another's".formatted(type.name()));
                }
                createAgain(type, type.name(), type.declared());
            }
        }
        Declarations declared = table.declared();
        Map<String, String> sequences = restoreSequences();
        for (Map.Entry<String, Declarations.Column> column : declared.columns().entrySet()) {
            String fallback = column.getValue().defaultText();
            if (fallback != null) {
                String renamed = SequenceNames.replaced(fallback, name -> sequences.getOrDefault(name, name));
                declared = declared.with(column.getKey(), column.getValue().withDefault(renamed));
            }
        }
        keep(table.schema(), table.name(), declared.withConstraints(constraints()));
    }

    /** The enums and domains of a table's or a domain's columns, and theirs. */
    private Set<Relation> types(Relation relation) {
        Set<Relation> types = new LinkedHashSet<>();
        for (Attribute column : relation.columns()) {
            PgType.Enumeration labelled = column.type().onWire().enumeration();
            for (long oid : List.of(column.domain(), labelled == null ? 0L : labelled.oid())) {
                then.type(oid).filter(type -> type.oid() != relation.oid()).ifPresent(type -> {
                    types.addAll(types(type));
                    types.add(type);
                });
            }
        }
        return types;
    }

    /** Gives their present names by their old ones, as defaults spell them. */
    private Map<String, String> restoreSequences() {
        List<Relation> owned = Sequences.of(then).ownedBy(table.schema(), table.name());
        Set<Relation> needed = new LinkedHashSet<>(owned);
        table.columns().stream()
                .flatMap(column -> Stream.ofNullable(column.defaultText()))
                .forEach(fallback -> needed.addAll(SequenceNames.usedBy(then, fallback)));
        Map<String, String> names = new HashMap<>();
        for (Relation old : needed) {
            names.put(Keywords.qualified(old.schema(), old.name()), restoreSequence(old, owned.contains(old)));
        }
        return names;
    }

    private String restoreSequence(Relation old, boolean isOwned) {
        Sequence sequence = Sequences.definition(old);
        Relation present = Sequences.of(now).withId(sequence.id().toString()).orElse(null);
        List<Relation> ownedNow = Sequences.of(now).ownedBy(table.schema(), table.name());
        if (present != null && (!isOwned || ownedNow.contains(present))) {
            return Keywords.qualified(present.schema(), present.name());
        }
        String name = freeName(old.schema(), old.name());
        if (present != null) {
            // It has gone with the table to a new name, so this one gets another, which counts on from there.
            long next = Progression.after(counters.position(sequence), sequence.options(), old.name());
            UUID id = UUID.randomUUID();
            sequence = new Sequence(id, sequence.options(), Sequence.Series.from(id, next), sequence.owner());
        }
        createAgain(old, name, old.declared().withSequence(isOwned ? sequence : sequence.ownedBy(null)));
        return Keywords.qualified(old.schema(), name);
    }

    /** A table that was renamed still has the old names and OIDs of its constraints. */
    private List<Constraint> constraints() {
        Map<Long, Long> oids = new HashMap<>();
        for (Constraint old : table.constraints()) {
            long oid = old.oid();
            while (now.constraints().isTaken(oid) || oids.containsValue(oid)) {
                oid = Oids.declaredAfter(oid);
            }
            oids.put(old.oid(), oid);
        }
        List<Constraint> restored = new ArrayList<>();
        for (Constraint old : table.constraints()) {
            Constraint.Reference reference = old.reference();
            if (reference != null
                    && !oids.containsKey(reference.key())
                    && now.constraints().entry(reference.key()).isEmpty()) {
                notices.tell("foreign key \"%s\" is left out, because the key that it referred to is gone"
                        .formatted(old.name()));
                continue;
            }
            String name = old.index() == null ? old.name() : freeName(table.schema(), old.name());
            restored.add(old.identified(oids.getOrDefault(old.oid(), old.oid()), name)
                    .referring(key -> oids.getOrDefault(key, key)));
        }
        return restored;
    }

    private String freeName(String schema, String wanted) {
        String name = wanted;
        for (int number = 1; isTaken(schema, name); number++) {
            name = wanted + number;
        }
        return name;
    }

    private boolean isTaken(String schema, String name) {
        return now.namespace(schema).map(found -> found.relations().get(name)).isPresent()
                || now.constraints().index(schema, name).isPresent();
    }

    /** A sequence or a type is a view with no rows, and a record. */
    private void createAgain(Relation old, String name, Declarations declared) {
        Sql columns = Sql.list(
                old.columns(), column -> Sql.of("CAST(NULL AS $1) AS $2", column.type(), Sql.name(column.name())));
        sql.define("CREATE SCHEMA IF NOT EXISTS $1", sql.inLake(old.schema()));
        sql.define("CREATE VIEW $1 AS SELECT $2 WHERE false", sql.inLake(old.schema(), name), columns);
        keep(old.schema(), name, declared);
    }

    /** Today's owner, grants and policies stay. What had been dropped comes back with its owner and policies, and no grants. */
    private void keep(String schema, String name, Declarations old) {
        Access today = now.namespace(schema)
                .map(found -> found.relations().get(name))
                .map(Relation::access)
                .orElseGet(() -> old.access().changingGrants(_ -> Acl.EMPTY).withGrants(null));
        Declarations declared = old.withAccess(today);
        Sql record = sql.inLake(Declarations.SCHEMA, Declarations.viewName(schema, name));
        if (declared.isEmpty()) {
            sql.define("DROP VIEW IF EXISTS $1", record);
        } else {
            sql.define("CREATE OR REPLACE VIEW $1 AS $2", record, declared.toSql());
        }
    }

    private SqlException refusal(String reason) {
        return SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                .error("cannot restore \"%s\": %s", table.name(), reason)
                .withHint("Copy its rows with INSERT and SELECT ... AT (VERSION => ...).");
    }
}
