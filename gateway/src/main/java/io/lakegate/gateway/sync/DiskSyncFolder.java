package io.lakegate.gateway.sync;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** A sync folder on a mounted disk. OpenDAL's would show a lease before it is written in full; a hard link does not. */
record DiskSyncFolder(Path root) implements SyncFolder {
    @Override
    public boolean create(String name, String text) throws IOException {
        Path draft = draftOf(name);
        try {
            flush(Files.writeString(draft, text));
            Files.createLink(root.resolve(name), draft);
            flush(draft.resolveSibling(""));
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    @Override
    public String read(String name) throws IOException {
        return Files.readString(root.resolve(name));
    }

    @Override
    public boolean exists(String name) {
        return !Files.notExists(root.resolve(name));
    }

    @Override
    public List<String> list(String folder) throws IOException {
        if (!exists(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(root.resolve(folder))) {
            return files.map(file -> String.valueOf(file.getFileName())).toList();
        }
    }

    @Override
    public void upload(Path file, String name) throws IOException {
        Path draft = draftOf(name);
        try {
            replace(Files.copy(file, draft, StandardCopyOption.REPLACE_EXISTING), root.resolve(name));
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    @Override
    public void download(String name, Path file) throws IOException {
        Files.copy(root.resolve(name), file, StandardCopyOption.REPLACE_EXISTING);
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(root.resolve(name));
    }

    private Path draftOf(String name) throws IOException {
        Path folder = root.resolve(name).resolveSibling("");
        return Files.createTempFile(Files.createDirectories(folder), ".draft-", "");
    }

    /** Moves a file into place so that a power cut leaves the old one or the new one. */
    static void replace(Path draft, Path target) throws IOException {
        flush(draft);
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        flush(target.resolveSibling(""));
    }

    private static void flush(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }
}
