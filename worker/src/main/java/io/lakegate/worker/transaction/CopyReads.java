package io.lakegate.worker.transaction;

import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.tablecache.TableCache;
import io.lakegate.worker.tablecache.TableCopy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Has a session's queries read local copies in the place of tables, wherever the rows are sure to be the same. */
public final class CopyReads {
    /** No client can know it. */
    private static final String SLOT = UUID.randomUUID().toString();

    private static final Pattern SLOTS = Pattern.compile(SLOT);

    private static final List<String> HIDDEN_COLUMNS =
            List.of("rowid", "filename", "file_row_number", "file_index", "snapshot_id");

    /**
     * A translated query, with a slot wherever it names a table that a copy could serve.
     *
     * @param texts the SQL before, between and after the slots
     * @param isAll whether it reads nothing else of the lake
     */
    public record Slots(List<String> texts, List<Relation> tables, boolean isAll) {
        public static final Slots NONE = new Slots(List.of(), List.of(), false);
    }

    /**
     * The copies for one run, by their tables' OIDs.
     *
     * @param isAll whether the lake is not read at all
     */
    public record Choice(Map<Long, TableCopy> copies, boolean isAll) {
        public static final Choice NONE = new Choice(Map.of(), false);
    }

    private final SessionConnection engine;
    private final Transaction transaction;
    private final TransactionState state;
    private final TableCache cache;
    private final Lake lake;
    private final TableNames names;
    private final Map<TableCopy, TableCopy.Reader> readers = new HashMap<>();

    // Of the statement that is starting.
    private final List<TableCopy.Reader> planning = new ArrayList<>();
    private final Map<Relation, Boolean> served = new HashMap<>();
    private long startedAt;
    private boolean hasMetDamage;

    public CopyReads(
            SessionConnection engine,
            Transaction transaction,
            TransactionState state,
            TableCache cache,
            Lake lake,
            Snapshots snapshots) {
        this.engine = engine;
        this.transaction = transaction;
        this.state = state;
        this.cache = cache;
        this.lake = lake;
        names = new TableNames(engine, snapshots, state::hasStarted, true);
    }

    /** Whether the session may use copies at present. */
    public boolean mayServe(Analysis query) {
        return cache.isOn()
                && query.complete()
                && !query.reads().isEmpty()
                && query.writes().isEmpty()
                && query.rowLocks().isEmpty()
                && !query.has(Analysis.Trait.TIME_TRAVEL)
                && engine.settings().isOn(Settings.TABLE_CACHE)
                && engine.snapshot().isEmpty()
                && !state.hasReached(TransactionState.Stage.WRITING)
                && !transaction.pendingRows().concern(query);
    }

    /** They hold for as long as the translation does. */
    public Slots slotsOf(String sql, Analysis query) {
        List<Relation> tables = new ArrayList<>();
        Set<RelationName> unreached = new HashSet<>(query.reads().keySet());
        Set<Relation> others = new HashSet<>();
        String marked = names.replaceTables(sql, (table, reader) -> {
            unreached.remove(RelationName.of(table));
            if (!suits(table, reader)) {
                others.add(table);
                return Optional.empty();
            }
            tables.add(table);
            return Optional.of(SLOT);
        });
        Catalog catalog = engine.catalog().last();
        boolean isAll = others.stream()
                        .allMatch(other -> other.kind().isStored() && other.origin() == Relation.Origin.TEMPORARY)
                && unreached.stream()
                        .flatMap(name -> name.in(catalog))
                        .allMatch(other ->
                                other.kind() == Relation.Kind.VIEW || other.origin() == Relation.Origin.SYSTEM);
        return new Slots(List.of(SLOTS.split(marked, -1)), tables, isAll);
    }

    /** A sample goes by the order of the rows, and a copy has other hidden columns than DuckLake's. */
    private static boolean suits(Relation table, String reader) {
        return table.kind().isStored()
                && (TransactionLocks.isShared(table) || table.origin() == Relation.Origin.DELTA)
                && table.columnNames().stream().noneMatch(column -> column.startsWith("@"))
                && !reader.contains("tablesample")
                && !reader.contains("using sample")
                && HIDDEN_COLUMNS.stream()
                        .noneMatch(name ->
                                reader.contains(name) && table.column(name).isEmpty());
    }

    /**
     * Comes before {@link #choose}. Returns true if DuckDB's transaction is now another, and names must be looked up
     * again. A query that reads both copies and the lake needs one, so that they are of the same snapshot.
     */
    public boolean prepare(Slots slots) {
        List<Relation> copied = slots.tables().stream()
                .distinct()
                .filter(table -> cache.copyOf(table).isPresent())
                .toList();
        if (copied.isEmpty()) {
            return false;
        }
        long snapshot = snapshot();
        Predicate<Relation> isCurrent = table ->
                usable(table).filter(copy -> cache.holds(copy, table, snapshot)).isPresent();
        boolean mayRestart = state.hasStarted() && transaction.canStartOver() && !JavaFunctions.isCalled();
        boolean restarts = mayRestart
                && copied.stream()
                        .anyMatch(table -> cache.copyOf(table)
                                .map(readers::get)
                                .filter(reader -> reader.isBehind() || !isCurrent.test(table))
                                .isPresent());
        if (restarts) {
            // DuckDB's transaction would keep its first view of the copy, and could keep that from catching up.
            transaction.startOver();
            release();
        }
        cache.awaitCatchUp(copied.stream().filter(isCurrent.negate()).toList());
        if (isFixed()
                || copied.stream().noneMatch(isCurrent)
                || (slots.isAll() && slots.tables().stream().allMatch(isCurrent))) {
            return restarts;
        }
        if (!state.hasStarted()) {
            transaction.startForOneRead();
        }
        fixedSnapshot();
        return true;
    }

    private boolean isFixed() {
        return engine.catalog().isFixed(state.hasStarted());
    }

    private long snapshot() {
        return isFixed() ? fixedSnapshot() : engine.catalog().look().id();
    }

    private long fixedSnapshot() {
        long snapshot = engine.catalog().fixedSnapshot();
        lake.head().atLeast(snapshot);
        return snapshot;
    }

    /** A block keeps its own snapshot of a Delta table, of which nothing is known here. */
    private Optional<TableCopy> usable(Relation table) {
        return cache.copyOf(table)
                .filter(_ -> table.origin() != Relation.Origin.DELTA
                        || (!state.isInBlock() && engine.catalog().lookAtDelta(table.name())));
    }

    /** The copies stay as they are until {@link #planned}, which must follow. */
    public Choice choose(Slots slots) {
        served.clear();
        hasMetDamage = false;
        startedAt = System.nanoTime();
        slots.tables().forEach(table -> served.put(table, false));
        if (served.keySet().stream().allMatch(table -> cache.copyOf(table).isEmpty())) {
            return Choice.NONE;
        }
        long snapshot = snapshot();
        Map<Long, TableCopy> copies = new HashMap<>();
        for (Relation table : engine.catalog().hasUsed(snapshot) ? served.keySet() : Set.<Relation>of()) {
            usable(table)
                    .ifPresent(copy -> cache.read(copy, table, snapshot, readers.get(copy))
                            .ifPresent(reader -> {
                                if (readers.isEmpty()) {
                                    transaction.atEnd(this::release);
                                }
                                readers.put(copy, reader);
                                planning.add(reader);
                                copies.put(table.oid(), copy);
                            }));
        }
        boolean isAll = slots.isAll() && copies.size() == served.size();
        if (!isAll && !isFixed()) {
            planned();
            served.keySet().removeIf(table -> copies.containsKey(table.oid()));
            return Choice.NONE;
        }
        served.replaceAll((table, _) -> copies.containsKey(table.oid()));
        if (!isFixed()) {
            lake.snapshotHooks()
                    .ifPresent(hooks ->
                            hooks.give(engine.connection(), engine.catalog().look()));
        }
        return new Choice(copies, isAll);
    }

    /** The query with the copies in their slots. */
    public MappedSql filled(MappedSql sql, Slots slots, Choice choice) {
        if (choice.copies().isEmpty()) {
            return sql;
        }
        StringBuilder text = new StringBuilder(slots.texts().getFirst());
        for (int i = 0; i < slots.tables().size(); i++) {
            Relation table = slots.tables().get(i);
            TableCopy copy = choice.copies().get(table.oid());
            Sql name = table.origin() == Relation.Origin.DELTA
                    ? Sql.name(List.of(RelationName.DELTA_SCHEMA, "main", table.name()))
                    : RelationName.of(table).sql(lake.alias());
            String following = slots.texts().get(i + 1);
            text.append((copy != null ? copy.rows(table, following) : name).text())
                    .append(following);
        }
        return LakeRewrites.changed(sql, text.toString());
    }

    /** DuckDB has planned the statement, or has failed to. Calling it again changes nothing. */
    public void planned() {
        if (!planning.isEmpty()) {
            planning.forEach(TableCopy.Reader::planned);
            planning.clear();
            lake.snapshotHooks().ifPresent(hooks -> hooks.give(engine.connection(), null));
        }
    }

    /** The statement has its first rows. */
    public void ran() {
        long nanos = System.nanoTime() - startedAt;
        served.forEach((table, fromCopy) -> cache.noteRead(table, nanos, fromCopy));
        served.clear();
    }

    public void failed(EngineException error) {
        for (TableCopy copy : readers.keySet()) {
            if (copy.mayHaveCaused(error)) {
                cache.damaged(copy);
                hasMetDamage = true;
            }
        }
    }

    /** Whether the last statement has failed on a copy, which the next will not use. */
    public boolean hasMetDamage() {
        return hasMetDamage;
    }

    private void release() {
        readers.values().forEach(TableCopy.Reader::close);
        readers.clear();
    }
}
