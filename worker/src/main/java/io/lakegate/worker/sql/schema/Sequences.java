package io.lakegate.worker.sql.schema;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The sequences of one state of the schemas, and what owns them. */
public final class Sequences {
    private final Map<String, Relation> byId = new LinkedHashMap<>();

    /** By a table's schema and name. */
    private final Map<List<String>, List<Relation>> byOwner = new HashMap<>();

    private Sequences(Schemas schemas) {
        for (Relation relation : schemas.relations()) {
            if (relation.kind() == Relation.Kind.SEQUENCE) {
                Sequence sequence = definition(relation);
                byId.put(sequence.id().toString(), relation);
                Optional.ofNullable(sequence.owner())
                        .ifPresent(owner -> byOwner.computeIfAbsent(
                                        List.of(relation.schema(), owner.table()), _ -> new ArrayList<>())
                                .add(relation));
            }
        }
    }

    public static Sequences of(Catalog catalog) {
        return catalog.schemas().derive(Sequences.class, Sequences.class, () -> new Sequences(catalog.schemas()));
    }

    public static Sequence definition(Relation relation) {
        Sequence sequence =
                relation.kind() == Relation.Kind.SEQUENCE ? relation.declared().sequence() : null;
        if (sequence == null) {
            throw new SqlException(SqlState.WRONG_OBJECT_TYPE, "\"%s\" is not a sequence".formatted(relation.name()));
        }
        return sequence;
    }

    public List<Relation> all() {
        return List.copyOf(byId.values());
    }

    public Optional<Relation> withId(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    public List<Relation> ownedBy(String schema, String table) {
        return byOwner.getOrDefault(List.of(schema, table), List.of());
    }

    public List<Relation> ownedBy(Relation table, String column) {
        return ownedBy(table.schema(), table.name()).stream()
                .filter(relation -> Optional.ofNullable(definition(relation).owner())
                        .filter(owner -> owner.column().equals(column))
                        .isPresent())
                .toList();
    }

    public Optional<Relation> identityOf(Relation table, String column) {
        return ownedBy(table, column).stream()
                .filter(relation -> definition(relation).isIdentity())
                .findFirst();
    }
}
