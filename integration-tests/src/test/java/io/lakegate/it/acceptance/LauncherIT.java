package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.config.Installation;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When bin/lakegate builds. A real build takes too long to repeat, so a script links to the jars of this one. */
class LauncherIT {
    private static final String MAVEN = """
            #!/bin/sh
            echo build | tee -a builds
            [ ! -e gateway/src/main/Broken.java ] || exit 1
            for module in gateway worker; do
                mkdir -p $module/target/lib
                cp "$PACKAGED/$module/target/lakegate-$module.jar" $module/target/
                ln -s "$PACKAGED/$module/target/lib/"* $module/target/lib/ || exit 1
            done
            """;

    private final Path checkout = Scratch.directory().resolve("a checkout");

    @BeforeEach
    void layOutCheckout() throws IOException {
        for (String module : List.of("protocol", "config", "gateway", "worker")) {
            write(module + "/pom.xml", "");
            write(module + "/src/main/Source.java", "");
        }
        write("pom.xml", "");
        write("tools/mvn", MAVEN).toFile().setExecutable(true);
        Command.of("cp", "-R", Product.HOME.resolve("bin").toString(), checkout.toString())
                .run()
                .succeeded();
    }

    @Test
    void buildsOnceForTwoAtATimeAndAgainOnlyWhenSourcesChange() throws IOException {
        var other = CompletableFuture.supplyAsync(this::version, Thread::startVirtualThread);
        assertThat(List.of(version(), other.join()))
                .allSatisfy(output -> assertThat(output.succeeded().out())
                        .contains(Installation.DUCKDB_VERSION)
                        .doesNotContain("build"));
        assertThat(version().succeeded().err()).isEmpty();
        assertThat(builds()).isEqualTo(1);

        Path stale = write("worker/target/lib/dropped.jar", "");
        Files.delete(checkout.resolve("worker/src/main/Source.java"));
        version().succeeded();

        assertThat(builds()).isEqualTo(2);
        assertThat(stale).doesNotExist();
    }

    @Test
    void failedBuildRunsNothingAndIsTriedAgain() throws IOException {
        write("gateway/src/main/Broken.java", "");

        for (int attempt = 1; attempt <= 2; attempt++) {
            Output output = version();
            assertThat(output.exitCode()).isEqualTo(1);
            assertThat(output.out()).isEmpty();
            assertThat(output.err()).contains("the build failed");
            assertThat(builds()).isEqualTo(attempt);
        }
    }

    @Test
    void lockOfADeadBuildIsTakenOver() throws IOException {
        String deadProcess = Command.of("sh", "-c", "echo $$").run().lines().getFirst();
        Files.createDirectory(checkout.resolve("target"));
        Files.createSymbolicLink(checkout.resolve("target/build.lock"), Path.of(deadProcess));

        assertThat(version().succeeded().out()).contains(Installation.LAKEGATE_VERSION);
    }

    @Test
    void installationRunsThroughALinkAndPassesOverAnOlderJava() throws IOException {
        Path link = Files.createSymbolicLink(checkout.resolve("link"), Product.HOME.resolve("bin/lakegate"));
        write("old/release", "JAVA_VERSION=\"17.0.15\"\n");
        write("old/bin/java", "#!/bin/sh\nexit 17\n").toFile().setExecutable(true);

        Output output = Command.of(link.toString(), "version")
                .env("JAVA_HOME", checkout.resolve("old").toString())
                .env("PATH", System.getProperty("java.home") + "/bin:" + System.getenv("PATH"))
                .run();

        assertThat(output.succeeded().out()).contains(Installation.LAKEGATE_VERSION);
    }

    @ParameterizedTest
    @CsvSource({"test, bin/test install", "soak, MINUTES", "generate-reference, PG* variables"})
    void scriptAnswersHelpWithoutBuilding(String script, String words) {
        Output output = Command.of(Product.CHECKOUT.resolve("bin/" + script).toString(), "--help")
                .run();

        assertThat(output.succeeded().out()).contains(words);
        assertThat(output.err()).isEmpty();
    }

    private Output version() {
        return Command.of(checkout.resolve("bin/lakegate").toString(), "version")
                .env("PATH", checkout.resolve("tools") + ":" + System.getenv("PATH"))
                .env("PACKAGED", Product.CHECKOUT.toString())
                .run();
    }

    private int builds() throws IOException {
        return Files.readAllLines(checkout.resolve("builds")).size();
    }

    private Path write(String name, String content) throws IOException {
        Path file = checkout.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, content);
    }
}
