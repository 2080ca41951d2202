package io.lakegate.it.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Folders, files, ports and names that belong to this run alone. */
public final class Scratch {
    /** The two JVMs of a run keep to separate ranges, since a port is also free while its gateway restarts. */
    private static final int LOWEST_PORT = "fork-2".equals(System.getProperty("lakegate.test.fork")) ? 24_000 : 16_000;

    // Below the ephemeral range, so that no outgoing connection takes a port between our probe and the server's bind.
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(LOWEST_PORT + ThreadLocalRandom.current().nextInt(7_000));
    private static final AtomicInteger NEXT_NAME = new AtomicInteger();

    private Scratch() {}

    /** An empty folder, removed at exit. */
    public static Path directory() {
        Path directory = Unchecked.get(() -> Files.createTempDirectory("lg").toRealPath());
        Cleanup.atExit(() ->
                new ProcessBuilder("rm", "-rf", directory.toString()).start().waitFor());
        return directory;
    }

    public static Path file(String name, String content) {
        return Unchecked.get(() -> Files.writeString(directory().resolve(name), content));
    }

    public static String name(String prefix) {
        return prefix + "_" + NEXT_NAME.incrementAndGet();
    }

    /** A loopback port on which nothing listens. */
    public static int port() {
        IOException taken = null;
        for (int attempt = 0; attempt < 100; attempt++) {
            try (var probe = new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException e) {
                taken = e;
            }
        }
        throw new IllegalStateException("100 loopback ports in a row are taken", taken);
    }
}
