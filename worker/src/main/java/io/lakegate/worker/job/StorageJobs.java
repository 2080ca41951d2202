package io.lakegate.worker.job;

import io.lakegate.worker.lake.Secrets;
import io.lakegate.worker.lake.StoreProbe;
import java.util.List;

/** The jobs that concern object stores. */
final class StorageJobs {
    private StorageJobs() {}

    /** The arguments are the statements that make the secrets. */
    static List<String> renewSecrets(JobContext context, List<String> arguments) {
        Secrets.create(context.connection(), arguments);
        return List.of();
    }

    /** The arguments are the store's type, a URL, and whether to write there too. */
    static List<String> probeStore(JobContext context, List<String> arguments) {
        return StoreProbe.run(
                context.connection(), arguments.get(0), arguments.get(1), Boolean.parseBoolean(arguments.get(2)));
    }
}
