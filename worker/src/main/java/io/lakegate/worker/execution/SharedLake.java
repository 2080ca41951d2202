package io.lakegate.worker.execution;

import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.write.CommitTurns;
import io.lakegate.worker.write.SchemaBarrier;

/** What all the sessions of a worker have in common. */
public record SharedLake(Lake lake, CommitTurns turns, SchemaBarrier barrier, LakeSchemas schemas) {
    public static SharedLake of(Lake lake) {
        return new SharedLake(
                lake,
                new CommitTurns(),
                new SchemaBarrier(lake.database().bindingCalls()),
                new LakeSchemas(lake.alias()));
    }
}
