package io.lakegate.gateway.startup;

import io.lakegate.config.Folders;
import io.lakegate.config.Installation;
import io.lakegate.config.sandbox.Reach;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes the {@link AotCache}s from what a gateway and its worker run while they serve a scratch lake. */
public final class WarmUp {
    private static final Pattern LISTENING = Pattern.compile("listening on 127\\.0\\.0\\.1:(\\d+)");
    private static final Pattern STATUS_PAGE = Pattern.compile("is at http://127\\.0\\.0\\.1:(\\d+)");
    private static final Duration STEP_TIME_LIMIT = Duration.ofMinutes(30);
    private static final long DISK_NEEDED = 500L << 20;

    /** Another installation or another JDK may still be using an earlier one. */
    private static final int FOLDERS_KEPT = 3;

    private static final String CONFIGURATION = """
            listen: {host: 127.0.0.1, port: 0}
            admin: {host: 127.0.0.1, port: 0}
            users: {lake: {password: "%s", tenants: {lake: owner}}}
            tenants: {lake: {workers: {memory_limit: 640MB}}}
            """;

    private final Path draft;
    private final Path scratch;
    private final Path log;

    private WarmUp(Path draft) {
        this.draft = draft;
        scratch = draft.resolve("scratch");
        log = scratch.resolve("log");
    }

    /** Returns the caches' folder, which appears whole or not at all. It waits for another warm-up that is under way. */
    public static Path run() throws IOException, InterruptedException {
        Path folder = AotCache.folder().orElseThrow(() -> new IOException("start warm-up with bin/lakegate"));
        if (AotCache.isWhole(folder)) {
            return folder;
        }
        Path all = Files.createDirectories(folder.resolveSibling(""));
        try (FileChannel turn =
                        FileChannel.open(all.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                FileLock _ = turn.lock()) {
            if (!AotCache.isWhole(folder)) {
                new WarmUp(all.resolve("draft")).replace(folder);
            }
        }
        return folder;
    }

    private void replace(Path folder) throws IOException, InterruptedException {
        Folders.delete(draft);
        // A running JVM has its cache mapped, so that is removed and never written over.
        Folders.delete(folder);
        removeOldest(folder.resolveSibling(""));
        if (Files.getFileStore(folder.resolveSibling("")).getUsableSpace() < DISK_NEEDED) {
            throw new IOException("%s needs %d MB of free disk".formatted(folder, DISK_NEEDED >> 20));
        }
        Thread onExit = new Thread(this::discard);
        Runtime.getRuntime().addShutdownHook(onExit);
        try {
            Files.createDirectory(draft);
            Files.createDirectory(
                    scratch, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            Path recording = Files.createDirectory(scratch.resolve("recording"));
            record(recording);
            recordWall(recording);
            for (AotCache cache : AotCache.values()) {
                create(cache, recording);
            }
            Folders.delete(scratch);
            AotCache.seal(draft);
            Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            discard();
            Runtime.getRuntime().removeShutdownHook(onExit);
        }
    }

    private static void removeOldest(Path all) throws IOException {
        try (Stream<Path> entries = Files.list(all)) {
            for (Path old : entries.filter(Files::isDirectory)
                    .sorted(Comparator.comparingLong(entry -> -entry.toFile().lastModified()))
                    .skip(FOLDERS_KEPT - 1)
                    .toList()) {
                Folders.delete(old);
            }
        }
    }

    private synchronized void discard() {
        List<ProcessHandle> started = ProcessHandle.current().descendants().toList();
        started.forEach(ProcessHandle::destroyForcibly);
        try {
            Folders.delete(draft);
        } catch (IOException e) {
            System.err.println("lakegate: the next warm-up will remove " + draft + ": " + e);
        }
    }

    private void record(Path recording) throws IOException, InterruptedException {
        String password = UUID.randomUUID().toString();
        Path configuration = Files.writeString(scratch.resolve("lakegate.yaml"), CONFIGURATION.formatted(password));
        List<String> words = new ArrayList<>(AotCache.GATEWAY.recordingFlags(recording));
        words.addAll(List.of(
                "-Xmx256m",
                "-D" + AotCache.RECORDING_PROPERTY + "=" + recording,
                "-Dlakegate.worker.jar=" + AotCache.WORKER.jar()));
        Process gateway = Subprocess.lakegate(
                        words, "serve", "--config=" + configuration, "--data-dir=" + scratch.resolve("data"))
                .redirectError(log.toFile())
                .start();
        BufferedReader output = gateway.inputReader();
        new Rehearsal(port(output, LISTENING), port(output, STATUS_PAGE), password).run();
        List<ProcessHandle> workers = gateway.children().toList();
        // Unlike Process.destroy, it leaves the output open for the gateway's last words.
        gateway.toHandle().destroy();
        await(gateway, "stop the scratch gateway");
        // A JVM writes its record as it exits, which may take longer than the gateway waits.
        workers.forEach(worker -> worker.onExit().join());
    }

    private void recordWall(Path recording) throws IOException, InterruptedException {
        Reach reach = new Reach();
        reach.allow(Reach.Access.WRITE, recording);
        List<String> words = new ArrayList<>(AotCache.WALL.recordingFlags(recording));
        words.addAll(Installation.flags());
        words.addAll(List.of("-jar", AotCache.WALL.jar().toString(), "confine"));
        words.addAll(reach.arguments());
        runJava(words, "record a worker's wall");
    }

    private int port(BufferedReader output, Pattern announcement) throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            Matcher found = announcement.matcher(line);
            if (found.find()) {
                return Integer.parseInt(found.group(1));
            }
        }
        throw new IOException("the scratch gateway did not start: " + Files.readString(log));
    }

    private void create(AotCache cache, Path recording) throws IOException, InterruptedException {
        runJava(
                List.of(
                        "-XX:AOTMode=create",
                        "-XX:AOTConfiguration=" + cache.recordIn(recording),
                        "-XX:AOTCache=" + cache.fileIn(draft),
                        "-Xlog:aot*=error,cds*=error",
                        "-jar",
                        cache.jar().toString()),
                "write " + cache.fileIn(draft));
    }

    private void runJava(List<String> words, String purpose) throws IOException, InterruptedException {
        await(
                Subprocess.java(words)
                        .directory(scratch.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start(),
                purpose);
    }

    private void await(Process process, String purpose) throws IOException, InterruptedException {
        if (!process.waitFor(STEP_TIME_LIMIT) || process.exitValue() != 0) {
            throw new IOException(
                    "cannot %s: %s".formatted(purpose, Files.readString(log).strip()));
        }
    }
}
