package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;

import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An earlier release gave a commit's files a second name, {@code .kept-NAME}, and put the first back if DuckLake had
 * deleted it. A worker that was killed in between has left the catalog naming a file that has only its second name.
 */
final class LeftoverLinks {
    private static final Logger LOG = LoggerFactory.getLogger(LeftoverLinks.class);
    private static final String PREFIX = ".kept-";

    private LeftoverLinks() {}

    /** The second name stays, for a worker of that release may still be at work. It is then an orphan like any other. */
    static void putBack(LakeConnection metadata, DataPath path) {
        if (!path.isLocal()) {
            return;
        }
        for (List<String> row : metadata.rows(path.listing("**/" + PREFIX + "ducklake-*"))) {
            Path kept = Path.of(row.getFirst());
            String name = DataPath.nameOf(row.getFirst()).substring(PREFIX.length());
            Path file = kept.resolveSibling(name);
            try {
                if (Files.notExists(file) && isNamed(metadata, name)) {
                    Files.createLink(file, kept);
                    Folders.sync(file.resolveSibling(""));
                    LOG.warn("put back {}, which a killed worker had left under another name", file);
                }
            } catch (FileAlreadyExistsException | NoSuchFileException e) {
                LOG.debug("another worker has put back {}", file);
            } catch (IOException e) {
                throw new SqlException(SqlState.IO_ERROR, "cannot rename %s to %s: %s".formatted(kept, name, e), e);
            }
        }
    }

    private static boolean isNamed(LakeConnection metadata, String name) {
        String files = metadata.withTables("SELECT path FROM {data_file} UNION ALL SELECT path FROM {delete_file}");
        return metadata.value("FROM (%s) WHERE ends_with(path, %s) LIMIT 1".formatted(files, literal(name)))
                .isPresent();
    }
}
