package io.lakegate.worker.job;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;

/** Every job, by name. */
final class Jobs {
    private Jobs() {}

    static Job named(String name) {
        return switch (name) {
            case "copy-catalog" -> new CopyCatalog();
            case "read-catalog" -> new ReadCatalog();
            default ->
                throw new SqlException(SqlState.UNDEFINED_OBJECT, "this worker has no job \"%s\"".formatted(name))
                        .withHint("Use the command of the same Lakegate release as the running gateway.");
        };
    }
}
