package io.lakegate.config;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.stream.Stream;

/** Makes folders that outlast a power cut, and removes temporary ones. */
public final class Folders {
    private Folders() {}

    /** Removes a folder with all that it holds, without following links. One that is absent is no fault. */
    public static void delete(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            return;
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Makes a folder and those above it, and has their names on disk when it returns. */
    public static void create(Path folder) throws IOException {
        Files.createDirectories(folder);
        for (Path above = folder.toAbsolutePath().getParent(); above != null; above = above.getParent()) {
            if (Files.isWritable(above) && Files.isReadable(above)) {
                sync(above);
            }
        }
    }

    /** Replaces a file whole or not at all, by way of a draft beside it, and has it on disk when it returns. */
    public static void replace(Path file, Path draft, byte[] contents) throws IOException {
        try {
            sync(Files.write(draft, contents));
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            sync(file.toAbsolutePath().resolveSibling(""));
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Has a file's contents, or a folder's names, on disk when it returns. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        } catch (IOException e) {
            // Some network file systems cannot sync a folder.
            if (!"Invalid argument".equals(e.getMessage()) || !Files.isDirectory(path)) {
                throw e;
            }
        }
    }
}
