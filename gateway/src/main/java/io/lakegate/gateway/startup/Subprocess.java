package io.lakegate.gateway.startup;

import io.lakegate.config.Installation;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The JVMs of a warm-up. Those that run Lakegate end when their input closes, as it does even after kill -9. */
public final class Subprocess {
    private static final String PROPERTY = "lakegate.ends-with-input";

    private Subprocess() {}

    /** Does nothing in a process that a user has started. */
    public static void endWithParent() {
        if (Boolean.getBoolean(PROPERTY)) {
            Thread.ofPlatform().name("parent").daemon().start(() -> {
                try {
                    System.in.transferTo(OutputStream.nullOutputStream());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                } finally {
                    System.exit(1);
                }
            });
        }
    }

    static ProcessBuilder lakegate(List<String> flags, String... arguments) {
        List<String> words = new ArrayList<>(flags);
        words.addAll(Installation.flags());
        words.addAll(List.of(
                "-D" + PROPERTY + "=true",
                "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                "-jar",
                AotCache.GATEWAY.jar().toString()));
        words.addAll(List.of(arguments));
        return java(words);
    }

    /** A cache must suit any gateway, so the user's own flags are left out. */
    static ProcessBuilder java(List<String> words) {
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xms32m");
        java.command().addAll(words);
        java.environment()
                .keySet()
                .removeAll(Set.of(
                        "LAKEGATE_WORKER_JAVA_OPTIONS", "LAKEGATE_LOG_LEVEL", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        return java;
    }
}
