package io.lakegate.worker.job;

import static io.lakegate.config.SqlText.literal;

import io.lakegate.worker.engine.Connection;
import java.util.List;
import java.util.Objects;

/**
 * Opens a DuckDB file read-only, in a worker that is not locked yet. The arguments are the file and then queries, and
 * the result is the first column of all their rows.
 */
final class ReadCatalog implements Job {
    @Override
    public List<String> run(JobContext context, List<String> arguments) {
        Connection connection = context.connection();
        connection.execute("ATTACH %s AS __read (TYPE duckdb, READ_ONLY)".formatted(literal(arguments.getFirst())));
        try {
            connection.execute("USE __read");
            return arguments.stream()
                    .skip(1)
                    .flatMap(query -> connection.rows(query).stream())
                    .map(row -> Objects.requireNonNullElse(row.getFirst(), ""))
                    .toList();
        } finally {
            connection.execute("USE memory; DETACH __read");
        }
    }
}
