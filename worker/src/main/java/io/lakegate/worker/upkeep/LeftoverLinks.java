package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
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
    static void putBack(LakeConnection lake, DataPath path) {
        if (!path.isLocal()) {
            return;
        }
        for (String link :
                lake.query(path.listing("**/" + PREFIX + "ducklake-*")).texts()) {
            Path kept = Path.of(link);
            String name = DataPath.nameOf(link).substring(PREFIX.length());
            Path file = kept.resolveSibling(name);
            try {
                if (Files.notExists(file) && isNamed(lake, name)) {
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

    private static boolean isNamed(LakeConnection lake, String name) {
        return lake.query("""
                FROM (SELECT path FROM {data_file} UNION ALL SELECT path FROM {delete_file})
                WHERE ends_with(path, $1) LIMIT 1""", literal(name)).exists();
    }
}
