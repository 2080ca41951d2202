package io.lakegate.worker.catalog;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.SnapshotHooks;
import io.lakegate.worker.engine.SnapshotHooks.Snapshot;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.LakeHead;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.gate.UnsafeDefinitions;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.schema.AccessRecords;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Login;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The catalog of one session: the model of its transaction's snapshot, with its own objects laid over it. */
public final class SessionCatalog {
    private final SharedCatalog shared;
    private final Lake lake;
    private final LakeModels models;
    private final Connection connection;
    private final Settings settings;
    private final Supplier<Login> login;
    private final Supplier<List<String>> enginePath;
    private final TemporaryModel temporary = new TemporaryModel();
    private final SessionGuard guard = new SessionGuard();

    /** The transaction's DDL in the lake. It is followed only if a later statement of the transaction needs it. */
    private final List<ExecutedDdl> executed = new ArrayList<>();

    private int followed;

    private @Nullable UncommittedModel uncommitted;
    private @Nullable LakeModel model;
    private @Nullable LakeModel refreshed;
    private boolean modelIsFixed;
    private long fixedSnapshot;
    private long fixedAt;
    private volatile @Nullable Rights rights;
    private boolean deltaListed;
    private @Nullable Snapshot look;
    private final Map<String, Boolean> deltaLooks = new HashMap<>();
    private boolean mayFloat;
    private @Nullable Schemas committed;
    private @Nullable Schemas schemas;
    private volatile @Nullable Catalog last;
    private volatile Lazy<SystemSources> ownSources = new Lazy<>(SystemSources::new);

    /** @param enginePath the schemas that DuckDB searches */
    public SessionCatalog(
            SharedCatalog shared,
            Connection connection,
            Settings settings,
            Supplier<Login> login,
            Supplier<List<String>> enginePath) {
        this.shared = shared;
        lake = shared.lake;
        models = shared.models;
        this.connection = connection;
        this.settings = settings;
        this.login = login;
        this.enginePath = enginePath;
        connection.beforeEach(guard::check);
        connection.afterEach(this::ran);
        shared.attach(connection, this);
    }

    private void ran(String sql) {
        if (ExecutedDdl.mayBeIn(sql)) {
            for (Source source : RelationContents.statements(sql)) {
                ExecutedDdl.of(source, enginePath.get()).ifPresent(ddl -> {
                    if (!temporary.accept(ddl)) {
                        executed.add(ddl);
                        temporary.lakeChanged();
                    }
                    schemas = null;
                });
            }
        }
    }

    public void transactionEnded(boolean wasCommitted) {
        if (temporary.transactionEnded(wasCommitted) || !executed.isEmpty()) {
            schemas = null;
        }
        executed.clear();
        uncommitted = null;
        deltaListed = false;
        snapshotMoved();
    }

    /** The next statement must see what has been committed by now, unless its transaction has a snapshot. */
    public void forgetLook() {
        look = null;
        deltaLooks.clear();
        mayFloat = false;
        model = modelIsFixed ? model : null;
    }

    /** The newest snapshot. The catalog is asked once for a statement. */
    public Snapshot look() {
        if (look == null) {
            look = lake.head().look();
        }
        return look;
    }

    /** Looks for changes of a Delta table, or for a new one, once for a statement. Returns false if that has been put off. */
    public boolean lookAtDelta(String table) {
        return deltaLooks.computeIfAbsent(table, lake::refreshDelta);
    }

    /**
     * Whether the present statement may go by a {@link #look}, as one outside a transaction does, as long as DuckDB's open
     * transaction has taken no snapshot. That costs four round trips to a catalog server.
     */
    public void letFloat(boolean allowed) {
        mayFloat = allowed && lake.hasCatalogServer();
    }

    /** Whether the present statement goes by the snapshot of DuckDB's transaction. */
    public boolean isFixed(boolean inTransaction) {
        return inTransaction
                && !(mayFloat
                        && lake.snapshotHooks()
                                .filter(hooks -> hooks.of(connection).isEmpty())
                                .isPresent());
    }

    /** Runs statements that look up names of the lake and scan none of its tables, without a question to the catalog. */
    public void atLook(Runnable statements) {
        SnapshotHooks hooks = lake.snapshotHooks().orElse(null);
        if (hooks == null || !lake.hasCatalogServer() || hooks.of(connection).isPresent()) {
            statements.run();
        } else {
            hooks.giving(connection, look(), statements);
        }
    }

    public void snapshotMoved() {
        forgetLook();
        model = null;
        modelIsFixed = false;
    }

    /** As of the last commit: a transaction takes its own with it when it is lost. */
    public boolean hasTemporaryObjects() {
        return temporary.anyCommitted();
    }

    /** The temporary tables that a commit drops or empties. */
    public Map<String, OnCommit> transientTables() {
        return temporary.transientTables();
    }

    /** Looks for new Delta tables, once in a transaction. */
    public void listDelta() {
        if (!deltaListed) {
            deltaListed = true;
            lake.refreshDelta();
        }
    }

    /**
     * For the session's own thread, while no result is streaming.
     *
     * @param inTransaction whether DuckDB's transaction is open
     */
    @SuppressWarnings("ReferenceEquality") // Each state of the schemas is one object.
    public Catalog refresh(boolean inTransaction) {
        String pin = settings.get(Settings.SNAPSHOT);
        watch(inTransaction);
        LakeModel lakeModel = pin.isEmpty() ? present(inTransaction) : models.at(Long.parseLong(pin));
        refreshed = lakeModel;
        Schemas base = shared.schemasOf(lakeModel);
        if (base != committed) {
            committed = base;
            uncommitted = null;
            temporary.lakeChanged();
            schemas = null;
        }
        if (schemas == null) {
            schemas = withOwnObjects(lakeModel, base, pin.isEmpty());
        }
        Rights.Basis basis = basisOf(schemas, shared.schemasOf(today(inTransaction)));
        Rights known = rights;
        rights = known = known != null && known.basis().equals(basis) ? known : new Rights(basis);
        Catalog catalog = catalogOf(schemas, known);
        last = catalog;
        return catalog;
    }

    /** A transaction that keeps its snapshot does not keep the privileges of that time. */
    private LakeModel today(boolean inTransaction) {
        LakeModel present = present(inTransaction);
        if (!modelIsFixed) {
            return present;
        }
        LakeHead head = lake.head();
        return models.newest(
                () -> Math.max(fixedSnapshot, (LakeHead.isRecent(fixedAt) ? head.atLeast(0) : head.recent()).id()));
    }

    private Rights.Basis basisOf(Schemas own, Schemas today) {
        return new Rights.Basis(lake.tenant(), login.get(), settings.sessionUser(), settings.currentUser(), own, today);
    }

    /** The lake as it was, under the session's search path. */
    public Catalog at(long snapshot) {
        return catalogOf(shared.schemasOf(models.at(snapshot)));
    }

    /** The lake as it is by now, whatever the transaction sees. */
    public Catalog newest() {
        Schemas newest = shared.schemasOf(models.newest());
        return catalogOf(newest, new Rights(basisOf(newest, newest)));
    }

    /** For a relation of the last {@link #refresh}: the types whose columns may have files of a coarser type. */
    public Set<BaseType> widenedTypes(Relation table) {
        return refreshed == null || table.origin() != Relation.Origin.LAKE || Oids.isOfSession(table.oid())
                ? Set.of()
                : refreshed.widenedTypes(Oids.lakeId(table.oid()));
    }

    /** Those of the last {@link #refresh}. */
    public LakeMacros macros() {
        long snapshot = Objects.requireNonNull(refreshed).rows().snapshot();
        return Objects.requireNonNull(committed)
                .derive(LakeMacros.class, LakeMacros.class, () -> LakeMacros.at(snapshot, lake.metadata()));
    }

    /** As of the last {@link #refresh}, and only if that schema has been committed. */
    public boolean hasRecordSchema() {
        return refreshed != null && refreshed.hasRecordSchema;
    }

    /** Makes the connection refuse SQL that reaches a stored definition with a fault, and returns those. */
    public UnsafeDefinitions watch(boolean inTransaction) {
        UnsafeDefinitions unsafe = present(inTransaction).unsafe();
        guard.watchFor(unsafe);
        return unsafe;
    }

    /** Throws if these names lead to one of the definitions that it watches for. Any thread may call it. */
    public void check(Mentions mentions) {
        guard.check(mentions);
    }

    /** Whether the session has ever made a macro or a view of this name, which is in lower case. */
    public boolean hasDefined(String name) {
        return guard.hasDefined(name);
    }

    /** The snapshot that the open transaction reads. */
    public long fixedSnapshot() {
        mayFloat = false;
        present(true);
        return fixedSnapshot;
    }

    /** Whether its last statement was checked against the definitions of this snapshot. */
    @SuppressWarnings("ReferenceEquality") // Each state of the schemas is one object.
    public boolean hasUsed(long snapshot) {
        return committed == shared.at(snapshot);
    }

    private LakeModel present(boolean inTransaction) {
        boolean isFixed = isFixed(inTransaction);
        if (model == null || (isFixed && !modelIsFixed)) {
            if (isFixed) {
                long before = fixedSnapshot;
                fixedSnapshot = lake.snapshotOf(connection);
                fixedAt = fixedSnapshot == before ? fixedAt : System.nanoTime();
            }
            model = isFixed ? models.seenAt(fixedSnapshot) : models.newest(() -> look().id());
            modelIsFixed = isFixed;
        }
        return model;
    }

    private Schemas withOwnObjects(LakeModel lakeModel, Schemas base, boolean readsPresent) {
        List<Namespace> all = new ArrayList<>(base.namespaces());
        AccessRecords records = base.records();
        boolean changed = readsPresent && !executed.isEmpty();
        if (changed) {
            if (uncommitted == null) {
                uncommitted = new UncommittedModel(lake.alias(), lakeModel, all);
                followed = 0;
            }
            executed.subList(followed, executed.size()).forEach(uncommitted::apply);
            followed = executed.size();
            all = uncommitted.namespaces(connection);
            records = records.with(uncommitted.records());
        }
        changed |= all.addAll(temporary.namespace(connection).stream().toList());
        return changed ? new Schemas(all, records) : base;
    }

    private Catalog catalogOf(Schemas seen) {
        Rights known = rights;
        Schemas today = known != null ? known.basis().today() : shared.schemasOf(models.newest());
        return catalogOf(seen, new Rights(basisOf(seen, today)));
    }

    private Catalog catalogOf(Schemas seen, Rights granted) {
        String user = settings.currentUser();
        // DuckDB's default schema is always searched, last. It is left unsaid while nothing can be found there.
        boolean hasMain = seen.namespace("main")
                .filter(schema -> !schema.relations().isEmpty())
                .isPresent();
        List<String> path = Stream.concat(settings.searchPath().stream(), hasMain ? Stream.of("main") : Stream.empty())
                .map(name -> name.equals("$user") ? user : name)
                .toList();
        return new Catalog(granted, path, seen, new Lazy<>(models::sizes), lake.enforcesKeys());
    }

    /** That of the running statement. It leaves the session's connection alone, and any thread may call it. */
    public Catalog last() {
        Catalog catalog = last;
        return catalog != null ? catalog : newest();
    }

    public void listWith(Consumer<SystemSources> listings) {
        ownSources = new Lazy<>(() -> {
            SystemSources sources = new SystemSources();
            listings.accept(sources);
            return sources;
        });
    }

    public SystemSources ownSources() {
        return ownSources.get();
    }

    public void close() {
        shared.detach(connection);
    }
}
