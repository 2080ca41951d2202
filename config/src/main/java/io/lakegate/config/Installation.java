package io.lakegate.config;

import java.nio.file.Path;
import java.util.Objects;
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

    private Installation() {}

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
        return cacheDirectory().resolve("extensions");
    }

    /** Where DuckDB looks for an extension, below any extension directory. */
    public static Path extensionFile(Path directory, String name) {
        String system = System.getProperty("os.name").startsWith("Mac") ? "osx" : "linux";
        String processor = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64";
        return directory.resolve("v" + DUCKDB_VERSION, system + "_" + processor, name + ".duckdb_extension");
    }
}
