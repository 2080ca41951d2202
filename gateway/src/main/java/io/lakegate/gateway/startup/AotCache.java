package io.lakegate.gateway.startup;

import io.lakegate.config.Folders;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** The ahead-of-time cache of one kind of JVM. bin/lakegate names their folder after the build and the JDK. */
public enum AotCache {
    GATEWAY("gateway"),
    WORKER("worker"),
    /** Where Landlock restricts only one thread, a worker begins as a JVM that raises the wall and is then replaced. */
    WALL("worker");

    static final String FOLDER_PROPERTY = "lakegate.aot";

    /** The folder that holds gateway/ and worker/. */
    static final String LIBRARY_PROPERTY = "lakegate.lib";

    /** Given to the gateway of a warm-up: the folder in which it and its worker record what they have run. */
    static final String RECORDING_PROPERTY = "lakegate.aot.recording";

    /**
     * A method with a profile is compiled at its first call, and not its 128th. One that was only warm in the rehearsal may
     * be hot for a user, and then goes on to C2 after 10 times the usual counts, and not 250 times. A warm-up has these
     * flags too, so a JDK that lacks one makes no cache, and its gateways are never given them.
     */
    private static final List<String> COMPILING = List.of(
            "-XX:Tier0InvokeNotifyFreqLog=0",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:Tier0ProfileDelayFactor=10",
            "-XX:Tier2ProfileDelayFactor=10");

    /** The eighth call. A client waits for a worker's start, which compiling at the first makes a fifth more costly. */
    private static final String WORKER_COMPILING = "-XX:Tier0InvokeNotifyFreqLog=3";

    private static final String CHECKSUMS = "checksums";

    private final String label = name().toLowerCase(Locale.ROOT);
    private final String module;

    AotCache(String module) {
        this.module = module;
    }

    /** Empty unless bin/lakegate has started this process. */
    public static Optional<Path> folder() {
        return Optional.ofNullable(System.getProperty(FOLDER_PROPERTY)).map(Path::of);
    }

    public static Optional<Path> recording() {
        return Optional.ofNullable(System.getProperty(RECORDING_PROPERTY)).map(Path::of);
    }

    public Optional<Path> file() {
        return folder().map(this::fileIn).filter(Files::isReadable);
    }

    /** Java passes over a cache that is damaged or does not suit its flags. bin/lakegate has a gateway's. */
    public List<String> flags() {
        return recording()
                .map(this::recordingFlags)
                .or(() -> file().map(cache ->
                        flagsWith("-XX:AOTCache=" + cache, "-XX:+VerifySharedSpaces", WORKER_COMPILING)))
                .orElse(List.of());
    }

    /** Only a method that is compiled gets a profile, so it takes fewer calls than usual, however busy the compiler is. */
    List<String> recordingFlags(Path recording) {
        return flagsWith(
                "-XX:AOTMode=record",
                "-XX:AOTConfiguration=" + recordIn(recording),
                "-XX:Tier3InvocationThreshold=100",
                "-XX:Tier3LoadFeedback=10000");
    }

    private static List<String> flagsWith(String... flags) {
        return Stream.concat(Stream.concat(COMPILING.stream(), Stream.of("-Xlog:aot*=off,cds*=off")), Stream.of(flags))
                .toList();
    }

    Path recordIn(Path recording) {
        return recording.resolve(label + ".aotconf");
    }

    Path fileIn(Path folder) {
        return folder.resolve(label + ".aot");
    }

    Path jar() {
        return Path.of(System.getProperty(LIBRARY_PROPERTY, ""), module, "lakegate-" + module + ".jar")
                .toAbsolutePath();
    }

    /** Whether the folder has all the caches, as they were written. */
    static boolean isWhole(Path folder) {
        try {
            return Files.readString(folder.resolve(CHECKSUMS)).equals(checksums(folder));
        } catch (IOException absentOrUnreadable) {
            return false;
        }
    }

    static void seal(Path folder) throws IOException {
        for (AotCache cache : values()) {
            Folders.sync(cache.fileIn(folder));
        }
        Folders.sync(Files.writeString(folder.resolve(CHECKSUMS), checksums(folder)));
    }

    private static String checksums(Path folder) throws IOException {
        StringBuilder lines = new StringBuilder();
        for (AotCache cache : values()) {
            try (var bytes = new CheckedInputStream(Files.newInputStream(cache.fileIn(folder)), new CRC32C())) {
                long size = bytes.transferTo(OutputStream.nullOutputStream());
                lines.append(bytes.getChecksum().getValue() + " " + size + " " + cache.label + "\n");
            }
        }
        return lines.toString();
    }
}
