package io.lakegate.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.config.Installation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/** The two ways to start a server for the rest of the run: in a container, or from an installed program. */
public final class Servers {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Servers() {}

    /** Returns the body of an answer that must be a success. */
    static String send(HttpRequest.Builder request) {
        var response = Unchecked.get(() -> HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString()));
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 201);
        return response.body();
    }

    // Testcontainers takes seconds to conclude that there is no engine, so it is asked only where one is set up.
    static boolean dockerAnswers() {
        if ("installed".equals(System.getenv("LAKEGATE_TEST_SERVERS"))) {
            return false;
        }
        boolean setUp = System.getenv("DOCKER_HOST") != null
                || Stream.of("/var/run/docker.sock", System.getProperty("user.home") + "/.docker/run/docker.sock")
                        .anyMatch(socket -> Files.exists(Path.of(socket)));
        return setUp && DockerClientFactory.instance().isDockerAvailable();
    }

    /** Returns the port that the container's first one is mapped to. */
    static int inContainer(GenericContainer<?> container) {
        container.start();
        Cleanup.atExit(container);
        return container.getFirstMappedPort();
    }

    /**
     * Starts a proxy whose last argument is its configuration file, and returns its log. In a container it shares the
     * host's network, since it must reach other servers at the addresses that its clients use.
     */
    public static Supplier<String> proxy(String configuration, int port, String program, String... flags) {
        if (!dockerAnswers()) {
            Path file = Scratch.file("configuration", configuration);
            return installed(Command.of(locate(program)).arguments(flags).arguments(file.toString()), port);
        }
        String script = "apk add %1$s && exec %1$s %2$s /configuration".formatted(program, String.join(" ", flags));
        GenericContainer<?> container = new GenericContainer<>("alpine:3.20")
                .withNetworkMode("host")
                .withCopyToContainer(Transferable.of(configuration), "/configuration")
                .withCommand("sh", "-c", script);
        container.start();
        Cleanup.atExit(container);
        await().atMost(Duration.ofMinutes(1)).until(() -> listens(port));
        return container::getLogs;
    }

    /** Debian keeps some servers in a folder that only root has on the PATH. */
    static String locate(String program) {
        return Files.isExecutable(Path.of("/usr/sbin", program)) ? "/usr/sbin/" + program : program;
    }

    /** Waits until it listens on the loopback port, and returns its log. */
    public static Supplier<String> installed(Command command, int port) {
        Path log = Scratch.file("log", "");
        Process process = command.start(log);
        await().atMost(Duration.ofMinutes(2)).until(() -> !process.isAlive() || listens(port));
        if (!process.isAlive()) {
            throw new AssertionError("the server did not start:\n" + Command.read(log));
        }
        return () -> Command.read(log);
    }

    private static boolean listens(int port) {
        try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
        } catch (IOException notYet) {
            return false;
        }
    }

    /** A folder in the user's cache, which the installer fills on first use. */
    public static synchronized Path cached(String name, Consumer<Path> installer) {
        return Unchecked.get(() -> {
            Path home = Files.createDirectories(Installation.cacheDirectory().resolve("test", name));
            try (var lock = FileChannel.open(
                    home.resolveSibling(name + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock();
                if (!Files.exists(home.resolve("complete"))) {
                    installer.accept(home);
                    Files.createFile(home.resolve("complete"));
                }
            }
            return home;
        });
    }
}
