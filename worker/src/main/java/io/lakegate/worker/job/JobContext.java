package io.lakegate.worker.job;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.transaction.SharedLake;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a running job has to work with. */
public final class JobContext {
    private final Lake lake;
    private final Supplier<SharedLake> shared;
    private final Connection connection;
    private final Consumer<String> progress;

    JobContext(Lake lake, Supplier<SharedLake> shared, Connection connection, Consumer<String> progress) {
        this.lake = lake;
        this.shared = shared;
        this.connection = connection;
        this.progress = progress;
    }

    public Lake lake() {
        return lake;
    }

    /** The sessions' commit turns and schema barrier. It throws in a worker that has not attached the lake. */
    public SharedLake shared() {
        return shared.get();
    }

    /** The job's own, with no USE. It is interrupted when the caller leaves or the worker stops. */
    public Connection connection() {
        return connection;
    }

    public void progress(String line) {
        progress.accept(line);
    }
}
