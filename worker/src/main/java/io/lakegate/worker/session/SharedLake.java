package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.access.WorkerSurroundings;
import io.lakegate.worker.cache.ResultCache;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.catalog.system.SystemCatalog;
import io.lakegate.worker.commit.Authors;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.commit.ParentCache;
import io.lakegate.worker.commit.SchemaBarrier;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.history.DeletionTimes;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Uploads;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.sequence.Counters;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.tablecache.TableCache;
import io.lakegate.worker.transaction.LakeSchemas;
import io.lakegate.worker.upkeep.Checkpoint;
import io.lakegate.worker.upkeep.FileLocks;
import io.lakegate.worker.upkeep.Maintenance;
import io.lakegate.worker.upkeep.OpeningRepairs;
import io.lakegate.worker.upkeep.SmallFiles;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Builds what all the sessions of a worker have in common. Only the code that wires a session or a job takes this, and
 * hands each class the parts that it uses.
 */
public final class SharedLake {
    final Lake lake;
    public final Locks locks;
    final Counters counters;
    public final CommitLock commitLock;
    final Uploads uploads;
    final GroupCommit commits;
    final SharedWrites writes = new SharedWrites();
    final ParentCache parents;
    final RowBuffers buffers;

    public final SchemaBarrier barrier;
    public final Checkpoint checkpoint;
    public final SmallFiles smallFiles;
    final OpeningRepairs repairs;
    final LakeSchemas schemas;
    final Snapshots snapshots;
    final SandboxRules sandbox;
    public final SharedCatalog catalog;
    final SystemCatalog system;
    final ResultCache results;
    final TableCache copies;
    final Authors authors;
    final JavaFunctions functions;
    /** The folders of the Delta tables that open transactions have adopted. */
    final Set<String> adopting = ConcurrentHashMap.newKeySet();

    SharedLake(Lake lake, GatewayLine gateway) {
        this.lake = lake;
        locks = Locks.of(lake);
        commitLock = new CommitLock(lake);
        barrier = new SchemaBarrier(lake.database().bindingCalls());
        snapshots = new Snapshots(lake.metadata());
        sandbox = new SandboxRules(new WorkerSurroundings(lake));
        uploads = new Uploads(lake, gateway);
        checkpoint = new Checkpoint(lake, barrier, commitLock, locks);
        try (Connection connection = lake.database().connect()) {
            DeletionTimes.register(connection, lake.metadata(), JavaFunctions::describe);
        }
        catalog = new SharedCatalog(lake, sandbox);
        parents = new ParentCache(lake, catalog);
        authors = new Authors(lake.metadata());
        buffers =
                new RowBuffers(lake.database(), lake.spoolDirectory(), lake.rowBufferLimit(), JavaFunctions::describe);
        counters = new Counters(lake, uploads);
        commits =
                new GroupCommit(lake, commitLock, locks, checkpoint.deletes()::afterCommit, authors, catalog, buffers);
        smallFiles = new SmallFiles(lake, checkpoint);
        repairs = new OpeningRepairs(lake, commitLock, checkpoint.deletes());
        schemas = new LakeSchemas(lake.alias());
        system = new SystemCatalog(lake.database(), catalog, gateway, locks);
        results = new ResultCache(lake.metadata());
        copies = new TableCache(lake, catalog);
        functions = new JavaFunctions(lake.database());
    }

    Maintenance maintenance(Connection connection, LockOwner session) {
        return new Maintenance(connection, lake, commitLock, barrier, new FileLocks(session));
    }

    /** Gives a warning for the client, if there is one. */
    public Optional<SqlException> runCheckpoint(Connection connection, String author) {
        Optional<SqlException> warning = checkpoint.run(connection, author);
        counters.prune();
        return warning;
    }
}
