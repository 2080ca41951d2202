package io.lakegate.worker.catalog;

import static io.lakegate.config.LakeStatements.DELTA_CATALOG;

import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Relation.Kind;
import io.lakegate.worker.sql.schema.Relation.Origin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** The tenant's Delta tables, as the schema {@code delta}. */
final class DeltaModel {
    private final Lake lake;
    private Map<String, ?> versions = Map.of();
    private List<Namespace> namespaces;

    DeltaModel(Lake lake) {
        this.lake = lake;
        namespaces = lake.deltaPath().isEmpty() ? List.of() : namespace(Map.of());
    }

    /** None if the tenant has no Delta path. */
    synchronized List<Namespace> namespaces() {
        Map<String, ?> now = lake.deltaTables();
        if (!now.equals(versions)) {
            Map<String, Relation> relations = new HashMap<>();
            Set<Long> taken = new HashSet<>();
            for (String name : new TreeSet<>(now.keySet())) {
                long oid = Oids.ofDelta(name, 0);
                for (int attempt = 1; !taken.add(oid); attempt++) {
                    oid = Oids.ofDelta(name, attempt);
                }
                Relation before = namespaces.getFirst().relations().get(name);
                boolean unchanged = Objects.equals(now.get(name), versions.get(name));
                Supplier<Relation.Content> content = before != null && unchanged ? before.content() : content(name);
                Relation table = new Relation(
                        oid, Oids.DELTA_SCHEMA, DELTA_CATALOG, name, Kind.TABLE, Origin.DELTA, null, content);
                relations.put(name, table);
            }
            versions = now;
            namespaces = namespace(relations);
        }
        return namespaces;
    }

    private Supplier<Relation.Content> content(String name) {
        Sql table = Sql.of(DELTA_CATALOG + ".main.$1", Sql.name(name));
        return new Lazy<>(() -> RelationContents.of(LakeModel.described(lake, table), null, Declarations.NONE));
    }

    private static List<Namespace> namespace(Map<String, Relation> relations) {
        return List.of(new Namespace(Oids.DELTA_SCHEMA, DELTA_CATALOG, "Delta tables (read-only)", relations));
    }
}
