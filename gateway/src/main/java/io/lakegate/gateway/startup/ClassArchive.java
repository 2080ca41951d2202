package io.lakegate.gateway.startup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A class-data sharing archive. The JVM itself passes over one that was made from other jars or by another Java. */
public enum ClassArchive {
    GATEWAY,
    WORKER;

    /** The folder that holds gateway/ and worker/, which bin/lakegate names. */
    static final String LIBRARY_PROPERTY = "lakegate.lib";

    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private final String module = name().toLowerCase(Locale.ROOT);

    public Path file() {
        return library().resolve(module + ".jsa");
    }

    /** The flags with which a JVM uses the archive if there is one, or else lists its classes during a warm-up. */
    public List<String> flags() {
        String classList = System.getProperty(classListProperty());
        if (classList != null) {
            return List.of("-XX:DumpLoadedClassList=" + classList);
        }
        return System.getProperty(LIBRARY_PROPERTY) != null && Files.isReadable(file())
                ? List.of("-XX:SharedArchiveFile=" + file(), "-Xlog:cds*=off,aot*=off")
                : List.of();
    }

    /** Where a JVM lists its classes, during a warm-up. */
    public Optional<Path> classList() {
        return Optional.ofNullable(System.getProperty(classListProperty())).map(Path::of);
    }

    String classListProperty() {
        return "lakegate." + module + ".class-list";
    }

    Path jar() {
        return library().resolve(module, "lakegate-" + module + ".jar");
    }

    static Path library() {
        return Path.of(System.getProperty(LIBRARY_PROPERTY, "")).toAbsolutePath();
    }

    /** A running JVM has the archive mapped, so it is replaced and never written over. */
    void write(Path classList, Path log) throws IOException, InterruptedException {
        Path partial = Files.createTempFile(library(), module, ".partial");
        try {
            Process dump = new ProcessBuilder(
                            JAVA,
                            "-XX:+UseSerialGC",
                            "-Xshare:dump",
                            "-XX:SharedClassListFile=" + classList,
                            "-XX:SharedArchiveFile=" + partial,
                            "--class-path",
                            jar().toString())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            if (dump.waitFor() != 0) {
                throw new IOException(
                        "Java cannot archive the %s's classes: %s".formatted(module, Files.readString(log)));
            }
            Files.move(partial, file(), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
