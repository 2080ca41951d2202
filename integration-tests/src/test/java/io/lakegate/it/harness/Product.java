package io.lakegate.it.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;

/** The jars that Maven has just packaged, laid out as an installation, where the launcher has nothing to build. */
public final class Product {
    public static final Path CHECKOUT = Path.of(System.getProperty("lakegate.checkout", ".."))
            .toAbsolutePath()
            .normalize();

    /** The installation's top folder, with bin/ and lib/. All the JVMs of a run share it, and so its cache. */
    public static final Path HOME = Unchecked.get(Product::install);

    private static boolean extensionsInstalled;

    private static boolean warm;

    private Product() {}

    /** {@code bin/lakegate} with these arguments. */
    public static Command command(String... arguments) {
        if (Boolean.getBoolean("lakegate.test.warm-up")) {
            warmUp();
        }
        return launcher().arguments(arguments);
    }

    /** Makes the installation's cache, once for a build. It costs more than a single class would gain. */
    public static synchronized void warmUp() {
        if (!warm) {
            // On a new machine it downloads the extensions too.
            launcher().arguments("warm-up").timeout(Duration.ofMinutes(5)).run().succeeded();
            warm = true;
        }
    }

    private static Command launcher() {
        return Command.of(HOME.resolve("bin/lakegate").toString());
    }

    /** Fills the user's extension cache, once in a run. */
    public static synchronized void installExtensions() {
        if (!extensionsInstalled) {
            command("extensions").run().succeeded();
            extensionsInstalled = true;
        }
    }

    private static Path install() throws Exception {
        Path home = CHECKOUT.resolve("integration-tests/target/installation");
        Path bin = Files.createDirectories(home.resolve("bin"));
        for (String script : List.of("lakegate", "toolchain.sh")) {
            Path draft = bin.resolveSibling(script + ProcessHandle.current().pid());
            Files.copy(CHECKOUT.resolve("bin").resolve(script), draft, StandardCopyOption.REPLACE_EXISTING);
            Files.move(draft, bin.resolve(script), StandardCopyOption.ATOMIC_MOVE);
        }
        Path lib = Files.createDirectories(home.resolve("lib"));
        for (String module : List.of("gateway", "worker")) {
            Path draft = lib.resolve(module + ProcessHandle.current().pid());
            Files.createSymbolicLink(draft, CHECKOUT.resolve(module + "/target"));
            Files.move(draft, lib.resolve(module), StandardCopyOption.ATOMIC_MOVE);
        }
        return home;
    }
}
