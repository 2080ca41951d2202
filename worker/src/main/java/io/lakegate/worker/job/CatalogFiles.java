package io.lakegate.worker.job;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.config.Folders;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.fragment.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Copies and reads catalogs that are DuckDB files. */
record CatalogFiles(Connection connection) {
    /** Copies the attached catalog as of one moment. Writers go on meanwhile. */
    void copy(Lake lake, Path destination) throws IOException {
        // Behind its lock, DuckDB may write only there.
        Path folder = Files.createTempDirectory(lake.spoolDirectory().path(), "__lakegate_copy_");
        Path copy = folder.resolve("catalog.duckdb");
        Sql target = Sql.name(folder.getFileName().toString());
        try {
            // Hidden, or a session that lists catalogs would open a transaction on the copy and delay its CHECKPOINT.
            connection.execute("ATTACH $1 AS $2 (TYPE duckdb, HIDDEN true)", literal(copy.toString()), target);
            try {
                Sql source = Sql.name(lake.metadata().database());
                connection.execute("BEGIN; COPY FROM DATABASE $1 TO $2; COMMIT", source, target);
                connection.execute("CHECKPOINT $1", target);
            } finally {
                // The job's connection may be in a failed transaction.
                try (Connection other = lake.database().connect()) {
                    other.execute("DETACH $1", target);
                }
            }
            connection.checkInterrupt();
            Files.move(copy, destination, StandardCopyOption.REPLACE_EXISTING);
        } finally {
            Folders.delete(folder);
        }
    }

    /** Opens a file read-only, in a worker that is not locked yet, and gives the first column of the queries' rows. */
    List<String> read(String file, List<String> queries) {
        connection.execute("ATTACH $1 AS __read (TYPE duckdb, READ_ONLY)", literal(file));
        try {
            connection.execute("USE __read");
            return queries.stream()
                    .flatMap(query -> connection.query(Sql.verbatim(query)).stream())
                    .map(row -> row.text(0))
                    .toList();
        } finally {
            connection.execute("USE memory; DETACH __read");
        }
    }
}
