package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.access.WorkerSurroundings;
import io.lakegate.worker.cache.ResultCache;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.catalog.system.SystemCatalog;
import io.lakegate.worker.commit.Authors;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.commit.SchemaBarrier;
import io.lakegate.worker.commit.UpdateQueues;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.history.DeletionTimes;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Uploads;
import io.lakegate.worker.lock.AdvisoryLocks;
import io.lakegate.worker.lock.Turn;
import io.lakegate.worker.sequence.Counters;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.transaction.LakeSchemas;
import io.lakegate.worker.upkeep.Checkpoint;
import io.lakegate.worker.upkeep.Maintenance;
import io.lakegate.worker.upkeep.OpeningRepairs;
import io.lakegate.worker.upkeep.SmallFiles;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Builds what all the sessions of a worker have in common. Only the code that wires a session or a job takes this, and
 * hands each class the parts that it uses.
 *
 * @param adopting the folders of the Delta tables that open transactions have adopted
 */
public record SharedLake(
        Lake lake,

        AdvisoryLocks advisoryLocks,
        Counters counters,
        CommitLock commitLock,
        Uploads uploads,
        GroupCommit commits,
        RowBuffers buffers,
        Turn writing,
        UpdateQueues updates,
        SchemaBarrier barrier,
        Checkpoint checkpoint,
        SmallFiles smallFiles,
        OpeningRepairs repairs,
        LakeSchemas schemas,
        Snapshots snapshots,
        SandboxRules sandbox,
        SharedCatalog catalog,
        SystemCatalog system,
        ResultCache results,
        Authors authors,
        JavaFunctions functions,
        Set<String> adopting) {
    static SharedLake of(Lake lake, GatewayLine gateway) {
        AdvisoryLocks advisoryLocks = new AdvisoryLocks(lake);
        CommitLock commitLock = new CommitLock(lake);
        SchemaBarrier barrier = new SchemaBarrier(lake.database().bindingCalls());
        Snapshots snapshots = new Snapshots(lake.metadata());
        SandboxRules sandbox = new SandboxRules(new WorkerSurroundings(lake));
        Turn writing = new Turn();
        Uploads uploads = new Uploads(lake, gateway);
        Checkpoint checkpoint = new Checkpoint(lake, barrier, commitLock);
        try (Connection connection = lake.database().connect()) {
            DeletionTimes.register(connection, lake.metadata(), JavaFunctions::describe);
        }
        SharedCatalog catalog = new SharedCatalog(lake, sandbox);
        Authors authors = new Authors(lake.alias());
        RowBuffers buffers =
                new RowBuffers(lake.database(), lake.spoolDirectory(), lake.rowBufferLimit(), JavaFunctions::describe);
        return new SharedLake(
                lake,
                advisoryLocks,
                new Counters(lake, uploads),
                commitLock,
                uploads,
                new GroupCommit(lake, commitLock, writing, authors, catalog, buffers),
                buffers,
                writing,
                new UpdateQueues(),
                barrier,
                checkpoint,
                new SmallFiles(lake, commitLock, writing, checkpoint),
                new OpeningRepairs(lake, commitLock, checkpoint.deletes()),
                new LakeSchemas(lake.alias()),
                snapshots,
                sandbox,
                catalog,
                new SystemCatalog(lake.database(), catalog, gateway, advisoryLocks),
                new ResultCache(lake.metadata()),
                authors,
                new JavaFunctions(lake.database()),
                ConcurrentHashMap.newKeySet());
    }

    Maintenance maintenance(Connection connection) {
        return new Maintenance(connection, lake, commitLock);
    }

    /** Gives a warning for the client, if there is one. */
    public Optional<SqlException> runCheckpoint(Connection connection, String author) {
        Optional<SqlException> warning = checkpoint.run(connection, author);
        counters.prune();
        return warning;
    }
}
