package io.lakegate.worker.sql.analysis;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import java.util.List;
import java.util.stream.Stream;

/**
 * A relation that a statement uses.
 *
 * @param schema empty if the name has not been resolved and does not say, so that it may be in any schema
 */
public record RelationName(String schema, String name) {
    public static final String DELTA_SCHEMA = "delta";

    /** Stands for a table that the statement names only as it runs. */
    public static final RelationName ANY = new RelationName("", "");

    public static RelationName of(Relation relation) {
        return new RelationName(relation.schema(), relation.name());
    }

    public static RelationName temporary(String name) {
        return new RelationName(Catalog.TEMPORARY_SCHEMA, name);
    }

    /** For a name of one to three parts in DuckDB's SQL, where the lake has this alias. */
    public static RelationName of(List<String> parts, String alias) {
        String first = parts.getFirst();
        if (parts.size() == 1 || first.equalsIgnoreCase(alias)) {
            return new RelationName(parts.size() == 3 ? parts.get(1) : "", parts.getLast());
        }
        // DuckDB's other databases, such as temp and delta, each appear as a schema.
        return first.equalsIgnoreCase("temp") ? temporary(parts.getLast()) : new RelationName(first, parts.getLast());
    }

    public boolean isTemporary() {
        return schema.equals(Catalog.TEMPORARY_SCHEMA);
    }

    /** Whether DuckDB, which ignores letter case, may take the two for the same relation. */
    public boolean mayBe(RelationName other) {
        return equals(ANY)
                || (name.equalsIgnoreCase(other.name)
                        && (schema.isEmpty() || other.schema.isEmpty() || schema.equalsIgnoreCase(other.schema)));
    }

    /** The relation that it names. Failing that, those that DuckDB may take it for. */
    public Stream<Relation> in(Catalog catalog) {
        return catalog.relation(schema.isEmpty() ? List.of(name) : List.of(schema, name))
                .map(Stream::of)
                .orElseGet(() -> catalog.relations().stream().filter(relation -> mayBe(of(relation))));
    }

    /** As DuckDB finds it, where the lake has this alias. */
    public Sql sql(String alias) {
        if (isTemporary()) {
            return Sql.of("temp.main.$1", Sql.name(name));
        }
        return schema.isEmpty() ? Sql.name(name) : Sql.name(List.of(alias, schema, name));
    }
}
