package io.lakegate.gateway.migration;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** The DuckDB that backups and migrations need, since the gateway loads none. */
public interface CatalogWorker {
    /** Runs a job in a worker that has not attached the lake. */
    List<String> run(String job, List<String> arguments, Consumer<String> progress)
            throws IOException, InterruptedException;

    /** Copies the tenant's DuckDB file as of one moment, through whichever worker has it open, or else directly. */
    void copyCatalog(Path target) throws IOException, InterruptedException;
}
