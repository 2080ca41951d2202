package io.lakegate.worker.lake;

import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.EngineLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits so that every file which the catalog names is there, whatever fails. DuckLake falls short of that in two ways.
 *
 * <p>It syncs no file. DuckDB's log tells which have been written, though not by whom, so each counts as the file of
 * every transaction that had a statement running. They and their folders are synced before the commit.
 *
 * <p>And it deletes a transaction's files after any error from the commit, also when the catalog has committed and only
 * the answer was lost. A local file therefore has a second name meanwhile, and is put back. An object has none, so the
 * worker ends the moment that DuckLake reaches for one after the catalog's COMMIT.
 */
public final class DurableCommits {
    private static final Logger LOG = LoggerFactory.getLogger(DurableCommits.class);
    private static final String FILES = "FileSystem";
    private static final String QUERIES = "QueryLog";
    private static final String LOCAL_PATH = "{\"fs\":\"LocalFileSystem\",\"path\":\"";
    private static final String OPERATION = "\",\"op\":\"";
    private static final Pattern LAKE_FILE = Pattern.compile("ducklake-[^/]*\\.(?:parquet|puffin)");
    private static final int REMEMBERED_FOLDERS = 10_000;
    private static final long LARGE = 1 << 20;

    /** These come before the catalog is asked to commit. */
    private static final Pattern NOT_COMMITTED =
            Pattern.compile("Transaction conflict - |Failed to flush changes into DuckLake");

    /** A copy of the catalog is made in a folder that is gone by the next commit. */
    private static final String COPY_FOLDER = "/__lakegate_copy_";

    private final Database database;
    private final @Nullable Path root;
    private final Set<String> beingWritten = ConcurrentHashMap.newKeySet();
    private final Set<Path> syncedFolders = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Path> folderOfNewLog = new AtomicReference<>();
    private volatile @Nullable Thread committer;
    private int commitsSeen;
    private boolean catalogWasAsked;
    private boolean warnedOfLinks;

    DurableCommits(Database database, String dataPath) {
        this.database = database;
        root = dataPath.contains("://") ? null : Path.of(dataPath);
        EngineLog.listen(database, root == null ? List.of(FILES, QUERIES) : List.of(FILES), this::logged);
    }

    private void logged(String type, String message) {
        boolean inCommit = Thread.currentThread().equals(committer);
        if (type.equals(QUERIES)) {
            if (inCommit) {
                // The first is ours, and any later one is DuckLake's to the catalog.
                catalogWasAsked = message.equals("COMMIT") && ++commitsSeen > 1;
            }
        } else if (message.startsWith(LOCAL_PATH)) {
            touched(message);
        } else if (inCommit && catalogWasAsked) {
            LOG.error("The catalog did not confirm a commit. The worker ends, or DuckLake would delete files that the"
                    + " commit may have added");
            Runtime.getRuntime().halt(1);
        }
    }

    private void touched(String entry) {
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
                .filter(file -> file.path().toFile().length() > LARGE)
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

    /** The caller holds the commit lock. An {@link SqlException} from here means that nothing was committed. */
    public void commit(Connection connection) {
        List<NewFile> files = connection.notes(NewFile.class);
        boolean inDoubt = false;
        try {
            // Before the syncs, which would otherwise leave the folder with a change to write.
            files.forEach(this::keep);
            sync(files);
            syncFolders(files);
            run(connection);
        } catch (EngineException e) {
            inDoubt = !NOT_COMMITTED.matcher(e.getMessage()).find();
            throw e;
        } finally {
            settle(files, inDoubt);
        }
        syncNewLog();
    }

    private void keep(NewFile file) {
        try {
            file.keep();
        } catch (IOException | UnsupportedOperationException e) {
            if (e instanceof IOException failure && DiskErrors.isFull(String.valueOf(e.getMessage()))) {
                throw DiskErrors.of("could not link a data file", failure);
            }
            if (!warnedOfLinks) {
                warnedOfLinks = true;
                LOG.warn(
                        "Without hard links, a commit that the catalog does not confirm may lose its files: {}",
                        e.toString());
            }
        }
    }

    private void syncFolders(List<NewFile> files) {
        Set<Path> folders = new LinkedHashSet<>();
        Set<Path> unseen = new HashSet<>();
        for (NewFile file : files) {
            Path folder = file.path().resolveSibling("");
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

    private void run(Connection connection) {
        commitsSeen = 0;
        catalogWasAsked = false;
        committer = Thread.currentThread();
        try {
            connection.execute("COMMIT");
        } finally {
            committer = null;
        }
    }

    private static void settle(List<NewFile> files, boolean inDoubt) {
        for (NewFile file : files) {
            try {
                if (inDoubt) {
                    file.restore();
                }
                file.release();
            } catch (IOException e) {
                LOG.error("Cannot settle the second name of {}", file.path(), e);
            }
        }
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
