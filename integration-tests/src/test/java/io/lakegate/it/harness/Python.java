package io.lakegate.it.harness;

import io.lakegate.config.Installation;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/** Python with the packages of requirements.txt, in an environment that is made on first use and cached per user. */
public final class Python {
    private static final Path INTERPRETER = Unchecked.get(Python::prepare);

    private Python() {}

    /** Runs a script, which must succeed. The arguments are its {@code sys.argv[1:]}. */
    public static Output run(String script, String... arguments) {
        return command("-c", script).arguments(arguments).run().succeeded();
    }

    /** The interpreter with these arguments. {@code .env(endpoint.environment())} leads psycopg to a server. */
    public static Command command(String... arguments) {
        return Command.of(INTERPRETER.toString()).arguments(arguments);
    }

    private static Path prepare() throws IOException {
        Path requirements = Product.CHECKOUT.resolve("integration-tests/requirements.txt");
        Path cache = Files.createDirectories(Installation.cacheDirectory().resolve("test"));
        Path home = cache.resolve(
                "python-%08x".formatted(Files.readString(requirements).hashCode()));
        Path interpreter = home.resolve("bin/python");
        Path complete = home.resolve("complete");
        try (var lock = FileChannel.open(cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            if (!Files.exists(complete) || !Files.exists(interpreter)) {
                Command.of("python3", "-m", "venv", "--clear", home.toString())
                        .run()
                        .succeeded();
                Command.of(interpreter.toString(), "-m", "pip", "install", "--quiet", "--no-compile")
                        .arguments("--requirement", requirements.toString())
                        .timeout(Duration.ofMinutes(10))
                        .run()
                        .succeeded();
                Files.createFile(complete);
            }
        }
        return interpreter;
    }
}
