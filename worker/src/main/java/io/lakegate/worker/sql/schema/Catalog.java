package io.lakegate.worker.sql.schema;

import io.lakegate.config.Role;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The database as one statement sees it. Any thread may use it.
 *
 * @param path the names in search_path, with the user's for $user, whether or not they exist
 * @param sizes by the OID of a table. They are read when first asked for
 * @param enforcesKeys false if keys are only recorded
 */
public record Catalog(
        Rights rights, List<String> path, Schemas schemas, Supplier<Map<Long, Size>> sizes, boolean enforcesKeys) {
    public static final String TEMPORARY_SCHEMA = "pg_temp_1";

    /** @param rows an estimate, or -1 if there is none */
    public record Size(long rows, long bytes) {}

    public String database() {
        return rights.basis().database();
    }

    /** As {@code current_user} gives it. */
    public String user() {
        return rights.basis().currentUser();
    }

    public Role role() {
        return rights.current().level();
    }

    public List<Namespace> namespaces() {
        return schemas.namespaces();
    }

    public Optional<Namespace> namespace(String name) {
        return schemas.namespace(name.equals("pg_temp") ? TEMPORARY_SCHEMA : name);
    }

    public Optional<Namespace> namespace(long oid) {
        return namespaces().stream().filter(namespace -> namespace.oid() == oid).findFirst();
    }

    /** The system's own are among them, and indexes are not. */
    public List<Relation> relations() {
        return schemas.relations();
    }

    public Optional<Relation> relation(long oid) {
        return schemas.relation(oid).or(() -> constraints().index(oid));
    }

    public ConstraintList constraints() {
        return schemas.constraints();
    }

    /** What a name of one to three parts means. */
    public Optional<Relation> relation(List<String> name) {
        List<Namespace> places = places(name);
        return places.stream()
                .flatMap(place -> Optional.ofNullable(place.relations().get(name.getLast())).stream())
                .filter(relation -> relation.kind() != Relation.Kind.TYPE)
                .findFirst()
                .or(() -> places.stream()
                        .flatMap(place -> constraints().index(place.name(), name.getLast()).stream())
                        .findFirst());
    }

    private List<Namespace> places(List<String> name) {
        if (name.size() > 3 || (name.size() == 3 && !name.getFirst().equals(database()))) {
            return List.of();
        }
        return name.size() == 1
                ? searched(true)
                : namespace(name.get(name.size() - 2)).stream().toList();
    }

    /** The constraints of this name in the first schema that has any. Each table of a schema may have one. */
    public List<Constraint> constraintsNamed(List<String> name) {
        return places(name).stream()
                .map(place -> constraints().all().stream()
                        .filter(entry -> entry.table().namespace() == place.oid())
                        .map(ConstraintList.Entry::constraint)
                        .filter(each ->
                                each.kind().isConstraint() && each.name().equals(name.getLast()))
                        .toList())
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    /** The enum type or domain that a name means. */
    public Optional<Relation> type(List<String> name) {
        return places(name).stream()
                .flatMap(place -> Optional.ofNullable(place.relations().get(name.getLast())).stream())
                .filter(relation -> relation.kind() == Relation.Kind.TYPE)
                .findFirst();
    }

    /** By its OID in pg_type. */
    public Optional<Relation> type(long oid) {
        return schemas.type(oid);
    }

    /** The schemas of the search path that exist and may be used, as {@code current_schemas} gives them. */
    public List<Namespace> searched(boolean withImplicit) {
        List<String> names = new ArrayList<>();
        if (withImplicit) {
            names.addAll(List.of("pg_temp", "pg_catalog"));
            names.removeAll(path);
        }
        names.addAll(path);
        return names.stream()
                .distinct()
                .flatMap(name -> namespace(name).stream())
                .filter(this::mayUse)
                .toList();
    }

    public boolean mayUse(Namespace schema) {
        return role() != Role.MEMBER || rights.current().has(rights.on(schema), Privilege.USAGE);
    }

    /** Whether its bare name means it. */
    public boolean isVisible(Relation relation) {
        List<String> name = List.of(relation.name());
        return (relation.kind() == Relation.Kind.TYPE ? type(name) : relation(name))
                .filter(found -> found.oid() == relation.oid())
                .isPresent();
    }

    /** As PostgreSQL prints it: with its schema, unless the search path finds it. */
    public String nameOf(Relation relation) {
        return isVisible(relation)
                ? Keywords.quoteIfNeeded(relation.name())
                : Keywords.qualified(relation.schema(), relation.name());
    }

    /** The relations that a view reads. */
    public List<Relation> dependencies(Relation view) {
        if (!view.kind().hasQuery()) {
            return List.of();
        }
        return view.content().get().reads().stream()
                .flatMap(name -> readBy(view, name).stream())
                .distinct()
                .toList();
    }

    /** DuckDB looks for a bare name in the view's own schema first. */
    private Optional<Relation> readBy(Relation view, List<String> name) {
        if (name.size() == 1) {
            return relation(List.of(view.schema(), name.getFirst())).or(() -> relation(name));
        }
        String schema = name.getFirst().equals("temp") ? TEMPORARY_SCHEMA : name.get(name.size() - 2);
        return relation(List.of(schema, name.getLast()));
    }

    public Size size(Relation relation) {
        Size unknown = new Size(-1, 0);
        return relation.origin() == Relation.Origin.LAKE ? sizes.get().getOrDefault(relation.oid(), unknown) : unknown;
    }

    /** DuckLake's default schema is in every lake. Beside public, it is listed only once it is used. */
    public boolean isListed(Namespace schema) {
        return !schema.name().equals("main")
                || !schema.relations().isEmpty()
                || schema.comment() != null
                || namespace("public").isEmpty();
    }
}
