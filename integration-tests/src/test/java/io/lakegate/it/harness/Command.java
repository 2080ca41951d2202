package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A program to run. It does not outlive the JVM, and the developer's PG* and LAKEGATE_* variables do not reach it. */
public final class Command {
    private static final Path STREAMS = Scratch.directory();

    private final ProcessBuilder builder;
    private byte[] input = {};
    private Duration timeout = Duration.ofMinutes(2);

    private Command(List<String> words) {
        builder = new ProcessBuilder(words.toArray(String[]::new)).directory(STREAMS.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("PG") || name.startsWith("LAKEGATE_"));
        env("LAKEGATE_EXTENSIONS", "pip");
        env("LAKEGATE_WARM_UP", "off");
        env("AWS_EC2_METADATA_DISABLED", "true");
        env("JAVA_HOME", System.getProperty("java.home"));
        env("LC_ALL", "C.UTF-8");
    }

    public static Command of(String... words) {
        return new Command(List.of(words));
    }

    public Command arguments(String... words) {
        builder.command().addAll(List.of(words));
        return this;
    }

    /** Puts these words before the program's name. */
    Command under(List<String> words) {
        builder.command().addAll(0, words);
        return this;
    }

    public Command env(String name, String value) {
        return env(Map.of(name, value));
    }

    public Command env(Map<String, String> variables) {
        builder.environment().putAll(variables);
        return this;
    }

    public Command in(Path directory) {
        builder.directory(directory.toFile());
        return this;
    }

    public Command input(String text) {
        return input(text.getBytes(UTF_8));
    }

    public Command input(byte[] bytes) {
        input = bytes;
        return this;
    }

    public Command timeout(Duration limit) {
        timeout = limit;
        return this;
    }

    /** Runs it to its end, whatever the exit code. */
    public Output run() {
        return Unchecked.get(() -> {
            Path streams = Files.createTempDirectory(STREAMS, "run");
            File in = Files.write(streams.resolve("in"), input).toFile();
            Path out = streams.resolve("out");
            Path err = streams.resolve("err");
            builder.redirectInput(in).redirectOutput(out.toFile()).redirectError(err.toFile());
            Process process = launch();
            if (!process.waitFor(timeout)) {
                killTree(process);
                throw new AssertionError(
                        "%s still ran after %s%n%s%s".formatted(builder.command(), timeout, read(out), read(err)));
            }
            return new Output(process.exitValue(), read(out), read(err));
        });
    }

    /** Starts it in the background, with both its outputs appended to a file. */
    public Process start(Path log) {
        builder.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        return launch();
    }

    static String read(Path file) {
        return new String(Unchecked.get(() -> Files.readAllBytes(file)), UTF_8);
    }

    static void killTree(Process process) {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
        }
    }

    private Process launch() {
        Process process = Unchecked.get(builder::start);
        Cleanup.atExit(() -> killTree(process));
        return process;
    }
}
