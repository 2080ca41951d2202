package io.lakegate.it.clients;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Servers;
import io.lakegate.it.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The jobs' scripts, and the programs that they need, which are installed into the user's cache on first use. */
final class Tools {
    static final Path SCRIPTS = Product.CHECKOUT.resolve("integration-tests/src/test/clients");
    static final Duration TIME_TO_INSTALL = Duration.ofMinutes(20);

    private Tools() {}

    /** The bin folder of a Python environment with the packages of the folder's requirements.txt. */
    static Path python(String folder) {
        Path requirements = SCRIPTS.resolve(folder).resolve("requirements.txt");
        return Servers.cached("%s-%08x".formatted(folder, read(requirements).hashCode()), home -> {
                    Command.of("python3", "-m", "venv", home.toString()).run().succeeded();
                    Command.of(home.resolve("bin/pip").toString(), "install", "--quiet", "--no-compile")
                            .arguments("--requirement", requirements.toString())
                            .timeout(TIME_TO_INSTALL)
                            .run()
                            .succeeded();
                })
                .resolve("bin");
    }

    /** The version at which the folder's requirements.txt pins a package. */
    static String pinned(String folder, String name) {
        return read(SCRIPTS.resolve(folder).resolve("requirements.txt"))
                .lines()
                .filter(line -> line.startsWith(name + "==") || line.startsWith(name + "["))
                .map(line -> line.substring(line.indexOf("==") + 2))
                .findFirst()
                .orElseThrow();
    }

    static String read(Path file) {
        return Unchecked.get(() -> Files.readString(file));
    }
}
