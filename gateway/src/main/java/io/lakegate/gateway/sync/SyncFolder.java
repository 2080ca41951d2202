package io.lakegate.gateway.sync;

import io.lakegate.config.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The folder that a catalog is synced to. Each object appears whole or not at all. */
interface SyncFolder {
    static SyncFolder at(Storage folder) throws IOException {
        return switch (folder) {
            case Storage.Local local -> new DiskSyncFolder(local.path());
            case Storage.Remote remote -> new StoreSyncFolder(remote);
        };
    }

    /** Writes an object unless one has that name, and tells whether it did. */
    boolean create(String name, String text) throws IOException;

    /** Throws NoSuchFileException if there is no such object, as {@link #download} does. */
    String read(String name) throws IOException;

    boolean exists(String name) throws IOException;

    /** The bare names in a folder, whose own name ends in a slash. */
    List<String> list(String folder) throws IOException;

    void upload(Path file, String name) throws IOException;

    void download(String name, Path file) throws IOException;

    void delete(String name) throws IOException;
}
