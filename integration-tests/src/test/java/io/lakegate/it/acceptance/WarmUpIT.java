package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class WarmUpIT {
    @BeforeAll
    static void warmUp() {
        Product.warmUp();
    }

    @Test
    void gatewayAndWorkerTakeTheirClassesFromTheArchives() {
        Path logs = Scratch.directory();
        try (Gateway gateway = Gateway.unconfigured()
                .env("LAKEGATE_PASSWORD", "p")
                .env("LAKEGATE_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:" + logs.resolve("gateway"))
                .env("LAKEGATE_WORKER_JAVA_OPTIONS", " -Xss2m  -Xlog:class+load")
                .start()) {
            assertThat(gateway.endpoint("lake", "lake", "p").lines("SELECT 1")).containsExactly("1");
            // In its sandbox, a worker could not open a file here.
            assertThat(gateway.log()).contains("worker.WorkerMain source: shared objects file");
        }

        assertThat(logs.resolve("gateway")).content().contains("gateway.cli.Main source: shared objects file");
    }

    @Test
    void archiveOfOtherJarsOrADamagedOneIsPassedOverInSilence() throws IOException {
        Path home = Scratch.directory();
        Command.of("cp", "-R", Product.HOME.resolve("bin").toString(), home.toString())
                .run()
                .succeeded();
        Path jars = Files.createDirectories(home.resolve("lib/gateway"));
        Files.copy(Product.HOME.resolve("lib/gateway/lakegate-gateway.jar"), jars.resolve("lakegate-gateway.jar"));
        Files.createSymbolicLink(jars.resolve("lib"), Product.HOME.resolve("lib/gateway/lib"));
        List<String> expected = Product.command("version").run().lines();

        for (Path archive : List.of(Product.HOME.resolve("lib/gateway.jsa"), Scratch.file("damaged", "text"))) {
            Path link = Files.createSymbolicLink(home.resolve("lib/gateway.jsa"), archive);
            Output output = Command.of(home.resolve("bin/lakegate").toString(), "version")
                    .run();
            assertThat(output.lines()).isEqualTo(expected);
            assertThat(output.err()).isEmpty();
            Files.delete(link);
        }
    }
}
