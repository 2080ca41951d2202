package io.lakegate.gateway.pool;

import io.lakegate.config.Installation;
import io.lakegate.config.LakeStatements;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees to it that DuckDB's extensions are installed. Fetching takes DuckDB, and so a process of its own. */
public final class Extensions {
    private static final Logger LOG = LoggerFactory.getLogger(Extensions.class);
    private static final Duration TIME_LIMIT = Duration.ofMinutes(15);

    private Extensions() {}

    /** Installs what any tenant could need, or throws a {@link SqlException} that says why not. */
    public static void installAll() {
        install(missing(LakeStatements.ALL_EXTENSIONS));
    }

    public static List<String> missing(List<String> names) {
        return names.stream()
                .filter(name -> !Files.exists(Installation.extension(name)))
                .toList();
    }

    public static void install(List<String> names) {
        if (names.isEmpty()) {
            return;
        }
        LOG.info("installing the DuckDB extensions {} into {}", names, Installation.extensionDirectory());
        try {
            awaitSuccess(WorkerJvm.install(names));
        } catch (IOException e) {
            throw failure("cannot run the extension installer: " + e.getMessage());
        }
    }

    private static void awaitSuccess(WorkerJvm installer) throws IOException {
        try {
            if (!installer.process().waitFor(TIME_LIMIT)) {
                throw failure("installing DuckDB's extensions took over %d minutes".formatted(TIME_LIMIT.toMinutes()));
            }
            if (installer.process().exitValue() != 0) {
                throw failure(installer.lastWords());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("the installation of DuckDB's extensions was interrupted");
        } finally {
            // An installer that still runs takes this as the sign to stop, and ends pip too.
            installer.process().getOutputStream().close();
        }
    }

    private static SqlException failure(String message) {
        return new SqlException(SqlState.SYSTEM_ERROR, message)
                .withHint("Set LAKEGATE_EXTENSIONS to pip, or to a folder with the extension files for DuckDB %s."
                        .formatted(Installation.DUCKDB_VERSION));
    }
}
