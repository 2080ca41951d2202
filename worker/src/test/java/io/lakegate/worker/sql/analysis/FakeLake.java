package io.lakegate.worker.sql.analysis;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SqlLogin;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.catalog.RelationNames;
import io.lakegate.worker.catalog.SystemRelations;
import io.lakegate.worker.catalog.system.SystemCatalog;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.DeferredRebinding;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Login;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Relation.Content;
import io.lakegate.worker.sql.schema.Relation.Kind;
import io.lakegate.worker.sql.schema.Relation.Origin;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A session without DuckDB, on a lake of a few tables and views. Its search path is public. */
final class FakeLake implements Environment {
    private final Map<String, Map<String, io.lakegate.worker.sql.schema.Relation>> schemas = new HashMap<>();
    private final Catalog catalog;
    private int relations;

    FakeLake() {
        Attribute id = Attribute.of(1, "id", SqlType.INT4, false);
        Attribute name = Attribute.of(2, "name", SqlType.TEXT, false);
        table("public", "people", id, name, Attribute.of(3, "born", SqlType.of(BaseType.TIMESTAMPTZ), false));
        table(
                "public",
                "orders",
                id,
                Attribute.of(2, "person", SqlType.INT4, false),
                Attribute.of(3, "total", SqlType.INT4, false));
        table(
                "public",
                "tickets",
                id,
                new Attribute(
                        2,
                        "draw",
                        SqlType.of(BaseType.FLOAT8),
                        SqlType.of(BaseType.FLOAT8),
                        false,
                        "random()",
                        null,
                        Identity.NONE,
                        false,
                        0,
                        false));
        table("public", "notes", id);
        table("public", "counts", Attribute.of(1, "n", SqlType.OPAQUE, false));
        table("archive", "people", id, name);
        table(Catalog.TEMPORARY_SCHEMA, "notes", id);
        view("names", "SELECT id, name FROM people", "people", true, id, name);
        view("lucky", "SELECT id FROM names WHERE random() < 0.5", "names", true, id);
        view("foreign_view", "SELECT id FROM orders", "orders", false, id);

        List<Namespace> namespaces = new ArrayList<>(SystemRelations.SCHEMAS.namespaces());
        schemas.forEach((schema, members) -> namespaces.add(new Namespace(oidOf(schema), schema, null, members)));
        Schemas all = new Schemas(namespaces);
        Login login = new Login("lake", Role.OWNER, "", List.of(), Map.of());
        Rights rights = new Rights(new Rights.Basis("lake", login, "lake", "lake", all, all));
        catalog = new Catalog(rights, List.of("public"), all, Map::of, true);
    }

    @Override
    public void changeLogin(String id, SqlLogin login) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long snapshotAt(String point) {
        return 0;
    }

    private void table(String schema, String name, Attribute... columns) {
        add(schema, name, Kind.TABLE, new Content(List.of(columns), null, List.of()));
    }

    /** A view that a plain DuckDB has made has no record. */
    private void view(String name, String query, String source, boolean hasRecord, Attribute... columns) {
        Declarations record = hasRecord ? Declarations.NONE.withQuery(query, List.of()) : Declarations.NONE;
        add("public", name, Kind.VIEW, new Content(List.of(columns), query, List.of(List.of(source)), record));
    }

    private void add(String schema, String name, Kind kind, Content content) {
        Origin origin = schema.equals(Catalog.TEMPORARY_SCHEMA) ? Origin.TEMPORARY : Origin.LAKE;
        schemas.computeIfAbsent(schema, _ -> new HashMap<>())
                .put(
                        name,
                        new io.lakegate.worker.sql.schema.Relation(
                                Oids.ofLake(++relations),
                                oidOf(schema),
                                schema,
                                name,
                                kind,
                                origin,
                                null,
                                () -> content));
    }

    private static long oidOf(String schema) {
        return schema.equals("public") ? Oids.PUBLIC : Oids.ofLake(1000L + schema.length());
    }

    @Override
    public Optional<Relation> relation(List<String> name) {
        return table(name)
                .map(found -> found.origin() == Origin.SYSTEM
                        ? SystemCatalog.reference(found, this)
                        : RelationNames.stored(found, "lake"));
    }

    @Override
    public Optional<io.lakegate.worker.sql.schema.Relation> table(List<String> name) {
        return catalog.relation(name);
    }

    @Override
    public Optional<List<SqlType.Field>> describe(Sql query) {
        return Optional.empty();
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public List<String> texts(Sql query) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<io.lakegate.worker.sql.schema.Relation> dependencies(io.lakegate.worker.sql.schema.Relation view) {
        return catalog.dependencies(view);
    }

    @Override
    public Layout layout(long table) {
        return new Layout(
                catalog.relation(table).orElseThrow().columns().stream()
                        .map(column ->
                                new Layout.Column(column.name(), column.type().engineName(), false, null))
                        .toList(),
                List.of(),
                List::of);
    }

    @Override
    public void requirePopulated(List<String> name) {}

    @Override
    public void requireUnchanged(long table) {}

    @Override
    public boolean lock(io.lakegate.worker.sql.schema.Relation relation, LockMode mode) {
        return false;
    }

    @Override
    public boolean lockName(String record, LockMode mode) {
        return false;
    }

    @Override
    public boolean hasRecordSchema() {
        return true;
    }

    @Override
    public boolean isAutocommit() {
        return true;
    }

    @Override
    public List<Layout.Column> engineColumns(Sql query) {
        return List.of();
    }

    @Override
    public Set<BaseType> widenedTypes(io.lakegate.worker.sql.schema.Relation table) {
        return Set.of();
    }

    @Override
    public Optional<io.lakegate.worker.sql.schema.Relation> tableAt(List<String> name, String point) {
        return table(name);
    }

    @Override
    public boolean attempt(Sql statement) {
        return true;
    }

    @Override
    public boolean defer(DeferredRebinding work) {
        return false;
    }

    @Override
    public void settleBefore(Source statement) {}

    @Override
    public Sql snapshot() {
        return Sql.of("1");
    }

    @Override
    public String alias() {
        return "lake";
    }

    @Override
    public boolean enforcesForeignKeys() {
        return true;
    }

    @Override
    public void validateForeignKey(long oid) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean hasDeferredChecks(io.lakegate.worker.sql.schema.Relation table) {
        return false;
    }

    @Override
    public boolean enforcesKeys() {
        return true;
    }

    @Override
    public ValueStyle style() {
        return ValueStyle.DEFAULT;
    }

    @Override
    public void checkInterrupt() {}

    @Override
    public Backend backend() {
        throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "nothing runs in this session");
    }
}
