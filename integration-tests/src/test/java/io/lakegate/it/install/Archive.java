package io.lakegate.it.install;

import io.lakegate.config.Installation;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The archive, unpacked read-only into a folder with a space in its name, and reached through a link. */
final class Archive implements AutoCloseable {
    private final Path folder = Scratch.directory();

    Archive() throws IOException {
        // Where Maven has packed it already, this only names it.
        String file = Command.of(Product.CHECKOUT.resolve("dist/pack").toString())
                .timeout(Duration.ofMinutes(8))
                .run()
                .succeeded()
                .lines()
                .getLast();
        Path programs = Files.createDirectory(folder.resolve("my programs"));
        run("tar", "-xpzf", file, "-C", programs.toString());
        Files.createSymbolicLink(home(), programs.resolve("lakegate-" + Installation.LAKEGATE_VERSION));
        run("chmod", "a+rx", folder.toString(), programs.toString());
        run("chmod", "-R", "a-w", folder.toString());
    }

    Path home() {
        return folder.resolve("lakegate");
    }

    /** A path at which there is nothing, and an ordinary user can create nothing. */
    String nowhere() {
        return folder.resolve("absent").toString();
    }

    /** The systemd unit, with this folder in place of the one that it expects. */
    String unit() throws IOException {
        return Files.readString(home().resolve("share/systemd/lakegate.service"))
                .replace("/opt/lakegate", home().toString());
    }

    @Override
    public void close() {
        run("chmod", "-R", "u+w", folder.toString());
    }

    private static void run(String... words) {
        Command.of(words).run().succeeded();
    }
}
