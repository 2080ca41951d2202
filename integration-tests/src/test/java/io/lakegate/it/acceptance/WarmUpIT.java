package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A whole warm-up is costly, so the one that runs here is that of the installation which the other tests use. */
class WarmUpIT {
    private static final String CACHED = " source: shared objects file";

    private static Path cache;

    @BeforeAll
    @Timeout(600)
    static void warmUp() {
        Product.warmUp();
        cache = Path.of(
                Product.command("warm-up").run().succeeded().out().strip().replace("The cache is in ", ""));
    }

    @Test
    void gatewayAndSandboxedWorkerStartFromTheCacheAndMakeNoOther() {
        Path logs = Scratch.directory();
        try (Gateway gateway = gateway()
                .env("LAKEGATE_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:" + logs.resolve("gateway"))
                .env("LAKEGATE_WORKER_JAVA_OPTIONS", " -Xss2m  -Xlog:class+load")
                .start()) {
            assertThat(gateway.endpoint("lake", "lake", "p").lines("SELECT 1")).containsExactly("1");
            // In its sandbox, a worker could not open a file here.
            assertThat(gateway.log())
                    .contains("worker.session.Session" + CACHED)
                    .doesNotContain("Warming up");
        }

        assertThat(logs.resolve("gateway")).content().contains("relay.Session" + CACHED, "openssl.PEMParser" + CACHED);
    }

    @Test
    void twoGatewaysShareOneWarmUpAtLowPriorityWhichEndsWithItsGatewayAndIsTakenOver() throws IOException {
        Path home = installation();
        Path draft = home.resolve("lib/aot/draft");
        try (Gateway first = gateway().from(home.resolve("bin/lakegate")).start();
                Gateway second = gateway().from(home.resolve("bin/lakegate"))) {
            await().until(() -> rehearses(first));
            second.start();
            await().until(() -> second.process().children().findAny().isPresent());
            List<ProcessHandle> started = first.process().descendants().toList();
            assertThat(Command.of(
                                    "ps",
                                    "-o",
                                    "ni=",
                                    "-p",
                                    "" + started.getFirst().pid())
                            .run()
                            .out()
                            .strip())
                    .isEqualTo("19");
            assertThat(rehearses(second)).isFalse();

            first.kill();

            await().until(() -> started.stream().noneMatch(WarmUpIT::runs) && rehearses(second));
            List<ProcessHandle> takenOver = second.process().descendants().toList();
            assertThat(second.stop()).isZero();
            await().until(() -> takenOver.stream().noneMatch(WarmUpIT::runs));
            assertThat(draft.getParent().toFile().list()).containsExactly("lock");
        }
    }

    @Test
    void damagedCacheIsPassedOverInSilenceAndMadeAgain() throws IOException {
        Path home = installation();
        Path launcher = home.resolve("bin/lakegate");
        Path own = folderOf(launcher);
        Files.createDirectories(own.getParent());
        Command.of("cp", "-R", cache.toString(), own.toString()).run().succeeded();
        for (String name : List.of("gateway.aot", "worker.aot", "wall.aot")) {
            own.resolve(name).toFile().setWritable(true);
            try (FileChannel file = FileChannel.open(own.resolve(name), StandardOpenOption.WRITE)) {
                file.write(ByteBuffer.allocate(1 << 20), file.size() / 3);
            }
        }

        Output version = Command.of(launcher.toString(), "version").run();
        assertThat(version.lines()).isEqualTo(Product.command("version").run().lines());
        assertThat(version.err()).isEmpty();
        try (Gateway gateway = gateway()
                .optimized()
                .env("LAKEGATE_WARM_UP", "off")
                .from(launcher)
                .start()) {
            assertThat(gateway.endpoint("lake", "lake", "p").lines("SELECT 1 + 1"))
                    .containsExactly("2");
            assertThat(gateway.log()).doesNotContain("Warming up", "aot");

            gateway.env("LAKEGATE_WARM_UP", "on").restart();

            await().until(() -> gateway.log().contains("Warming up") && !Files.exists(own));
        }
    }

    @Test
    void anotherBuildHasAnotherCache() throws IOException {
        Path home = installation();
        Path jar = home.resolve("lib/worker/lakegate-worker.jar");
        Files.delete(jar.getParent());
        Files.createDirectory(jar.getParent());
        Files.writeString(jar, "one build");
        Path before = folderOf(home.resolve("bin/lakegate"));
        assertThat(folderOf(home.resolve("bin/lakegate"))).isEqualTo(before);

        Files.setLastModifiedTime(jar, FileTime.fromMillis(0));

        assertThat(folderOf(home.resolve("bin/lakegate"))).isNotEqualTo(before).hasParentRaw(before.getParent());
    }

    private static Gateway gateway() {
        return Gateway.unconfigured().env("LAKEGATE_PASSWORD", "p").env("LAKEGATE_WARM_UP", "on");
    }

    /** The same jars, with no cache. */
    private static Path installation() throws IOException {
        Path home = Scratch.directory();
        Path lib = Files.createDirectory(home.resolve("lib"));
        Command.of("cp", "-R", Product.HOME.resolve("bin").toString(), home.toString())
                .run()
                .succeeded();
        for (String module : List.of("gateway", "worker")) {
            Files.createSymbolicLink(lib.resolve(module), Product.HOME.resolve("lib", module));
        }
        return home;
    }

    private static Path folderOf(Path launcher) {
        String settings = Command.of(launcher.toString())
                .env("LAKEGATE_JAVA_OPTIONS", "-XshowSettings:properties -version")
                .run()
                .err();
        return Path.of(settings.replaceFirst("(?s).*lakegate\\.aot = ([^\n]*).*", "$1"));
    }

    /** Whether its warm-up has a scratch gateway. */
    private static boolean rehearses(Gateway gateway) {
        return gateway.process()
                .children()
                .flatMap(ProcessHandle::children)
                .findAny()
                .isPresent();
    }

    /** An orphan that has ended stays a zombie where nothing reaps it. */
    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
