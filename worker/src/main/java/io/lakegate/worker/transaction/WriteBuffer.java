package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.MemoryWait;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.NetChanges;
import io.lakegate.worker.staging.RecentKeyCache;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.staging.StagedRows;
import io.lakegate.worker.staging.TableChanges;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/**
 * A transaction's write set: the row changes that DuckDB has not been given. If they are all that it did, they go into
 * a group commit. Changes that do not fit in a write set, and those that DuckDB must see, are written at once.
 */
public final class WriteBuffer {
    private static final long KEPT_BYTES = 64L << 20;

    private final SessionConnection engine;
    private final Transaction transaction;
    private final EndActions endActions;
    private final GroupCommit groupCommit;
    private final RowBuffers buffers;
    private final RecentKeyCache recentKeys = new RecentKeyCache();

    /** Those that a savepoint, a redo or the comparison of keys at the commit may still need. */
    private final Set<RowBuffer> kept = new HashSet<>();

    /** By the table's OID. It is replaced and never changed, so a savepoint can keep it. */
    private Map<Long, TableChanges> tables = Map.of();

    WriteBuffer(
            SessionConnection engine,
            Transaction transaction,
            EndActions endActions,
            GroupCommit groupCommit,
            RowBuffers buffers) {
        this.engine = engine;
        this.transaction = transaction;
        this.endActions = endActions;
        this.groupCommit = groupCommit;
        this.buffers = buffers;
    }

    boolean hasRows() {
        return !tables.isEmpty();
    }

    public Map<Long, TableChanges> tables() {
        return tables;
    }

    public boolean hasRowsOf(Relation table) {
        return tables.containsKey(table.oid());
    }

    void returnTo(Map<Long, TableChanges> earlier) {
        tables = earlier;
        recentKeys.clear();
    }

    /** Checks keys against the transaction's view of the table. */
    public Optional<KeyChecks.Violation> firstViolation(StagedRows staged) {
        return firstViolation(staged, staged.change().uncheckedKeys());
    }

    private Optional<KeyChecks.Violation> firstViolation(StagedRows staged, List<UniqueKey> doubtful) {
        List<UniqueKey> keys =
                doubtful.stream().filter(key -> !key.deferrable()).toList();
        if (staged.rows().size() == 0 || keys.isEmpty()) {
            return Optional.empty();
        }
        TableChanges earlier = tables.get(staged.target().table().oid());
        List<Sql> places = earlier == null
                ? List.of(staged.target().sql())
                : earlier.places(_ -> !staged.change().onlyInserts());
        return new KeyChecks(engine.claim(), staged).first(keys, places);
    }

    /**
     * The caller has locked what the rows need.
     *
     * @param alone whether they are all that the transaction will do. Then the group commit checks their keys
     */
    public void add(StagedRows staged, boolean alone) {
        if (staged.rows().size() == 0) {
            return;
        }
        Relation table = staged.target().table();
        boolean waits = !staged.isLarge()
                && !staged.target().isTemporary()
                && !transaction.redoLog().isRedoing()
                && (staged.change().onlyInserts()
                        || !(transaction.locks().hasAllRows(table) || staged.changes(RowKind.WRITTEN)));
        if (!waits) {
            transaction.prepareToStage(false);
            recentKeys.clear();
            requireNoViolation(staged, staged.change().uncheckedKeys());
            write(staged);
            return;
        }
        long checkedAt = alone ? TableChanges.UNCHECKED : transaction.snapshot().id();
        if (!alone) {
            requireNoViolation(staged, doubtfulKeys(staged, checkedAt));
        }
        TableChanges earlier = tables.getOrDefault(table.oid(), TableChanges.none(staged.target(), checkedAt));
        TableChanges now = earlier.with(staged, engine.claim(), buffers, this::keep);
        Map<Long, TableChanges> all = new TreeMap<>(tables);
        all.put(table.oid(), now);
        tables = all;
        if (now.bytes() > buffers.mostForATable()) {
            flush(other -> other.oid() == table.oid());
        }
    }

    private void requireNoViolation(StagedRows staged, List<UniqueKey> keys) {
        firstViolation(staged, keys).ifPresent(violation -> {
            throw violation.error();
        });
    }

    private List<UniqueKey> doubtfulKeys(StagedRows staged, long snapshot) {
        RowChange change = staged.change();
        if (!change.onlyInserts() || !change.settled().isEmpty()) {
            recentKeys.clear();
            return change.uncheckedKeys();
        }
        TableChanges earlier = tables.get(staged.target().table().oid());
        recentKeys.startAt(snapshot);
        return recentKeys.add(
                engine.claim(), staged, earlier == null ? staged.target().sql() : earlier.rows(_ -> false));
    }

    private void keep(RowBuffer rows) {
        if (!kept.add(rows)) {
            rows.close();
            return;
        }
        endActions.releaseAtEnd(() -> {
            // A query may still be reading them.
            engine.spoolRows();
            release(rows);
        });
    }

    private void release(RowBuffer rows) {
        if (kept.remove(rows)) {
            rows.close();
        }
    }

    /** For rows that DuckDB has. */
    private void putAside(RowBuffer rows, boolean hasKeys) {
        if (!transaction.redoLog().isRecording() && !hasKeys) {
            release(rows);
        } else if (rows.isMemoryScarce()
                || kept.stream().mapToLong(RowBuffer::bytes).sum() > KEPT_BYTES) {
            rows.spill();
        }
    }

    private void write(StagedRows staged) {
        // Nobody else knows the rows that DuckDB has written in this transaction.
        boolean removes = !staged.change().onlyInserts()
                && transaction.locks().hasAllRows(staged.target().table());
        Consumer<Boolean> apply = rebuilt -> conflicts()
                .apply(
                        prepareToWrite(staged),
                        staged,
                        rebuilt,
                        removes,
                        transaction.snapshot().id());
        hold(staged);
        transaction.redoLog().exact(what(staged), () -> apply.accept(true));
        apply.accept(false);
        putAside(staged.rows(), staged.target().hasSharedKeys());
    }

    private void write(NetChanges changes) {
        StagedRows staged = changes.rows();
        Runnable apply = () -> conflicts()
                .apply(prepareToWrite(staged), changes, transaction.snapshot().id());
        hold(staged);
        transaction.redoLog().beforehand(what(staged), apply);
        apply.run();
        putAside(staged.rows(), changes.takesKeys());
    }

    private void hold(StagedRows staged) {
        keep(staged.rows().share());
        endActions.releaseAtEnd(() -> conflicts().forgetKeys(staged));
    }

    private static String what(StagedRows staged) {
        return "a write to " + staged.target().table().name();
    }

    private Conflicts conflicts() {
        return transaction.effects().conflicts();
    }

    private Connection prepareToWrite(StagedRows staged) {
        RelationName table = RelationName.of(staged.target().table());
        transaction.effects().uncommitted().add(Analysis.ofWrite(StatementKind.INSERT, table, Write.Mode.APPEND));
        return transaction.prepareToWrite(StatementKind.INSERT);
    }

    /** Gives DuckDB the changes of some tables, for a transaction that goes on. */
    void flush(Predicate<Relation> wanted) {
        recentKeys.clear();
        if (transaction.redoLog().isRedoing()) {
            return;
        }
        for (TableChanges changes : tables.values()) {
            if (wanted.test(changes.table())) {
                if (changes.removesRows()) {
                    transaction.locks().lockAllRows(changes.table(), LockMode.FOR_NO_KEY_UPDATE);
                }
                flush(changes);
            }
        }
    }

    /** The same for all, when nothing more will be read. The files are locked only until the commit, so the rows need not be. */
    void flushToCommit() {
        List<TableChanges> removing =
                tables.values().stream().filter(TableChanges::removesRows).toList();
        removing.forEach(changes -> transaction.locks().lockFiles(changes.table()));
        if (!removing.isEmpty()) {
            transaction.snapshot().move();
        }
        tables.values().forEach(this::flush);
    }

    private void flush(TableChanges changes) {
        Map<Long, TableChanges> rest = new TreeMap<>(tables);
        rest.remove(changes.table().oid());
        try (NetChanges net = new NetChanges(engine.claim(), buffers, List.of(changes))) {
            write(net);
        }
        tables = rest;
        changes.buffers().forEach(rows -> putAside(rows, false));
    }

    /** A group commit takes only rows that are in memory. */
    boolean suitsGroup() {
        return tables.values().stream()
                .flatMap(changes -> changes.buffers().stream())
                .noneMatch(RowBuffer::hasSpilled);
    }

    /** For a transaction that has none of DuckDB's open. */
    void commitInGroup() {
        IntConsumer commit = attempt -> {
            if (attempt > 1) {
                engine.connection().checkInterrupt();
            }
            groupCommit.commit(
                    engine.claim(),
                    engine.user(),
                    List.copyOf(tables.values()),
                    transaction.locks().owner());
        };
        MemoryWait.STATEMENT.run(commit, EngineErrors::isShortage);
    }
}
