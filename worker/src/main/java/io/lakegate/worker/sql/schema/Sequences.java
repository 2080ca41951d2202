package io.lakegate.worker.sql.schema;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.declared.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The sequences of one state of the schemas, and what owns them. */
public final class Sequences {
    private final Map<String, Relation> byId = new LinkedHashMap<>();

    /** By a table's schema and present name. A plain DuckDB may have changed that. */
    private final Map<List<String>, List<Relation>> byOwner = new HashMap<>();

    private Sequences(Schemas schemas) {
        Map<String, String> renamed = new HashMap<>();
        for (Relation table : schemas.relations()) {
            if (table.content() instanceof ExternallyRenamed displaced) {
                renamed.put(displaced.recordName(), table.name());
            }
        }
        for (Relation relation : schemas.relations()) {
            if (relation.kind() == Relation.Kind.SEQUENCE) {
                Sequence sequence = definition(relation);
                byId.put(sequence.id().toString(), relation);
                Sequence.Owner owner = sequence.owner();
                if (owner != null) {
                    String table = renamed.getOrDefault(
                            Declarations.viewName(relation.schema(), owner.table()), owner.table());
                    byOwner.computeIfAbsent(List.of(relation.schema(), table), _ -> new ArrayList<>())
                            .add(relation);
                }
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
            throw SqlState.WRONG_OBJECT_TYPE.error("\"%s\" is not a sequence", relation.name());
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
                .filter(relation ->
                        owningColumn(table, relation).map(Attribute::name).equals(Optional.of(column)))
                .toList();
    }

    public Optional<Relation> identityOf(Relation table, String column) {
        return ownedBy(table, column).stream()
                .filter(relation -> definition(relation).isIdentity())
                .findFirst();
    }

    public Relation requireIdentityOf(Relation table, String column) {
        return identityOf(table, column)
                .orElseThrow(() -> SqlState.UNDEFINED_OBJECT
                        .error("the sequence of %s is missing", table.describeColumn(column))
                        .withHint("Use ALTER COLUMN ... DROP IDENTITY, and then add the identity again."));
    }

    /** An identity column that a plain DuckDB has renamed is the one that no sequence names. */
    public Optional<Attribute> owningColumn(Relation table, Relation sequence) {
        Optional<Attribute> named = table.column(columnName(sequence));
        if (named.isPresent() || !definition(sequence).isIdentity()) {
            return named;
        }
        List<String> names = ownedBy(table.schema(), table.name()).stream()
                .filter(relation -> definition(relation).isIdentity())
                .map(Sequences::columnName)
                .toList();
        long lost = names.stream().filter(name -> table.column(name).isEmpty()).count();
        return table.columns().stream()
                .filter(column -> lost == 1 && column.identity() != Identity.NONE && !names.contains(column.name()))
                .findFirst();
    }

    private static String columnName(Relation sequence) {
        return Objects.requireNonNull(definition(sequence).owner()).column();
    }
}
