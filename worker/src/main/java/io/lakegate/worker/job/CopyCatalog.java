package io.lakegate.worker.job;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;

import io.lakegate.config.Folders;
import io.lakegate.worker.engine.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Copies an attached DuckDB-file catalog, as of one moment, to the path given. Writers go on meanwhile. */
final class CopyCatalog implements Job {
    @Override
    public List<String> run(JobContext context, List<String> arguments) throws IOException {
        // Behind its lock, DuckDB may write only there.
        Path folder = Files.createTempDirectory(context.lake().spoolDirectory().path(), "__lakegate_copy_");
        Path copy = folder.resolve("catalog.duckdb");
        String target = identifier(folder.getFileName().toString());
        String source = identifier("__ducklake_metadata_" + context.lake().alias());
        Connection connection = context.connection();
        try {
            // Hidden, or a session that lists catalogs would open a transaction on the copy and hold up its CHECKPOINT.
            connection.execute(
                    "ATTACH %s AS %s (TYPE duckdb, HIDDEN true)".formatted(literal(copy.toString()), target));
            try {
                connection.execute("BEGIN; COPY FROM DATABASE %s TO %s; COMMIT".formatted(source, target));
                connection.execute("CHECKPOINT " + target);
            } finally {
                // The job's connection may be in a failed transaction.
                try (Connection other = context.lake().database().connect()) {
                    other.execute("DETACH " + target);
                }
            }
            connection.checkInterrupt();
            Files.move(copy, Path.of(arguments.getFirst()), StandardCopyOption.REPLACE_EXISTING);
            return List.of();
        } finally {
            Folders.delete(folder);
        }
    }
}
