package io.lakegate.worker.execution;

import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.upkeep.Checkpoint;
import io.lakegate.worker.write.CommitTurns;
import io.lakegate.worker.write.SchemaBarrier;

/** What all the sessions of a worker have in common. */
public record SharedLake(
        Lake lake, CommitTurns turns, SchemaBarrier barrier, Checkpoint checkpoint, LakeSchemas schemas) {
    public static SharedLake of(Lake lake) {
        CommitTurns turns = new CommitTurns();
        SchemaBarrier barrier = new SchemaBarrier(lake.database().bindingCalls());
        return new SharedLake(
                lake,
                turns,
                barrier,
                new Checkpoint(lake.alias(), lake.upkeepPlan(), barrier, turns),
                new LakeSchemas(lake.alias()));
    }
}
