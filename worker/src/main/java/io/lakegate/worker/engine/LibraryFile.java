package io.lakegate.worker.engine;

import io.lakegate.config.Installation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The native library from the duckdb_jdbc jar. Unless the bundle has it, it is unpacked once, into the cache. */
public final class LibraryFile {
    private LibraryFile() {}

    public static Path unpacked() {
        String name = "libduckdb_java.so_" + platform();
        Path library = Installation.locate(Path.of("duckdb-" + Installation.DUCKDB_VERSION, name));
        Path folder = library.resolveSibling("");
        if (Files.exists(library)) {
            return library;
        }
        try (InputStream packed = LibraryFile.class.getResourceAsStream("/" + name)) {
            // Several workers may start at once, and none may see half a file.
            Path partial = Files.createTempFile(Files.createDirectories(folder), name, ".partial");
            Files.copy(packed, partial, StandardCopyOption.REPLACE_EXISTING);
            return Files.move(partial, library, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot unpack DuckDB into " + folder, e);
        }
    }

    private static String platform() {
        if (System.getProperty("os.name").startsWith("Mac")) {
            return "osx_universal";
        }
        return System.getProperty("os.arch").equals("aarch64") ? "linux_arm64" : "linux_amd64";
    }
}
