package io.lakegate.worker.lake;

import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.EngineLog;
import io.lakegate.worker.remedy.CommitGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Commits so that every file which the catalog names is on the disk, since DuckLake syncs no file. DuckDB's log tells
 * which have been written, though not by whom, so each counts as the file of every transaction that had a statement
 * running. They and their folders are synced before the commit.
 */
public final class DurableCommits {
    private static final String LOCAL_PATH = "{\"fs\":\"LocalFileSystem\",\"path\":\"";
    private static final String OPERATION = "\",\"op\":\"";
    private static final Pattern LAKE_FILE = Pattern.compile("ducklake-[^/]*\\.(?:parquet|puffin)");
    private static final int REMEMBERED_FOLDERS = 10_000;
    private static final long LARGE = 1 << 20;

    /** A copy of the catalog is made in a folder that is gone by the next commit. */
    private static final String COPY_FOLDER = "/__lakegate_copy_";

    /** A data or delete file that DuckDB has finished. Several transactions may each take it for theirs. */
    private static final class NewFile {
        private final Path path;
        private boolean synced;
        private @Nullable IOException failure;

        NewFile(Path path) {
            this.path = path;
        }

        /** A second fsync reports success even if the first lost the data, so a failure is final. */
        synchronized void sync() throws IOException {
            if (!synced && failure == null) {
                try {
                    Folders.sync(path);
                    synced = true;
                } catch (NoSuchFileException replacedOrRolledBack) {
                    synced = true;
                } catch (IOException e) {
                    failure = e;
                }
            }
            if (failure != null) {
                throw failure;
            }
        }
    }

    private final Database database;
    private final @Nullable CommitGuard guard;
    private final @Nullable Path root;

    private final Set<String> beingWritten = ConcurrentHashMap.newKeySet();
    private final Set<Path> syncedFolders = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Path> folderOfNewLog = new AtomicReference<>();

    /** @param guard null on a system that does not support its hooks */
    DurableCommits(Database database, String dataPath, @Nullable CommitGuard guard) {
        this.database = database;
        this.guard = guard;
        root = dataPath.contains("://") ? null : Path.of(dataPath);
        EngineLog.listen(database, "FileSystem", this::touched);
    }

    private void touched(String entry) {
        if (!entry.startsWith(LOCAL_PATH)) {
            return;
        }
        int end = entry.lastIndexOf(OPERATION);
        int operation = end + OPERATION.length();
        if (entry.startsWith("READ", operation)) {
            return;
        }
        String path = entry.substring(LOCAL_PATH.length(), end);
        if (entry.startsWith("WRITE", operation)) {
            if (LAKE_FILE.matcher(path.substring(path.lastIndexOf('/') + 1)).matches()) {
                beingWritten.add(path);
            }
        } else if (entry.startsWith("CLOSE", operation) && beingWritten.remove(path)) {
            NewFile file = new NewFile(Path.of(path));
            database.writers().forEach(connection -> connection.note(file));
        } else if (entry.startsWith("OPEN", operation) && path.endsWith(".wal") && !path.contains(COPY_FOLDER)) {
            folderOfNewLog.set(Path.of(path).resolveSibling(""));
        }
    }

    /** Syncs the large files early, for a caller that has yet to take its turn. Small ones go best with their folder. */
    public void prepare(Connection connection) {
        sync(connection.notes(NewFile.class).stream()
                .filter(file -> file.path.toFile().length() > LARGE)
                .toList());
    }

    private static void sync(List<NewFile> files) {
        try {
            for (NewFile file : files) {
                file.sync();
            }
        } catch (IOException e) {
            throw DiskErrors.of("could not sync a data file", e);
        }
    }

    /** For a transaction that has added files: no delete erases one, until what this returns is run. */
    public Runnable keepEmptiedFiles() {
        return guard == null ? () -> {} : guard.keepEmptiedFiles();
    }

    /** The caller holds the commit lock. An {@link SqlException} from here means that nothing was committed. */
    public void commit(Connection connection) {
        List<NewFile> files = connection.notes(NewFile.class);
        sync(files);
        syncFolders(files);
        if (guard == null) {
            connection.execute("COMMIT");
        } else {
            guard.commit(connection);
        }
        syncNewLog();
    }

    public void rollBack(Connection connection) {
        if (guard == null) {
            connection.execute("ROLLBACK");
        } else {
            guard.rollBack(connection);
        }
    }

    private void syncFolders(List<NewFile> files) {
        Set<Path> folders = new LinkedHashSet<>();
        Set<Path> unseen = new HashSet<>();
        for (NewFile file : files) {
            Path folder = file.path.resolveSibling("");
            folders.add(folder);
            // DuckLake makes a table's and a partition's folder with its first file.
            while (root != null && folder.startsWith(root) && !folder.equals(root) && !syncedFolders.contains(folder)) {
                unseen.add(folder);
                folder = folder.resolveSibling("");
                folders.add(folder);
            }
        }
        try {
            for (Path folder : folders) {
                if (Files.exists(folder)) {
                    Folders.sync(folder);
                }
            }
        } catch (IOException e) {
            throw DiskErrors.of("could not sync a data folder", e);
        }
        if (syncedFolders.size() > REMEMBERED_FOLDERS) {
            syncedFolders.clear();
        }
        syncedFolders.addAll(unseen);
    }

    /** DuckDB syncs a catalog file's write-ahead log, but not the folder in which it has just made one. */
    private void syncNewLog() {
        Path folder = folderOfNewLog.getAndSet(null);
        if (folder != null) {
            try {
                Folders.sync(folder);
            } catch (IOException e) {
                folderOfNewLog.set(folder);
                throw EngineException.fatal("could not sync the catalog's folder: " + e.getMessage());
            }
        }
    }
}
