package io.lakegate.worker.lake;

import static io.lakegate.config.Installation.DUCKDB_VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.Folders;
import io.lakegate.config.Installation;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.sql.fragment.Sql;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts DuckDB extensions into the user's cache.
 *
 * <p>An extension is fetched into a staging folder and loaded there, which makes DuckDB check its signature, version
 * and platform. Only then is it moved into the cache, so that whatever is found in the cache is whole and right.
 */
public record ExtensionInstaller(String name, Path staging) {
    private static final Logger LOG = LoggerFactory.getLogger(ExtensionInstaller.class);

    /** The source is what LAKEGATE_EXTENSIONS holds: nothing, "pip", or a folder. */
    public static void install(String name, String source) throws IOException {
        Path cache = Installation.extensionDirectory();
        Path target = Installation.extensionFile(cache, name);
        Files.createDirectories(target.getParent());
        try (FileChannel lockFile = FileChannel.open(
                        cache.resolve(name + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                FileLock _ = lockFile.lock()) {
            if (Files.exists(target)) {
                return;
            }
            ExtensionInstaller installer = new ExtensionInstaller(name, cache.resolve(name + ".staging"));
            Folders.delete(installer.staging);
            try {
                installer.fetch(source);
                Files.move(installer.staged(), target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Folders.delete(installer.staging);
            }
        }
    }

    private Path staged() {
        return Installation.extensionFile(staging, name);
    }

    private void fetch(String source) throws IOException {
        Files.createDirectories(staged().getParent());
        switch (source) {
            case "" -> fetchFromDuckDbOrPip();
            case "pip" -> fetchWithPip();
            default -> copyFrom(Path.of(source));
        }
        run("LOAD");
    }

    private void fetchFromDuckDbOrPip() throws IOException {
        try {
            run("INSTALL");
        } catch (IOException e) {
            LOG.info("DuckDB cannot download {}, so pip is tried: {}", name, e.getMessage());
            fetchWithPip();
        }
    }

    private void run(String command) throws IOException {
        Map<String, String> settings =
                Map.of("extension_directory", staging.toString(), "allow_community_extensions", "false");
        try (Database database = Database.open(settings);
                Connection connection = database.connect()) {
            connection.execute("$1 $2", Sql.word(command), Sql.name(name));
        } catch (EngineException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private void copyFrom(Path folder) throws IOException {
        Path nested = Installation.extensionFile(folder, name);
        Path flat = folder.resolve(nested.getFileName());
        if (!Files.exists(nested) && !Files.exists(flat)) {
            throw new IOException("there is neither %s nor %s".formatted(nested, flat));
        }
        Files.copy(Files.exists(nested) ? nested : flat, staged());
    }

    private void fetchWithPip() throws IOException {
        Path wheels = staging.resolve("wheels");
        String requirement = "duckdb-extension-%s==%s".formatted(name.replace('_', '-'), DUCKDB_VERSION);
        // Only a wheel: pip would run the build script of a source package.
        String download = "python3 -m pip download --quiet --no-input --no-deps --only-binary=:all:";
        List<String> command = new ArrayList<>(List.of(download.split(" ")));
        command.addAll(List.of("--dest", wheels.toString(), requirement));
        Process pip = new ProcessBuilder(command)
                .directory(staging.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(pip.getInputStream().readAllBytes(), UTF_8).strip();
        if (pip.onExit().join().exitValue() != 0) {
            throw new IOException("pip cannot download %s: %s"
                    .formatted(requirement, output.substring(output.lastIndexOf('\n') + 1)));
        }
        try (FileSystem wheel = FileSystems.newFileSystem(find(wheels, ".whl"))) {
            Path packed = find(wheel.getPath("/"), "/" + staged().getFileName());
            Files.copy(packed, staged(), StandardCopyOption.REPLACE_EXISTING);
        }
    }

    private static Path find(Path folder, String ending) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .findFirst()
                    .orElseThrow(() -> new IOException("pip's download holds no file that ends in " + ending));
        }
    }
}
