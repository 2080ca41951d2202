package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SqlLogin;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.catalog.LakeMacros;
import io.lakegate.worker.catalog.Layouts;
import io.lakegate.worker.catalog.RelationNames;
import io.lakegate.worker.catalog.system.SystemCatalog;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.change.KeyQuery;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.query.RelationReads;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.DeferredRebinding;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Relation.Kind;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers the translator's questions from the catalog, and otherwise through a {@link QueryProbe}. */
public final class SessionEnvironment implements Environment {

    /**
     * What a translation rests on.
     *
     * @param schemas null if it looked nothing up
     * @param askedEngine whether it may have gone stale although the schemas have not changed
     */
    public record Basis(@Nullable Schemas schemas, boolean askedEngine, boolean readsCatalog) {
        public static final Basis NONE = new Basis(null, false, false);
    }

    private final SessionConnection engine;
    private final Transaction transaction;
    private final Backend backend;
    private final Lake lake;
    private final Snapshots snapshots;
    private final QueryProbe probe;
    private final DeferredChecks deferredChecks;
    private final LoginChanges logins;
    private Clearance.Mode mode = Clearance.Mode.CHECKED;
    private Basis basis = Basis.NONE;

    private @Nullable Relation offeredKeys;
    private @Nullable LongConsumer foreignKeyValidator;

    public SessionEnvironment(
            SessionConnection engine,
            Transaction transaction,
            Backend backend,
            Lake lake,
            Snapshots snapshots,
            DeferredChecks deferredChecks,
            LoginChanges logins) {
        this.logins = logins;
        this.deferredChecks = deferredChecks;
        this.engine = engine;
        this.transaction = transaction;
        this.backend = backend;
        this.lake = lake;
        this.snapshots = snapshots;
        probe = new QueryProbe(engine, transaction, lake.metadata(), query -> {
            basis = new Basis(basis.schemas(), true, basis.readsCatalog());
            refreshDeltaFor(query);
        });
    }

    public void startTranslation() {
        basis = Basis.NONE;
    }

    /** For SQL in which DuckDB is the one to find the names. */
    public void refreshDeltaFor(Analysis analysis) {
        if (analysis.readsDelta()) {
            analysis.reads().keySet().stream()
                    .filter(read -> read.schema().equals(RelationName.DELTA_SCHEMA))
                    .forEach(read -> refreshDelta((analysis.complete() ? read : RelationName.ANY).name()));
        }
    }

    /** Delta tables come and go without a snapshot, so a statement that names one has it listed again. */
    private void refreshDelta(String table) {
        engine.catalog().lookAtDelta(table);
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

    /** A Java function gets those of the statement that runs it. */
    public Rights rights() {
        return (JavaFunctions.isCalled() ? engine.catalog().last() : current()).rights();
    }

    @Override
    public Clearance clearance() {
        return new Clearance(this::rights, mode);
    }

    /** For the worker's own statements, to which no privileges or policies apply. */
    public <T> T trusting(Supplier<T> statements) {
        Clearance.Mode before = mode;
        mode = Clearance.Mode.TRUSTED;
        try {
            return statements.get();
        } finally {
            mode = before;
        }
    }

    @Override
    public boolean isPlainMacro(List<String> name) {
        consulted();
        return engine.catalog().macros().isPlain(name, engine.catalog()::hasDefined);
    }

    @Override
    public List<RelationName> namedBy(String engineSql) {
        consulted();
        Analysis own = TokenAnalysis.ofBody(engineSql, alias());
        return Stream.concat(Stream.of(own), engine.catalog().macros().bodies().reachedFrom(own.names()).stream())
                .flatMap(each -> each.reads().keySet().stream())
                .distinct()
                .toList();
    }

    @Override
    public List<String> macrosIn(String schema) {
        consulted();
        LakeMacros macros = engine.catalog().macros();
        return macros.byName().keySet().stream()
                .filter(name -> macros.exists(List.of(schema, name)))
                .sorted()
                .toList();
    }

    @Override
    public boolean hasMacro(List<String> name) {
        if (!JavaFunctions.isCalled()) {
            consulted();
        }
        return engine.catalog().macros().exists(name) || engine.catalog().hasDefined(Lexer.fold(name.getLast()));
    }

    @Override
    public void changeLogin(String id, @Nullable SqlLogin login) {
        logins.add(id, login);
    }

    @Override
    public long snapshotAt(String point) {
        return snapshots.resolve(point, style());
    }

    @Override
    public boolean readsPast() {
        return engine.snapshot().isPresent();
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
    public boolean enforcesForeignKeys() {
        return lake.enforcesForeignKeys();
    }

    @Override
    public ConstraintList constraints() {
        return consulted().constraints();
    }

    /** Until it is called with null, statements can read these as {@link KeyQuery#RELATION}. */
    public @Nullable Relation offerKeys(@Nullable Relation keys) {
        Relation before = offeredKeys;
        offeredKeys = keys;
        return before;
    }

    @Override
    public Optional<Relation> buffered(List<String> name) {
        return name.equals(KeyQuery.RELATION) ? Optional.ofNullable(offeredKeys) : Optional.empty();
    }

    /** A validation runs statements, and what plans those is built on this. */
    public void validateForeignKeysWith(LongConsumer validator) {
        foreignKeyValidator = validator;
    }

    @Override
    public void validateForeignKey(long oid) {
        Objects.requireNonNull(foreignKeyValidator).accept(oid);
    }

    @Override
    public boolean hasDeferredChecks(io.lakegate.worker.sql.schema.Relation table) {
        return deferredChecks.waitsOn(table);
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
            refreshDelta(name.getLast());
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
        List<String> local = local(name);
        var found = catalog.relation(local).orElse(null);
        if (found == null) {
            return RelationNames.differsInCase(catalog, local)
                    ? Optional.empty()
                    : Optional.of(probe.relation(Sql.name(name), List.of()));
        }
        if (found.kind() == Kind.INDEX) {
            throw SqlState.WRONG_OBJECT_TYPE.error("\"%s\" is an index", found.name());
        }
        return Optional.of(
                switch (found.origin()) {
                    case SYSTEM -> {
                        catalog();
                        yield SystemCatalog.reference(found, this);
                    }
                    // A transaction keeps its own snapshot of a Delta table.
                    case DELTA -> deltaTable(found.name());
                    case LAKE, TEMPORARY -> {
                        Relation stored = RelationNames.stored(found, alias());
                        yield found.kind() == Kind.VIEW ? view(catalog, found, stored) : stored;
                    }
                });
    }

    /** Binding it reads its log. A listing that shows no change is enough, unless a transaction may keep an older version. */
    private Relation deltaTable(String name) {
        Supplier<Relation> bound = () -> probe.relation(Sql.of("delta.main.$1", Sql.name(name)), List.of());
        if (transaction.hasStarted()
                || engine.snapshot().isPresent()
                || !engine.catalog().lookAtDelta(name)) {
            return bound.get();
        }
        // A prepared statement is then translated again for each run, which lists the table.
        basis = new Basis(basis.schemas(), true, basis.readsCatalog());
        return consulted().schemas().derive(List.of(RelationName.DELTA_SCHEMA, name), Relation.class, bound);
    }

    /** DuckDB binds a view anew each time. Its columns stay the same only if it reads nothing but the lake's tables. */
    private Relation view(Catalog catalog, io.lakegate.worker.sql.schema.Relation view, Relation stored) {
        Supplier<Relation> bound = () -> probe.relation(stored.sql(), stored.columns());
        boolean isFixed = catalog.schemas()
                .derive(List.of("fixed", view), Boolean.class, () -> RelationReads.isOfLakeAlone(view, this));
        return isFixed && !transaction.hasWritten() && engine.snapshot().isEmpty()
                ? catalog.schemas().derive(view, Relation.class, bound)
                : bound.get();
    }

    @Override
    public Optional<List<SqlType.Field>> describe(Sql query) {
        return probe.describe(query);
    }

    @Override
    public List<String> texts(Sql query) {
        return probe.texts(query);
    }

    @Override
    public List<Layout.Column> engineColumns(Sql query) {
        return probe.engineColumns(query);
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
        String name = current().relation(table).orElseThrow().name();
        transaction.whenUndone(transaction.effects().conflicts().guard(Oids.lakeId(table), name));
    }

    @Override
    public boolean lock(io.lakegate.worker.sql.schema.Relation relation, LockMode mode) {
        return transaction.definitionLocks().lock(relation, mode);
    }

    @Override
    public boolean lockName(String record, LockMode mode) {
        return transaction.definitionLocks().lockName(record, mode);
    }

    @Override
    public boolean hasRecordSchema() {
        return engine.catalog().hasRecordSchema();
    }

    @Override
    public boolean defer(DeferredRebinding work) {
        return transaction.deferredViews().accept(work);
    }

    @Override
    public void settleBefore(Source statement) {
        transaction.deferredViews().settleBefore(statement);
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
            e.rethrowUnless(ErrorKind.CATALOG);
            return false;
        }
    }
}
