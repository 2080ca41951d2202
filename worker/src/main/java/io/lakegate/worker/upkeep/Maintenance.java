package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.MovingSnapshot;
import io.lakegate.worker.commit.SchemaBarrier;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Symptom;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.remedy.DeletionVectors;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Gives each call of DuckLake's maintenance functions a transaction of its own, on a connection that has none. */
public final class Maintenance {
    private static final Set<String> FLUSH = Set.of("ducklake_flush_inlined_data");
    private static final Set<String> CLEAN_UP = Set.of("ducklake_cleanup_old_files");
    private static final Set<String> SET_OPTION = Set.of("ducklake_set_option", "set_option");

    /** DuckLake deletes a file when one table has done with it, though it has been added again (duckdb/ducklake#1354). */
    private static final String STILL_NAMED = """
            SELECT DISTINCT s.data_file_id FROM {files_scheduled_for_deletion} s JOIN (
              SELECT if(path_is_relative::BOOLEAN, folder, '') || path AS path FROM {data_file} JOIN ($1) USING (table_id)) f
            ON f.path = if(s.path_is_relative::BOOLEAN, $2, '') || s.path""";

    private final Lake source;
    private final LakeConnection lake;
    private final CommitLock commitLock;
    private final SchemaBarrier barrier;
    private final FileLocks files;

    public Maintenance(
            Connection connection, Lake lake, CommitLock commitLock, SchemaBarrier barrier, FileLocks files) {
        source = lake;
        this.lake = new LakeConnection(connection, lake.metadata());
        this.commitLock = commitLock;
        this.barrier = barrier;
        this.files = files;
    }

    /** For a client's statement. DuckLake starts a flush as soon as it binds one, so that is taken back. */
    public void describe(Source statement, Runnable binding) {
        if (!calls(statement, FLUSH)) {
            binding.run();
            return;
        }
        commitLock.runExclusively(lake.connection(), () -> transact(binding, () -> lake.execute("ROLLBACK")));
    }

    /** For a client's statement, which the work runs. */
    public void run(Source statement, Runnable work, Runnable commit) {
        boolean setsOption = calls(statement, SET_OPTION);
        DeletionVectors vectors =
                new DeletionVectors(lake.connection(), lake.metadata().alias());
        Runnable checked = setsOption ? () -> vectors.refuseIn(work) : work;
        withoutDdl(CalledTables.of(statement, lake), () -> {
            if (calls(statement, CLEAN_UP)) {
                spareNamedFiles();
            }
            if (calls(statement, FLUSH)) {
                flush(InlinedTable.due(lake), checked, commit);
            } else {
                editCatalog(checked, commit);
            }
            if (setsOption) {
                vectors.ignoreStored();
            }
        });
    }

    /**
     * Runs work that drops cached schemas, with these tables' files locked. A transaction may wait for either the barrier or
     * the files while it has the other, so this does not.
     */
    void withoutDdl(List<Long> tables, Runnable work) {
        do {
            barrier.awaitNoDdl(lake.connection());
        } while (!files.holding(tables, () -> barrier.tryMaintain(work)));
    }

    /** Returns how many files it has replaced. Compaction drops no cached schema. */
    long compact(Compaction compaction, Runnable sign) {
        AtomicLong replaced = new AtomicLong();
        return files.holding(List.of(compaction.tableId()), () -> {
            besideCommits(() -> {
                sign.run();
                replaced.set(compaction.run(lake));
            });
            return replaced.get();
        });
    }

    private static boolean calls(Source statement, Set<String> functions) {
        return !LakeFunctions.calls(statement, functions).isEmpty();
    }

    /**
     * A flush locks rows of the catalog as it goes, which a commit may need. So it takes the commit lock first, or each
     * would wait for the other.
     */
    void flush(List<InlinedTable> tables, Runnable work, Runnable commit) {
        commitLock.runExclusively(lake.connection(), () -> {
            tables.forEach(InlinedTable::prepare);
            Runnable checked = () -> {
                List<Runnable> checks = tables.stream().map(InlinedTable::check).toList();
                work.run();
                checks.forEach(Runnable::run);
            };
            transact(checked, () -> commit(commit));
            tables.forEach(InlinedTable::finish);
        });
    }

    void spareNamedFiles() {
        List<Long> ids = lake.query(STILL_NAMED, lake.tablesWithFolders(), literal(lake.dataPath()))
                .numbers();
        if (!ids.isEmpty()) {
            Sql list = Sql.list(ids, Sql::number);
            lake.change(
                    commitLock,
                    lake.sql("DELETE FROM {files_scheduled_for_deletion} WHERE data_file_id IN ($1)", list));
        }
    }

    /** For work that writes to the catalog as it goes. On SQLite, that and a commit would fail each other. */
    void editCatalog(Runnable work, Runnable commit) {
        Runnable transaction = () -> transact(work, () -> commit(commit));
        if (source.admitsOneWriter()) {
            commitLock.runExclusively(lake.connection(), transaction);
        } else {
            transaction.run();
        }
    }

    /** For work that leaves the catalog alone until it commits. */
    void besideCommits(Runnable work) {
        Connection connection = lake.connection();
        MovingSnapshot snapshot = new MovingSnapshot(source, connection);
        transact(
                work,
                () -> commit(() -> {
                    if (source.admitsOneWriter()) {
                        // SQLite refuses a write from an old view of the catalog. This renews the view and keeps the
                        // snapshot, so
                        // DuckLake still looks for conflicts.
                        snapshot.catchUp(_ -> false);
                    }
                    commitLock.commit(connection);
                }));
    }

    private void commit(Runnable commit) {
        commitLock.runExclusively(lake.connection(), () -> {
            files.requireHeld();
            commit.run();
        });
    }

    /** @param end commits, or rolls back */
    private void transact(Runnable work, Runnable end) {
        lake.transact(() -> {
            Connection connection = lake.connection();
            connection.note(new CommitChecks.Maintains(lake.metadata().snapshotOf(connection)));
            work.run();
            end.run();
        });
    }

    /** Whether upkeep has failed only because another transaction changed the same table. */
    static boolean gaveWay(Throwable failure) {
        return (failure instanceof SqlException error && error.state() == SqlState.SERIALIZATION_FAILURE)
                || Symptom.CONFLICT.isIn(String.valueOf(failure.getMessage()));
    }
}
