package io.lakegate.worker.execution;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.catalog.Layouts;
import io.lakegate.worker.catalog.RelationNames;
import io.lakegate.worker.catalog.StoredTypes;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Postponed;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Relation.Kind;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers the translator's questions from the catalog, and otherwise by having DuckDB bind small queries. */
final class EngineEnvironment implements Environment {
    /** Before anything runs, these mean only that it does not take the query. */
    private static final Set<String> REFUSALS = Set.of("Binder", "Catalog", "Parser", "Invalid Input");

    /**
     * What a translation rests on.
     *
     * @param schemas null if it looked nothing up
     * @param askedEngine whether it may have gone stale although the schemas have not changed
     */
    record Basis(@Nullable Schemas schemas, boolean askedEngine, boolean readsCatalog) {
        static final Basis NONE = new Basis(null, false, false);
    }

    private final SessionEngine engine;
    private final Transaction transaction;
    private Basis basis = Basis.NONE;

    EngineEnvironment(SessionEngine engine, Transaction transaction) {
        this.engine = engine;
        this.transaction = transaction;
    }

    void startTranslation() {
        basis = Basis.NONE;
    }

    /** What the answers since {@link #startTranslation} rest on. */
    Basis basis() {
        return basis;
    }

    /** It also brings the catalog that the statement's functions will see up to date. */
    @SuppressWarnings("ReferenceEquality") // Each state of the schemas is one object.
    boolean hasChanged(Basis earlier) {
        return earlier.schemas() != null && current().schemas() != earlier.schemas();
    }

    private Catalog current() {
        return engine.catalog().refresh(transaction.hasStarted());
    }

    @Override
    public Catalog catalog() {
        if (JavaFunctions.isCalled()) {
            return engine.catalog().last();
        }
        engine.catalog().listDelta();
        Catalog catalog = current();
        basis = new Basis(catalog.schemas(), true, true);
        return catalog;
    }

    @Override
    public Backend backend() {
        return transaction.backend();
    }

    @Override
    public ValueStyle style() {
        return engine.settings().style();
    }

    @Override
    public Sql snapshot() {
        OptionalLong pinned = engine.snapshot();
        return pinned.isPresent()
                ? Sql.of("$1", pinned.getAsLong())
                : Sql.of(
                        "(SELECT id FROM system.main.ducklake_current_snapshot($1))",
                        Sql.literal(engine.shared().lake().alias()));
    }

    @Override
    public boolean enforcesKeys() {
        return engine.shared().lake().enforcesKeys();
    }

    @Override
    public Optional<io.lakegate.worker.sql.schema.Relation> table(List<String> name) {
        return consulted().relation(local(name));
    }

    @Override
    public Optional<io.lakegate.worker.sql.schema.Relation> tableAt(List<String> name, String point) {
        try {
            return engine.catalog()
                    .at(engine.shared().snapshots().resolve(point, style()))
                    .relation(local(name));
        } catch (SqlException noSuchSnapshot) {
            // DuckLake has the last word on that.
            return Optional.empty();
        }
    }

    @Override
    public List<io.lakegate.worker.sql.schema.Relation> dependencies(io.lakegate.worker.sql.schema.Relation view) {
        return consulted().dependencies(view);
    }

    private Catalog consulted() {
        Catalog catalog = current();
        basis = new Basis(catalog.schemas(), basis.askedEngine(), basis.readsCatalog());
        return catalog;
    }

    /** Without DuckDB's own names for the lake and the temporary schema. */
    private List<String> local(List<String> name) {
        if (name.size() == 3 && name.getFirst().equals(engine.shared().lake().alias())) {
            return name.subList(1, 3);
        }
        return name.size() == 3 && name.subList(0, 2).equals(List.of("temp", "main"))
                ? List.of("pg_temp", name.getLast())
                : name;
    }

    @Override
    public Optional<Relation> relation(List<String> name) {
        Catalog catalog = consulted();
        String alias = engine.shared().lake().alias();
        List<String> local = local(name);
        var found = catalog.relation(local).orElse(null);
        if (found == null) {
            return RelationNames.differsInCase(catalog, local)
                    ? Optional.empty()
                    : Optional.of(
                            described(Sql.join(".", name.stream().map(Sql::name).toList()), List.of()));
        }
        if (found.kind() == Kind.INDEX) {
            throw new SqlException(SqlState.WRONG_OBJECT_TYPE, "\"%s\" is an index".formatted(found.name()));
        }
        return Optional.of(
                switch (found.origin()) {
                    case SYSTEM -> {
                        catalog();
                        yield RelationNames.system(found, this);
                    }
                    // A transaction keeps its own snapshot of a Delta table.
                    case DELTA -> described(Sql.of("delta.main.$1", Sql.name(found.name())), List.of());
                    case LAKE, TEMPORARY -> {
                        Relation stored = RelationNames.stored(found, alias);
                        // DuckDB binds a view anew each time, and it may read files, or what this transaction changed.
                        yield found.kind() == Kind.VIEW ? described(stored.sql(), stored.columns()) : stored;
                    }
                });
    }

    /** A column keeps its declared type if DuckDB holds it as that. */
    private Relation described(Sql sql, List<SqlType.Field> declared) {
        try {
            List<SqlType.Field> columns = columnsOf(
                            Sql.of("SELECT * FROM $1 LIMIT 0", sql).text())
                    .stream()
                    .map(held -> declared.stream()
                            .filter(column -> column.name().equals(held.name()) && isHeldAs(column.type(), held.type()))
                            .findFirst()
                            .orElse(held))
                    .toList();
            return new Relation(sql, columns, List.of(new SqlType.Field("rowid", SqlType.INT8)), false);
        } catch (EngineException e) {
            throw EngineErrors.translate(e);
        }
    }

    private static boolean isHeldAs(SqlType declared, SqlType held) {
        return !declared.isOpaque() && !held.isOpaque() && declared.engineName().equals(held.engineName());
    }

    @Override
    public Optional<List<SqlType.Field>> describe(String query) {
        try {
            return Optional.of(columnsOf(query));
        } catch (EngineException e) {
            if (REFUSALS.contains(e.type())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public List<String> texts(String query) {
        try {
            return engine.connection().rows(bindable(query)).stream()
                    .map(row -> Objects.requireNonNull(row.getFirst()))
                    .toList();
        } catch (EngineException e) {
            throw EngineErrors.translate(e);
        }
    }

    @Override
    public List<Layout.Column> engineColumns(String query) {
        try {
            return engine.connection().rows("DESCRIBE SELECT * FROM (" + bindable(query) + ")").stream()
                    .map(row -> new Layout.Column(String.valueOf(row.get(0)), String.valueOf(row.get(1)), false, null))
                    .toList();
        } catch (EngineException e) {
            if (REFUSALS.contains(e.type())) {
                return List.of();
            }
            throw e;
        }
    }

    private String bindable(String query) {
        basis = new Basis(basis.schemas(), true, basis.readsCatalog());
        LakeRewrites rewrites =
                new LakeRewrites(engine, transaction, Lexer.statements(query).getFirst());
        return rewrites.apply(rewrites.standIn(
                        new MappedSql.Builder(query).copy(0, query.length()).build()))
                .text();
    }

    private List<SqlType.Field> columnsOf(String query) {
        try (Prepared prepared = engine.connection().prepare(bindable(query))) {
            return prepared.columns().stream()
                    .map(column -> new SqlType.Field(column.name(), StoredTypes.typeOf(column.type())))
                    .toList();
        }
    }

    @Override
    public Layout layout(long table) {
        return Layouts.of(
                catalog().relation(table).orElseThrow(), engine.shared().lake(), engine.connection());
    }

    @Override
    public void requirePopulated(List<String> name) {
        Catalog catalog = current();
        catalog.relation(name)
                .ifPresent(relation -> RelationNames.requirePopulated(catalog, relation, new HashSet<>()));
    }

    @Override
    public void requireUnchanged(long table) {
        transaction
                .conflicts()
                .guard(
                        Oids.lakeId(table),
                        current().relation(table).orElseThrow().name());
    }

    @Override
    public boolean postpone(Postponed work) {
        return transaction.postponed().accept(work);
    }

    @Override
    public void settleBefore(Source statement) {
        transaction.postponed().settleBefore(statement);
    }

    @Override
    public boolean isAutocommit() {
        return transaction.isAutocommit();
    }

    @Override
    public Set<BaseType> widenedTypes(io.lakegate.worker.sql.schema.Relation table) {
        return engine.catalog().widenedTypes(table);
    }

    @Override
    public boolean attempt(Sql statement) {
        try {
            engine.connection().execute(statement.text());
            transaction.uncommitted().add(Lexer.statements(statement.text()).getFirst());
            return true;
        } catch (EngineException e) {
            if (e.type().equals("Catalog")) {
                return false;
            }
            throw e;
        }
    }
}
