package io.lakegate.worker.remedy;

import io.lakegate.config.Installation;
import io.lakegate.protocol.link.LakePlan;
import io.lakegate.worker.engine.CommitOutcome;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.DuckLakeHooks;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.InlinedTableHook;
import io.lakegate.worker.engine.MemoryWait;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.sql.fragment.Sql;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Installs the hooks in DuckLake, and runs each commit with the remedies that need them.
 *
 * <p>DuckLake deletes a transaction's files after any error from the commit, also when the catalog has committed and only
 * the answer was lost. So its means of deleting them is taken away while a commit runs. The files of a commit that did
 * fail are orphans, which CHECKPOINT removes once the catalog can tell.
 */
public final class CommitGuard {
    private static final Duration COMMIT_WAIT = Duration.ofMillis(50);

    /** The answer to a cancel comes after the rollback. */
    private static final Duration ROLLBACK_WAIT = Duration.ofMillis(500);

    private final Database database;
    private final Sql snapshots;
    private final Sql inlinedTables;
    private final CommitChecks checks;
    private final DuckLakeHooks hooks;
    private final MemoryShortage shortage;
    private final CommitHeadroom headroom;
    private final ReentrantLock turn = new ReentrantLock(true);

    /** The ids of the tables that have a table for inlined rows, if the running commit has needed them. */
    private volatile @Nullable List<String> inlining;

    /**
     * Once in a process, on a system that {@linkplain DuckLakeHooks#isSupported supports} hooks.
     *
     * @param snapshots the name of the table ducklake_snapshot
     * @param inlinedTables that of ducklake_inlined_data_tables
     */
    public CommitGuard(
            LakePlan plan,
            Database database,
            Sql snapshots,
            Sql inlinedTables,
            FileBounds bounds,
            RoundedFilters filters) {
        this.database = database;
        this.snapshots = snapshots;
        this.inlinedTables = inlinedTables;
        Path extension = Installation.extension("ducklake");
        checks = new CommitChecks(plan.catalogType());
        SchemaCache _ = new SchemaCache(extension, plan.alias());
        InlinedTableHook _ = new InlinedTableHook(extension, this::hasInlinedTable);
        Function<String, Sql> ending = statement -> {
            inlining = null;
            ChangeList changes = new ChangeList(statement);
            return Sql.concat(
                    TableBounds.guard(changes), bounds.guard(changes), RowIds.guard(changes), checks.sql(changes));
        };
        hooks = new DuckLakeHooks(extension, QuotedPlaceholders::find, ending, BucketPruning::loosen, filters::check);
        shortage = new MemoryShortage(
                extension, this::newestSnapshot, plan.catalogType().equals("duckdb"));
        headroom = new CommitHeadroom(database, plan.limits().memory());
    }

    /** The caller holds the commit lock. */
    public void commit(Connection connection) {
        inlining = null;
        OptionalLong newest = requireNoneExpired(connection);
        Runnable commit = () -> headroom.around(() -> shortage.outlast(() -> connection.execute("COMMIT"), newest));
        checks.around(connection, () -> inTurn(COMMIT_WAIT, () -> hooks.keepingFiles(commit)), hooks::stopInlining);
    }

    /**
     * DuckLake finds no conflict with a snapshot that has expired, and may even commit under its id
     * (duckdb/ducklake#1472). The transaction's own view of the catalog cannot show that, so this is asked beforehand.
     *
     * @return the newest snapshot, which the same answer shows, unless there was nothing to check
     */
    private OptionalLong requireNoneExpired(Connection connection) {
        OptionalLong read = connection.notes(CommitChecks.Based.class).stream()
                .mapToLong(CommitChecks.Based::snapshot)
                .min();
        if (read.isEmpty() || !connection.notes(CommitChecks.Unrivalled.class).isEmpty()) {
            return read;
        }
        try {
            Row later = ask(Sql.of(
                    "SELECT count(*), coalesce(max(snapshot_id), $2) FROM $1 WHERE snapshot_id > $2",
                    snapshots,
                    Sql.number(read.getAsLong())));
            if (later.number(0) < later.number(1) - read.getAsLong()) {
                throw CommitChecks.tryAgain("Commits that this transaction must be checked against have expired.");
            }
            return OptionalLong.of(later.number(1));
        } catch (EngineException e) {
            throw CommitOutcome.failedBeforehand(e);
        }
    }

    private OptionalLong newestSnapshot() {
        try {
            return OptionalLong.of(ask(Sql.of("SELECT snapshot_id FROM $1 ORDER BY 1 DESC LIMIT 1", snapshots))
                    .number(0));
        } catch (RuntimeException e) {
            return OptionalLong.empty();
        }
    }

    /** In doubt it has, since one too many does no harm. */
    private boolean hasInlinedTable(long table) {
        try {
            List<String> ids = inlining;
            if (ids == null) {
                Sql query = Sql.of(
                        "SELECT coalesce(string_agg(DISTINCT table_id::VARCHAR, ','), '') FROM $1", inlinedTables);
                ids = List.of(ask(query).text(0).split(","));
                inlining = ids;
            }
            return ids.contains(Long.toString(table));
        } catch (RuntimeException e) {
            return true;
        }
    }

    private Row ask(Sql query) {
        return MemoryWait.STATEMENT.retry(
                _ -> {
                    try (Connection asking = database.connect()) {
                        return asking.quickQuery(query).getFirst();
                    }
                },
                MemoryShortage::mayPass);
    }

    /** A rollback that met a commit could not delete its files either, so it waits a moment for that to end. */
    public void rollBack(Connection connection) {
        inTurn(ROLLBACK_WAIT, () -> connection.execute("ROLLBACK"));
    }

    /** For a transaction that has added files: no delete erases one, until what this returns is run. */
    public Runnable keepEmptiedFiles() {
        return hooks.keepEmptiedFiles();
    }

    /** Work that goes ahead out of turn is as safe, but may leave orphans. */
    private void inTurn(Duration patience, Runnable work) {
        boolean hasTurn;
        try {
            hasTurn = turn.tryLock(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            hasTurn = false;
        }
        try {
            work.run();
        } finally {
            if (hasTurn) {
                turn.unlock();
            }
        }
    }
}
