package io.lakegate.worker.catalog;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.builtin.system.SequenceFunctions;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Set;

/** How a translated statement names the relations of the catalog. */
public final class RelationNames {
    private static final List<SqlType.Field> ROW_ID = List.of(new SqlType.Field("rowid", SqlType.INT8));

    private RelationNames() {}

    /** A table or view of the lake, or a temporary one. All three parts are given, so that DuckDB has no choice. */
    public static Environment.Relation stored(Relation relation, String alias) {
        if (relation.kind() == Relation.Kind.SEQUENCE) {
            return new Environment.Relation(SequenceFunctions.row(relation), relation.fields(), List.of(), false);
        }
        Sql sql = relation.origin() == Relation.Origin.TEMPORARY
                ? Sql.of("temp.main.$1", Sql.name(relation.name()))
                : Sql.of("$1.$2.$3", Sql.name(alias), Sql.name(relation.schema()), Sql.name(relation.name()));
        return new Environment.Relation(sql, relation.fields(), ROW_ID, false);
    }

    /** Looks through views. A plain DuckDB can make those a circle, so the OIDs that were seen are kept. */
    public static void requirePopulated(Catalog catalog, Relation relation, Set<Long> seen) {
        if (relation.kind() == Relation.Kind.MATERIALIZED_VIEW
                && !relation.declared().traits().populated()) {
            throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                    .error("materialized view \"%s\" has not been populated", relation.name())
                    .withHint("Use the REFRESH MATERIALIZED VIEW command.");
        }
        if (relation.kind() == Relation.Kind.VIEW
                && relation.origin() != Relation.Origin.SYSTEM
                && seen.add(relation.oid())) {
            catalog.dependencies(relation).forEach(read -> requirePopulated(catalog, read, seen));
        }
    }

    /** Whether DuckDB, which ignores letter case, would take a name that means nothing for a relation of the lake. */
    public static boolean differsInCase(Catalog catalog, List<String> name) {
        List<Namespace> places = name.size() == 1
                ? catalog.searched(true)
                : catalog.namespaces().stream()
                        .filter(schema -> schema.name().equalsIgnoreCase(name.get(name.size() - 2)))
                        .toList();
        return name.size() < 3
                && places.stream()
                        .flatMap(schema -> SchemaOverlay.find(schema.relations(), name.getLast()).stream())
                        .anyMatch(relation -> relation.origin() != Relation.Origin.DELTA);
    }
}
