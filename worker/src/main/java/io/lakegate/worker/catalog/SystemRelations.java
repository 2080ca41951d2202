package io.lakegate.worker.catalog;

import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** PostgreSQL's own tables and views. */
public final class SystemRelations {
    private static final Map<Long, String[]> FACTS = ReferenceTable.SYSTEM_RELATIONS.rows().stream()
            .collect(Collectors.toMap(row -> Long.valueOf(row[0]), row -> row));

    private static final Lazy<Map<String, List<String[]>>> COLUMNS = new Lazy<>(
            () -> ReferenceTable.SYSTEM_COLUMNS.rows().stream().collect(Collectors.groupingBy(row -> row[0])));

    public static final Schemas SCHEMAS = new Schemas(List.of(
            namespace(Oids.PG_CATALOG, "pg_catalog"), namespace(Oids.INFORMATION_SCHEMA, "information_schema")));

    private SystemRelations() {}

    private static Namespace namespace(long oid, String name) {
        Map<String, Relation> relations = new HashMap<>();
        FACTS.forEach((relation, row) -> {
            if (row[1].equals(name)) {
                Relation.Kind kind = row[3].equals("v") ? Relation.Kind.VIEW : Relation.Kind.TABLE;
                Lazy<Relation.Content> content = new Lazy<>(() -> content(row[0]));
                relations.put(
                        row[2], new Relation(relation, oid, name, row[2], kind, Relation.Origin.SYSTEM, null, content));
            }
        });
        return new Namespace(oid, name, oid == Oids.PG_CATALOG ? "system catalog schema" : null, relations);
    }

    private static Relation.Content content(String oid) {
        List<Attribute> columns = new ArrayList<>();
        for (String[] row : COLUMNS.get().getOrDefault(oid, List.of())) {
            SqlType type = SqlType.named(row[2])
                    .map(named -> named.withModifier(Integer.parseInt(row[3])))
                    .orElse(row[2].startsWith("_") ? SqlType.TEXT.array() : SqlType.TEXT);
            columns.add(Attribute.of(columns.size() + 1, row[1], type, row[4].equals("t")));
        }
        return new Relation.Content(List.copyOf(columns), null, List.of());
    }

    public static long oid(String name) {
        return Objects.requireNonNull(
                        SCHEMAS.namespaces().getFirst().relations().get(name))
                .oid();
    }

    public static long rowType(Relation relation) {
        String[] row = FACTS.get(relation.oid());
        return row == null ? Oids.rowType(relation.oid()) : Long.parseLong(row[4]);
    }

    public static boolean isShared(Relation relation) {
        String[] row = FACTS.get(relation.oid());
        return row != null && row[5].equals("t");
    }
}
