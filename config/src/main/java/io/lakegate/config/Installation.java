package io.lakegate.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.ResourceBundle;

/** The versions that this build is made of, and where it keeps what it downloads or unpacks. */
public final class Installation {
    private static final ResourceBundle VERSIONS = ResourceBundle.getBundle("io.lakegate.config.versions");

    public static final String LAKEGATE_VERSION = VERSIONS.getString("lakegate");
    public static final String DUCKDB_VERSION = VERSIONS.getString("duckdb");

    /** The DuckLake specification that this DuckDB reads and writes. */
    public static final String LAKE_SPEC_VERSION = "1.0";

    /** The system property through which a gateway gives its workers the cache folder. */
    public static final String CACHE_PROPERTY = "lakegate.cache";

    private static final String EXTENSIONS = "extensions";

    /** Names the folder in which the archive brings DuckDB's library and extensions. It is laid out as the cache is. */
    private static final String BUNDLE_PROPERTY = "lakegate.bundle";

    private Installation() {}

    /** The flags that lead another JVM to the same cache and bundle. */
    public static List<String> flags() {
        List<String> flags = new ArrayList<>(
                List.of("-D" + CACHE_PROPERTY + "=" + cacheDirectory().toAbsolutePath()));
        bundle().ifPresent(folder -> flags.add("-D" + BUNDLE_PROPERTY + "=" + folder));
        return flags;
    }

    public static Optional<Path> bundle() {
        return Optional.ofNullable(System.getProperty(BUNDLE_PROPERTY)).map(Path::of);
    }

    /** A file of the bundle if there is one of that name, and otherwise its place in the cache. */
    public static Path locate(Path name) {
        return bundle().map(folder -> folder.resolve(name))
                .filter(Files::exists)
                .orElseGet(() -> cacheDirectory().resolve(name));
    }

    /** Where an extension is, or will be once it is installed. */
    public static Path extension(String name) {
        return locate(extensionFile(Path.of(EXTENSIONS), name));
    }

    /** The user's cache, shared by all their checkouts and data folders. */
    public static Path cacheDirectory() {
        String given = System.getProperty(CACHE_PROPERTY);
        if (given != null) {
            return Path.of(given);
        }
        String home = Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
        return Path.of(Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), home + "/.cache"), "lakegate");
    }

    /** What DuckDB is given as its extension_directory. */
    public static Path extensionDirectory() {
        return cacheDirectory().resolve(EXTENSIONS);
    }

    /** Where DuckDB looks for an extension, below any extension directory. */
    public static Path extensionFile(Path directory, String name) {
        String system = System.getProperty("os.name").startsWith("Mac") ? "osx" : "linux";
        String processor = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64";
        return directory.resolve("v" + DUCKDB_VERSION, system + "_" + processor, name + ".duckdb_extension");
    }
}
