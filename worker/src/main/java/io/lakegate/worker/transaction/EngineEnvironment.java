package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.catalog.Layouts;
import io.lakegate.worker.catalog.RelationNames;
import io.lakegate.worker.catalog.StoredTypes;
import io.lakegate.worker.catalog.system.SystemCatalog;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.DeferredRebinding;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation.Kind;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers the translator's questions from the catalog, and otherwise by having DuckDB bind small queries. */
public final class EngineEnvironment implements Environment {
    /** Before anything runs, these mean only that it does not take the query. */
    private static final Set<ErrorKind> REFUSALS =
            Set.of(ErrorKind.BINDER, ErrorKind.CATALOG, ErrorKind.PARSER, ErrorKind.INVALID_INPUT);

    /**
     * What a translation rests on.
     *
     * @param schemas null if it looked nothing up
     * @param askedEngine whether it may have gone stale although the schemas have not changed
     */
    public record Basis(@Nullable Schemas schemas, boolean askedEngine, boolean readsCatalog) {
        public static final Basis NONE = new Basis(null, false, false);
    }

    private final SessionEngine engine;
    private final Transaction transaction;
    private final PostponedViews postponed;
    private final Backend backend;
    private final Lake lake;
    private final Snapshots snapshots;
    private Basis basis = Basis.NONE;
    private boolean refreshedDelta;

    public EngineEnvironment(
            SessionEngine engine,
            Transaction transaction,
            PostponedViews postponed,
            Backend backend,
            Lake lake,
            Snapshots snapshots) {
        this.engine = engine;
        this.transaction = transaction;
        this.postponed = postponed;
        this.backend = backend;
        this.lake = lake;
        this.snapshots = snapshots;
    }

    public void startTranslation() {
        basis = Basis.NONE;
        refreshedDelta = false;
    }

    /** For SQL in which DuckDB is the one to find the names. */
    public void refreshDeltaFor(Analysis analysis) {
        if (analysis.readsDelta()) {
            refreshDelta();
        }
    }

    /** Delta tables come and go without a snapshot, so a translation that names one has them listed again, once. */
    private void refreshDelta() {
        if (!refreshedDelta) {
            refreshedDelta = true;
            lake.refreshDelta();
        }
    }

    /** What the answers since {@link #startTranslation} rest on. */
    public Basis basis() {
        return basis;
    }

    /** It also brings the catalog that the statement's functions will see up to date. */
    @SuppressWarnings("ReferenceEquality") // Each state of the schemas is one object.
    public boolean hasChanged(Basis earlier) {
        return earlier.schemas() != null && current().schemas() != earlier.schemas();
    }

    /** Whether the first of a name's qualifiers is the lake or, if it is alone, a schema of the lake. */
    public boolean isInLake(List<String> qualifiers) {
        engine.spoolRows();
        return qualifiers.getFirst().equalsIgnoreCase(lake.alias())
                || (qualifiers.size() == 1
                        && catalog().schemas().namespace(qualifiers.getFirst()).isPresent());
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
        return backend;
    }

    @Override
    public ValueStyle style() {
        return engine.settings().style();
    }

    @Override
    public Sql snapshot() {
        OptionalLong pinned = engine.snapshot();
        return pinned.isPresent()
                ? Sql.number(pinned.getAsLong())
                : Sql.of("(SELECT id FROM system.main.ducklake_current_snapshot($1))", Sql.literal(lake.alias()));
    }

    @Override
    public String alias() {
        return lake.alias();
    }

    @Override
    public boolean enforcesKeys() {
        return lake.enforcesKeys();
    }

    @Override
    public Optional<io.lakegate.worker.sql.schema.Relation> table(List<String> name) {
        return consulted(name).relation(local(name));
    }

    @Override
    public Optional<io.lakegate.worker.sql.schema.Relation> tableAt(List<String> name, String point) {
        try {
            return engine.catalog().at(snapshots.resolve(point, style())).relation(local(name));
        } catch (SqlException noSuchSnapshot) {
            // DuckLake has the last word on that.
            return Optional.empty();
        }
    }

    @Override
    public List<io.lakegate.worker.sql.schema.Relation> dependencies(io.lakegate.worker.sql.schema.Relation view) {
        return consulted().dependencies(view);
    }

    private Catalog consulted(List<String> name) {
        if (name.subList(0, name.size() - 1).contains(RelationName.DELTA_SCHEMA)) {
            refreshDelta();
        }
        return consulted();
    }

    private Catalog consulted() {
        Catalog catalog = current();
        basis = new Basis(catalog.schemas(), basis.askedEngine(), basis.readsCatalog());
        return catalog;
    }

    /** Without DuckDB's own names for the lake and the temporary schema. */
    private List<String> local(List<String> name) {
        if (name.size() == 3 && name.getFirst().equals(lake.alias())) {
            return name.subList(1, 3);
        }
        return name.size() == 3 && name.subList(0, 2).equals(List.of("temp", "main"))
                ? List.of("pg_temp", name.getLast())
                : name;
    }

    @Override
    public Optional<Relation> relation(List<String> name) {
        Catalog catalog = consulted(name);
        String alias = lake.alias();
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
                        yield SystemCatalog.reference(found, this);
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

    /** A column keeps its declared type if DuckDB stores it as that. */
    private Relation described(Sql sql, List<SqlType.Field> declared) {
        try {
            List<SqlType.Field> columns = columnsOf(Sql.of("SELECT * FROM $1 LIMIT 0", sql)).stream()
                    .map(actual -> declared.stream()
                            .filter(column ->
                                    column.name().equals(actual.name()) && isStoredAs(column.type(), actual.type()))
                            .findFirst()
                            .orElse(actual))
                    .toList();
            return new Relation(sql, columns, List.of(new SqlType.Field("rowid", SqlType.INT8)), false);
        } catch (EngineException e) {
            throw EngineErrors.translate(e);
        }
    }

    private static boolean isStoredAs(SqlType declared, SqlType actual) {
        return !declared.isOpaque()
                && !actual.isOpaque()
                && declared.engineName().equals(actual.engineName());
    }

    @Override
    public Optional<List<SqlType.Field>> describe(Sql query) {
        try {
            return Optional.of(columnsOf(query));
        } catch (EngineException e) {
            if (REFUSALS.contains(e.kind())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public List<String> texts(Sql query) {
        try {
            return engine.connection().query(bindable(query)).texts();
        } catch (EngineException e) {
            throw EngineErrors.translate(e);
        }
    }

    @Override
    public List<Layout.Column> engineColumns(Sql query) {
        try {
            return engine.connection()
                    .query("DESCRIBE SELECT * FROM ($1)", bindable(query))
                    .map(row -> new Layout.Column(row.text(0), row.text(1), false, null));
        } catch (EngineException e) {
            if (REFUSALS.contains(e.kind())) {
                return List.of();
            }
            throw e;
        }
    }

    private Sql bindable(Sql sql) {
        String query = sql.text();
        basis = new Basis(basis.schemas(), true, basis.readsCatalog());
        Analysis analysis = TokenAnalysis.of(query, alias());
        refreshDeltaFor(analysis);
        LakeRewrites rewrites = new LakeRewrites(engine, transaction, lake.metadata(), analysis);
        MappedSql whole = new MappedSql.Builder(query).copy(0, query.length()).build();
        return Sql.verbatim(rewrites.apply(rewrites.standIn(whole)).text());
    }

    private List<SqlType.Field> columnsOf(Sql query) {
        try (Prepared prepared = engine.connection().prepare(bindable(query))) {
            return prepared.columns().stream()
                    .map(column -> new SqlType.Field(column.name(), StoredTypes.typeOf(column.type())))
                    .toList();
        }
    }

    @Override
    public Layout layout(long table) {
        return Layouts.of(catalog().relation(table).orElseThrow(), lake.metadata(), engine.connection());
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
    public boolean defer(DeferredRebinding work) {
        return postponed.accept(work);
    }

    @Override
    public void settleBefore(Source statement) {
        postponed.settleBefore(statement);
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
            engine.connection().execute(statement);
            transaction.record(TokenAnalysis.of(statement.text(), alias()));
            return true;
        } catch (EngineException e) {
            if (e.is(ErrorKind.CATALOG)) {
                return false;
            }
            throw e;
        }
    }
}
